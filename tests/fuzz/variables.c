/* The variables that carry values between statements. Only those in use are set up and saved. */
#include <assert.h>
#include <ctype.h>

#include "fuzz/writer.h"

#define LOADED_WORD "mad.wide.u32 a0, gid, 4, source; ld.global.u32 t0, [a0+<0|4|128|4096>];"
#define SMALL_NUMBER \
    "mad.lo.s32 t0, <gid|given|salt>, 37, $k; rem.u32 t0, t0, 201; sub.s32 t0, t0, 90;"

typedef struct {
    char letter;
    uint32_t count;
    const char *type;
    const char *scratch;   /* where a first value is left, and where `to_bits` finds its own */
    const char *starts[4]; /* ways to a first value */
    const char *to_bits;   /* into a1 */
} variable_class;

static const variable_class classes[CW_FUZZ_CLASS_COUNT] = {
    [CW_FUZZ_WORD] = {'w',
                      5,
                      "b32",
                      "t0",
                      {LOADED_WORD, "mad.lo.s32 t0, given, 0x9e3779b1, salt;",
                       "add.s32 t0, <id|gid|tx>, $K;", "mov.b32 t0, <salt|block|$K>;"},
                      "cvt.u64.u32 a1, t0;"},
    [CW_FUZZ_LONG] = {'l',
                      3,
                      "b64",
                      "a1",
                      {"mad.wide.u32 a0, gid, 8, source; ld.global.u64 a1, [a0];",
                       "mul.wide.s32 a1, given, $K;", "cvt.u64.u32 a1, gid;",
                       "mul.wide.u32 a1, salt, 0x9e3779b1;"},
                      ""},
    [CW_FUZZ_HALF] = {'h',
                      2,
                      "b16",
                      "s0",
                      {LOADED_WORD "cvt.u16.u32 s0, t0;", "cvt.u16.u32 s0, <salt|given>;",
                       "cvt.u16.u32 s0, id; add.s16 s0, s0, <120|32760|-9>;",
                       "cvt.u16.u32 s0, gid; mul.lo.s16 s0, s0, 12345;"},
                      "cvt.u64.u16 a1, s0;"},
    [CW_FUZZ_FLOAT] = {'f',
                       3,
                       "f32",
                       "g0",
                       {LOADED_WORD "mov.b32 g0, t0;", SMALL_NUMBER "cvt.rn.f32.s32 g0, t0;",
                        SMALL_NUMBER "cvt.rn.f32.s32 g0, t0; mul.rn.f32 g0, g0, 0f3DFCD35B;",
                        "cvt.rn.f32.u32 g0, gid; add.rn.f32 g0, g0, 0f3F000000;"},
                       CW_FUZZ_TIDY_F32("g0") "mov.b32 t0, g0; cvt.u64.u32 a1, t0;"},
    [CW_FUZZ_DOUBLE] = {'d',
                        2,
                        "f64",
                        "e0",
                        {"mad.wide.u32 a0, gid, 8, source; ld.global.f64 e0, [a0];",
                         SMALL_NUMBER "cvt.rn.f64.s32 e0, t0;",
                         SMALL_NUMBER
                         "cvt.rn.f64.s32 e0, t0; mul.rn.f64 e0, e0, 0d3FB999999999999A;",
                         LOADED_WORD "mov.b32 g0, t0; cvt.f64.f32 e0, g0;"},
                        CW_FUZZ_TIDY_F64("e0") "mov.b64 a1, e0;"},
    [CW_FUZZ_PREDICATE] = {'p',
                           2,
                           "pred",
                           "q0",
                           {LOADED_WORD "setp.lt.s32 q0, t0, 0;", "setp.lt.u32 q0, id, $k;",
                            "and.b32 t0, given, $k; setp.ne.u32 q0, t0, 0;",
                            "setp.ne.u32 q0, block, 1;"},
                           "selp.b64 a1, 1, 0, q0;"},
    [CW_FUZZ_UNIFORM] = {'u',
                         3,
                         "b32",
                         "t0",
                         {"mad.lo.s32 t0, block, $k, salt;", "mov.b32 t0, <salt|block|threads|$k>;",
                          "mad.wide.u32 a0, block, 4, source; ld.global.u32 t0, [a0];",
                          "mul.lo.s32 t0, salt, 0x9e3779b1;"},
                         "cvt.u64.u32 a1, t0;"},
    [CW_FUZZ_INDEX] = {'y',
                       2,
                       "b32",
                       "t0",
                       {"mov.b32 t0, gid;", "mov.b32 t0, <id|tx|block>;", "sub.s32 t0, gid, $k;",
                        "shl.b32 t0, id, 1;"},
                       "cvt.s64.s32 a1, t0;"},
};

void cw_fuzz_name_variable(cw_fuzz_writer *writer, char letter)
{
    size_t index = 0;
    while (classes[index].letter != tolower(letter)) {
        index++;
        assert(index < CW_FUZZ_CLASS_COUNT);
    }
    uint32_t number = cw_random_below(&writer->random, classes[index].count);
    writer->used_variables[index] |= 1U << number;
    cw_text_format(&writer->text, "%c%u", classes[index].letter, number);
}

void cw_fuzz_declare_variables(cw_fuzz_writer *writer)
{
    for (size_t i = 0; i < CW_FUZZ_CLASS_COUNT; i++) {
        if (writer->used_variables[i]) {
            cw_text_format(&writer->text, "    .reg .%s %c<%u>;\n", classes[i].type,
                           classes[i].letter, classes[i].count);
        }
    }
}

void cw_fuzz_initialise_variables(cw_fuzz_writer *writer)
{
    /* Each variable has its own seed, so that it starts the same whichever others are in use. */
    cw_random seeds = {(uint64_t)writer->module->kernel->seed << 32 | writer->function};
    for (size_t i = 0; i < CW_FUZZ_CLASS_COUNT; i++) {
        const variable_class *class = &classes[i];
        for (uint32_t number = 0; number < class->count; number++) {
            writer->random = (cw_random){cw_random_bits(&seeds)};
            if (writer->used_variables[i] >> number & 1) {
                CW_FUZZ_EMIT_ONE(writer, class->starts);
                cw_fuzz_emit(writer, "mov.%s %c%u, %s;", class->type, class->letter, number,
                             class->scratch);
            }
        }
    }
}

void cw_fuzz_save_variables(cw_fuzz_writer *writer, void (*save)(cw_fuzz_writer *writer))
{
    for (size_t i = 0; i < CW_FUZZ_CLASS_COUNT; i++) {
        const variable_class *class = &classes[i];
        for (uint32_t number = 0; number < class->count; number++) {
            if (writer->used_variables[i] >> number & 1) {
                cw_fuzz_emit(writer, "mov.%s %s, %c%u; %s", class->type, class->scratch,
                             class->letter, number, class->to_bits);
                save(writer);
            }
        }
    }
}
