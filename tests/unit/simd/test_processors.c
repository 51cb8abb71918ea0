/* LLVM must be able to compile our output for processors that the tests cannot run it on. */
#include "base/process.h"
#include "fuzz/kernel.h"
#include "ptx/ptx.h"
#include "targets/simd/simd.h"
#include "unit/support/expect.h"

enum { KERNELS = 6, ARCHITECTURE = 80 };

static cw_text compile_fuzzed(cw_arena *arena, uint32_t seed, bool has_avx2)
{
    cw_diagnostic diagnostic;
    cw_fuzz_kernel kernel = cw_fuzz_generate(arena, seed);
    const char *ptx = cw_fuzz_write(arena, &kernel);
    cw_ptx_module *module;
    cw_program *program;
    cw_expect_ok(cw_ptx_module_open(&(cw_image){"fuzz.ptx", ptx, strlen(ptx)}, 1, ARCHITECTURE,
                                    &module, &diagnostic),
                 &diagnostic);
    cw_expect_ok(
        cw_ptx_lower(module, cw_ptx_find_kernel(module, "fuzz"), arena, &program, &diagnostic),
        &diagnostic);
    cw_simd_options options = {.block = {kernel.block.x, kernel.block.y, kernel.block.z},
                               .max_grid_x = 1 << 16,
                               .stack_size = 4096,
                               .has_avx2 = has_avx2};
    cw_text llvm = {.arena = arena};
    cw_expect_ok(cw_simd_compile(arena, program, &options, &llvm, &diagnostic), &diagnostic);
    cw_ptx_module_close(module);
    return llvm;
}

static void expect_objects(const char *triple, const char *processor, bool has_avx2)
{
    for (uint32_t seed = 1; seed <= KERNELS; seed++) {
        cw_arena *arena = cw_arena_create();
        cw_text llvm = compile_fuzzed(arena, seed, has_avx2);
        /* The entry point inlines the rest, so compiling each function as it is covers all. */
        const char *const arguments[] = {CW_LLC,
                                         "-O1",
                                         "-mtriple",
                                         triple,
                                         "-mcpu",
                                         processor,
                                         "-relocation-model=pic",
                                         "-filetype=null",
                                         NULL};
        cw_command command = {
            .arguments = arguments, .input = llvm.data, .input_size = llvm.length};
        cw_process_result result;
        cw_diagnostic diagnostic;
        cw_expect_ok(cw_process_run(&command, &result, &diagnostic), &diagnostic);
        assert_int_equal(result.exit_status, 0);
        cw_process_result_release(&result);
        cw_arena_destroy(arena);
    }
}

CW_TEST(avx512)
{
    expect_objects("x86_64-linux-gnu", "skylake-avx512", true);
}

CW_TEST(aarch64)
{
    expect_objects("aarch64-linux-gnu", "neoverse-n1", false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(avx512), cmocka_unit_test(aarch64)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
