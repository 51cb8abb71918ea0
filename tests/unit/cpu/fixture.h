/* Kernels on the cpu device. */
#ifndef CW_TESTS_UNIT_CPU_FIXTURE_H
#define CW_TESTS_UNIT_CPU_FIXTURE_H

#include "unit/base/sandbox.h"
#include "unit/support/expect.h"

enum { CW_TEST_WORDS = 64 };

/* A launch of that many threads in each block, over CW_TEST_WORDS words. */
cw_test_launch cw_test_on_cpu(uint32_t blocks, uint32_t threads, uint32_t *words);

/* Whether a kernel that multiplies gets its answer. Each factor makes another kernel. */
bool cw_test_multiplies(uint32_t factor, uint32_t blocks);

#endif
