// Faults, printf, malloc and the clock. targets/wgsl/wgsl.h lays out the report.

@group(0) @binding(2)
var<storage, read_write> report: array<atomic<u32>>;

// Returns whether this is the launch's first fault.
fn report_fault(cause: u32) -> bool {
    let is_first = swap_word_in_report(0u, 0u, cause) == 0u;
    if is_first {
        let place = vec3u(this_thread % block_x, this_thread / block_x % block_y, this_thread / block_x / block_y);
        for (var i = 0u; i < 3u; i++) {
            atomicStore(&report[1u + i], this_block[i]);
            atomicStore(&report[4u + i], place[i]);
        }
    }
    return is_first;
}

fn report_assertion(message: Long, file: Long, line: Long, routine: Long) -> Long {
    if report_fault(1u) {
        atomicStore(&report[8], message.x);
        atomicStore(&report[9], file.x);
        atomicStore(&report[10], line.x);
        atomicStore(&report[11], routine.x);
    }
    return Long();
}

// The host does the formatting, so this copies as many words as printf's 32 arguments could fill.
fn print(format: Long, packed: Long) -> Long {
    if all(format == Long()) {
        return ~Long();
    }
    let first = min(packed.x / 4u, LOCAL_WORDS);
    let count = select(min(LOCAL_WORDS - first, 64u), 0u, packed.y == 0u);
    let at = 128u + atomicAdd(&report[7], count + 2u);
    if at + count + 2u <= arrayLength(&report) {
        atomicStore(&report[at], count + 2u);
        atomicStore(&report[at + 1u], format.x);
        for (var i = 0u; i < count; i++) {
            atomicStore(&report[at + 2u + i], local_memory[first + i]);
        }
    }
    return Long();
}

// The pool is cut into pieces, whose sizes and places count in 16 bytes. A piece starts with its
// size, and a hole then has the place of the next. Place 0 heads that list, in the order of places.
fn piece_word(piece: u32, word: u32) -> u32 {
    return atomicLoad(&heap[launch.pool / 4u + piece * 4u + word]);
}

fn set_piece(piece: u32, size: u32, next: u32) {
    atomicStore(&heap[launch.pool / 4u + piece * 4u], size);
    atomicStore(&heap[launch.pool / 4u + piece * 4u + 1u], next);
}

fn take_piece(size: u32) -> u32 {
    if piece_word(0u, 0u) == 0u && launch.pool_size >= 32u {
        set_piece(0u, 1u, 1u);
        set_piece(1u, launch.pool_size / 16u - 1u, 0u);
    }
    for (var before = 0u; piece_word(before, 1u) != 0u; before = piece_word(before, 1u)) {
        let hole = piece_word(before, 1u);
        if piece_word(hole, 0u) >= size {
            let left = piece_word(hole, 0u) - size;
            let next = piece_word(hole, 1u);
            set_piece(before, piece_word(before, 0u), select(hole, next, left == 0u));
            set_piece(hole, left, next);
            set_piece(hole + left, size, 0u);
            return hole + left;
        }
    }
    return 0u;
}

fn link_pieces(piece: u32, next: u32) {
    let size = piece_word(piece, 0u);
    if piece != 0u && piece + size == next {
        set_piece(piece, size + piece_word(next, 0u), piece_word(next, 1u));
    } else {
        set_piece(piece, size, next);
    }
}

fn give_piece_back(piece: u32) {
    var before = 0u;
    while piece_word(before, 1u) - 1u < piece {
        before = piece_word(before, 1u);
    }
    link_pieces(piece, piece_word(before, 1u));
    link_pieces(before, piece);
}

fn allocate(size: Long) -> Long {
    var piece = 0u;
    for (var refused = u32(size.y == 0u && size.x < launch.pool_size); (refused | launch.zero) != 0u;) {
        refused = try_lock(0u);
        if refused == 0u {
            piece = take_piece((size.x + 31u) / 16u);
            unlock(0u);
        }
    }
    return select(Long(launch.pool + piece * 16u + 16u, launch.space), Long(), piece == 0u);
}

fn release(address: Long) -> Long {
    for (var refused = address.x | address.y; (refused | launch.zero) != 0u;) {
        refused = try_lock(0u);
        if refused == 0u {
            give_piece_back((address.x - launch.pool) / 16u - 1u);
            unlock(0u);
        }
    }
    return Long();
}

var<private> clock_reading: Long;

// WGSL has no clock. Each reading is a microsecond after the last, so that a timed wait ends.
fn read_clock() -> Long {
    clock_reading = add_i64(clock_reading, Long(1000u, 0u));
    return clock_reading + Long(0u, launch.number);
}
