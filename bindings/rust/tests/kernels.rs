//! What kernels can do, and how their faults come back.

use crosswarp::Error;
use crosswarp::prelude::*;

#[kernel]
fn copy_shifted(source: Ptr<u32>, mut target: PtrMut<u32>, shift: i32) {
    let i = (block::index().x * block::dim().x + thread::index().x) as i32;
    target[i] = source[i + shift];
}

fn failure_of(operation: crosswarp::Operation) -> (String, String) {
    match operation.wait() {
        Err(Error::Runtime { kernel, message }) => (kernel, message),
        other => panic!("expected a fault, and got {other:?}"),
    }
}

#[test]
fn an_index_out_of_bounds_names_the_kernel_and_the_thread() {
    let stream = Device::rust().stream();
    let source = stream.upload(vec![7; 64]).unwrap();
    for (shift, expected) in [
        (1, "index 64 is out of bounds for 64 elements, in thread (31,0,0) of block (1,0,0)"),
        (-1, "index -1 is out of bounds for 64 elements, in thread (0,0,0) of block (0,0,0)"),
    ] {
        let mut target = stream.upload(vec![0; 64]).unwrap();
        let launch = copy_shifted::launch(
            &stream,
            Grid::new(2),
            Block::new(32),
            &source,
            &mut target,
            shift,
        );
        assert_eq!(failure_of(launch), ("copy_shifted".into(), expected.into()));
        assert!(stream.read(&target).wait().is_err(), "half-written results are not given out");
    }
    assert!(stream.synchronize().wait().is_err());
    assert_eq!(stream.read(&source).wait().unwrap(), [7; 64], "the device goes on working");
}

#[test]
fn a_null_pointer_is_caught() {
    let stream = Device::rust().stream();
    let mut target = stream.upload(vec![0]).unwrap();
    let launch = copy_shifted::launch(&stream, Grid::new(1), Block::new(1), (), &mut target, 0);
    assert!(failure_of(launch).1.starts_with("address 0x0 is null"));
}

#[test]
fn an_impossible_shape_is_refused() {
    let stream = Device::rust().stream();
    let launch = copy_shifted::launch(&stream, Grid::new(1), Block::new([64, 32]), (), (), 0);
    assert_eq!(failure_of(launch).1, "a block cannot be (64,32,1)");
}

#[kernel]
fn misuse(bytes: PtrMut<u8>, choice: u32) {
    let mut rows = SharedMemory::<Array<u32, 3>>::new(2);
    match choice {
        0 => bytes.offset(1).cast::<u32>().write(1),
        1 => bytes.offset(4).cast::<u64>().offset(1).write(1),
        2 => rows[0][choice + 1] = 1,
        3 => rows.flatten()[2 * choice] = 1,
        _ => panic!("choice {choice}"),
    }
}

#[test]
fn casts_arrays_and_panics_are_caught_too() {
    let stream = Device::rust().stream();
    let expected = [
        "an access of 4 bytes at offset 1 of 16 is misaligned",
        "an access of 8 bytes at offset 12 of 16 is out of bounds",
        "index 3 is out of bounds for 3 elements",
        "index 6 is out of bounds for 6 elements",
        "choice 4",
    ];
    for (text, choice) in expected.into_iter().zip(0..) {
        let mut bytes = stream.upload(vec![0; 16]).unwrap();
        let launch = misuse::launch(&stream, Grid::new(1), Block::new(1), &mut bytes, choice);
        assert_eq!(failure_of(launch).1, format!("{text}, in thread (0,0,0) of block (0,0,0)"));
    }
}

#[kernel]
fn count_in_shared_memory(mut counts: PtrMut<u32>) {
    let count = SharedMemory::<u32>::new(1);
    counts[block::index().x] = atomic::add(count.pointer(), 1) + 1;
}

#[test]
fn blocks_that_run_side_by_side_have_shared_memory_of_their_own() {
    let stream = Device::rust().stream();
    let mut counts = stream.upload(vec![0; 5000]).unwrap();
    count_in_shared_memory::launch(&stream, Grid::new(5000), Block::new([3, 2, 2]), &mut counts);
    assert_eq!(stream.download(counts).wait().unwrap(), [12; 5000]);
}

#[kernel]
async fn wait_apart() {
    if thread::index().x == 0 { warp::sync(3).await } else { block::sync().await }
}

#[test]
fn a_deadlock_is_an_error() {
    let launch = wait_apart::launch(&Device::rust().stream(), Grid::new(1), Block::new(2));
    assert!(failure_of(launch).1.starts_with("deadlock"));
}

#[kernel]
async fn count_down(turn: PtrMut<u32>, mut order: PtrMut<u32>) {
    let own = grid::dim().x - 1 - block::index().x;
    while atomic::load(turn) != own {
        thread::pause().await;
    }
    order[own] = block::index().x;
    atomic::add(turn, 1);
}

#[test]
fn a_block_can_wait_for_a_later_one() {
    let stream = Device::rust().stream();
    let [mut turn, mut order] = [1, 50].map(|len| stream.upload(vec![0; len]).unwrap());
    count_down::launch(&stream, Grid::new(50), Block::new(1), &mut turn, &mut order);
    assert!(stream.download(order).wait().unwrap().into_iter().eq((0..50).rev()));
}

#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
struct Tally {
    count: u32,
    last: Int3,
    values: Address<f64>,
}

#[kernel]
async unsafe fn tally(tallies: PtrMut<Tally>, negates: bool) {
    atomic::add(tallies.field(|it| &it.count), 1);
    let mut values = unsafe { field!(tallies.values).pointer() };
    let other = warp::shuffle_xor(warp::ALL, values[warp::lane()], 1).await;
    values[warp::lane()] = if negates { -other } else { other };
    field!(tallies[0].last.y) = warp::lane() as i32;
}

#[test]
fn structures_hold_addresses() {
    let stream = Device::rust().stream();
    let values = stream.upload(vec![0.1, 0.2]).unwrap();
    let first = Tally { values: Address::from(&values), ..Tally::ZERO };
    let mut tallies = stream.upload(vec![first]).unwrap();
    unsafe { tally::launch(&stream, Grid::new(1), Block::new(2), &mut tallies, true) };
    let last = Int3 { x: 0, y: 1, z: 0 };
    assert_eq!(stream.download(tallies).wait().unwrap(), [Tally { count: 2, last, ..first }]);
    assert_eq!(stream.download(values).wait().unwrap(), [-0.2, -0.1]);
}

static VARIABLES: Variables = Variables::new(&[Variable {
    name: "scale",
    size: 8,
    alignment: 4,
    is_constant: false,
    contents: &[2],
    references: &[],
}]);

#[kernel]
fn square_scale() {
    let mut scale = VARIABLES.get::<u32>(0);
    scale[1] = scale[0] * scale[0];
}

#[test]
fn the_host_reaches_variables() {
    let stream = Device::rust().stream();
    square_scale::launch(&stream, Grid::new(1), Block::new(1));
    assert_eq!(stream.read_variable::<u32>(&VARIABLES, "scale", 2).wait().unwrap(), [2, 4]);
    stream.write_variable(&VARIABLES, "scale", vec![5u32]);
    square_scale::launch(&stream, Grid::new(1), Block::new(1));
    assert_eq!(stream.read_variable::<u32>(&VARIABLES, "scale", 2).wait().unwrap(), [5, 25]);
    let too_many = stream.read_variable::<u32>(&VARIABLES, "scale", 3).wait();
    assert!(matches!(too_many, Err(Error::Memory(_))));
}
