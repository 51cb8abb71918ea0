/* Loads, stores and atomics, each thread on 16 bytes of its own (PTX ISA 9.7.9, 9.7.13). */
#include "../harness/forms.cuh"

__device__ uint4 global_cells[RESULTS_PER_FORM];

/* Puts the addresses of the thread's cells in two registers that the rows after it can name. */
HOST_DEVICE __forceinline__ void declare_cells()
{
#ifdef __CUDA_ARCH__
    __shared__ uint4 shared_cells[VARYING_BLOCK_SIZE];
    asm volatile(".reg .u64 global_cell; .reg .u32 shared_cell;"
                 "mov.u64 global_cell, %0; mov.u32 shared_cell, %1;"
                 :
                 : "l"(__cvta_generic_to_global(&global_cells[thread_in_grid()])),
                   "r"(unsigned(__cvta_generic_to_shared(&shared_cells[threadIdx.x]))));
#endif
}

/* Each leaves the address of the thread's cell in the register `cell`. */
#define CELL_global ".reg .u64 cell; mov.u64 cell, global_cell; "
#define CELL_shared ".reg .u32 cell; mov.u32 cell, shared_cell; "
#define CELL_local ".local .align 16 .b8 own[16]; .reg .u64 cell; mov.u64 cell, own; "

/* These also leave its generic address in `generic`. */
#define GENERIC(space)                                                \
    CELL_##space ".reg .u64 generic; cvt.u64.u" ADDRESS_WIDTH_##space \
        " generic, cell; cvta." #space ".u64 generic, generic; "
#define ADDRESS_WIDTH_global "64"
#define ADDRESS_WIDTH_shared "32"
#define ADDRESS_WIDTH_local "64"

/* Loads the top of a stored u64 into a register of type D. */
#define LOAD(space, T, D, offset)                                                             \
    ASM1(CELL_##space "st." #space ".u64 [cell], %1; ld." #space "." #T " %0, [cell+" #offset \
                      "];",                                                                   \
         D, u64, T::decode(a >> 8 * offset))

/* Stores over part of a u64, from a register of type A. */
#define STORE(space, T, A, offset)                                                        \
    ASM2(CELL_##space "st." #space ".b64 [cell], %1; st." #space "." #T " [cell+" #offset \
                      "], %2; ld." #space ".u64 %0, [cell];",                             \
         u64, u64, A, a ^ ((a >> 8 * offset ^ b) & T::highest) << 8 * offset)

#define ROUND_TRIP(space, T)                                                                      \
    ASM1(CELL_##space "st." #space "." #T " [cell+8], %1; ld." #space "." #T " %0, [cell+8];", T, \
         T, a)

#define PAIR(space, T)                                                                 \
    ASM2(CELL_##space "st." #space ".v2." #T " [cell], {%1, %2}; ld." #space ".v2." #T \
                      " {_, %0}, [cell];",                                             \
         T, T, T, b)

#define QUAD(space, T, offset)                                                                     \
    ASM4(CELL_##space "st." #space ".v4." #T " [cell], {%1, %2, %3, %4}; ld." #space ".v2." #T     \
                      " {%0, _}, [cell+" #offset "];",                                             \
         T, T, T, T, T, c);                                                                        \
    ASM2(CELL_##space "st." #space ".v2." #T " [cell+" #offset "], {%1, %2}; ld." #space ".v4." #T \
                      " {_, _, _, %0}, [cell];",                                                   \
         T, T, T, b)

#define IS_SPACE(space, asked, answer) \
    ASM1(GENERIC(space) "isspacep." #asked " p, generic; selp.u32 %0, 1, 0, p;", u32, u32, answer)

#define ACCESSES(space, is_global, is_shared, is_local)                                          \
    LOAD(space, u8, u16, 7);                                                                     \
    LOAD(space, s8, u16, 7);                                                                     \
    LOAD(space, u8, s32, 3);                                                                     \
    LOAD(space, s8, u32, 1);                                                                     \
    LOAD(space, s8, u64, 2);                                                                     \
    LOAD(space, u16, u16, 6);                                                                    \
    LOAD(space, b16, s32, 2);                                                                    \
    LOAD(space, s16, u32, 6);                                                                    \
    LOAD(space, u32, u32, 4);                                                                    \
    LOAD(space, u32, s64, 0);                                                                    \
    LOAD(space, s32, u64, 4);                                                                    \
    STORE(space, u8, u16, 5);                                                                    \
    STORE(space, u8, u64, 0);                                                                    \
    STORE(space, u16, u16, 2);                                                                   \
    STORE(space, u16, u32, 6);                                                                   \
    STORE(space, u32, u32, 4);                                                                   \
    STORE(space, u32, u64, 0);                                                                   \
    ROUND_TRIP(space, u64);                                                                      \
    ROUND_TRIP(space, f32);                                                                      \
    ROUND_TRIP(space, f64);                                                                      \
    PAIR(space, u64);                                                                            \
    PAIR(space, f64);                                                                            \
    QUAD(space, u8, 2);                                                                          \
    QUAD(space, s16, 4);                                                                         \
    QUAD(space, u32, 8);                                                                         \
    QUAD(space, f32, 8);                                                                         \
    ASM1(GENERIC(space) "st.u32 [generic+4], %1; ld." #space ".u32 %0, [cell+4];", u32, u32, a); \
    ASM1(GENERIC(space) "st." #space ".u16 [cell+2], %1; ld.s16 %0, [generic+2];", s32, s16, a); \
    ASM1(GENERIC(space) "st.f64 [generic], %1; add.u64 generic, generic, 8; cvta.to." #space     \
                        ".u64 generic, generic; ld." #space ".f64 %0, [generic+-8];",            \
         f64, f64, a);                                                                           \
    IS_SPACE(space, global, is_global);                                                          \
    IS_SPACE(space, shared, is_shared);                                                          \
    IS_SPACE(space, local, is_local)

FORMS(global_accesses)
{
    declare_cells();
    ACCESSES(global, true, false, false);
}

FORMS(shared_accesses)
{
    declare_cells();
    ACCESSES(shared, false, true, false);
}

FORMS(local_accesses)
{
    ACCESSES(local, false, false, true);
}

#define QUALIFIED(space, store, between, load)                                                   \
    ASM1(CELL_##space "st" store ".u32 [cell], %1; " between " ld" load ".u32 %0, [cell];", u32, \
         u32, a)

FORMS(orders_and_cache_hints)
{
    declare_cells();
    QUALIFIED(global, ".volatile.global", "membar.cta;", ".volatile.global");
    QUALIFIED(shared, ".volatile.shared", "membar.gl;", ".volatile.shared");
    QUALIFIED(global, ".weak.global", "membar.sys;", ".weak.global");
    QUALIFIED(global, ".relaxed.gpu.global", "fence.sc.gpu;", ".relaxed.sys.global");
    QUALIFIED(global, ".release.sys.global", "fence.acq_rel.sys;", ".acquire.gpu.global");
    QUALIFIED(shared, ".release.cta.shared::cta", "fence.cta;", ".acquire.cta.shared::cta");
    QUALIFIED(global, ".global.wb", "prefetch.global.L1 [cell];", ".global.ca");
    QUALIFIED(global, ".global.cg", "prefetch.global.L2 [cell];", ".global.cg");
    QUALIFIED(global, ".global.cs", "nanosleep.u32 0;", ".global.cs");
    QUALIFIED(global, ".global.wt", "", ".global.cv");
    QUALIFIED(global, ".global.L1::no_allocate", "", ".global.lu");
    QUALIFIED(global, ".global", "", ".global.L1::evict_last.L2::128B");
}

/* The cell starts as a. The result is what is left there, spoilt if atom did not return a. */
#define ATOM_AT(setup, space, address, operation, T, width, operands, model)                    \
    ASM3(setup ".reg .b" #width " old, new; st.b" #width " [generic], %1; atom" space operation \
               " old, " address ", " operands "; ld.b" #width " new, [generic]; xor.b" #width   \
               " old, old, %1; xor.b" #width " new, new, old; mov.b" #width " %0, new;",        \
         T, T, T, T, model)
#define ATOM(space, operation, T, width, model) \
    ATOM_AT(GENERIC(space), "." #space, "[cell]", operation "." #T, T, width, "%2", model)
#define CAS(space, T, width) \
    ATOM_AT(GENERIC(space), "." #space, "[cell]", ".cas." #T, T, width, "%2, %3", a == b ? c : a)
#define GENERIC_ATOM(space, operation, T, width, model) \
    ATOM_AT(GENERIC(space), "", "[generic]", operation "." #T, T, width, "%2", model)
#define RED(space, operation, T, width, model)                                             \
    ASM2(CELL_##space "st." #space ".b" #width " [cell], %1; red." #space operation "." #T \
                      " [cell], %2; ld." #space ".b" #width " %0, [cell];",                \
         T, T, T, model)

#define INTEGER_ATOMICS(space, B, U, S, width)    \
    ATOM(space, ".and", B, width, a &b);          \
    ATOM(space, ".or", B, width, a | b);          \
    ATOM(space, ".xor", B, width, a ^ b);         \
    ATOM(space, ".exch", B, width, b);            \
    CAS(space, B, width);                         \
    ATOM(space, ".add", U, width, a + b);         \
    ATOM(space, ".min", U, width, a < b ? a : b); \
    ATOM(space, ".min", S, width, a < b ? a : b); \
    ATOM(space, ".max", U, width, a > b ? a : b); \
    ATOM(space, ".max", S, width, a > b ? a : b)

#define ATOMICS(space, f32_sum)                                                 \
    INTEGER_ATOMICS(space, b32, u32, s32, 32);                                  \
    INTEGER_ATOMICS(space, b64, u64, s64, 64);                                  \
    CAS(space, b16, 16);                                                        \
    ATOM(space, ".inc", u32, 32, a >= b ? 0 : a + 1);                           \
    ATOM(space, ".dec", u32, 32, a == 0 || a > b ? b : a - 1);                  \
    ATOM(space, ".add", f32, 32, f32_sum(op_add, rn, a, b));                    \
    ATOM(space, ".add", f64, 64, rounded<f64>(op_add, rn, a, b));               \
    ATOM(space, ".add.noftz", f16x2, 32, rounded<f16>(op_add, rn, a, b));       \
    GENERIC_ATOM(space, ".add.noftz", f16, 16, rounded<f16>(op_add, rn, a, b)); \
    GENERIC_ATOM(space, ".add", f32, 32, f32_sum(op_add, rn, a, b));            \
    GENERIC_ATOM(space, ".acq_rel.cta.add", s32, 32, a + b);                    \
    GENERIC_ATOM(space, ".add.release.gpu", u32, 32, a + b);                    \
    RED(space, ".add", u64, 64, a + b);                                         \
    RED(space, ".max", s32, 32, a > b ? a : b);                                 \
    RED(space, ".release.gpu.and", b32, 32, a &b);                              \
    RED(space, ".inc", u32, 32, a >= b ? 0 : a + 1);                            \
    RED(space, ".add", f32, 32, f32_sum(op_add, rn, a, b))

/* An f32 sum flushes subnormals in global memory, but not in shared memory. */
FORMS(global_atomics)
{
    declare_cells();
    ATOMICS(global, rounded_ftz<f32>);
}

FORMS(shared_atomics)
{
    declare_cells();
    ATOMICS(shared, rounded<f32>);
}
