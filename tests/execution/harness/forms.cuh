/*
 * Tables of instruction forms. A row gives the PTX, the types of the result and the operands, and
 * a model: what the ISA allows, as a host expression of the operands a, b, c and d.
 *
 *     FORMS(sums)
 *     {
 *         OP2("add.s32", s32, s32, s32, a + b);
 *         ASM1("add.s32 %0, %1, -1;", s32, s32, a - 1);
 *     }
 *
 * For the device a row compiles to the PTX, and for the host to the model. An integer model is cut
 * to the register's width. For an x2 result the model runs once for each half, numbered `part`.
 *
 * A table runs twice: with operands that vary by lane, and with operands that a whole block
 * shares, since a compiler may keep those in scalars.
 */
#pragma once

#include "operands.cuh"

constexpr int FORM_LIMIT = 200, UNIFORM_BLOCK_SIZE = 2, VARYING_BLOCK_SIZE = 128;
constexpr int RESULTS_PER_FORM = ROW_COUNT * UNIFORM_BLOCK_SIZE;

struct Forms {
    const uint64_t *operands;
    int row;
    uint64_t *results;
    /* The rest is for the host. */
    const uint64_t *uniform_results;
    bool *reported;
    int form;
    int operands_used;
    uint64_t operand_bits[OPERAND_COUNT];

    template <class T> __device__ typename T::Register load(int position) const
    {
        return *(const typename T::Register *)&operands[operand_index(T::pool, position, row)];
    }

    template <class Register> __device__ void store(Register result)
    {
        ((Register *)results)[blockIdx.x * blockDim.x + threadIdx.x] = result;
        results += RESULTS_PER_FORM;
    }

    template <class T> auto operand(int position, int part)
    {
        uint64_t value = operands[operand_index(T::pool, position, row)];
        operand_bits[position] = value & ~0ull >> (64 - 8 * sizeof(typename T::Register));
        operands_used = position + 1;
        return T::decode(value >> (T::parts > 1 ? part * T::width : 0));
    }

    template <class T> void check(const char *text, int part, const Allowed &allowed)
    {
        check_result<T>(text, "varying", results, row, part, allowed);
        for (int lane = 0; lane < UNIFORM_BLOCK_SIZE; lane++) {
            int thread = row * UNIFORM_BLOCK_SIZE + lane;
            check_result<T>(text, "uniform", uniform_results, thread, part, allowed);
        }
        form += part == T::parts - 1;
    }

    template <class T>
    void check_result(const char *text, const char *run, const uint64_t *all, int thread, int part,
                      const Allowed &allowed)
    {
        constexpr int size = sizeof(typename T::Register) / T::parts;
        const char *column = (const char *)(all + form * RESULTS_PER_FORM);
        uint64_t result = 0, expected = uint64_t(allowed.integer) & ~0ull >> (64 - 8 * size);
        memcpy(&result, column + (thread * T::parts + part) * size, size);
        if (allowed.anything || reported[form] ||
            (T::is_float ? allowed.holds(T::decode(result)) : result == expected)) {
            return;
        }
        report_operands(text, run);
        if (T::is_float) {
            fprintf(stderr, " part %d is %a, not in [%a, %a]\n", part, double(T::decode(result)),
                    double(allowed.low), double(allowed.high));
        } else {
            fprintf(stderr, " part %d is %#lx, not %#lx\n", part, result, expected);
        }
    }

    void report_operands(const char *text, const char *run)
    {
        reported[form] = true;
        failure_count++;
        fprintf(stderr, "`%s` of %s", text, run);
        for (int position = 0; position < operands_used; position++) {
            fprintf(stderr, " %#lx", operand_bits[position]);
        }
        fprintf(stderr, ":");
    }
};

template <void table(Forms &), bool UNIFORM>
__global__ void run_table(const uint64_t *__restrict__ operands, uint64_t *__restrict__ results)
{
    int row = UNIFORM ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
    Forms forms = {operands, row, results};
    table(forms);
}

template <void table(Forms &)> void check_table()
{
    Buffer<uint64_t> operands(POOL_COUNT * OPERAND_COUNT * ROW_COUNT);
    Buffer<uint64_t> varying(FORM_LIMIT * RESULTS_PER_FORM), uniform(FORM_LIMIT * RESULTS_PER_FORM);
    fill_operands(operands);
    run_table<table, false>
        <<<ROW_COUNT / VARYING_BLOCK_SIZE, VARYING_BLOCK_SIZE>>>(operands, varying);
    run_table<table, true><<<ROW_COUNT, UNIFORM_BLOCK_SIZE>>>(operands, uniform);
    finish();
    bool reported[FORM_LIMIT] = {};
    for (int row = 0; row < ROW_COUNT; row++) {
        Forms forms = {operands, row, varying, uniform, reported};
        table(forms);
        EXPECT(forms.form > 0 && forms.form <= FORM_LIMIT);
    }
}

#define FORMS(name)                                              \
    HOST_DEVICE __forceinline__ void table_##name(Forms &forms); \
    CASE(name)                                                   \
    {                                                            \
        check_table<table_##name>();                             \
    }                                                            \
    HOST_DEVICE __forceinline__ void table_##name(Forms &forms)

/* `statement` sets `result` on the device. `operands` declares a, b, c and d for both sides. */
#ifdef __CUDA_ARCH__
#define OPERAND(name, T, position) const T::Register name = forms.load<T>(position);
#define FORM(text, D, operands, statement, ...) \
    {                                           \
        operands D::Register result;            \
        statement;                              \
        forms.store(result);                    \
    }
#else
#define OPERAND(name, T, position) const auto name = forms.operand<T>(position, part);
#define FORM(text, D, operands, statement, ...)             \
    for (int part = 0; part < D::parts; part++) {           \
        operands forms.check<D>(text, part, (__VA_ARGS__)); \
    }
#endif

#define OPERANDS1(A) OPERAND(a, A, 0)
#define OPERANDS2(A, B) OPERANDS1(A) OPERAND(b, B, 1)
#define OPERANDS3(A, B, C) OPERANDS2(A, B) OPERAND(c, C, 2)
#define OPERANDS4(A, B, C, E) OPERANDS3(A, B, C) OPERAND(d, E, 3)

/* Any PTX statements. They have a scope of their own, with the predicates p and q. */
#define PTX(text, D, ...) \
    asm volatile("{ .reg .pred p, q; " text " }" : "=" CONSTRAINT_##D(result) : __VA_ARGS__)
#define ASM1(text, D, A, ...) \
    FORM(text, D, OPERANDS1(A), PTX(text, D, CONSTRAINT_##A(a)), __VA_ARGS__)
#define ASM2(text, D, A, B, ...) \
    FORM(text, D, OPERANDS2(A, B), PTX(text, D, CONSTRAINT_##A(a), CONSTRAINT_##B(b)), __VA_ARGS__)
#define ASM3(text, D, A, B, C, ...)   \
    FORM(text, D, OPERANDS3(A, B, C), \
         PTX(text, D, CONSTRAINT_##A(a), CONSTRAINT_##B(b), CONSTRAINT_##C(c)), __VA_ARGS__)
#define ASM4(text, D, A, B, C, E, ...)                                                             \
    FORM(text, D, OPERANDS4(A, B, C, E),                                                           \
         PTX(text, D, CONSTRAINT_##A(a), CONSTRAINT_##B(b), CONSTRAINT_##C(c), CONSTRAINT_##E(d)), \
         __VA_ARGS__)

/* One instruction, given its operands in order. */
#define OP1(opcode, ...) ASM1(opcode " %0, %1;", __VA_ARGS__)
#define OP2(opcode, ...) ASM2(opcode " %0, %1, %2;", __VA_ARGS__)
#define OP3(opcode, ...) ASM3(opcode " %0, %1, %2, %3;", __VA_ARGS__)
#define OP4(opcode, ...) ASM4(opcode " %0, %1, %2, %3, %4;", __VA_ARGS__)

/* A CUDA C++ expression in place of PTX. */
#define CALL1(call, D, A, ...) FORM(#call, D, OPERANDS1(A), result = call, __VA_ARGS__)
#define CALL2(call, D, A, B, ...) FORM(#call, D, OPERANDS2(A, B), result = call, __VA_ARGS__)
#define CALL3(call, D, A, B, C, ...) FORM(#call, D, OPERANDS3(A, B, C), result = call, __VA_ARGS__)

#define EACH_ROUNDING(X, ...) \
    X(rn, __VA_ARGS__);       \
    X(rz, __VA_ARGS__);       \
    X(rm, __VA_ARGS__);       \
    X(rp, __VA_ARGS__)

#define CONSTRAINT_u8 "h"
#define CONSTRAINT_s8 "h"
#define CONSTRAINT_u16 "h"
#define CONSTRAINT_s16 "h"
#define CONSTRAINT_b16 "h"
#define CONSTRAINT_f16 "h"
#define CONSTRAINT_bf16 "h"
#define CONSTRAINT_u32 "r"
#define CONSTRAINT_s32 "r"
#define CONSTRAINT_b32 "r"
#define CONSTRAINT_bits "r"
#define CONSTRAINT_u16x2 "r"
#define CONSTRAINT_f16x2 "r"
#define CONSTRAINT_bf16x2 "r"
#define CONSTRAINT_u64 "l"
#define CONSTRAINT_s64 "l"
#define CONSTRAINT_b64 "l"
#define CONSTRAINT_f32 "f"
#define CONSTRAINT_f64 "d"
