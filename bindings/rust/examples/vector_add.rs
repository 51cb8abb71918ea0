//! Adds two vectors.

use crosswarp::prelude::*;

#[kernel]
fn add(a: Ptr<f32>, b: Ptr<f32>, mut c: PtrMut<f32>, n: u32) {
    let i = block::index().x * block::dim().x + thread::index().x;
    if i < n {
        c[i] = a[i] + b[i];
    }
}

fn main() -> crosswarp::Result<()> {
    let stream = Device::rust().stream();
    let n = 100_000;
    let a = stream.upload((0..n).map(|i| i as f32).collect())?;
    let b = a.clone();
    let mut c = stream.upload(vec![0.0; n as usize])?;
    let block = Block::new(256);
    add::launch(&stream, Grid::covering(n, block), block, &a, &b, &mut c, n);
    let sums = stream.download(c).wait()?;
    assert!(sums.iter().zip(0..).all(|(&sum, i)| sum == (2 * i) as f32));
    println!("{n} sums are right");
    Ok(())
}
