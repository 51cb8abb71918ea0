//! Multiplies two matrices through tiles of shared memory.

use crosswarp::prelude::*;

const TILE: u32 = 16;

#[kernel]
async fn multiply(a: Ptr<f32>, b: Ptr<f32>, mut c: PtrMut<f32>, n: u32) {
    let mut a_tile = SharedMemory::<Array<f32, { TILE as usize }>>::new(TILE as usize);
    let mut b_tile = SharedMemory::<Array<f32, { TILE as usize }>>::new(TILE as usize);
    let Dim3 { x, y, .. } = thread::index();
    let (row, column) = (block::index().y * TILE + y, block::index().x * TILE + x);
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE as usize) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        block::sync().await;
        for k in 0..TILE {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        block::sync().await;
    }
    c[row * n + column] = sum;
}

fn main() -> crosswarp::Result<()> {
    let stream = Device::rust().stream();
    let n = 4 * TILE;
    let entry = |row: u32, column: u32| ((3 * row + column) % 7) as f32;
    let a = stream.upload((0..n * n).map(|i| entry(i / n, i % n)).collect())?;
    let mut c = stream.upload(vec![0.0; a.len()])?;
    let block = Block::new([TILE, TILE]);
    multiply::launch(&stream, Grid::covering([n, n], block), block, &a, &a, &mut c, n);
    for (found, i) in stream.download(c).wait()?.into_iter().zip(0..) {
        assert_eq!(found, (0..n).map(|k| entry(i / n, k) * entry(k, i % n)).sum());
    }
    println!("the square of a matrix of order {n} is right");
    Ok(())
}
