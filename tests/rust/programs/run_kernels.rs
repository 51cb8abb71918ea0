//! Runs the translations of ../kernels, which lie in `OUT_DIR`, against loops in f64.

use crosswarp::prelude::*;

mod adding {
    include!(concat!(env!("OUT_DIR"), "/vector_add.rs"));
}

mod bodies {
    include!(concat!(env!("OUT_DIR"), "/nbody.rs"));
}

fn check_sums(stream: &Stream) -> crosswarp::Result<()> {
    let a = stream.upload(vec![1.0, 2.0, 3.0])?;
    let mut c = stream.upload(vec![0.0; 3])?;
    adding::vector_add::launch(stream, Grid::new(2), Block::new(2), &a, &a, &mut c, 3).wait()?;
    assert_eq!(stream.read(&c).wait()?, [2.0, 4.0, 6.0]);

    let too_long =
        adding::vector_add::launch(stream, Grid::new(2), Block::new(2), &a, &a, &mut c, 4);
    assert_eq!(
        too_long.wait().unwrap_err().to_string(),
        "kernel 'vector_add': index 3 is out of bounds for 3 elements, in thread (1,0,0) of block (1,0,0)"
    );
    Ok(())
}

fn check_bodies(stream: &Stream) -> crosswarp::Result<()> {
    let body = |i: u8| Float4 { x: i.into(), y: (i % 3).into(), z: (i % 5).into(), w: 2.0 };
    let all: Vec<_> = (0..50).map(body).collect();
    let positions = stream.upload(all.clone())?;
    let mut velocities = stream.upload(vec![body(1); 50])?;
    let (grid, block) = (Grid::new(2), Block::new(32));
    bodies::accelerate::launch(stream, grid, block, &positions, &mut velocities, 0.5, 0.2, 50);
    for (own, velocity) in all.iter().zip(stream.download(velocities).wait()?) {
        let pull = all.iter().map(|other| {
            let r = [other.x - own.x, other.y - own.y, other.z - own.z].map(f64::from);
            2.0 * r[1] / (r.iter().map(|d| d * d).sum::<f64>() + 1e-3).powf(1.5)
        });
        let expected = (-0.1f64).exp() + 0.5 * pull.sum::<f64>();
        assert!((f64::from(velocity.y) - expected).abs() < 1e-5);
    }
    Ok(())
}

fn main() -> crosswarp::Result<()> {
    let stream = Device::rust().stream();
    check_sums(&stream)?;
    check_bodies(&stream)
}
