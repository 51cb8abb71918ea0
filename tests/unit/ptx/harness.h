/* Writes, lowers and runs small PTX kernels. */
#ifndef CW_TESTS_UNIT_PTX_HARNESS_H
#define CW_TESTS_UNIT_PTX_HARNESS_H

#include "ptx/ptx.h"
#include "unit/support/expect.h"

#define HEADER ".version 8.5\n.target sm_90\n.address_size 64\n"

/*
 * A module whose kernel `k` takes a buffer. The body sees its address in `buffer`, the thread's
 * index in `thread` and the address of the thread's word in `cell`. What it leaves in `result`
 * is stored there. With one line of declarations, the body starts on line 7.
 */
#define MODULE(declarations, body)                                                              \
    HEADER declarations "\n.visible .entry k(.param .u64 k_buffer) {\n"                         \
                        ".reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<20>, thread, result; " \
                        ".reg .b64 %rd<9>, buffer, cell; .reg .f32 %f<9>; .reg .f64 %fd<9>; "   \
                        "ld.param.u64 buffer, [k_buffer]; mov.u32 thread, %tid.x; "             \
                        "mad.wide.u32 cell, thread, 4, buffer; mov.u32 result, 0;\n" body "\n"  \
                        "st.u32 [cell], result; }\n"
#define KERNEL(body) MODULE("", body)

enum { BUFFER_WORDS = 256, DYNAMIC_SHARED_SIZE = 256 };

/* Each test has an arena of its own. */
#define TEST(name) cmocka_unit_test_setup_teardown(name, create_arena, destroy_arena)
extern cw_arena *arena;
int create_arena(void **state);
int destroy_arena(void **state);

cw_image image_of(const char *text);
cw_ptx_module *open_texts(const char *const *texts, size_t count);
cw_ptx_module *open_text(const char *text);

/* These lower `k`, close the module and check that the IR is valid. */
cw_status try_lower(const char *text, cw_program **program, cw_diagnostic *diagnostic);
cw_program *lower_module(cw_ptx_module *module);
cw_program *lower(const char *text);

/* One block on the vm, over a zeroed buffer, which is returned. */
uint32_t *run_program(const cw_program *program, uint32_t threads);
uint32_t *run(const char *text, uint32_t threads);
cw_status run_to_fault(const char *text, cw_diagnostic *diagnostic);

/* A module, and the result that it gives with one thread. */
typedef struct {
    const char *text;
    uint32_t result;
} example;

void expect_examples(const example *examples, size_t count);
#define EXPECT_EXAMPLES(examples) expect_examples(examples, CW_COUNT_OF(examples))

#endif
