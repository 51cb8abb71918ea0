/* The tuner and its profiles, with made-up times. */
#include "devices/cpu/profiles.h"
#include "devices/cpu/tuner.h"
#include "unit/cpu/fixture.h"

enum { MILLISECOND = 1000000, COMPILE_TIME = 100 * MILLISECOND, BLOCKS = 512, PLENTY = 2000 };

/* What a launch takes, by its changes and its number. */
typedef uint64_t timing(uint32_t changes, uint32_t number);

/* Returns how many launches had any change. */
static uint32_t play(cw_cpu_tuner *tuner, uint32_t launches, timing *time)
{
    uint32_t changed = 0;
    for (uint32_t number = 0; number < launches; number++) {
        uint32_t changes = cw_cpu_tuner_choose(tuner, BLOCKS, COMPILE_TIME);
        cw_cpu_tuner_record(tuner, changes, BLOCKS, time(changes, number));
        changed += changes != 0;
    }
    return changed;
}

static uint32_t settle(uint32_t doubts, timing *time)
{
    cw_cpu_tuner tuner = {.findings.doubts = doubts};
    play(&tuner, PLENTY, time);
    assert_int_equal(tuner.findings.doubts, 0);
    return tuner.findings.best.changes;
}

static uint64_t mixed_gains(uint32_t changes, uint32_t number)
{
    (void)number;
    int64_t percent = 1000;
    percent -= changes & CW_FLIP_STREAMING ? 200 : 0;
    percent += changes & CW_FLIP_JOINING ? 200 : 0;
    percent -= changes & CW_ONE_CORE ? 10 : 0;
    percent -= changes & CW_WIDTH_8 ? 100 : 0;
    percent -= changes & CW_WIDTH_16 ? 300 : 0;
    return (uint64_t)percent * MILLISECOND / 100;
}

CW_TEST(clear_gains_are_kept_and_one_width_wins)
{
    uint32_t doubts = CW_FREE_CHANGES | CW_WIDTH_1 | CW_WIDTH_8 | CW_WIDTH_16;
    assert_int_equal(settle(doubts, mixed_gains), CW_FLIP_STREAMING | CW_WIDTH_16);
}

static uint64_t alternating_work(uint32_t changes, uint32_t number)
{
    return (uint64_t)(number % 2 ? 30 : 10) * MILLISECOND * (changes ? 12 : 10);
}

static uint64_t alternating_the_other_way(uint32_t changes, uint32_t number)
{
    return alternating_work(changes, number + 1);
}

CW_TEST(a_program_that_alternates_does_not_make_a_loser_win)
{
    assert_int_equal(settle(CW_FLIP_JOINING, alternating_work), 0);
    assert_int_equal(settle(CW_FLIP_JOINING, alternating_the_other_way), 0);
}

static uint64_t much_slower(uint32_t changes, uint32_t number)
{
    (void)number;
    return (uint64_t)(changes ? 50 : 10) * MILLISECOND;
}

static uint64_t impossible(uint32_t changes, uint32_t number)
{
    return changes ? UINT64_MAX : much_slower(changes, number);
}

CW_TEST(a_hopeless_rival_gets_few_launches)
{
    assert_int_equal(play(&(cw_cpu_tuner){.findings.doubts = CW_WIDTH_1}, PLENTY, much_slower), 2);
    assert_int_equal(play(&(cw_cpu_tuner){.findings.doubts = CW_WIDTH_1}, PLENTY, impossible), 1);
}

CW_TEST(nothing_is_compiled_until_the_kernel_has_run_far_longer)
{
    cw_cpu_tuner tuner = {.findings.doubts = CW_WIDTH_16};
    assert_int_equal(play(&tuner, 5 * COMPILE_TIME / mixed_gains(0, 0), mixed_gains), 0);
    assert_int_not_equal(play(&tuner, PLENTY, mixed_gains), 0);
}

CW_TEST(launches_of_another_size_are_not_compared)
{
    cw_cpu_tuner tuner = {.findings.doubts = CW_FLIP_JOINING};
    for (uint32_t number = 0; number < PLENTY; number++) {
        uint64_t blocks = number % 3 ? BLOCKS : BLOCKS / 2;
        uint32_t changes = cw_cpu_tuner_choose(&tuner, blocks, COMPILE_TIME);
        cw_cpu_tuner_record(&tuner, changes, blocks,
                            mixed_gains(changes, number) / BLOCKS * blocks);
    }
    assert_int_equal(tuner.findings.doubts, 0);
    assert_int_equal(tuner.findings.best.changes, 0);
}

/* Code for which two other widths, and fixing its two arguments, are in doubt. */
static const cw_native_kernel usual = {.layout = {.rival_widths = 8 + 16, .narrow_integers = 3},
                                       .key = {1, 2}};

/* The first argument is always 7, and the second differs each time. Gives the last advice. */
static cw_cpu_advice play_launches(cw_cpu_profiles *profiles, uint32_t blocks, uint32_t count,
                                   uint32_t *code_trials)
{
    cw_cpu_advice advice = {0};
    uint32_t tried = 0;
    for (uint32_t number = 0; number < count; number++) {
        uint32_t arguments[] = {7, number};
        cw_launch launch = {.grid = {blocks, 1, 1}, .block = {1024, 1, 1}, .parameters = arguments};
        advice = cw_cpu_advise(profiles, &usual, &launch);
        uint32_t changes = advice.strategy.changes;
        tried |= changes & ~CW_FREE_CHANGES;
        cw_cpu_report_time(profiles, &advice, &launch,
                           mixed_gains(changes, number) / (changes & CW_FIX_ARGUMENTS ? 2 : 1));
    }
    *code_trials += (uint32_t)__builtin_popcount(tried);
    return advice;
}

CW_TEST(the_next_process_starts_with_the_winner)
{
    uint32_t code_trials = 0;
    for (int process = 0; process < 2; process++) {
        cw_cpu_profiles profiles;
        cw_cpu_profiles_create(&profiles);
        cw_cpu_advice advice = play_launches(&profiles, BLOCKS, process ? 1 : PLENTY, &code_trials);
        assert_int_equal(advice.strategy.changes, CW_FIX_ARGUMENTS | CW_WIDTH_16);
        assert_int_equal(advice.strategy.arguments.mask, 1);
        assert_int_equal(advice.strategy.arguments.values[0], 7);
        assert_null(advice.profile);
        assert_int_equal(play_launches(&profiles, 64 * BLOCKS, 1, &code_trials).strategy.changes,
                         0);
        cw_cpu_profiles_destroy(&profiles);
    }
}

CW_TEST(a_kernels_variants_are_bounded)
{
    cw_cpu_profiles profiles;
    cw_cpu_profiles_create(&profiles);
    uint32_t code_trials = 0;
    for (uint32_t blocks = BLOCKS; blocks < 1 << 28; blocks *= 8) {
        assert_null(play_launches(&profiles, blocks, PLENTY, &code_trials).profile);
    }
    assert_int_equal(code_trials, 8);
    cw_cpu_profiles_destroy(&profiles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clear_gains_are_kept_and_one_width_wins),
        cmocka_unit_test(a_program_that_alternates_does_not_make_a_loser_win),
        cmocka_unit_test(a_hopeless_rival_gets_few_launches),
        cmocka_unit_test(nothing_is_compiled_until_the_kernel_has_run_far_longer),
        cmocka_unit_test(launches_of_another_size_are_not_compared),
        SANDBOXED(the_next_process_starts_with_the_winner),
        SANDBOXED(a_kernels_variants_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
