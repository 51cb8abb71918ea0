//! Sums a vector with shuffles, shared memory and an atomic addition.

use crosswarp::prelude::*;

#[device_function]
async fn sum_over_warp(mut value: u32) -> u32 {
    for distance in [16, 8, 4, 2, 1] {
        value += warp::shuffle_xor(warp::ALL, value, distance).await;
    }
    value
}

#[kernel]
async fn sum(values: Ptr<u32>, total: PtrMut<u32>, n: u32) {
    let mut partial = SharedMemory::<u32>::new(32);
    let i = block::index().x * block::dim().x + thread::index().x;
    let own = sum_over_warp(if i < n { values[i] } else { 0 }).await;
    if warp::lane() == 0 {
        partial[warp::index()] = own;
    }
    block::sync().await;
    if warp::index() == 0 {
        let whole = sum_over_warp(partial[warp::lane()]).await;
        if warp::lane() == 0 {
            atomic::add(total, whole);
        }
    }
}

fn main() -> crosswarp::Result<()> {
    let stream = Device::rust().stream();
    let n = 10_000;
    let values = stream.upload((1..=n).collect())?;
    let mut total = stream.upload(vec![0])?;
    let block = Block::new(256);
    sum::launch(&stream, Grid::covering(n, block), block, &values, &mut total, n);
    assert_eq!(stream.download(total).wait()?, [n * (n + 1) / 2]);
    println!("the sum of 1 to {n} is right");
    Ok(())
}
