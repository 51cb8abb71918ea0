/* What all parts of the checker share. Unless they say otherwise, its inner functions need the
 * lock. */
#ifndef CW_CHECKS_STATE_H
#define CW_CHECKS_STATE_H

#include "checks/checks.h"

extern cw_check_set cw_chosen_checks;

static inline bool cw_is_checked(cw_check_kind kind)
{
    return cw_chosen_checks >> kind & 1;
}

/* It is fair, so that a long kernel keeps neither the host nor other kernels out. */
void cw_check_lock(void);
void cw_check_unlock(void);
/* Lets in any thread that is waiting. */
void cw_check_yield(void);

/* These end the process when there is no memory. The first zeroes. */
void *cw_check_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *cw_check_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* The same pointer for equal bytes, for ever. The copy has a NUL after it. */
const void *cw_check_intern(const void *data, size_t size);
/* A number that goes with those bytes, for ever. It starts as 0. */
uint64_t *cw_check_value_of(const void *key, size_t size);
/* Interns a string or NULL. */
const char *cw_check_keep(const char *text);

/* CW_PUSH for memory from malloc. */
#define CW_CHECK_PUSH(list, ...)                                                           \
    do {                                                                                   \
        if ((list).count == (list).capacity) {                                             \
            (list).capacity = 2 * (list).count + 4;                                        \
            (list).items = (__typeof__((list).items))cw_check_resize(                      \
                (void *)(list).items, (list).capacity, sizeof(__typeof__(*(list).items))); \
        }                                                                                  \
        (list).items[(list).count++] = __VA_ARGS__;                                        \
    } while (0)

#endif
