/*
 * Memory is watched in chunks, each cut into cells as small as the narrowest access to it so far. A
 * cell keeps a few accesses: the ones that a later access is least likely to be ordered after.
 */
#include "checks/races.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHUNK_BITS = 8, CHUNK_SIZE = 1 << CHUNK_BITS, RECORDS = 3, WORD_SIZE = 4 };

typedef struct {
    uint64_t thread; /* 0 for none */
    uint32_t time;
    uint32_t site : 28;
    uint32_t manner : 4;
} record;

typedef struct {
    record records[RECORDS];
} cell;

typedef struct cw_chunk {
    unsigned cell_bits;
    cw_signal *signals; /* by word; NULL if there are none */
    cell cells[];
} chunk;

/* Where another access was made, seen from this one. */
typedef enum { SAME_THREAD, SAME_WARP, SAME_BLOCK, SAME_JOB, OTHER_JOB } distance;

static uint64_t footprint;

/* Chunks */

static size_t size_of_chunk(unsigned cell_bits)
{
    return sizeof(chunk) + (CHUNK_SIZE >> cell_bits) * sizeof(cell);
}

static void destroy_chunk(chunk *victim)
{
    for (uint32_t i = 0; victim->signals && i < CHUNK_SIZE / WORD_SIZE; i++) {
        cw_clock_assign(&victim->signals[i].clocks[CW_IN_BLOCK], NULL);
        cw_clock_assign(&victim->signals[i].clocks[CW_IN_DEVICE], NULL);
        cw_clock_assign(&victim->signals[i].finished_reads, NULL);
    }
    footprint -= size_of_chunk(victim->cell_bits);
    free(victim->signals);
    free(victim);
}

static chunk *refine(chunk *coarse, unsigned cell_bits)
{
    chunk *fine = cw_check_allocate(1, size_of_chunk(cell_bits));
    footprint += size_of_chunk(cell_bits);
    fine->cell_bits = cell_bits;
    if (coarse) {
        for (unsigned i = 0; i < (unsigned)CHUNK_SIZE >> cell_bits; i++) {
            fine->cells[i] = coarse->cells[i >> (coarse->cell_bits - cell_bits)];
        }
        fine->signals = coarse->signals;
        coarse->signals = NULL;
        destroy_chunk(coarse);
    }
    return fine;
}

cw_history cw_history_create(uint64_t address, uint64_t size, bool is_shared)
{
    uint64_t base = address / CHUNK_SIZE * CHUNK_SIZE;
    return (cw_history){base, ((address + size - base) / CHUNK_SIZE) + 1, NULL, is_shared};
}

void cw_history_clear(cw_history *history)
{
    for (uint64_t i = 0; history->chunks && i < history->chunk_count; i++) {
        if (history->chunks[i]) {
            destroy_chunk(history->chunks[i]);
        }
    }
    free((void *)history->chunks);
    history->chunks = NULL;
}

uint64_t cw_history_footprint(void)
{
    return footprint;
}

cw_signal *cw_history_signal(cw_history *history, uint64_t address, bool creates)
{
    chunk *holder =
        history->chunks ? history->chunks[(address - history->base) / CHUNK_SIZE] : NULL;
    if (!holder) {
        return NULL;
    }
    if (!holder->signals && creates) {
        holder->signals = cw_check_allocate(CHUNK_SIZE / WORD_SIZE, sizeof *holder->signals);
    }
    return holder->signals ? &holder->signals[address % CHUNK_SIZE / WORD_SIZE] : NULL;
}

/* Order */

static distance distance_to(const cw_access *access, const record *old)
{
    uint64_t difference = access->thread ^ old->thread;
    if (difference >> CW_KEY_BITS) {
        return cw_job_holds(&access->job->summary, old->thread >> CW_KEY_BITS) ? SAME_JOB
                                                                               : OTHER_JOB;
    }
    return (distance)((difference != 0) + (difference >= CW_WARP_SIZE));
}

static bool has_heard_of(const cw_clock *clock, const record *old)
{
    uint64_t block = old->thread & ~(uint64_t)CW_KEY_BLOCK;
    uint64_t warp = block + CW_KEY_WARPS + ((old->thread - block) / CW_WARP_SIZE);
    return cw_clock_time(clock, block + CW_KEY_BLOCK) >= old->time ||
           cw_clock_time(clock, warp) >= old->time ||
           cw_clock_time(clock, old->thread) >= old->time;
}

static bool comes_after(const cw_access *access, const record *old, distance apart)
{
    if (apart == OTHER_JOB) {
        uint64_t block = old->thread >> CW_KEY_BITS;
        if (cw_job_follows(access->job, block, access->known) ||
            cw_job_follows(access->job, block, access->also_known)) {
            return true;
        }
    } else if (apart == SAME_THREAD || (apart <= SAME_BLOCK && old->time <= access->block_time) ||
               (apart == SAME_WARP && old->time <= access->warp_time) ||
               (apart == SAME_WARP && old->time <= access->exchange_time &&
                !(old->manner & CW_WRITES))) {
        return true;
    }
    return (access->known && has_heard_of(access->known, old)) ||
           (access->also_known && has_heard_of(access->also_known, old)) ||
           (access->finished_reads && !(old->manner & CW_WRITES) &&
            has_heard_of(access->finished_reads, old));
}

/* Two strong accesses do not race if each has the other in its scope. */
static bool conflict(unsigned a, unsigned b, distance apart)
{
    bool is_in_scope = apart <= SAME_BLOCK || !((a | b) & CW_HAS_BLOCK_SCOPE);
    return ((a | b) & CW_WRITES) && !((a & b & CW_IS_STRONG) && is_in_scope);
}

/* Whether `a` conflicts with all that `b` does. */
static bool covers(unsigned a, unsigned b)
{
    return !(b & ~a & CW_WRITES) && (!(a & CW_IS_STRONG) || (b & CW_IS_STRONG));
}

/* Races */

/* Threads often all store one value, to raise a flag or to save a branch, and may then load it. */
static bool is_harmless(const cw_access *access, const cell *place)
{
    bool has_stranger_written = false;
    bool has_warp_written = false;
    bool is_rewritten = false;
    for (const record *old = place->records; old < place->records + RECORDS; old++) {
        distance apart = distance_to(access, old);
        if ((old->manner & CW_WRITES) && apart < OTHER_JOB) {
            has_stranger_written |= !comes_after(access, old, apart);
            has_warp_written |= apart <= SAME_WARP;
            is_rewritten |= (old->manner & CW_REWRITES) != 0;
        }
    }
    return access->manner & CW_WRITES ? (access->manner & CW_REWRITES) && has_stranger_written
                                      : is_rewritten && has_warp_written;
}

static void report(const cw_access *access, const record *old, distance apart, cw_check_kind kind,
                   bool is_shared)
{
    static const char *const whose[] = {
        [SAME_WARP] = "by another lane of the warp",
        [SAME_BLOCK] = "by another warp of the block",
        [SAME_JOB] = "by another block",
        [OTHER_JOB] = "in another stream",
    };
    if (!cw_is_news(kind, CW_MIN(access->site, old->site), CW_MAX(access->site, old->site))) {
        return;
    }
    cw_finding finding = {
        .kind = kind,
        .place = cw_job_place(access->job, access->thread, access->site),
        .other = cw_job_place(access->job, old->thread, old->site),
        .other_role = "the other access",
        .object = *access->object,
        .address = access->address,
        .size = access->size,
    };
    const char *other = cw_site_at(old->site)->action;
    cw_report_finding(
        &finding, "%s of %" PRIu64 " byte%s in %s memory races with %s %s %s%s",
        cw_site_at(access->site)->action, access->size, cw_plural(access->size),
        is_shared ? "shared" : "global", other[0] == 'a' ? "an" : "a", other, whose[apart],
        access->manner & old->manner & CW_IS_STRONG ? ", which a scope of one block does not cover"
                                                    : "");
}

/* How much it would cost to forget the record: 0 if the new access stands for it. */
static unsigned review(const cw_access *access, cell *place, const record *old, bool is_shared,
                       bool *is_repeat)
{
    distance apart = distance_to(access, old);
    if (!old->thread || (is_shared && apart > SAME_BLOCK)) {
        return 0;
    }
    if (comes_after(access, old, apart)) {
        bool is_past = old->thread >> CW_KEY_BITS < access->job->first_remembered;
        if (is_past || covers(access->manner, old->manner)) {
            return 0;
        }
    } else if (conflict(access->manner, old->manner, apart)) {
        bool is_same_value = apart < OTHER_JOB && is_harmless(access, place);
        *is_repeat |= is_same_value;
        report(access, old, apart, is_same_value ? CW_FINDS_SAME_VALUE_RACE : CW_FINDS_RACE,
               is_shared);
    }
    unsigned weight = (old->manner & CW_WRITES ? 2 : 0) + !(old->manner & CW_IS_STRONG);
    return 1 + apart + (weight * (OTHER_JOB + 1));
}

static void add_to_cell(const cw_access *access, cell *place, bool is_shared)
{
    record *victim = place->records;
    unsigned least = UINT32_MAX;
    bool is_repeat = false;
    for (record *old = place->records; old < place->records + RECORDS; old++) {
        unsigned worth = review(access, place, old, is_shared, &is_repeat);
        if (!worth) {
            *old = (record){0};
        }
        if (worth <= least) {
            least = worth;
            victim = old;
        }
    }
    *victim = (record){access->thread, access->time, access->site,
                       is_repeat ? access->manner : access->manner & ~CW_REWRITES};
}

/* Most accesses are plain reads of what was written before the last barrier, and need no more. */
static bool add_plain_read(const cw_plain_read *access, cell *place, bool is_shared)
{
    record *victim = NULL;
    uint64_t nearest = UINT64_MAX;
    for (record *old = place->records; old < place->records + RECORDS; old++) {
        uint64_t difference = old->thread ^ access->thread;
        uint64_t block = old->thread >> CW_KEY_BITS;
        bool is_near = difference >> CW_KEY_BITS == 0;
        bool is_dead = is_shared ? !is_near : block < access->job->first_remembered;
        bool is_before = is_near ? old->time <= access->block_time || !difference
                                 : block < access->job->first_in_doubt;
        if (!is_dead && (old->manner & CW_WRITES)) {
            if (!is_before) {
                return false;
            }
            continue;
        }
        difference = is_dead || is_before ? 0 : difference;
        if (difference < nearest) {
            nearest = difference;
            victim = old;
        }
    }
    if (victim) {
        *victim = (record){access->thread, access->time, access->site, 0};
    }
    return victim != NULL;
}

void cw_history_add(cw_history *history, const cw_access *access)
{
    if (!history->chunks) {
        history->chunks = (chunk **)cw_check_allocate(history->chunk_count, sizeof(chunk *));
    }
    uint64_t end = access->address - history->base + access->size;
    for (uint64_t at = access->address - history->base; at < end;) {
        uint64_t stop = CW_MIN(end, (at | (CHUNK_SIZE - 1)) + 1);
        unsigned cell_bits = (unsigned)__builtin_ctzll(at | stop | CHUNK_SIZE);
        chunk **holder = &history->chunks[at / CHUNK_SIZE];
        if (!*holder || (*holder)->cell_bits > cell_bits) {
            *holder = refine(*holder, cell_bits);
        }
        for (cell_bits = (*holder)->cell_bits; at < stop; at += 1U << cell_bits) {
            add_to_cell(access, &(*holder)->cells[at % CHUNK_SIZE >> cell_bits],
                        history->is_shared);
        }
    }
}

bool cw_history_add_read(cw_history *history, const cw_plain_read *read, uint64_t address,
                         uint64_t size)
{
    uint64_t at = address - history->base;
    chunk *holder = history->chunks ? history->chunks[at / CHUNK_SIZE] : NULL;
    return holder && size == 1U << holder->cell_bits &&
           add_plain_read(read, &holder->cells[at % CHUNK_SIZE >> holder->cell_bits],
                          history->is_shared);
}
