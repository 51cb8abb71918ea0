/* CUDA's functions that Rust or the crate has a counterpart of. */
#include <string.h>

#include "targets/rust/original/routine.h"

enum { MAX_NAME = 128 };

/*
 * A signature has the result, a colon and the parameters: F is a float and N any number, each of
 * one type throughout, P points at an N, - is nothing, and ? is anything. A name may also
 * end in f, _block or _system.
 */
#define ACTS(names, signature, pattern) {names, signature, pattern, CW_LIBRARY_ACTS}
#define WAITS(names, signature, pattern) {names, signature, pattern, CW_LIBRARY_WAITS}
#define PURE(names, signature, pattern) {names, signature, pattern, CW_LIBRARY_PURE}

/* clang-format off */
static const cw_library_rule rules[] = {
    PURE("sqrt __fsqrt_rn __dsqrt_rn", "F:F", "$0.sqrt()"),
    PURE("rsqrt", "F:F", "$0.sqrt().recip()"),
    PURE("__frcp_rn __drcp_rn", "F:F", "$0.recip()"),
    PURE("cbrt", "F:F", "$0.cbrt()"),
    PURE("hypot", "F:FF", "$0.hypot(#1)"),
    PURE("exp __exp", "F:F", "$0.exp()"),
    PURE("exp2", "F:F", "$0.exp2()"),
    PURE("exp10 __exp10", "F:F", "#T::powf(10.0, #0)"),
    PURE("expm1", "F:F", "$0.exp_m1()"),
    PURE("log __log", "F:F", "$0.ln()"),
    PURE("log2 __log2", "F:F", "$0.log2()"),
    PURE("log10 __log10", "F:F", "$0.log10()"),
    PURE("log1p", "F:F", "$0.ln_1p()"),
    PURE("pow __pow", "F:FF", "$0.powf(#1)"),
    PURE("powi", "F:F?", "$0.powi(#1)"),
    PURE("sin __sin", "F:F", "$0.sin()"),
    PURE("cos __cos", "F:F", "$0.cos()"),
    PURE("tan __tan", "F:F", "$0.tan()"),
    PURE("asin", "F:F", "$0.asin()"),
    PURE("acos", "F:F", "$0.acos()"),
    PURE("atan", "F:F", "$0.atan()"),
    PURE("atan2", "F:FF", "$0.atan2(#1)"),
    PURE("sinh", "F:F", "$0.sinh()"),
    PURE("cosh", "F:F", "$0.cosh()"),
    PURE("tanh", "F:F", "$0.tanh()"),
    PURE("asinh", "F:F", "$0.asinh()"),
    PURE("acosh", "F:F", "$0.acosh()"),
    PURE("atanh", "F:F", "$0.atanh()"),
    PURE("erf", "F:F", "maths::erf(@0)"),
    PURE("fabs abs llvm.fabs.f32 llvm.fabs.f64", "F:F", "$0.abs()"),
    PURE("floor", "F:F", "$0.floor()"),
    PURE("ceil", "F:F", "$0.ceil()"),
    PURE("trunc", "F:F", "$0.trunc()"),
    PURE("round", "F:F", "$0.round()"),
    PURE("rint nearbyint", "F:F", "$0.round_ties_even()"),
    PURE("copysign", "F:FF", "$0.copysign(#1)"),
    PURE("fma __fmaf_rn __fma_rn", "F:FFF", "$0.mul_add(#1, #2)"),
    PURE("fmod", "F:FF", "($0 % $1)"),
    PURE("__fdivide fdivide __fdiv_rn __ddiv_rn", "F:FF", "($0 / $1)"),
    PURE("__fadd_rn __dadd_rn", "F:FF", "($0 + $1)"),
    PURE("__fsub_rn __dsub_rn", "F:FF", "($0 - $1)"),
    PURE("__fmul_rn __dmul_rn", "F:FF", "($0 * $1)"),
    PURE("__saturate", "F:F", "$0.saturate()"),
    PURE("isnan __isnan", "?:F", "($0.is_nan() as #B)"),
    PURE("isinf __isinf", "?:F", "($0.is_infinite() as #B)"),
    PURE("isfinite __finite __isfinited", "?:F", "($0.is_finite() as #B)"),
    PURE("min fmin umin llmin ullmin", "N:NN", "$0.min(#1)"),
    PURE("max fmax umax llmax ullmax", "N:NN", "$0.max(#1)"),
    PURE("abs labs llabs", "N:N", "$0.wrapping_abs()"),
    PURE("__popc __popcll", "?:?", "($0.count_ones() as #T)"),
    PURE("__clz __clzll", "?:?", "($0.leading_zeros() as #T)"),
    PURE("__ffs __ffsll", "?:?", "maths::first_set(@0)"),
    PURE("__mul24", "N:NN", "maths::mul24(#0, #1)"),
    PURE("__umul24", "N:NN", "maths::umul24(#0, #1)"),
    PURE("__brev __brevll", "N:N", "$0.reverse_bits()"),
    PURE("__umulhi __umul64hi", "N:NN", "$0.high_product(#1)"),
    PURE("__float_as_int __float_as_uint __double_as_longlong", "?:F", "($0.to_bits() as #T)"),
    PURE("__int_as_float __uint_as_float __longlong_as_double", "F:?", "#T::from_bits($0 as _)"),
    PURE("__float2int_rn __float2uint_rn __double2int_rn", "?:F", "($0.round_ties_even() as #T)"),
    PURE("__float2int_rz __float2uint_rz __double2int_rz", "?:F", "($0 as #T)"),
    PURE("__float2int_rd __float2uint_rd __double2int_rd", "?:F", "($0.floor() as #T)"),
    PURE("__float2int_ru __float2uint_ru __double2int_ru", "?:F", "($0.ceil() as #T)"),
    PURE("__ldg", "?:?", "$0.read()"),

    ACTS("atomicAdd", "N:PN", "atomic::add(#0, #1)"),
    ACTS("atomicSub", "N:PN", "atomic::add(#0, $1.wrapping_neg())"),
    ACTS("atomicExch", "N:PN", "atomic::exchange(#0, #1)"),
    ACTS("atomicMin", "N:PN", "atomic::min(#0, #1)"),
    ACTS("atomicMax", "N:PN", "atomic::max(#0, #1)"),
    ACTS("atomicAnd", "N:PN", "atomic::and(#0, #1)"),
    ACTS("atomicOr", "N:PN", "atomic::or(#0, #1)"),
    ACTS("atomicXor", "N:PN", "atomic::xor(#0, #1)"),
    ACTS("atomicInc", "N:PN", "atomic::increment(#0, #1)"),
    ACTS("atomicDec", "N:PN", "atomic::decrement(#0, #1)"),
    ACTS("atomicCAS", "N:PNN", "atomic::compare_and_swap(#0, #1, #2)"),
    ACTS("__threadfence __threadfence_block __threadfence_system", "-:", "atomic::fence()"),
    ACTS("__assert_fail", "-:????", "ptx::trap(#A)"),
    ACTS("__trap llvm.trap", "-:", "ptx::trap(\"a trap\")"),
    ACTS("clock clock64", "?:", "(ptx::clock() as #T)"),
    ACTS("sincos __sincos", "-:FPP", "maths::sin_cos(@0, #1, #2)"),

    /* A cooperative group that is a block holds nothing. */
    PURE("this_thread_block", "?:", "#T::ZERO"),
    PURE("thread_block::thread_rank", "?:", "thread::number()"),
    PURE("thread_block::thread_index", "?:", "thread::index()"),
    PURE("thread_block::group_index", "?:", "block::index()"),
    PURE("thread_block::group_dim thread_block::dim_threads", "?:", "block::dim()"),
    PURE("thread_block::size thread_block::num_threads", "?:", "(block::dim().volume() as #T)"),
    WAITS("sync<cooperative_groups::__v1::thread_block>", "-:?", "block::sync().await"),

    WAITS("llvm.nvvm.barrier0 thread_block::sync", "-:", "block::sync().await"),
    WAITS("__syncthreads_count", "?:?", "(block::count(?0).await as #T)"),
    WAITS("__syncthreads_or", "?:?", "(block::any(?0).await as #B)"),
    WAITS("__syncthreads_and", "?:?", "(block::all(?0).await as #B)"),
    WAITS("__syncwarp", "-:?", "warp::sync(#0).await"),
    WAITS("__activemask", "?:", "warp::active_lanes().await"),
    WAITS("__ballot_sync", "?:??", "warp::ballot(#0, ?1).await"),
    WAITS("__any_sync", "?:??", "(warp::any(#0, ?1).await as #B)"),
    WAITS("__all_sync", "?:??", "(warp::all(#0, ?1).await as #B)"),
    WAITS("__shfl_sync", "N:?N??", "warp::shuffle(#0, @1, ~2).await#W"),
    WAITS("__shfl_up_sync", "N:?N??", "warp::shuffle_up(#0, @1, ~2).await#W"),
    WAITS("__shfl_down_sync", "N:?N??", "warp::shuffle_down(#0, @1, ~2).await#W"),
    WAITS("__shfl_xor_sync", "N:?N??", "warp::shuffle_xor(#0, @1, ~2).await#W"),
};
/* clang-format on */

static bool has_name(const char *names, const char *name)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        const char *ending = strncmp(name, names, length) == 0 ? name + length : "?";
        if (!*ending || strcmp(ending, "f") == 0 || strcmp(ending, "_block") == 0 ||
            strcmp(ending, "_system") == 0) {
            return true;
        }
        names += length + (names[length] != '\0');
    }
    return false;
}

static bool fits_letter(char letter, const cw_source_type *type, const cw_source_type **common)
{
    if (letter == '?' || letter == '-') {
        return (type->kind == CW_KIND_VOID) == (letter == '-');
    }
    if (letter == 'P') {
        return type->kind == CW_KIND_POINTER && fits_letter('N', type->element, common);
    }
    *common = *common ? *common : type;
    return type == *common &&
           (type->kind == CW_KIND_FLOAT || (letter == 'N' && cw_is_integer_kind(type->kind)));
}

static bool fits(const char *signature, const cw_source_function *function)
{
    const cw_source_type *common = NULL;
    const char *letter = signature + strlen("F:");
    bool agrees = strlen(letter) == function->parameters.count &&
                  fits_letter(*signature, function->result, &common);
    CW_EACH (type, function->parameters) {
        agrees = agrees && fits_letter(*letter++, *type, &common);
    }
    return agrees;
}

const cw_library_rule *cw_find_library_rule(const cw_source_function *function)
{
    static const cw_library_rule maker = PURE("", "", NULL);
    char name[MAX_NAME];
    (void)snprintf(name, sizeof name, "%s%s%s", function->owner ? function->owner : "",
                   function->owner ? "::" : "", function->name);
    if (strncmp(name, "make_", strlen("make_")) == 0 && function->result->members.count) {
        bool agrees = function->result->members.count == function->parameters.count;
        for (uint32_t i = 0; agrees && i < function->parameters.count; i++) {
            agrees = function->result->members.items[i].type == function->parameters.items[i];
        }
        return agrees ? &maker : NULL;
    }
    for (const cw_library_rule *rule = rules; rule < rules + CW_COUNT_OF(rules); rule++) {
        if (has_name(rule->names, name) && fits(rule->signature, function)) {
            return rule;
        }
    }
    return NULL;
}

bool cw_ignores_arguments(const cw_source_function *function)
{
    const char *pattern = cw_find_library_rule(function)->pattern;
    return pattern && !strpbrk(pattern, "01");
}
