/* Changes of form that must leave a program's results alone. */
#include "fuzz/trial.h"
#include "unit/support/expect.h"

enum { SEED_COUNT = 25, SECONDS = 120 };

typedef cw_status rewrite(cw_program **program, cw_diagnostic *diagnostic);

static cw_status demote(cw_program **program, cw_diagnostic *diagnostic)
{
    CW_EACH (function, (*program)->functions) {
        cw_demote_to_registers(*function);
    }
    return cw_program_validate(*program, diagnostic);
}

static cw_status demote_and_promote(cw_program **program, cw_diagnostic *diagnostic)
{
    CW_TRY(demote(program, diagnostic));
    CW_EACH (function, (*program)->functions) {
        cw_promote_registers(*function);
    }
    return cw_program_validate(*program, diagnostic);
}

/* Without locations, as the kernel cache sees it. */
static cw_status print_and_parse(cw_program **program, cw_diagnostic *diagnostic)
{
    cw_text text = {.arena = (*program)->arena};
    cw_program_print(&text, *program, false);
    return cw_program_parse(text.arena, "printed.ir", text.data, text.length, program, diagnostic);
}

static rewrite *current_rewrite;

static cw_status load_rewritten(const cw_program *program, cw_device_kernel **kernel,
                                cw_diagnostic *diagnostic)
{
    cw_program *copy = cw_program_clone(program->arena, program);
    CW_TRY(current_rewrite(&copy, diagnostic));
    return cw_vm_device.load(copy, kernel, diagnostic);
}

/* Two phis swap in each round, and one is read after the loop: both trip up a careless demotion. */
static void check_swapping_phis(const cw_device *device)
{
    uint32_t words[4] = {0};
    cw_expect_run(CW_TEST_KERNEL "jump loop\n"
                                 "loop:\n"
                                 "%a = i32 phi entry i32 1, loop %b\n"
                                 "%b = i32 phi entry i32 2, loop %a\n"
                                 "%i = i32 phi entry i32 0, loop %next\n"
                                 "%next = i32 add %i, i32 1\n"
                                 "%more = i1 lt_u %i, %thread\n"
                                 "branch %more, loop, after\n"
                                 "after:\n"
                                 "%tens = i32 mul %i, i32 10\n"
                                 "%result = i32 add %tens, %a\n"
                                 "store.global %cell, %result\n"
                                 "return",
                  (cw_test_launch){
                      .device = device, .block = {.x = 4}, .buffer = words, .size = sizeof words});
    assert_memory_equal(words, ((uint32_t[]){1, 12, 21, 32}), sizeof words);
}

/* A launch of one block starts no thread, so trials can still follow it. */
static void check(rewrite *change, uint32_t first_seed)
{
    current_rewrite = change;
    cw_device device = cw_vm_device;
    device.load = load_rewritten;
    for (uint32_t seed = first_seed; seed < first_seed + SEED_COUNT; seed++) {
        cw_arena *arena = cw_arena_create();
        cw_fuzz_kernel kernel = cw_fuzz_generate(arena, seed);
        assert_int_equal(cw_fuzz_try((cw_fuzz_subject){&device, SECONDS},
                                     cw_fuzz_write(arena, &kernel),
                                     cw_arena_format(arena, "seed %u", seed)),
                         CW_FUZZ_AGREES);
        cw_arena_destroy(arena);
    }
    check_swapping_phis(&device);
}

CW_TEST(demotion_keeps_results)
{
    check(demote, 1000);
}

CW_TEST(promotion_keeps_results)
{
    check(demote_and_promote, 2000);
}

CW_TEST(the_text_form_keeps_results)
{
    check(print_and_parse, 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(demotion_keeps_results),
        cmocka_unit_test(promotion_keeps_results),
        cmocka_unit_test(the_text_form_keeps_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
