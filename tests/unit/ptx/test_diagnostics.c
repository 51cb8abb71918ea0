/* Bad PTX is refused with its place and its cause. */
#include "unit/ptx/harness.h"

/* A backquote in the text marks the place that the diagnostic must give. */
typedef struct {
    const char *text;
    const char *message;
} mistake;

static void expect_refusal(mistake row, cw_status status)
{
    const char *mark = strchr(row.text, '`');
    assert_non_null(mark);
    uint32_t line = 1;
    uint32_t column = 1;
    for (const char *c = row.text; c < mark; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    const char *text = cw_arena_format(arena, "%.*s%s", (int)(mark - row.text), row.text, mark + 1);
    cw_program *program;
    cw_diagnostic found = {0};
    if (try_lower(text, &program, &found) != status || found.line != line ||
        found.column != column || !strstr(found.message, row.message)) {
        cw_diagnostic_print(&found, stderr);
        fail_msg("expected status %d and \"%s\" at %u:%u of:\n%s", status, row.message, line,
                 column, text);
    }
    assert_string_equal(found.file, "test.ptx");
    if (mark[1] >= ' ') {
        assert_int_equal(found.excerpt[found.caret_column - 1], mark[1]);
    }
}

static void expect_refusals(const mistake *rows, size_t count, cw_status status)
{
    for (size_t i = 0; i < count; i++) {
        expect_refusal(rows[i], status);
    }
}

CW_TEST(malformed_modules)
{
    static const mistake rows[] = {
        {"`", "'.version'"},
        {"`int main() {}", "'.version'"},
        {".version 8.0\n`.address_size 64", "'.target'"},
        {HEADER "`#include <a.h>", "unexpected character '#'"},
        {HEADER "`\x80", "byte 0x80"},
        {HEADER "`/* open", "comment is never closed"},
        {HEADER ".file 1 `\"open\n", "string is never closed"},
        {HEADER ".entry k() `{ { }", "never closed"},
        {HEADER ".entry k(.param .u32 a`", "the text ends"},
        {HEADER ".entry k(`.reg .u32 a) {}", "'.param'"},
        {HEADER ".entry k(.param .b8 `a[40000]) {}", "at most 32764 bytes"},
        {HEADER ".entry k() {\n\n}\n.entry `k() {}", "already declared, on line 4"},
        {HEADER ".global `.u33 a;", "expected a type"},
        {HEADER ".global .align `3 .u32 a;", "power of two"},
        {HEADER ".global .u32 `a[1 << 40][1 << 40];", "too large"},
        {HEADER ".global .u32 a[2] = {1, 2, `3};", "no room"},
        {HEADER ".global .u32 a = `1.5;", "cannot hold"},
        {HEADER ".shared .u32 a `= 1;", "expected ';'"},
        {HEADER ".func f(); .alias f, `g;", "'g' is not a function"},
    };
    expect_refusals(rows, CW_COUNT_OF(rows), CW_INVALID_PTX);
}

CW_TEST(malformed_instructions)
{
    static const mistake rows[] = {
        {KERNEL("`frob.u32 %r1, %r2;"), "frob.u32: there is no such instruction"},
        {KERNEL("`ld.global.quickly.u32 %r1, [cell];"), "does not take .quickly"},
        {KERNEL("`ld.global.shared.u32 %r1, [cell];"), "does not take .shared"},
        {KERNEL("`ld.global %r1, [cell];"), "a type is missing"},
        {KERNEL("`shfl.sync.idx.b64 %rd1, %rd1, 0, 31, -1;"), "the type .b64"},
        {KERNEL("`shfl.sync.b32 %r1, %r1, 0, 31, -1;"), "up down bfly idx"},
        {KERNEL("`ld.acquire.u32 %r1, [cell];"), "needs a scope"},
        {KERNEL("`atom.and.f32 %f1, [cell], %f1;"), "no such operation"},
        {KERNEL("`st.param.u32 [k_buffer], 1;"), "read-only"},
        {KERNEL("`bar.sync 16;"), "barriers 0 to 15"},
        {KERNEL("`bar.sync 0, 33;"), "multiple of 32"},
        {KERNEL("`mov.u32 %r1;"), "too few operands"},
        {KERNEL("mov.u32 %r1, 1, `2;"), "too many operands"},
        {KERNEL("activemask.b32 `%r1|%p1;"), "only one result"},
        {KERNEL("mov.u32 %r1, `;"), "expected an operand"},
        {KERNEL("mov.u32 %r1, 1 `ret;"), "expected ';'"},
        {KERNEL("mov.u32 %r1, `%r20;"), "'%r20' is not declared"},
        {KERNEL("mov.u32 %r1, `%tid.q;"), "'%tid.q' is not declared"},
        {KERNEL("mov.u32 `%tid.x, 1;"), "not a declared register"},
        {KERNEL("mov.u32 `1, %r1;"), "must go to a register"},
        {KERNEL("mov.u32 %r1, `%rd1;"), "is a .b64, where 32 bits"},
        {KERNEL("ld.u64 `%r1, [cell];"), "is a .b32, where 64 bits"},
        {KERNEL("ld.u32 %r1, `cell;"), "in brackets"},
        {KERNEL("ld.v4.u32 `{%r1, %r2}, [cell];"), "vector of 4"},
        {KERNEL("ld.global.u32 %r1, [`k_buffer];"), "another state space"},
        {KERNEL("@`%r1 ret;"), "not a predicate"},
        {KERNEL("mov.u32 %r1, `099;"), "not a valid"},
        {KERNEL("mov.u64 %rd1, `18446744073709551616;"), "not a valid"},
        {KERNEL("mov.f32 %f1, `0f3F80;"), "not a valid"},
        {KERNEL("mov.u32 %r1, 1 `/ 0;"), "divides by zero"},
        {KERNEL("mov.u32 %r1, `1.5;"), "float literal"},
        {KERNEL("{ inner: ret; } bra `inner;"), "no such label"},
        {KERNEL("twice: `twice: ret;"), "already declared"},
        {KERNEL("call `f;"), "not a declared function"},
        {MODULE(".extern .func f();", "call `f;"), "-rdc=true"},
        {MODULE(".func f() {}", "`call f, (%r1);"), "0 results and 0 parameters"},
        {MODULE(".func f(.param .b64 a) {}", ".param .b32 a; call f, (`a);"), "smaller"},
        {MODULE(".func f() { `frob; }", "call f;"), "no such instruction"},
        {MODULE(".extern .global .u32 a;", "ld.u32 %r1, [`a];"), "never defined"},
        {MODULE(".global .u32 a;", "mov.u32 %r1, `a;"), "does not fit"},
        {KERNEL(".local .b8 a[1 << 40]; `mov.u64 %rd1, a;"), "does not fit in local"},
    };
    expect_refusals(rows, CW_COUNT_OF(rows), CW_INVALID_PTX);
}

CW_TEST(mistakes_in_matrix_video_and_asynchronous_instructions)
{
    static const mistake rows[] = {
        {KERNEL("`mma.sync.aligned.m16n8k16.row.col.f32.f16.bf16.f32;"),
         "does not take such elements"},
        {KERNEL("`mma.sync.aligned.m16n8k16.col.row.f32.f16.f16.f32;"), "must be .row.col"},
        {KERNEL("`wmma.load.a.sync.aligned.row.f16 {%r1}, [%rd1];"), "it needs a shape"},
        {KERNEL("`wmma.load.a.sync.aligned.col.m8n8k32.s4 {%r1}, [%rd1];"), "A is .row"},
        {KERNEL("wmma.load.a.sync.aligned.row.m16n16k16.f16 `{%r1, %r2}, [%rd1];"),
         "a vector of 8"},
        {KERNEL("`ldmatrix.sync.aligned.m8n8.x1.global.b16 {%r1}, [%rd1];"), "in shared memory"},
        {KERNEL("`cp.async.cg.shared.global [%r1], [%rd1], 8;"), "the size must be 16"},
        {KERNEL("`mbarrier.init.shared.b64 [%r1], 0;"), "the count must be from 1"},
        {KERNEL("vadd4.u32.u32.u32 %r1, `%r2.b3218, %r3, %r4;"), "'.b3218' is not a choice"},
        {KERNEL("vadd2.u32.u32.u32 `%r1.h01, %r2, %r3, %r4;"), "'.h01' is not a choice"},
        {KERNEL("vadd.u32.u32.u32 %r1, `%r2.h2, %r3;"), "'.h2' names no byte or half"},
        {KERNEL("vadd.u32.u32.u32 %r1, -`%r2, %r3;"), "cannot be negated"},
        {KERNEL("`vmad.s32.s32.s32 %r1, -%r2, %r3, -%r4;"), "only one of"},
    };
    expect_refusals(rows, CW_COUNT_OF(rows), CW_INVALID_PTX);
}

CW_TEST(what_is_not_implemented_is_named)
{
    static const mistake rows[] = {
        {KERNEL("`tex.2dms.v4.f32.s32 {%f1, %f2, %f3, %f4}, [%rd1, {%r1, %r1, %r1, %r1}];"),
         ".2dms is not implemented"},
        {KERNEL("`wgmma.fence.sync.aligned;"), "wgmma.fence.sync.aligned: the matrix"},
        {KERNEL("`cp.async.bulk.prefetch.tensor.1d.L2.global [%rd1, {%r1}];"),
         ".bulk is not implemented"},
        {KERNEL("`mbarrier.arrive.expect_tx.b64 _, [%rd1], 16;"), ".expect_tx is not implemented"},
        {KERNEL("`barrier.cluster.arrive;"), ".cluster is not implemented"},
        {KERNEL("`fence.proxy.async;"), ".proxy is not implemented"},
        {MODULE(".extern .func __cudaCDP2Free();", "call `__cudaCDP2Free;"), "'__cudaCDP2Free'"},
        {MODULE(".global .texref t;", "mov.u64 %rd1, `t;"), "textures"},
        {HEADER ".entry k() `.explicitcluster {}", ".explicitcluster"},
        {".version 3.0\n.target sm_20\n.address_size `32", "32-bit addresses"},
    };
    expect_refusals(rows, CW_COUNT_OF(rows), CW_UNSUPPORTED);
}

CW_TEST(a_bad_body_spoils_only_the_kernels_that_reach_it)
{
    const char *text =
        MODULE(".func f() { mma; } .entry other() { call f; 1 2 3 }", "mov.u32 result, 7;");
    assert_int_equal(run(text, 1)[0], 7);
}

CW_TEST(deep_nesting_is_refused)
{
    static const struct {
        const char *before, *opener, *closer;
    } shapes[] = {
        {"", "{", "}"},
        {"mov.u32 a, ", "(", ")"},
        {"mov.u32 a, ", "-", ""},
        {"mov.u32 a, ", "1 ? 1 :", ""},
    };
    for (size_t i = 0; i < CW_COUNT_OF(shapes); i++) {
        cw_text text = {.arena = arena};
        cw_text_format(&text, HEADER ".entry k() { %s", shapes[i].before);
        for (int step = 0; step < 200000; step++) {
            cw_text_format(&text, "%s", step < 100000 ? shapes[i].opener : shapes[i].closer);
        }
        cw_text_format(&text, "}");
        cw_program *program;
        cw_diagnostic diagnostic;
        assert_int_equal(try_lower(text.data, &program, &diagnostic), CW_UNSUPPORTED);
        cw_expect_message(&diagnostic, "nested");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(malformed_modules),
        TEST(malformed_instructions),
        TEST(mistakes_in_matrix_video_and_asynchronous_instructions),
        TEST(what_is_not_implemented_is_named),
        TEST(a_bad_body_spoils_only_the_kernels_that_reach_it),
        TEST(deep_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
