// What rust.c appends to a translated kernel, whose name is `subject`.

use crosswarp::backend::{Backend, RustBackend, Value};

#[repr(C)]
pub struct Argument {
    data: *const u8,
    size: usize,
    bounds: [u64; 2],
}

#[repr(C)]
pub struct Request {
    grid: Dim3,
    block: Dim3,
    shared_memory: u32,
    is_cooperative: u32,
    arguments: *const Argument,
    argument_count: usize,
    variables: *const u64,
    variable_count: usize,
    variable_bounds: [u64; 2],
    constant_bounds: [u64; 2],
    message: [u8; 512],
}

#[unsafe(no_mangle)]
#[allow(unused_unsafe)]
unsafe extern "C" fn run(request: &mut Request) {
    let range = |[start, end]: [u64; 2]| start..end;
    let result = unsafe {
        let addresses = std::slice::from_raw_parts(request.variables, request.variable_count);
        VARIABLES.adopt(addresses, range(request.variable_bounds), range(request.constant_bounds));
        let arguments = std::slice::from_raw_parts(request.arguments, request.argument_count);
        let values = arguments.iter().map(|own| match own.size {
            8 => Value::pointer(own.data.cast::<u64>().read_unaligned(), range(own.bounds)),
            size => Value::from_bytes(std::slice::from_raw_parts(own.data, size)),
        });
        let mut grid = Grid::new(request.grid);
        grid.is_cooperative = request.is_cooperative != 0;
        let block = Block::new(request.block).with_shared_memory(request.shared_memory);
        let launch = subject::kernel().describe(grid, block, values.collect());
        launch.and_then(|launch| RustBackend::default().launch(&launch))
    };
    let text = result.err().map(|error| error.to_string()).unwrap_or_default();
    request.message[..511].iter_mut().zip(text.bytes()).for_each(|(to, from)| *to = from);
}
