/*
 * Queues of work, the order between them, and the threads that run them.
 *
 * Each piece of work gets the next ticket, whatever its queue. "All that came before" is therefore
 * one number, and the legacy stream's ordering needs no record of dependencies.
 *
 * One lock covers the scheduler, streams, events and graphs. Hold it for all calls but
 * cw_scheduler_drain and cw_queue_initialise.
 */
#ifndef CW_RUNTIME_SCHEDULER_H
#define CW_RUNTIME_SCHEDULER_H

#include "runtime/runtime.h"

typedef struct cw_queue cw_queue;

typedef enum {
    CW_REACH_QUEUE,
    CW_REACH_ORDERED, /* the queue, and those that its work implicitly waits for */
    CW_REACH_CONTEXT, /* all the queues of the queue's context */
    CW_REACH_ALL,
} cw_reach;

/* The work with tickets up to this one, in some queues. A zeroed mark is always reached. */
typedef struct {
    cw_queue *queue;
    uint64_t ticket;
    cw_reach reach;
} cw_mark;

typedef enum {
    CW_WORK_DEVICE,  /* any thread may run it */
    CW_WORK_HOST,    /* the program's code, which expects one of our threads */
    CW_WORK_INSTANT, /* run under the lock, as soon as its turn comes */
} cw_work_kind;

/* The first member of a block from malloc, which the scheduler frees once it has run. */
typedef struct cw_work {
    cw_work_kind kind;
    void (*run)(struct cw_work *work); /* also after a fault; may be NULL */
    cw_mark after;
    uint64_t ticket;
    struct cw_check_work *checked;
    struct cw_work *next;
} cw_work;

struct cw_queue {
    cw_stream_options options;
    cw_hints hints;
    uint64_t id;
    cw_context *context;
    cw_queue *legacy; /* its context's */
    struct cw_capture_member *capture;
    cw_work *first; /* it stays here while it runs */
    cw_work *last;
    uint32_t length;
    bool running;
    bool released;
    uint64_t stalled_at; /* when its running kernel last said that it gets nowhere */
    struct cw_check_stream *checked;
    cw_queue *next; /* among the queues that have work, or the spare ones */
};

void cw_scheduler_lock(void);
void cw_scheduler_unlock(void);

/* For ending a function with the outcome of its last step under the lock. */
static inline cw_error cw_unlock_with(cw_error outcome)
{
    cw_scheduler_unlock();
    return outcome;
}

void cw_queue_initialise(cw_queue *queue, cw_context *context, cw_stream_options options);
/* Returns NULL when there is no memory. */
cw_queue *cw_queue_create(cw_context *context, cw_stream_options options);
/* A queue is reused but never freed, so marks on it stay valid. */
void cw_queue_release(cw_queue *queue);

/* The one whose work this thread is running, or NULL. It needs no lock. */
cw_queue *cw_queue_being_run(void);

cw_mark cw_mark_now(cw_queue *queue, cw_reach reach);
bool cw_mark_is_reached(cw_mark mark);

/* Keeps the lock. Gives the mark that the work's end reaches. */
cw_mark cw_scheduler_append(cw_queue *queue, cw_work *work);
/* Follows any appending. It drops the lock for a while if the queue is very long. */
void cw_scheduler_throttle(cw_queue *queue);
/* Both of those. */
void cw_scheduler_submit(cw_queue *queue, cw_work *work);
/* These drop the lock while they wait. They fail only in a host function, which must not wait. */
cw_error cw_scheduler_run(cw_queue *queue, cw_work *work);
cw_error cw_scheduler_wait(cw_mark mark);
/* Like cw_mark_is_reached, but if it is not, hurries the work and drops the lock for a moment. */
bool cw_scheduler_poll(cw_mark mark);
/* Whether all the work submitted so far finished in time. */
bool cw_scheduler_drain(unsigned seconds);

/*
 * Notes that the kernel on this queue spins and gets nowhere. If all other work is stuck too, it
 * gives the number of the program's threads that are waiting for work, and else 0.
 */
uint32_t cw_scheduler_note_stall(cw_queue *queue);

#endif
