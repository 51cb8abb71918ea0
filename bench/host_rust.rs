//! Times the translation of kernels.cu, which `KERNELS` names, against plain loops over slices.
//! It takes the seconds to repeat each for, and prints a name and the two least times on each line.

use std::hint::black_box;
use std::time::Instant;

use crosswarp::prelude::*;

mod kernels {
    include!(env!("KERNELS"));
}

const SIDE: usize = 2048;
const COUNT: usize = SIDE * SIDE;
const ORDER: usize = 512;

fn least_time(mut work: impl FnMut()) -> f64 {
    let seconds: f64 = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(1.0);
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    while least.is_infinite() || start.elapsed().as_secs_f64() < seconds {
        let before = Instant::now();
        work();
        least = least.min(before.elapsed().as_secs_f64());
    }
    least
}

/// Deals the rows out in turn, so that the threads share uneven work.
fn for_each_row<T: Send>(out: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let count = std::thread::available_parallelism().map_or(1, usize::from);
    let mut shares: Vec<_> = (0..count).map(|_| Vec::new()).collect();
    out.chunks_mut(width).enumerate().for_each(|row| shares[row.0 % count].push(row));
    let run = |share: Vec<(usize, &mut [T])>| share.into_iter().for_each(|(y, row)| work(y, row));
    std::thread::scope(|scope| {
        let own = shares.pop();
        shares.into_iter().for_each(|share| drop(scope.spawn(|| run(share))));
        own.map(run);
    });
}

/// The two must give the same bits from the same start.
fn compare<T: Plain + PartialEq>(
    name: &str,
    stream: &Stream,
    width: usize,
    launch: impl Fn(&mut Buffer<T>) -> crosswarp::Operation,
    plain: impl Fn(usize, &mut [T]) + Sync,
) {
    let mut expected = vec![T::ZERO; width * width];
    let mut found = stream.upload(expected.clone()).unwrap();
    launch(&mut found);
    for_each_row(&mut expected, width, &plain);
    assert!(stream.read(&found).wait().unwrap() == expected, "{name}: the results differ");
    let translated = least_time(|| launch(&mut found).wait().unwrap());
    let by_hand = least_time(|| for_each_row(black_box(&mut expected), width, &plain));
    println!("{name} {translated} {by_hand}");
}

fn convolve(image: &[f32], filter: &[f32], side: usize, x: usize, y: usize) -> f32 {
    let mut sum = 0.0;
    for dy in 0..7 {
        for dx in 0..7 {
            let (row, column) = ((y + dy).wrapping_sub(3), (x + dx).wrapping_sub(3));
            if row < side && column < side {
                sum += image[row * side + column] * filter[dy * 7 + dx];
            }
        }
    }
    sum
}

fn escape_time(cx: f32, cy: f32, limit: i32) -> i32 {
    let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
    while count < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        count += 1;
    }
    count
}

fn main() {
    let stream = &Device::rust().stream();
    let [a, b] =
        &[7, 11].map(|step| (0..COUNT).map(|i| (i * step % 97) as f32).collect::<Vec<_>>());
    let [own_a, own_b] = &[a, b].map(|values| stream.upload(values.clone()).unwrap());
    let (side, order, count) = black_box((SIDE, ORDER, COUNT as i32));
    let (line, tile) = (Block::new(256), Block::new([16, 16]));
    let all = Grid::covering(COUNT as u32, line);
    let [large, small] = [SIDE, ORDER].map(|size| Grid::covering([size as u32; 2], tile));
    let (width, n) = (side as i32, order as i32);

    compare(
        "saxpy",
        stream,
        side,
        |y| kernels::saxpy::launch(stream, all, line, own_a, y, count, 0.5),
        |y, row| (0..side).for_each(|x| row[x] += 0.5 * a[y * side + x]),
    );
    compare(
        "stencil",
        stream,
        side,
        |out| kernels::stencil::launch(stream, large, tile, own_a, out, width, width, 0.1),
        |y, row| {
            for x in 1..if y > 0 && y < side - 1 { side - 1 } else { 0 } {
                let i = y * side + x;
                row[x] =
                    a[i] + 0.1 * (a[i - 1] + a[i + 1] + a[i - side] + a[i + side] - 4.0 * a[i]);
            }
        },
    );
    compare(
        "convolution",
        stream,
        order,
        |out| kernels::convolution::launch(stream, small, tile, own_a, own_b, out, n, n),
        |y, row| (0..order).for_each(|x| row[x] = convolve(a, b, order, x, y)),
    );
    compare(
        "matmul_naive",
        stream,
        order,
        |c| kernels::matmul_naive::launch(stream, small, tile, own_a, own_b, c, n),
        |y, row| {
            for (x, entry) in row.iter_mut().enumerate() {
                *entry = (0..order).map(|k| a[y * order + k] * b[k * order + x]).sum();
            }
        },
    );
    compare(
        "mandelbrot",
        stream,
        order,
        |counts| kernels::mandelbrot::launch(stream, small, tile, counts, n, n, 256),
        |y, row| {
            let place = |start: f32, step: usize| start + 2.5 * step as f32 / order as f32;
            (0..order).for_each(|x| row[x] = escape_time(place(-2.0, x), place(-1.125, y), 256));
        },
    );
}
