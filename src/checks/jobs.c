/*
 * Work gets its clock when it is submitted, so what is found does not depend on how fast it runs.
 * The host has one clock, since we cannot see how its threads wait for each other. Whenever it has
 * waited for everything, a new epoch begins, and all that came before is forgotten.
 */
#include "checks/jobs.h"

#include <stdlib.h>

#include "devices/vm/machine.h"

#define STREAM_KEYS (UINT64_C(1) << 63)

enum { MAX_CHANGES = 4096, MAX_LOOK_BACK = 64 };

/* What a stream's work knows of others from that ticket on. */
typedef struct {
    uint64_t ticket;
    cw_clock *clock;
} change;

struct cw_check_stream {
    uint64_t key;
    cw_check_stream *legacy;
    bool blocks;
    uint64_t last_ticket; /* 0 if it has had no work in this epoch */
    CW_ARRAY(change) changes;
    /* A legacy stream also has the clocks of all the work in its context. */
    cw_clock *blocking_work;
    cw_clock *all_work;
};

struct cw_check_work {
    uint64_t stream;
    uint64_t ticket;
    cw_clock *clock;
    cw_site_id site;
    cw_check_work *outer; /* a host function that submits work may come to run it */
};

static struct {
    cw_clock *host;
    cw_clock *all_work;
    uint64_t unfinished;
    uint64_t stream_count;
    uint64_t block_count;
    CW_ARRAY(cw_check_stream *) streams; /* these two of this epoch */
    CW_ARRAY(cw_job_summary) jobs;
} order;

static _Thread_local cw_check_work *current_work;

/* Streams */

cw_check_stream *cw_check_add_stream(cw_check_stream *legacy, bool blocks)
{
    cw_check_stream *stream = cw_check_allocate(1, sizeof *stream);
    cw_check_lock();
    stream->key = STREAM_KEYS | ++order.stream_count;
    cw_check_unlock();
    stream->legacy = legacy ? legacy : stream;
    stream->blocks = blocks;
    return stream;
}

static void learn_of_stream(cw_clock **clock, const cw_check_stream *stream, uint64_t ticket)
{
    for (uint32_t i = stream->changes.count; i-- > 0;) {
        if (stream->changes.items[i].ticket <= ticket) {
            cw_clock_join(clock, stream->changes.items[i].clock);
            cw_clock_advance(clock, stream->key, CW_MIN(ticket, stream->last_ticket));
            return;
        }
    }
}

static void forget_changes(cw_check_stream *stream, uint32_t count)
{
    change *changes = stream->changes.items;
    for (uint32_t i = 0; i < count; i++) {
        cw_clock_assign(&changes[i].clock, NULL);
    }
    stream->changes.count -= count;
    memmove(changes, changes + count, stream->changes.count * sizeof *changes);
}

/* An event that is older than all the changes gets the credit of the first. */
static void add_change(cw_check_stream *stream, uint64_t ticket, cw_clock *clock)
{
    if (stream->changes.count == MAX_CHANGES) {
        forget_changes(stream, MAX_CHANGES / 2);
        stream->changes.items[0].ticket = 0;
    }
    CW_CHECK_PUSH(stream->changes, (change){.ticket = ticket});
    cw_clock_assign(&CW_LAST(stream->changes).clock, clock);
}

static void begin_epoch_if_settled(void)
{
    cw_clock *joined = NULL;
    cw_clock_assign(&joined, order.all_work);
    cw_clock_join(&joined, order.host);
    bool is_settled = order.unfinished == 0 && joined == order.host;
    cw_clock_assign(&joined, NULL);
    if (!is_settled) {
        return;
    }
    while (order.streams.count) {
        cw_check_stream *stream = CW_POP(order.streams);
        forget_changes(stream, stream->changes.count);
        stream->last_ticket = 0;
        cw_clock_assign(&stream->legacy->blocking_work, NULL);
        cw_clock_assign(&stream->legacy->all_work, NULL);
    }
    cw_clock_assign(&order.host, NULL);
    cw_clock_assign(&order.all_work, NULL);
    order.jobs.count = 0;
}

cw_check_work *cw_check_submit(cw_check_stream *stream, uint64_t ticket,
                               const cw_check_stream *awaited, uint64_t awaited_ticket)
{
    cw_check_lock();
    begin_epoch_if_settled();
    cw_check_work *work = cw_check_allocate(1, sizeof *work);
    *work = (cw_check_work){stream->key, ticket, .site = cw_site_on_host()};
    cw_check_stream *legacy = stream->legacy;
    cw_clock_assign(&work->clock, order.host);
    if (stream == legacy) {
        cw_clock_join(&work->clock, legacy->blocking_work);
    } else if (stream->blocks) {
        learn_of_stream(&work->clock, legacy, ticket);
    }
    if (awaited) {
        learn_of_stream(&work->clock, awaited, awaited_ticket);
    }
    if (!stream->last_ticket) {
        CW_CHECK_PUSH(order.streams, stream);
        add_change(stream, ticket, work->clock);
    }
    cw_clock_join(&work->clock, CW_LAST(stream->changes).clock);
    if (work->clock != CW_LAST(stream->changes).clock) {
        add_change(stream, ticket, work->clock);
    }
    stream->last_ticket = ticket;
    cw_clock_advance(&work->clock, stream->key, ticket);
    if (stream != legacy && stream->blocks) {
        cw_clock_join(&legacy->blocking_work, work->clock);
    }
    cw_clock_join(&legacy->all_work, work->clock);
    cw_clock_join(&order.all_work, work->clock);
    order.unfinished++;
    cw_check_unlock();
    return work;
}

void cw_check_begin_work(cw_check_work *work, bool is_host_code)
{
    work->outer = current_work;
    current_work = work;
    if (is_host_code) {
        cw_check_lock();
        cw_clock_join(&order.host, work->clock);
        cw_check_unlock();
    }
}

void cw_check_end_work(void)
{
    cw_check_lock();
    cw_clock_assign(&current_work->clock, NULL);
    order.unfinished--;
    cw_check_unlock();
    cw_check_work *work = current_work;
    current_work = work->outer;
    free(work);
}

void cw_check_await_stream(const cw_check_stream *stream, uint64_t ticket)
{
    cw_check_lock();
    learn_of_stream(&order.host, stream, ticket);
    cw_check_unlock();
}

void cw_check_await_context(const cw_check_stream *legacy, bool only_blocking)
{
    cw_check_lock();
    cw_clock_join(&order.host, only_blocking ? legacy->blocking_work : legacy->all_work);
    cw_check_unlock();
}

void cw_check_await_all(void)
{
    cw_check_lock();
    cw_clock_join(&order.host, order.all_work);
    cw_check_unlock();
}

/* Jobs */

static bool knows(const cw_clock *clock, const cw_job_summary *job)
{
    return cw_clock_time(clock, job->stream) >= job->ticket;
}

static bool knows_all(const cw_clock *clock)
{
    for (uint32_t back = 1; back <= order.jobs.count; back++) {
        const cw_job_summary *job = &order.jobs.items[order.jobs.count - back];
        if (back > MAX_LOOK_BACK || !knows(clock, job)) {
            return false;
        }
        if (job->follows_all) {
            break;
        }
    }
    return true;
}

bool cw_is_at_work(void)
{
    return current_work != NULL;
}

cw_site_id cw_site_of_work(void)
{
    return current_work->site;
}

cw_job cw_job_begin(cw_dim3 grid, cw_dim3 block)
{
    const cw_check_work *work = current_work;
    cw_job_summary summary = {
        .first_block = order.block_count + 1,
        .end_block = order.block_count + 1 + cw_volume(grid),
        .stream = work->stream,
        .ticket = work->ticket,
        .grid = grid,
        .block = block,
        .follows_all = knows_all(work->clock),
    };
    order.block_count += cw_volume(grid);
    CW_CHECK_PUSH(order.jobs, summary);
    uint64_t first = order.jobs.items[0].first_block;
    return (cw_job){.summary = summary,
                    .clock = work->clock,
                    .first_remembered = first,
                    .first_in_doubt = summary.follows_all ? summary.first_block : first};
}

static int compare_with_job(const void *block, const void *job)
{
    uint64_t number = *(const uint64_t *)block;
    const cw_job_summary *summary = job;
    return (number >= summary->end_block) - (number < summary->first_block);
}

bool cw_job_follows(cw_job *job, uint64_t block, const cw_clock *clock)
{
    if (block < job->first_in_doubt) {
        return true;
    }
    if (!cw_job_holds(&job->latest_found, block)) {
        job->latest_found = *(const cw_job_summary *)bsearch(
            &block, order.jobs.items, order.jobs.count, sizeof *order.jobs.items, compare_with_job);
    }
    return knows(job->clock, &job->latest_found) || knows(clock, &job->latest_found);
}

cw_place cw_job_place(const cw_job *job, uint64_t thread_key, cw_site_id site)
{
    uint64_t block = thread_key >> CW_KEY_BITS;
    const cw_job_summary *owner =
        cw_job_holds(&job->summary, block) ? &job->summary : &job->latest_found;
    return (cw_place){site, cw_vm_position(block - owner->first_block, owner->grid),
                      cw_vm_position(thread_key & CW_KEY_BLOCK, owner->block)};
}
