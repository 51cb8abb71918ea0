/* The matrix product of ir/products.h, for floats and for doubles. */
#include "ir/products.h"

#include "devices/cpu/block.h"

enum { ROWS = 8, ROW_LANES = 4, COLUMNS = 2 * ROW_LANES };

#define INLINE static inline __attribute__((always_inline))

#define ELEMENT float
#define FMA __builtin_fmaf
#define NAMED(name) name##_floats
#include "devices/cpu/typed_products.h"

#define ELEMENT double
#define FMA __builtin_fma
#define NAMED(name) name##_doubles
#include "devices/cpu/typed_products.h"

/* With a constant run, the loops along it unroll. */
INLINE void multiply(void *board, cw_product product)
{
    if (product.is_double) {
        multiply_doubles(board, product, 1);
    } else if (product.run == 2) {
        multiply_floats(board, product, 2);
    } else {
        multiply_floats(board, product, product.run);
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2,fma"))) static void multiply_with_avx2(void *board, cw_product product)
{
    multiply(board, product);
}
#endif

void cw_cpu_multiply(const cw_simd_block *abi, const uint64_t (*operands)[CW_WARP_SIZE],
                     unsigned lane)
{
    cw_product product = {.packed = (uint32_t)operands[1][lane]};
    char *board = abi->boards + (operands[2][lane] * CW_BOARD_SIZE);
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        multiply_with_avx2(board, product);
        return;
    }
#endif
    multiply(board, product);
}
