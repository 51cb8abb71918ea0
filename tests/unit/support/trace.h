/* Random integer kernels, and what each value holds when the vm runs them. It checks analyses. */
#ifndef CW_TESTS_UNIT_SUPPORT_TRACE_H
#define CW_TESTS_UNIT_SUPPORT_TRACE_H

#include "passes/passes.h"
#include "unit/support/run.h"

/* Turn 0 is all that lies outside the loop. */
enum { CW_TRACE_TURNS = 5 };

/* Index arithmetic before, in and after one loop, with branches of any kind. It stores nothing. */
cw_program *cw_test_draw_kernel(cw_arena *arena, uint32_t seed);

typedef struct {
    uint64_t bits; /* zero-extended */
    uint64_t was_reached;
} cw_test_sample;

typedef struct {
    cw_test_sample *samples;
    uint32_t value_count;
    uint32_t thread_count;
} cw_test_trace;

/* Runs one block of such a kernel, which it leaves as it was. The seed gives the parameters. */
cw_status cw_test_trace_kernel(const cw_program *program, const cw_loop_forest *forest,
                               cw_dim3 block, uint32_t seed, cw_test_trace *trace,
                               cw_diagnostic *diagnostic);

/* The value's samples, by thread. */
static inline const cw_test_sample *cw_test_samples(const cw_test_trace *trace,
                                                    const cw_value *value, uint32_t turn)
{
    return trace->samples + ((size_t)turn * trace->value_count + value->id) * trace->thread_count;
}

#endif
