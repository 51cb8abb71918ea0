/* The jobs of ir/matrices.h, for the processor that is at hand. */
#include "devices/cpu/block.h"
#include "devices/cpu/matrix_products.h"

INLINE void run(char *board, cw_matrix_job job, const char *start, uint32_t stride)
{
    char *matrices[CW_COUNT_OF(job.slots)];
    for (size_t i = 0; i < CW_COUNT_OF(job.slots); i++) {
        matrices[i] = board + ((size_t)job.slots[i] * CW_SLOT_SIZE);
    }
    if (job.action == CW_MATRIX_MULTIPLY) {
        multiply(matrices, job);
    } else if (job.action == CW_MATRIX_LOAD_TILES) {
        load_tiles(matrices[3], job, start, (const uint32_t *)matrices[0]);
    } else {
        load_fragment(matrices[3], job, start, stride);
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2,fma,f16c"))) static void
run_with_avx2(char *board, cw_matrix_job job, const char *start, uint32_t stride)
{
    run(board, job, start, stride);
}
#endif

__attribute__((noinline)) static void run_anywhere(char *board, cw_matrix_job job,
                                                   const char *start, uint32_t stride)
{
    run(board, job, start, stride);
}

void cw_cpu_run_matrix_job(char *board, uint64_t packed_job, uint64_t address, uint32_t stride)
{
    cw_matrix_job job = {.packed = packed_job};
    const char *start = (const char *)(uintptr_t)address;
#if defined(__x86_64__)
    /* Every processor with these two also has F16C. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        run_with_avx2(board, job, start, stride);
        return;
    }
#endif
    run_anywhere(board, job, start, stride);
}
