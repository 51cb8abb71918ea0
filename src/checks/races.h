/* The recent accesses to each piece of memory, and the test of a new one against them. */
#ifndef CW_CHECKS_RACES_H
#define CW_CHECKS_RACES_H

#include "checks/findings.h"
#include "checks/jobs.h"

/* Bits of an access's manner. */
enum {
    CW_WRITES = 1,
    CW_IS_STRONG = 2, /* atomic or volatile */
    CW_HAS_BLOCK_SCOPE = 4,
    CW_REWRITES = 8, /* it stores what is there already */
};

/* The scopes at which threads pass on what they know. */
typedef enum { CW_IN_BLOCK, CW_IN_DEVICE, CW_LEVEL_COUNT } cw_level;

/* An access, and all that is known to come before it. Times are those of the thread's block. */
typedef struct {
    cw_job *job;
    uint64_t thread; /* its key */
    uint32_t time;
    uint32_t warp_time;     /* of its warp's latest synchronisation */
    uint32_t exchange_time; /* of its warp's latest shuffle or vote, by when reads are over */
    uint32_t block_time;    /* of its block's */
    cw_clock *known;
    cw_clock *also_known;
    cw_clock *finished_reads; /* of other blocks, whose writes may not be known */
    cw_site_id site;
    unsigned manner;
    const cw_object *object;
    uint64_t address;
    uint64_t size;
} cw_access;

/* By a job that is not a kernel. It lacks its address and size. */
static inline cw_access cw_whole_access(cw_job *job, const char *action, unsigned manner,
                                        const cw_object *object)
{
    return (cw_access){.job = job,
                       .thread = job->summary.first_block << CW_KEY_BITS,
                       .time = 1,
                       .site = cw_site_doing(cw_site_of_work(), action),
                       .manner = manner,
                       .object = object};
}

/* What the writes to a word have released. */
typedef struct {
    cw_clock *clocks[CW_LEVEL_COUNT];
    uint64_t block; /* whose threads alone may take the first */
    cw_clock *finished_reads;
} cw_signal;

/* Of a range of addresses. */
typedef struct {
    uint64_t base;
    uint64_t chunk_count;
    struct cw_chunk **chunks;
    bool is_shared; /* it serves one block after another */
} cw_history;

cw_history cw_history_create(uint64_t address, uint64_t size, bool is_shared);
/* Frees all that it holds, which may hide a race but never invents one. */
void cw_history_clear(cw_history *history);
/* The bytes that all histories take. */
uint64_t cw_history_footprint(void);

/* Reports any race, and remembers the access. */
void cw_history_add(cw_history *history, const cw_access *access);
/* A weak read, with as much of a cw_access as is cheap. */
typedef struct {
    const cw_job *job;
    uint64_t thread;
    uint32_t time;
    uint32_t block_time;
    cw_site_id site;
} cw_plain_read;

/* The same for most reads, and far faster. It gives false, having done nothing, if there is doubt.
 */
bool cw_history_add_read(cw_history *history, const cw_plain_read *read, uint64_t address,
                         uint64_t size);
/* It may give NULL unless it `creates` one, for which the address must have been added. */
cw_signal *cw_history_signal(cw_history *history, uint64_t address, bool creates);

#endif
