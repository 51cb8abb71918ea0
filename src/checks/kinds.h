/* The checks, by the names that users know. */
#ifndef CW_CHECKS_KINDS_H
#define CW_CHECKS_KINDS_H

/* X(id, name, what it finds) */
#define CW_CHECK_KINDS(X)                                                                     \
    X(OUT_OF_BOUNDS, "out-of-bounds", "An access outside the memory that the kernel may use") \
    X(MISALIGNED, "misaligned", "An access whose address is not a multiple of its size")      \
    X(AFTER_FREE, "after-free", "An access to memory that has been freed")                    \
    X(BAD_COPY, "bad-copy", "A copy or a memset that does not fit its memory")                \
    X(BAD_FREE, "bad-free", "A free of what is not a live allocation of that kind")           \
    X(LEAK, "leak", "An allocation that the program never frees")                             \
    X(UNINITIALISED, "uninitialised", "A use of memory that nothing has written")             \
    X(BARRIER, "barrier", "A barrier that only some of a block's live threads reach")         \
    X(MASK, "mask", "A warp-wide operation whose mask does not match its lanes")              \
    X(DEADLOCK, "deadlock", "Threads that wait for ever")                                     \
    X(RACE, "race", "Two accesses, of which one writes, with nothing to order them")          \
    X(SAME_VALUE_RACE, "same-value-race", "A race between threads that write the same value") \
    X(FAULT, "fault", "A trap, a failed assertion, a stack overflow or another end to a kernel")

#define CW_KIND_ENUM(id, name, summary) CW_FINDS_##id,
typedef enum { CW_CHECK_KINDS(CW_KIND_ENUM) CW_CHECK_KIND_COUNT } cw_check_kind;
#undef CW_KIND_ENUM

/* A bit for each kind. */
typedef unsigned cw_check_set;

enum {
    CW_ALL_CHECKS = (1U << CW_CHECK_KIND_COUNT) - 1,
    CW_DEFAULT_CHECKS = CW_ALL_CHECKS & ~(1U << CW_FINDS_SAME_VALUE_RACE),
};

#endif
