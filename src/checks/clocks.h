/*
 * Vector clocks: for each thread, warp, block or stream, the time up to which its accesses are
 * known to have happened. A launch has millions of threads, so a clock is an immutable tree that
 * shares its nodes with others. NULL is the empty clock. A variable that holds one counts as a
 * reference.
 */
#ifndef CW_CHECKS_CLOCKS_H
#define CW_CHECKS_CLOCKS_H

#include <stdint.h>

typedef struct cw_clock cw_clock;

/* 0 for an absent key. */
uint64_t cw_clock_time(const cw_clock *clock, uint64_t key);
/* These three replace `*clock`. The first two never lower a time. */
void cw_clock_advance(cw_clock **clock, uint64_t key, uint64_t time);
void cw_clock_join(cw_clock **clock, cw_clock *other);
void cw_clock_assign(cw_clock **clock, cw_clock *other);

#endif
