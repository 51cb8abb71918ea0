/* Comparisons that ask about some bits of a thread's index, as butterflies and sorting networks do.
 */
#ifndef CW_TARGETS_SIMD_BIT_TESTS_H
#define CW_TARGETS_SIMD_BIT_TESTS_H

#include "targets/simd/shape.h"

/* The comparison is `(counter & bits) == 0`, or its opposite. */
typedef struct {
    const cw_value *counter; /* counts through all the lanes, from a multiple of their number */
    const cw_value *bits;    /* uniform */
    bool is_highest_only;    /* of `bits`; if there is none, the test fails */
    bool is_negated;
} cw_bit_test;

/* `shapes` are by value id. */
bool cw_find_bit_test(const cw_value *comparison, const cw_shape *shapes, cw_bit_test *test);

#endif
