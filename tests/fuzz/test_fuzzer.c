/* The fuzzer itself: it must catch a device that is wrong, and say so with a small kernel. */
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/trial.h"
#include "unit/support/expect.h"

enum { SEED_LIMIT = 100, SECONDS = 120 };

/* The vm, on a program in which `mistaken` is replaced. It is loaded only in a trial's process. */
static cw_op mistaken;
static cw_op replacement;

static cw_status load_wrongly(const cw_program *program, cw_device_kernel **kernel,
                              cw_diagnostic *diagnostic)
{
    cw_program *copy = cw_program_clone(program->arena, program);
    CW_EACH (function, copy->functions) {
        CW_EACH (block, (*function)->blocks) {
            CW_EACH_INSTRUCTION (instruction, *block) {
                instruction->op = instruction->op == mistaken ? replacement : instruction->op;
            }
        }
    }
    return cw_vm_device.load(copy, kernel, diagnostic);
}

static uint32_t count_statements(const cw_fuzz_statement *statement)
{
    return statement
               ? 1 + count_statements(statement->bodies[0]) +
                     count_statements(statement->bodies[1]) + count_statements(statement->next)
               : 0;
}

static void expect_caught(cw_op op, cw_op wrong_op, const char *culprit)
{
    mistaken = op;
    replacement = wrong_op;
    cw_device device = cw_vm_device;
    device.load = load_wrongly;
    cw_fuzz_subject wrong = {&device, SECONDS};
    cw_arena *arena = cw_arena_create();
    cw_fuzz_kernel kernel;
    uint32_t seed = 0;
    do {
        assert_true(++seed < SEED_LIMIT);
        kernel = cw_fuzz_generate(arena, seed);
    } while (cw_fuzz_try(wrong, cw_fuzz_write(arena, &kernel), NULL) != CW_FUZZ_DIFFERS);

    const char *ptx = cw_fuzz_minimise(arena, wrong, &kernel, CW_FUZZ_DIFFERS);
    assert_in_range(count_statements(kernel.functions[CW_FUZZ_ENTRY]), 1, 3);
    assert_non_null(strstr(ptx, culprit));
    assert_int_equal(cw_fuzz_try(wrong, ptx, NULL), CW_FUZZ_DIFFERS);
    assert_int_equal(cw_fuzz_try((cw_fuzz_subject){&cw_vm_device, SECONDS}, ptx, NULL),
                     CW_FUZZ_AGREES);
    cw_arena_destroy(arena);
}

CW_TEST(wrong_arithmetic_is_caught_and_shrunk)
{
    expect_caught(CW_OP_DIV_S, CW_OP_DIV_U, "div.s");
}

CW_TEST(a_wrong_warp_operation_is_caught_and_shrunk)
{
    expect_caught(CW_OP_BALLOT, CW_OP_MATCH, "vote.sync");
}

static cw_status refuse(cw_device_kernel *kernel, const cw_launch *launch,
                        cw_diagnostic *diagnostic)
{
    (void)kernel, (void)launch;
    return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE, "refused");
}

static cw_status crash(cw_device_kernel *kernel, const cw_launch *launch, cw_diagnostic *diagnostic)
{
    (void)kernel, (void)launch, (void)diagnostic;
    abort();
}

static cw_status hang(cw_device_kernel *kernel, const cw_launch *launch, cw_diagnostic *diagnostic)
{
    (void)kernel, (void)launch, (void)diagnostic;
    pause();
    return CW_OK;
}

CW_TEST(each_way_to_fail_has_its_verdict)
{
    cw_arena *arena = cw_arena_create();
    const char *ptx =
        cw_fuzz_write(arena, &(cw_fuzz_kernel){.grid = {1, 1, 1}, .block = {1, 1, 1}});
    cw_device device = cw_vm_device;
    cw_fuzz_subject subject = {&device, SECONDS};
    assert_int_equal(cw_fuzz_try(subject, ptx, NULL), CW_FUZZ_AGREES);
    assert_int_equal(cw_fuzz_try(subject, "not a kernel", NULL), CW_FUZZ_REFERENCE_FAILS);
    device.launch = refuse;
    assert_int_equal(cw_fuzz_try(subject, ptx, NULL), CW_FUZZ_DEVICE_FAILS);
    device.launch = crash;
    assert_int_equal(cw_fuzz_try(subject, ptx, NULL), CW_FUZZ_CRASHES);
    device.launch = hang;
    subject.seconds = 1;
    assert_int_equal(cw_fuzz_try(subject, ptx, NULL), CW_FUZZ_HANGS);
    cw_arena_destroy(arena);
}

CW_TEST(the_descending_vm_shows_up_a_race)
{
    const char *ptx = "// seed 0 grid 1,1,1 block 2,1,1 shared 0 output 4\n"
                      ".version 7.0\n.target sm_80\n.address_size 64\n"
                      ".entry fuzz(.param .b64 input, .param .b64 output) {\n"
                      ".reg .b32 id; .reg .b64 sink;\n"
                      "mov.u32 id, %tid.x; ld.param.u64 sink, [output];\n"
                      "st.global.u32 [sink], id; ret; }\n";
    cw_fuzz_subject subject = {cw_fuzz_descending_vm(), SECONDS};
    assert_int_equal(cw_fuzz_try(subject, ptx, NULL), CW_FUZZ_DIFFERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_arithmetic_is_caught_and_shrunk),
        cmocka_unit_test(a_wrong_warp_operation_is_caught_and_shrunk),
        cmocka_unit_test(each_way_to_fail_has_its_verdict),
        cmocka_unit_test(the_descending_vm_shows_up_a_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
