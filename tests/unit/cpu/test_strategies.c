/* However the device chooses to run a launch, each thread runs once and gets the same answer. */
#include <glob.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "devices/cpu/cpu.h"
#include "unit/cpu/fixture.h"

enum { THREADS = 64, STEPS = 70, MOST_BLOCKS = 64 };

static alignas(64) uint32_t words[MOST_BLOCKS * THREADS];

typedef struct {
    alignas(16) const void *memory;
    uint32_t number;
} parameters;

typedef struct {
    cw_arena *arena;
    cw_device_kernel *kernel;
} loaded;

#define KERNEL_WITH_NUMBER                             \
    "parameter_size 12\nfunction \"test\"()\nentry:\n" \
    "%buffer = i64 load.parameter i32 0\n"             \
    "%number = i32 load.parameter i32 8\n"             \
    "%thread = i32 special thread_x\n"

static loaded load(const char *text)
{
    loaded result = {cw_arena_create(), NULL};
    cw_program *program;
    cw_expect_ok(
        cw_program_parse(result.arena, "test.ir", text, strlen(text), &program, &last_failure),
        &last_failure);
    cw_expect_ok(cw_cpu_device.load(program, &result.kernel, &last_failure), &last_failure);
    memset(words, 0, sizeof words);
    return result;
}

static void unload(loaded self)
{
    cw_cpu_device.unload(self.kernel);
    cw_arena_destroy(self.arena);
}

static bool find_nothing(void *context, uint64_t address, cw_address_range *range)
{
    (void)context, (void)address, (void)range;
    return false;
}

static cw_launch describe(uint32_t blocks, const parameters *arguments)
{
    static const cw_device_callbacks callbacks = {.find_memory = find_nothing};
    return (cw_launch){.grid = {blocks, 1, 1},
                       .block = {THREADS, 1, 1},
                       .parameters = arguments,
                       .callbacks = &callbacks};
}

/* A long kernel that adds a function of its argument to its word, after that many nanoseconds. */
static loaded load_long_kernel(uint32_t delay)
{
    cw_text text = {.arena = cw_arena_create()};
    cw_text_format(&text, "%s%u\n",
                   KERNEL_WITH_NUMBER "%start = i64 clock\n%end = i64 add %start, i64 ", delay);
    cw_text_format(&text, "%s",
                   "jump wait\nwait:\n%now = i64 clock\n%early = i1 lt_u %now, %end\nbranch "
                   "%early, wait, work\nwork:\n"
                   "%value0 = i32 add %thread, %number\n");
    for (int step = 0; step < STEPS; step++) {
        cw_text_format(
            &text,
            "%%triple%d = i32 mul %%value%d, i32 3\n%%value%d = i32 xor %%triple%d, %%number\n",
            step, step, step + 1, step);
    }
    cw_text_format(&text, "%s%d\nreturn",
                   "%block = i32 special block_x\n%first = i32 mul %block, i32 64\n%index = i32 "
                   "add %first, %thread\n"
                   "%wide = i64 extend_u %index\n%offset = i64 mul %wide, i64 4\n%cell = i64 add "
                   "%buffer, %offset\n"
                   "%old = i32 atomic.global.relaxed.add %cell, %value",
                   STEPS);
    loaded result = load(cw_text_string(&text));
    cw_arena_destroy(text.arena);
    return result;
}

static uint32_t long_result(uint32_t thread, uint32_t number)
{
    uint32_t value = thread + number;
    for (int step = 0; step < STEPS; step++) {
        value = value * 3 ^ number;
    }
    return value;
}

static void expect_results(uint32_t blocks, uint32_t number, uint32_t launches)
{
    for (uint32_t i = 0; i < CW_COUNT_OF(words); i++) {
        assert_int_equal(words[i],
                         i < blocks * THREADS ? launches * long_result(i % THREADS, number) : 0);
    }
    memset(words, 0, sizeof words);
}

static void launch(loaded self, uint32_t blocks, uint32_t number)
{
    parameters arguments = {words, number};
    cw_launch request = describe(blocks, &arguments);
    cw_expect_ok(cw_cpu_device.launch(self.kernel, &request, &last_failure), &last_failure);
}

static size_t count_cached(void)
{
    glob_t entries;
    size_t count = glob("cache/*/*", 0, NULL, &entries) == 0 ? entries.gl_pathc : 0;
    globfree(&entries);
    return count;
}

/* Optimised code is a second entry in the cache only if the launch had none. */
static size_t entries_after_optimising(loaded self)
{
    parameters arguments = {words, 0};
    cw_launch request = describe(1, &arguments);
    cw_expect_ok(cw_cpu_launch_with(self.kernel, &request, &(cw_cpu_strategy){0}, &last_failure),
                 &last_failure);
    return count_cached();
}

CW_TEST(a_small_launch_does_not_wait_for_the_optimiser)
{
    loaded self = load_long_kernel(0);
    launch(self, 1, 5);
    expect_results(1, 5, 1);
    assert_int_equal(count_cached(), 1);
    assert_int_equal(entries_after_optimising(self), 2);
    unload(self);
}

CW_TEST(with_tuning_off_it_does)
{
    assert_int_equal(setenv("CROSSWARP_TUNING", "off", true), 0);
    loaded self = load_long_kernel(0);
    assert_int_equal(unsetenv("CROSSWARP_TUNING"), 0);
    launch(self, 1, 5);
    expect_results(1, 5, 1);
    assert_int_equal(entries_after_optimising(self), 1);
    unload(self);
}

/* Quick code has a thread to a group, so one of its blocks outlasts the deadline. */
CW_TEST(optimised_code_takes_over_in_the_middle_of_a_launch)
{
    uint32_t blocks = CW_MIN(cw_cpu_device.processor_count() + 3, MOST_BLOCKS);
    loaded self = load_long_kernel(500000);
    launch(self, blocks, 9);
    expect_results(blocks, 9, 1);
    assert_true(count_cached() == 2 || blocks == MOST_BLOCKS);
    unload(self);
}

CW_TEST(timing_repeats_no_launch)
{
    enum { LAUNCHES = 60 };
    loaded self = load_long_kernel(300000);
    for (int i = 0; i < LAUNCHES; i++) {
        launch(self, 8, 3);
    }
    expect_results(8, 3, LAUNCHES);
    unload(self);
}

CW_TEST(code_for_one_argument_is_not_used_for_another)
{
    loaded self = load_long_kernel(0);
    const cw_cpu_strategy strategy = {CW_FIX_ARGUMENTS, {1 << 2, {[2] = 11}}};
    for (uint32_t number = 11; number <= 13; number++) {
        parameters arguments = {words, number};
        cw_launch request = describe(2, &arguments);
        cw_expect_ok(cw_cpu_launch_with(self.kernel, &request, &strategy, &last_failure),
                     &last_failure);
        expect_results(2, number, 1);
    }
    assert_int_equal(count_cached(), 2);
    unload(self);
}

CW_TEST(a_misaligned_pointer_is_a_fault_only_if_it_is_used)
{
    loaded self =
        load(KERNEL_WITH_NUMBER "%uses = i1 lt_u %thread, %number\nbranch %uses, use, end\n"
                                "use:\nstore.global %buffer, %number\njump end\nend:\nreturn");
    const parameters cases[] = {{words, 1}, {(char *)words + 2, 0}, {(char *)words + 2, 1}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_launch request = describe(1, &cases[i]);
        assert_int_equal(cw_cpu_device.launch(self.kernel, &request, &last_failure),
                         i < 2 ? CW_OK : CW_MISALIGNED_ADDRESS);
    }
    unload(self);
}

CW_TEST(an_index_wraps_within_a_warp_where_an_allocation_spans_the_wrap)
{
    enum { BEFORE_WRAP = 20 };
    const size_t size = (size_t)1 << 32;
    unsigned char *ring = mmap(NULL, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(ring != MAP_FAILED);
    loaded self =
        load(KERNEL_WITH_NUMBER "%index = i32 add %thread, %number\n%wide = i64 extend_u %index\n"
                                "%place = i64 add %buffer, %wide\n%byte = i8 truncate "
                                "%thread\nstore.global %place, %byte\nreturn");
    parameters arguments = {ring, 0U - BEFORE_WRAP};
    cw_launch request = describe(1, &arguments);
    request.largest_allocation = size;
    cw_expect_ok(cw_cpu_device.launch(self.kernel, &request, &last_failure), &last_failure);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        assert_int_equal(ring[thread - BEFORE_WRAP], thread);
    }
    munmap(ring, size);
    unload(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_small_launch_does_not_wait_for_the_optimiser),
        SANDBOXED(with_tuning_off_it_does),
        SANDBOXED(optimised_code_takes_over_in_the_middle_of_a_launch),
        SANDBOXED(timing_repeats_no_launch),
        SANDBOXED(code_for_one_argument_is_not_used_for_another),
        SANDBOXED(a_misaligned_pointer_is_a_fault_only_if_it_is_used),
        SANDBOXED(an_index_wraps_within_a_warp_where_an_allocation_spans_the_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
