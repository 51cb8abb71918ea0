// Operations across a warp or a block, where all the block's threads come together.

override padded_thread_count = (thread_count + 31u) / 32u * 32u;

// Two halves take turns, so that one barrier is enough for each exchange.
var<workgroup> lanes: array<u32, 2u * padded_thread_count>;

var<private> half_in_use: u32;

// Returns where the values of this thread's warp start.
fn show_to_warp(value: u32) -> u32 {
    half_in_use = padded_thread_count - half_in_use;
    lanes[half_in_use + this_thread] = value;
    workgroupBarrier();
    return half_in_use + (this_thread & ~31u);
}

fn shuffle(value: u32, lane: u32) -> u32 {
    let first = show_to_warp(value);
    return lanes[first + lane % 32u];
}

fn match_lanes(peers: u32, value: u32) -> u32 {
    let first = show_to_warp(value);
    var alike = 0u;
    for (var rest = peers; rest != 0u; rest &= rest - 1u) {
        alike |= u32(lanes[first + firstTrailingBit(rest)] == value) << firstTrailingBit(rest);
    }
    return alike;
}

// It has two halves too.
var<workgroup> ballots: array<atomic<u32>, 64>;

fn ballot(vote: bool) -> u32 {
    half_in_use = padded_thread_count - half_in_use;
    let own = (half_in_use + this_thread) / 32u;
    atomicXor(&ballots[own], (atomicLoad(&ballots[own]) ^ (u32(vote) << this_thread)) & (1u << this_thread));
    workgroupBarrier();
    return atomicLoad(&ballots[own]) & ~shl_i32(0xffffffffu, thread_count - (this_thread & ~31u));
}

const SUM = 0u;

const LEAST_S = 1u;

const LEAST_U = 2u;

const GREATEST_S = 3u;

const GREATEST_U = 4u;

const ALL_BITS = 5u;

const ANY_BITS = 6u;

const ODD_BITS = 7u;

fn combine_words(a: u32, b: u32, how: u32) -> u32 {
    switch how {
        case SUM: { return a + b; }
        case LEAST_S: { return u32(min(i32(a), i32(b))); }
        case LEAST_U: { return min(a, b); }
        case GREATEST_S: { return u32(max(i32(a), i32(b))); }
        case GREATEST_U: { return max(a, b); }
        case ALL_BITS: { return a & b; }
        case ANY_BITS: { return a | b; }
        default: { return a ^ b; }
    }
}

fn reduce_lanes(peers: u32, value: u32, how: u32) -> u32 {
    let first = show_to_warp(value);
    var result = value;
    for (var rest = peers & ~(1u << this_thread); rest != 0u; rest &= rest - 1u) {
        result = combine_words(result, lanes[first + firstTrailingBit(rest)], how);
    }
    return result;
}

// The entry point clears it.
var<workgroup> tally: atomic<u32>;

var<workgroup> final_tally: u32;

fn count_threads(vote: bool) -> u32 {
    if vote {
        atomicAdd(&tally, 1u);
    }
    workgroupBarrier();
    if this_thread == 0u {
        final_tally = atomicExchange(&tally, 0u);
    }
    return workgroupUniformLoad(&final_tally);
}
