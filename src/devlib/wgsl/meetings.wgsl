// For threads that take turns. Each runs until it must wait, posts what for, and comes to a meeting
// of the whole block. There those whose peers have all come get their result, and may go on.

const WANTS_NOTHING = 0u;

const HAS_RETURNED = 1u;

const WANTS_ACTIVE_LANES = 2u;

const WANTS_SHUFFLE = 4u;

const WANTS_BALLOT = 5u;

const WANTS_MATCH = 6u;

const WANTS_REDUCTION = 7u;

const WANTS_BARRIER = 8u;

const WANTS_TO_ARRIVE = 9u;

// Threads meet if their subjects and members are equal. A subject has the kind in its low byte.
struct Request {
    subject: u32,
    members: u32,
    value: u32,
}

struct Waiter {
    kind: u32,
    detail: u32,
    result: u32,
    is_held: bool,
    has_arrived: bool,
}

struct Barrier {
    warps: u32,
    held_warps: u32,
    threads: u32,
    votes: u32,
}

// An arrival is a warp's votes, its barrier's number << 8, its kind << 12 and its members << 16. A
// release is one more than the votes of the barrier that the warp may leave.
struct Meeting {
    live_warps: atomic<u32>,
    is_moving: atomic<u32>,
    arrivals: array<u32, 32>,
    releases: array<u32, 32>,
    barriers: array<Barrier, 16>,
}

var<workgroup> requests: array<Request, thread_count>;

var<workgroup> meeting: Meeting;

var<workgroup> meets_again: u32;

var<private> waiter: Waiter;

fn wait_for(kind: u32, members: u32, value: u32, detail: u32) {
    waiter = Waiter(kind, detail, 0u, true, false);
    let variety = select(select(detail, value, kind == WANTS_ACTIVE_LANES), 0u, kind == WANTS_SHUFFLE);
    requests[this_thread] = Request(kind | (variety << 8u), members, value);
}

fn may_go_on() -> bool {
    return !waiter.is_held;
}

fn meeting_result() -> u32 {
    return waiter.result;
}

// `launch.zero` keeps loops from being unrolled, which makes lavapipe slow to compile.
fn consult_warp() {
    let first = this_thread & ~31u;
    let own = requests[this_thread];
    var live = 0u;
    var alike = 0u;
    var votes = 0u;
    var equals = 0u;
    for (var lane = 0u; lane < min(thread_count - first, 32u + launch.zero); lane++) {
        let other = requests[first + lane];
        live |= u32(other.subject != HAS_RETURNED) << lane;
        alike |= u32((other.subject == own.subject) & (other.members == own.members)) << lane;
        votes |= u32(other.value != 0u) << lane;
        equals |= u32(other.value == own.value) << lane;
    }
    if waiter.kind >= WANTS_BARRIER {
        waiter.has_arrived = alike == live;
        waiter.is_held = !waiter.has_arrived | (waiter.kind == WANTS_BARRIER);
        if waiter.has_arrived && this_thread == first + firstTrailingBit(live) {
            meeting.arrivals[first / 32u] =
                countOneBits(votes & live) | ((waiter.detail % 16u) << 8u) | (waiter.kind << 12u) | (own.members << 16u);
        }
        return;
    }
    let peers = own.members & live;
    waiter.is_held = (peers & ~alike) != 0u;
    switch waiter.kind {
        case WANTS_SHUFFLE: { waiter.result = requests[first + waiter.detail % 32u].value; }
        case WANTS_BALLOT: { waiter.result = votes & peers; }
        case WANTS_MATCH: { waiter.result = equals & peers; }
        case WANTS_REDUCTION: {
            waiter.result = own.value;
            for (var rest = peers & ~(1u << this_thread); rest != 0u; rest &= rest - 1u) {
                waiter.result = combine_words(waiter.result, requests[first + firstTrailingBit(rest)].value, waiter.detail);
            }
        }
        default: { waiter.result = alike; }
    }
}

fn open_barrier(number: u32) {
    for (var rest = meeting.barriers[number].held_warps; rest != 0u; rest &= rest - 1u) {
        meeting.releases[firstTrailingBit(rest)] = meeting.barriers[number].votes + 1u;
        atomicStore(&meeting.is_moving, 1u);
    }
    meeting.barriers[number] = Barrier();
}

// One thread's job. Returns whether the block has more to do.
fn chair_meeting() -> bool {
    let live = atomicExchange(&meeting.live_warps, 0u);
    for (var warp = 0u; warp * 32u < thread_count + launch.zero; warp++) {
        meeting.releases[warp] = 0u;
    }
    for (var warp = 0u; warp * 32u < thread_count + launch.zero; warp++) {
        let arrival = meeting.arrivals[warp];
        let number = (arrival >> 8u) % 16u;
        if arrival != 0u {
            meeting.arrivals[warp] = 0u;
            let old = meeting.barriers[number];
            let held = u32((arrival >> 12u) % 16u == WANTS_BARRIER) << warp;
            meeting.barriers[number] =
                Barrier(old.warps | (1u << warp), old.held_warps | held, old.threads + 32u, old.votes + arrival % 256u);
            if old.threads + 32u == arrival >> 16u {
                open_barrier(number);
            }
        }
    }
    // Threads that have returned do not keep a barrier shut.
    for (var number = 0u; number < 16u + launch.zero; number++) {
        if (live & ~meeting.barriers[number].warps) == 0u {
            open_barrier(number);
        }
    }
    if atomicExchange(&meeting.is_moving, 0u) == 0u && live != 0u {
        _ = report_fault(2u);
    }
    return live != 0u && atomicLoad(&report[0]) == 0u;
}

var<private> has_met: bool;

fn meet() -> bool {
    // wgpu-native does not clear workgroup memory.
    if !has_met && this_thread == 0u {
        atomicStore(&meeting.live_warps, 0u);
        atomicStore(&meeting.is_moving, 0u);
        meeting.arrivals = array<u32, 32>();
        meeting.barriers = array<Barrier, 16>();
    }
    has_met = true;
    workgroupBarrier();
    if waiter.kind != HAS_RETURNED {
        if waiter.kind == WANTS_NOTHING {
            waiter.is_held = false;
        } else if !waiter.has_arrived {
            consult_warp();
        }
        atomicOr(&meeting.live_warps, 1u << (this_thread / 32u));
        atomicOr(&meeting.is_moving, u32(!waiter.is_held));
    }
    workgroupBarrier();
    if this_thread == 0u {
        meets_again = u32(chair_meeting());
    }
    let goes_on = workgroupUniformLoad(&meets_again) != 0u;
    let verdict = meeting.releases[this_thread / 32u];
    if waiter.has_arrived && verdict != 0u {
        waiter.result = verdict - 1u;
        waiter.is_held = false;
    }
    return goes_on;
}
