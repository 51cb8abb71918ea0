/*
 * Handing work to another thread and back takes ten times as long as an empty kernel. So a thread
 * that waits for work runs it itself, unless a stream thread has begun it. To give it the chance,
 * stream threads leave fresh work alone for the length of one nap. While launches keep coming, one
 * of them keeps napping, and a launch then needs no system call.
 */
#include "runtime/scheduler.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "devices/host.h"
#include "runtime/context.h"
#include "runtime/tools.h"

enum {
    /* Kernels in different streams may wait for each other, so each gets a thread, up to this. */
    MAX_THREADS = 128,
    MAX_QUEUE_LENGTH = 1 << 14,
    MIN_NAP_NANOSECONDS = 20000,
    MAX_NAP_NANOSECONDS = 500000,
    NANOSECONDS_PER_SECOND = 1000000000,
    MIN_STACK_FOR_KERNELS = 1 << 20,
};

typedef struct waiter {
    cw_mark mark;
    pthread_cond_t reached;
    struct waiter *next;
} waiter;

static struct {
    pthread_mutex_t lock;
    cw_queue *busy;
    cw_queue *spare;
    waiter *waiters;
    uint32_t waiting_count; /* those that help too */

    uint64_t last_ticket;
    uint64_t ripe_ticket; /* stream threads take work up to this one */

    pthread_cond_t work_waiting;
    uint32_t thread_count;
    uint32_t idle_count;
    bool napping; /* an idle thread will look again soon without being called */
    bool called;  /* an idle thread is on its way */
    uint64_t nap_length;
} scheduler = {
    .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
    .work_waiting = PTHREAD_COND_INITIALIZER,
    .nap_length = MIN_NAP_NANOSECONDS,
};

static _Thread_local bool in_host_function;
static _Thread_local cw_queue *queue_being_run;

void cw_scheduler_lock(void)
{
    pthread_mutex_lock(&scheduler.lock);
}

void cw_scheduler_unlock(void)
{
    pthread_mutex_unlock(&scheduler.lock);
}

/* Queues and their order */

void cw_queue_initialise(cw_queue *queue, cw_context *context, cw_stream_options options)
{
    static _Atomic uint64_t last_id;
    *queue = (cw_queue){
        .options = options, .id = ++last_id, .context = context, .legacy = &context->legacy};
}

cw_queue *cw_queue_create(cw_context *context, cw_stream_options options)
{
    /* The checker needs an old event's stream, even when its work is done. */
    cw_queue *queue = cw_is_checking() ? NULL : scheduler.spare;
    if (queue) {
        scheduler.spare = queue->next;
    } else {
        queue = malloc(sizeof *queue);
    }
    if (queue) {
        cw_queue_initialise(queue, context, options);
    }
    return queue;
}

void cw_queue_release(cw_queue *queue)
{
    queue->released = true;
    if (!queue->first) {
        queue->next = scheduler.spare;
        scheduler.spare = queue;
    }
}

cw_queue *cw_queue_being_run(void)
{
    return queue_being_run;
}

cw_mark cw_mark_now(cw_queue *queue, cw_reach reach)
{
    return (cw_mark){queue, scheduler.last_ticket, reach};
}

static bool has_work_up_to(const cw_queue *queue, uint64_t ticket)
{
    return queue && queue->first && queue->first->ticket <= ticket;
}

/* A queue that keeps the mark from being reached, or NULL. */
static cw_queue *blocker_of(cw_mark mark)
{
    if (has_work_up_to(mark.queue, mark.ticket)) {
        return mark.queue;
    }
    bool ordered = mark.reach == CW_REACH_ORDERED;
    if (mark.reach == CW_REACH_QUEUE || (ordered && mark.queue->options.non_blocking)) {
        return NULL;
    }
    if (ordered && mark.queue != mark.queue->legacy) {
        return has_work_up_to(mark.queue->legacy, mark.ticket) ? mark.queue->legacy : NULL;
    }
    for (cw_queue *other = scheduler.busy; other; other = other->next) {
        bool is_reached = mark.reach == CW_REACH_ALL || (other->context == mark.queue->context &&
                                                         !(ordered && other->options.non_blocking));
        if (is_reached && has_work_up_to(other, mark.ticket)) {
            return other;
        }
    }
    return NULL;
}

bool cw_mark_is_reached(cw_mark mark)
{
    return !blocker_of(mark);
}

static cw_queue *blocker_of_first_work(cw_queue *queue)
{
    cw_queue *blocker = blocker_of(queue->first->after);
    return blocker ? blocker
                   : blocker_of((cw_mark){queue, queue->first->ticket - 1, CW_REACH_ORDERED});
}

static bool can_start(cw_queue *queue)
{
    return queue->first && !queue->running && !blocker_of_first_work(queue);
}

/* The queue with the oldest work that can start, or NULL. */
static cw_queue *next_to_start(void)
{
    cw_queue *next = NULL;
    for (cw_queue *queue = scheduler.busy; queue; queue = queue->next) {
        if ((!next || queue->first->ticket < next->first->ticket) && can_start(queue)) {
            next = queue;
        }
    }
    return next;
}

/* Progress */

static void retire_first_work(cw_queue *queue)
{
    cw_work *work = queue->first;
    queue->first = work->next;
    queue->length--;
    free(work);
    if (queue->first) {
        return;
    }
    cw_queue **link = &scheduler.busy;
    while (*link != queue) {
        link = &(*link)->next;
    }
    *link = queue->next;
    if (queue->released) {
        cw_queue_release(queue);
    }
}

static bool run_one_instant(void)
{
    for (cw_queue *queue = scheduler.busy; queue; queue = queue->next) {
        if (queue->first->kind == CW_WORK_INSTANT && can_start(queue)) {
            cw_tell_begun(queue->first);
            if (queue->first->run) {
                queue->first->run(queue->first);
            }
            cw_tell_ended();
            retire_first_work(queue);
            return true;
        }
    }
    return false;
}

/* Follows any change to the queues. */
static void advance(void)
{
    while (run_one_instant()) {
    }
    for (waiter *sleeper = scheduler.waiters; sleeper; sleeper = sleeper->next) {
        if (cw_mark_is_reached(sleeper->mark)) {
            pthread_cond_signal(&sleeper->reached);
        }
    }
}

static void *serve_queues(void *unused);

/* Sees to it that work that can start will: at once, or after a nap. */
static void dispatch(bool at_once)
{
    if ((!at_once && (scheduler.napping || scheduler.called)) || !next_to_start()) {
        return;
    }
    if (at_once) {
        scheduler.ripe_ticket = scheduler.last_ticket;
    }
    if (scheduler.called) {
        return;
    }
    if (scheduler.idle_count > 0) {
        scheduler.called = true;
        pthread_cond_signal(&scheduler.work_waiting);
    } else if (scheduler.thread_count < MAX_THREADS &&
               cw_host_start_thread(serve_queues, NULL, "crosswarp-queue")) {
        scheduler.called = true;
        scheduler.thread_count++;
        scheduler.idle_count++;
    }
}

static void run_first_work(cw_queue *queue)
{
    cw_work *work = queue->first;
    queue->running = true;
    queue->stalled_at = 0;
    dispatch(true);
    cw_tell_begun(work);
    cw_scheduler_unlock();

    in_host_function = work->kind == CW_WORK_HOST;
    queue_being_run = queue;
    work->run(work);
    queue_being_run = NULL;
    in_host_function = false;

    cw_scheduler_lock();
    cw_tell_ended();
    queue->running = false;
    retire_first_work(queue);
    advance();
}

/* Stream threads */

/* A deadline of 0 is none. Returns false if it passed. */
static bool sleep_until(pthread_cond_t *condition, uint64_t deadline)
{
    if (!deadline) {
        return pthread_cond_wait(condition, &scheduler.lock) == 0;
    }
    struct timespec time = {.tv_sec = (time_t)(deadline / NANOSECONDS_PER_SECOND),
                            .tv_nsec = (long)(deadline % NANOSECONDS_PER_SECOND)};
    return pthread_cond_clockwait(condition, &scheduler.lock, CLOCK_MONOTONIC, &time) == 0;
}

/* Naps grow while the program runs all its work itself, since each one disturbs a core. */
static void rest(void)
{
    bool launches_coming = scheduler.ripe_ticket != scheduler.last_ticket;
    scheduler.ripe_ticket = scheduler.last_ticket;
    if (!launches_coming || scheduler.napping) {
        sleep_until(&scheduler.work_waiting, 0);
        return;
    }
    scheduler.napping = true;
    sleep_until(&scheduler.work_waiting, cw_host_now() + scheduler.nap_length);
    scheduler.napping = false;
    scheduler.nap_length = CW_MIN(2 * scheduler.nap_length, MAX_NAP_NANOSECONDS);
}

static void *serve_queues(void *unused)
{
    cw_scheduler_lock();
    for (;;) {
        scheduler.called = false;
        for (cw_queue *queue = next_to_start(); has_work_up_to(queue, scheduler.ripe_ticket);
             queue = next_to_start()) {
            scheduler.idle_count--;
            run_first_work(queue);
            scheduler.idle_count++;
            scheduler.ripe_ticket = scheduler.last_ticket;
            scheduler.nap_length = MIN_NAP_NANOSECONDS;
        }
        rest();
    }
    return unused;
}

/* Waiting */

/* A program's thread may have a small stack, or be on a coroutine's. */
static bool has_stack_for_kernels(void)
{
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return room >= MIN_STACK_FOR_KERNELS && room <= size;
}

/* A fault in a thread that blocks its signal kills the process, whatever the handler. */
static bool can_catch_faults(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return !sigismember(&blocked, SIGSEGV) && !sigismember(&blocked, SIGBUS);
}

/* Only work that the mark depends on will do: anything else might wait for this thread. */
static cw_queue *work_to_help_with(cw_queue *blocker)
{
    for (cw_queue *earlier = blocker; earlier; earlier = blocker_of_first_work(blocker)) {
        blocker = earlier;
    }
    if (blocker->running) {
        return NULL;
    }
    if (blocker->first->kind == CW_WORK_DEVICE && has_stack_for_kernels() && can_catch_faults()) {
        return blocker;
    }
    dispatch(true);
    return scheduler.thread_count == 0 ? blocker : NULL;
}

static bool sleep_until_reached(cw_mark mark, uint64_t deadline)
{
    dispatch(true);
    waiter self = {.mark = mark, .reached = PTHREAD_COND_INITIALIZER, .next = scheduler.waiters};
    scheduler.waiters = &self;
    while (!cw_mark_is_reached(mark) && sleep_until(&self.reached, deadline)) {
    }
    waiter **link = &scheduler.waiters;
    while (*link != &self) {
        link = &(*link)->next;
    }
    *link = self.next;
    pthread_cond_destroy(&self.reached);
    return cw_mark_is_reached(mark);
}

cw_error cw_scheduler_wait(cw_mark mark)
{
    if (in_host_function) {
        return CW_ERROR_NOT_PERMITTED;
    }
    cw_tell_awaited(mark);
    scheduler.waiting_count++;
    for (cw_queue *blocker = blocker_of(mark); blocker; blocker = blocker_of(mark)) {
        cw_queue *queue = work_to_help_with(blocker);
        if (queue) {
            run_first_work(queue);
        } else {
            sleep_until_reached(mark, 0);
        }
    }
    scheduler.waiting_count--;
    dispatch(false);
    return CW_SUCCESS;
}

bool cw_scheduler_poll(cw_mark mark)
{
    if (cw_mark_is_reached(mark)) {
        cw_tell_awaited(mark);
        return true;
    }
    dispatch(true);
    /* A program that asks in a loop must not keep the work from its core. */
    cw_scheduler_unlock();
    sched_yield();
    cw_scheduler_lock();
    return false;
}

bool cw_scheduler_drain(unsigned seconds)
{
    cw_scheduler_lock();
    uint64_t deadline = cw_host_now() + ((uint64_t)seconds * NANOSECONDS_PER_SECOND);
    scheduler.waiting_count++;
    bool drained =
        !in_host_function && sleep_until_reached(cw_mark_now(NULL, CW_REACH_ALL), deadline);
    scheduler.waiting_count--;
    cw_scheduler_unlock();
    return drained;
}

uint32_t cw_scheduler_note_stall(cw_queue *queue)
{
    uint64_t now = queue->stalled_at = cw_host_now();
    for (cw_queue *other = scheduler.busy; other; other = other->next) {
        if (other->running ? now - other->stalled_at > NANOSECONDS_PER_SECOND / 2
                           : can_start(other)) {
            return 0;
        }
    }
    return scheduler.waiting_count;
}

/* Submission */

cw_mark cw_scheduler_append(cw_queue *queue, cw_work *work)
{
    work->ticket = ++scheduler.last_ticket;
    work->next = NULL;
    cw_tell_submitted(queue, work);
    if (queue->first) {
        queue->last->next = work;
    } else {
        queue->first = work;
        queue->next = scheduler.busy;
        scheduler.busy = queue;
    }
    queue->last = work;
    queue->length++;
    if (work->kind == CW_WORK_INSTANT) {
        advance();
    }
    return cw_mark_now(queue, CW_REACH_QUEUE);
}

void cw_scheduler_throttle(cw_queue *queue)
{
    if (queue->length > MAX_QUEUE_LENGTH) {
        uint64_t middle = queue->first->ticket + (MAX_QUEUE_LENGTH / 2);
        (void)cw_scheduler_wait((cw_mark){queue, middle, CW_REACH_QUEUE});
    }
    dispatch(false);
}

void cw_scheduler_submit(cw_queue *queue, cw_work *work)
{
    cw_scheduler_append(queue, work);
    cw_scheduler_throttle(queue);
}

cw_error cw_scheduler_run(cw_queue *queue, cw_work *work)
{
    if (in_host_function) {
        free(work);
        return CW_ERROR_NOT_PERMITTED;
    }
    return cw_scheduler_wait(cw_scheduler_append(queue, work));
}
