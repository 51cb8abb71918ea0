/* The meaning of moves, accesses, control flow and calls, in one thread on the vm. */
#include "unit/ptx/harness.h"

CW_TEST(moves_pack_and_unpack)
{
    static const example examples[] = {
        {KERNEL("mov.b16 %h1, 0x1234; mov.b32 result, {0, %h1};"), 0x12340000},
        {KERNEL("mov.b64 %rd1, 0x4444333322221111; mov.b64 {%h1, %h2, _, %h4}, %rd1;"
                "mov.b32 result, {%h4, %h2};"),
         0x22224444},
        {KERNEL(".reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, 0x04030201;"
                "mov.b32 result, {b3, b2, b1, b0};"),
         0x01020304},
        {KERNEL(".reg .b128 q; mov.b64 %rd1, 0x200000001; mov.b64 %rd2, 0x400000003;"
                "mov.b128 q, {%rd1, %rd2}; st.b128 [buffer+16], q; ld.b128 q, [buffer+16];"
                "mov.b128 {%r1, %r2, %r3, %r4}, q; mad.lo.u32 result, %r3, 16, %r2;"),
         0x32},
        {KERNEL(
             ".reg .v2 .b32 v; mov.u32 v.x, 1; mov.u32 v.g, 2; mov.v2.b32 v, {v.y, v.x};"
             "st.v2.b32 [buffer+8], v; ld.u32 %r1, [buffer+8]; mad.lo.u32 result, %r1, 16, v.y;"),
         0x21},
        {KERNEL("mov.pred %p1, -1; mov.pred %p2, 0; @%p1 add.u32 result, result, 1;"
                "@%p2 add.u32 result, result, 2; @!%p2 add.u32 result, result, 4;"),
         5},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(narrow_loads_extend_by_the_instructions_sign)
{
    static const example examples[] = {
        {KERNEL("st.u32 [cell], 0x8080; ld.s8 result, [cell];"), 0xffffff80},
        {KERNEL("st.u32 [cell], 0x8080; ld.u8 result, [cell];"), 0x80},
        {KERNEL(".reg .s32 s; st.u32 [cell], 0x8080; ld.b16 s, [cell]; mov.b32 result, s;"),
         0x8080},
        {KERNEL("st.u32 [cell], -2; ld.s32 %rd1, [cell]; mov.b64 {_, result}, %rd1;"), UINT32_MAX},
        {KERNEL("mov.u32 %r1, 0x1234; st.u8 [cell+1], %r1; ld.u32 result, [cell];"), 0x3400},
        {KERNEL("st.v4.u8 [cell], {1, 2, 0x83, 4}; ld.v4.s8 {_, %h1, %h2, _}, [cell];"
                "mov.b32 result, {%h1, %h2};"),
         0xff830002},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(addresses_reach_each_space)
{
    static const example examples[] = {
        {KERNEL("add.u64 %rd1, buffer, 16; st.global.u32 [%rd1+-8], 5; ld.u32 result, [buffer+8];"),
         5},
        {KERNEL(".shared .u32 s[4]; mov.u64 %rd1, s+4; cvta.shared.u64 %rd2, %rd1;"
                "st.u32 [%rd2+4], 6; ld.shared.u32 result, s[2];"),
         6},
        /* The register may point below the window, as long as the sum does not. */
        {KERNEL(".shared .u32 s; st.shared.u32 [s], 7; mov.u32 %r1, s; sub.u32 %r1, %r1, 64;"
                "ld.shared.u32 result, [%r1+64];"),
         7},
        {KERNEL(".local .u32 l[2]; cvta.local.u64 %rd1, l; st.u32 [%rd1+4], 8;"
                "cvta.to.local.u64 %rd2, %rd1; ld.local.u32 result, [%rd2+4];"),
         8},
        {KERNEL(".shared .u32 s; st.u32 [s], 9; ld.shared::cta.u32 result, [s];"), 9},
        {KERNEL("mov.u64 %rd1, k_buffer; ld.param.u64 %rd2, [%rd1]; cvta.param.u64 %rd3, %rd1;"
                "ld.u64 %rd4, [%rd3]; st.u32 [%rd2+4], 10; ld.u32 result, [%rd4+4];"),
         10},
        {KERNEL(".shared .u32 s; cvta.shared.u64 %rd1, s; isspacep.shared %p1, %rd1;"
                "isspacep.global %p2, %rd1; isspacep.global %p3, cell; isspacep.local %p4, %rd1;"
                "@%p1 or.b32 result, result, 1; @%p2 or.b32 result, result, 2;"
                "@%p3 or.b32 result, result, 4; @%p4 or.b32 result, result, 8;"),
         5},
        {KERNEL("mov.u32 %r1, %reserved_smem_offset_1; .shared .u32 s; st.shared.u32 [s], 1;"
                "st.shared.u32 [%r1], 2; st.shared.u32 [%r1+284], 4; ld.shared.u32 result, [s];"),
         1},
        {KERNEL("createpolicy.fractional.L2::evict_last.b64 %rd1, 0.5; prefetch.global.L2 [cell];"
                "st.global.wt.L2::cache_hint.u32 [cell], 11, %rd1; prefetchu.L1 [cell];"
                "ld.global.nc.L1::no_allocate.L2::128B.u32 result, [cell];"),
         11},
    };
    EXPECT_EXAMPLES(examples);
}

#define ATOMIC(initial, instruction) \
    KERNEL("st.u32 [cell], " initial "; " instruction " ld.u32 result, [cell];")

CW_TEST(atomic_operations_combine)
{
    static const example examples[] = {
        {ATOMIC("5", "atom.min.s32 _, [cell], -1;"), UINT32_MAX},
        {ATOMIC("5", "red.global.min.u32 [cell], -1;"), 5},
        {ATOMIC("5", "atom.max.acq_rel.sys.s32 %r1, [cell], -1;"), 5},
        {ATOMIC("5", "atom.inc.u32 %r1, [cell], 5;"), 0},
        {ATOMIC("0", "atom.dec.u32 %r1, [cell], 9;"), 9},
        {ATOMIC("6", "red.xor.b32 [cell], 3; red.or.b32 [cell], 9; red.and.b32 [cell], 14;"), 12},
        {ATOMIC("5", "atom.cas.b32 %r1, [cell], 5, 7; atom.cas.b32 %r1, [cell], 5, 8;"), 7},
        {ATOMIC("0x10002", "atom.cas.b16 %h1, [cell+2], 1, 9;"), 0x90002},
        {KERNEL("st.u32 [cell], 5; atom.exch.b32 result, [cell], 6;"), 5},
        /* 1 + 2 in the high half, and a tie that rounds to even in the low one. */
        {ATOMIC("0x3c003c01", "mov.b32 %r1, 0x40001000; red.add.noftz.f16x2 [cell], %r1;"),
         0x42003c02},
        {ATOMIC("0x3f800001", "mov.b16 %h1, 0x4000; red.add.noftz.bf16 [cell+2], %h1;"),
         0x40400001},
        {ATOMIC("0x3c004000", "mov.b16 %h1, 0x3e00;"
                              "red.global.max.noftz.v2.f16 [cell], {%h1, %h1};"),
         0x3e004000},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(an_indexed_branch_reaches_every_target)
{
    const uint32_t *results =
        run(KERNEL("list: .branchtargets a, b, b, c, a, c, c; brx.idx thread, list;"
                   "a: add.u32 result, result, 1; b: add.u32 result, result, 1;"
                   "c: add.u32 result, result, 1;"),
            7);
    assert_memory_equal(results, ((uint32_t[]){3, 2, 2, 1, 3, 1, 1}), 7 * sizeof *results);
}

#define FIBONACCI                                                                          \
    ".func (.param .b32 r) fib(.param .b32 n) { .reg .b32 a, b; .reg .pred p;"             \
    "ld.param.b32 a, [n]; setp.lt.u32 p, a, 2; @p bra done; .param .b32 x; .param .b32 y;" \
    "sub.u32 b, a, 1; st.param.b32 [x], b; call (y), fib, (x); ld.param.b32 b, [y];"       \
    "sub.u32 a, a, 2; st.param.b32 [x], a; call (y), fib, (x); ld.param.b32 a, [y];"       \
    "add.u32 a, a, b; done: st.param.b32 [r], a; ret; }"

#define TWICE_AND_NEXT                                            \
    ".func (.reg .b32 r) twice(.reg .b32 a) { add.u32 r, a, a; }" \
    ".func (.reg .b32 r) next(.reg .b32 a) { add.u32 r, a, 1; ret; }"

#define PROTOTYPE "shape: .callprototype (.reg .b32 _) _ (.reg .b32 _);"

CW_TEST(calls_pass_values_each_way)
{
    static const example examples[] = {
        {MODULE(FIBONACCI, "call.uni (result), fib, (7);"), 13},
        {MODULE(".func (.reg .pred q, .reg .f32 y) f(.reg .pred p, .reg .f32 x)"
                "{ not.pred q, p; add.f32 y, x, x; }",
                "mov.pred %p1, 0; call (%p2, %f1), f, (%p1, 1.5); @%p2 mov.b32 result, %f1;"),
         0x40400000},
        {MODULE(".func (.param .b32 r) f(.param .align 8 .b8 s[16]) { .reg .b64 a; .reg .b32 v;"
                "mov.u64 a, s; ld.local.u32 v, [a+12]; st.param.b32 [r], v; }",
                ".param .align 8 .b8 s[16]; .param .b32 r; st.param.v2.b32 [s+8], {1, 2};"
                "call (r), f, (s); ld.param.b32 result, [r];"),
         2},
        {MODULE(".func f() { exit; }", "st.u32 [cell], 3; call f;"), 3},
        {MODULE(TWICE_AND_NEXT, PROTOTYPE "mov.u64 %rd1, twice; mov.u64 %rd2, next;"
                                          "call (%r1), %rd1, (5), shape;"
                                          "call (result), %rd2, (%r1), shape;"),
         11},
        {MODULE(TWICE_AND_NEXT, "list: .calltargets twice, next; mov.u64 %rd1, next;"
                                "call (result), %rd1, (5), list;"),
         6},
    };
    EXPECT_EXAMPLES(examples);
}

CW_TEST(a_pointer_made_by_one_kernel_works_in_another)
{
    cw_ptx_module *module = open_text(
        MODULE(TWICE_AND_NEXT ".entry maker(.param .u64 p) { .reg .b64 a, f; ld.param.u64 a, [p];"
                              "mov.u64 f, next; st.u64 [a+8], f; }",
               PROTOTYPE "ld.u64 %rd1, [buffer+8]; call (result), %rd1, (5), shape;"));
    cw_program *maker;
    cw_diagnostic diagnostic;
    cw_expect_ok(
        cw_ptx_lower(module, cw_ptx_find_kernel(module, "maker"), arena, &maker, &diagnostic),
        &diagnostic);
    const cw_program *caller = lower_module(module);
    assert_int_equal(caller->functions.count, 2); /* nothing points at `twice` */
    cw_test_launch launch = {.buffer = run_program(maker, 1), .size = 16};
    cw_expect_ok(cw_test_run(caller, launch, &diagnostic), &diagnostic);
    assert_int_equal(*(uint32_t *)launch.buffer, 6);
}

#define CALL_THROUGH_POINTER(target)                                                      \
    MODULE(TWICE_AND_NEXT ".func (.reg .b32 r) odd(.reg .b32 a) { getctarank.u32 r, a; }" \
                          ".global .u64 table[] = {twice, odd};",                         \
           PROTOTYPE "mov.u64 %rd1, " target "; call (result), %rd1, (5), shape;")

CW_TEST(a_target_that_cannot_be_lowered_fails_only_if_called)
{
    assert_int_equal(run(CALL_THROUGH_POINTER("twice"), 1)[0], 10);
    cw_diagnostic diagnostic;
    assert_int_equal(run_to_fault(CALL_THROUGH_POINTER("odd"), &diagnostic),
                     CW_ILLEGAL_INSTRUCTION);
    assert_int_equal(diagnostic.line, 4);
    assert_int_equal(run_to_fault(CALL_THROUGH_POINTER("0"), &diagnostic), CW_ILLEGAL_INSTRUCTION);
}

CW_TEST(the_stack_grows_and_shrinks)
{
    static const example examples[] = {
        {KERNEL("alloca.u64 %rd1, 5; alloca.u64 %rd2, 4, 64; st.local.u32 [%rd1], 1;"
                "st.local.u32 [%rd2], 2; ld.local.u32 %r1, [%rd1]; cvt.u32.u64 %r2, %rd2;"
                "and.b32 %r2, %r2, 63; add.u32 result, %r1, %r2;"),
         1},
        {KERNEL("again: stacksave.u64 %rd1; alloca.u64 %rd2, 256; stackrestore.u64 %rd1;"
                "add.u32 result, result, 1; setp.lt.u32 %p1, result, 10000; @%p1 bra again;"),
         10000},
    };
    EXPECT_EXAMPLES(examples);
    cw_diagnostic diagnostic;
    assert_int_equal(run_to_fault(KERNEL("alloca.u64 %rd1, 0x100000000;"), &diagnostic),
                     CW_STACK_OVERFLOW);
}

static cw_status subtract_arguments(const cw_service_request *request, uint64_t *result)
{
    *result = request->arguments[0] - request->arguments[1];
    return request->service == CW_SERVICE_PRINTF ? CW_OK : CW_UNSUPPORTED;
}

CW_TEST(services_get_their_arguments_and_give_their_result)
{
    const cw_program *program =
        lower(MODULE(".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);",
                     "call (result), vprintf, (50, 8);"));
    uint32_t result = 0;
    cw_test_launch launch = {.buffer = &result, .size = sizeof result, .serve = subtract_arguments};
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_test_run(program, launch, &diagnostic), &diagnostic);
    assert_int_equal(result, 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(moves_pack_and_unpack),
        TEST(narrow_loads_extend_by_the_instructions_sign),
        TEST(addresses_reach_each_space),
        TEST(atomic_operations_combine),
        TEST(an_indexed_branch_reaches_every_target),
        TEST(calls_pass_values_each_way),
        TEST(a_pointer_made_by_one_kernel_works_in_another),
        TEST(a_target_that_cannot_be_lowered_fails_only_if_called),
        TEST(the_stack_grows_and_shrinks),
        TEST(services_get_their_arguments_and_give_their_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
