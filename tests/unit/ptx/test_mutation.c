/* Damaged input gives a diagnostic or valid IR. Under the sanitizers, it is also read in bounds. */
#include <elf.h>

#include "ptx/lower.h"
#include "unit/ptx/containers.h"

enum { ROUNDS = 1500, LARGEST_VARIABLE = 1 << 20 };

static const char seed_text[] = MODULE(
    ".file 1 \"a.cu\"\n"
    ".extern .func ( .param .b32 r ) vprintf ( .param .b64 a , .param .b64 b ) ;\n"
    ".func ( .reg .b32 r ) f ( .reg .b32 a ) { add.u32 r , a , 1 ; ret ; }\n"
    ".weak .func ( .reg .b32 r ) g ( .reg .b32 a ) ; .alias g , f ;\n"
    ".const .f32 c [ ] [ 2 ] = { { 1.5 , 0f3F800000 } , { -.5 } } ;\n"
    ".global .u64 t [ 3 ] = { f , generic ( c ) + 4 , 0xFF00 ( c ) } ;\n"
    ".extern .shared .align 16 .b8 d [ ] ;",
    ".loc 1 2 3\n .local .align 8 .b8 l [ 16 ] ; .reg .b128 q ; .reg .v2 .f32 v ;\n"
    "top : ld .global .v2 .f32 v , [ cell + 8 ] ; st .shared .u8 [ d + 1 ] , %r1 ;\n"
    "ld .acquire .gpu .s16 %r2 , [ t ] ; ld .const .f32 %f1 , [ c ] ; st .volatile .local .b32 [ l "
    "] , v.x ;\n"
    "mov .b128 q , { %rd1 , %rd2 } ; mov .b32 { %h1 , _ } , %r1 ; cvta .to .local .u64 %rd1 , %rd2 "
    ";\n"
    "setp .lt .and .s32 %p1 | %p2 , %r1 , ( 1 << 4 ) , ! %p3 ; @ %p1 bra top ;\n"
    "fma .rn .ftz .f32 %f1 , %f2 , 2.0 , %f3 ; cvt .rzi .s32 .f64 %r1 , %fd1 ; mul .wide .s16 %r1 "
    ", %h1 , 3 ;\n"
    "atom .add .noftz .f16x2 %r1 , [ cell ] , %r2 ; atom .shared .cas .b64 %rd1 , [ %r1 ] , 0 , 1 "
    ";\n"
    "shfl .sync .up .b32 %r1 | %p1 , %r2 , 1 , 0 , -1 ; vote .sync .uni .pred %p1 , %p2 , %r3 ;\n"
    "bar .red .popc .u32 %r1 , 1 , 64 , %p1 ; fence .sc .cta ; alloca .u64 %rd1 , %rd2 , 16 ;\n"
    "{ .param .b64 a ; .param .b32 r ; st .param .b64 [ a ] , l ; call ( r ) , vprintf , ( a , 0 ) "
    "; }\n"
    "p : .callprototype ( .reg .b32 _ ) _ ( .reg .b32 _ ) ; @ ! %p2 call ( %r1 ) , %rd1 , ( %clock "
    ") , p ;\n"
    "list : .branchtargets top , end ; call ( %r2 ) , g , ( 1 ) ; brx .idx %r1 , list ; end :");

static uint64_t random_state;

static size_t random_below(size_t limit)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (random_state >> 32) * limit >> 32;
}

static cw_status use_module(cw_arena *scratch, const cw_ptx_module *module,
                            cw_diagnostic *diagnostic)
{
    const uint64_t *addresses = CW_NEW_ARRAY(scratch, uint64_t, cw_ptx_variable_count(module));
    for (size_t i = 0; i < cw_ptx_variable_count(module); i++) {
        uint64_t size = cw_ptx_variable_at(module, i)->size;
        if (size <= LARGEST_VARIABLE) {
            void *memory = cw_arena_allocate(scratch, size, 1);
            CW_TRY(cw_ptx_initialise_variable(module, i, addresses, memory, diagnostic));
        }
    }
    for (size_t i = 0; i < cw_ptx_kernel_count(module); i++) {
        cw_program *program;
        CW_TRY(cw_ptx_lower(module, cw_ptx_kernel_at(module, i), scratch, &program, diagnostic));
        CW_TRY(cw_program_validate(program, diagnostic));
    }
    return CW_OK;
}

static cw_status use_file(cw_arena *scratch, cw_image file, cw_diagnostic *diagnostic)
{
    cw_image_groups groups;
    CW_TRY(cw_images_of_file(scratch, file, &groups, diagnostic));
    CW_EACH (group, groups) {
        cw_ptx_module *module;
        CW_TRY(cw_ptx_module_open(group->items, group->count, 80, &module, diagnostic));
        cw_status status = use_module(scratch, module, diagnostic);
        cw_ptx_module_close(module);
        CW_TRY(status);
    }
    return CW_OK;
}

/* Returns whether the input was accepted. It is copied so that nothing lies beyond its end. */
static bool survives(const void *data, size_t size)
{
    cw_arena *scratch = cw_arena_child(arena);
    void *copy = memcpy(cw_arena_allocate(scratch, size, 1), data, size);
    cw_diagnostic diagnostic;
    cw_status status = use_file(scratch, (cw_image){"input", copy, size}, &diagnostic);
    cw_arena_destroy(scratch);
    bool is_about_the_image = status == CW_INVALID_IMAGE || status == CW_NO_PTX;
    bool is_about_the_text = status == CW_INVALID_PTX || status == CW_UNSUPPORTED;
    if (status != CW_OK && !is_about_the_image && !(is_about_the_text && diagnostic.line > 0)) {
        cw_diagnostic_print(&diagnostic, stderr);
        fail_msg("status %d from:\n%.*s", status, (int)size, (const char *)data);
    }
    return status == CW_OK;
}

static void damage_bytes(cw_image image)
{
    assert_true(survives(image.data, image.size));
    for (size_t size = 0; size < image.size; size++) {
        survives(image.data, size);
    }
    char *copy = cw_arena_allocate(arena, image.size, 1);
    random_state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(copy, image.data, image.size);
        for (size_t changes = 1 + random_below(3); changes > 0; changes--) {
            size_t place = random_below(image.size);
            copy[place] = (char)random_below(256);
        }
        survives(copy, image.size);
    }
}

CW_TEST(damaged_text)
{
    damage_bytes(image_of(seed_text));
}

CW_TEST(damaged_containers)
{
    const char *text = HEADER ".entry k() { ret; }";
    cw_image images[] = {FAT_BINARY({MACHINE_CODE, 80, "code", NULL}, {ZSTD, 80, text, "a.cu"}),
                         FAT_BINARY({LZ4, 80, text, NULL}), FAT_BINARY({PLAIN, 80, text, NULL})};
    damage_bytes(images[0]);
    damage_bytes(host_file(ET_DYN, ".nv_fatbin", images, CW_COUNT_OF(images)));
    damage_bytes(host_file(ET_REL, "__nv_relfatbin", images, CW_COUNT_OF(images)));
}

/* Swapping a word for one that starts alike gets past the parser far more often than noise does. */
CW_TEST(shuffled_words)
{
    CW_ARRAY(const char *) words = {0};
    char *rest = cw_arena_format(arena, "%s", seed_text);
    for (char *word; (word = strsep(&rest, " \n"));) {
        CW_PUSH(arena, words, word);
    }
    random_state = 2;
    int accepted = 0;
    for (int round = 0; round < ROUNDS && words.count > 0; round++) {
        size_t place = random_below(words.count);
        const char *other = words.items[random_below(words.count)];
        while (round % 2 && other[0] != words.items[place][0]) {
            other = words.items[random_below(words.count)];
        }
        cw_text text = {.arena = cw_arena_child(arena)};
        for (size_t i = 0; i < words.count; i++) {
            cw_text_format(&text, "%s ", i == place ? other : words.items[i]);
        }
        accepted += survives(text.data, text.length);
        cw_arena_destroy(text.arena);
    }
    assert_in_range(accepted, ROUNDS / 20, ROUNDS - 1);
}

static const char *random_word(const char *list)
{
    const char *start = list + random_below(strlen(list));
    while (start > list && start[-1] != ' ') {
        start--;
    }
    return cw_arena_copy(arena, start, strcspn(start, " "));
}

static cw_ptx_type random_type(cw_ptx_type allowed)
{
    cw_ptx_type type = 0;
    while (!(type & allowed)) {
        type = 1U << random_below(CW_PTX_TYPE_COUNT);
    }
    return type;
}

static bool survives_random_use(const cw_ptx_row *row)
{
    static const char modifiers[] = "rn rz rni ftz sat approx lo hi wide cc lt and add sync relu "
                                    "NaN v2 global shared param local to volatile noftz cas";
    cw_text text = {.arena = arena};
    cw_text_format(&text, HEADER ".entry k() { .reg .b32 r; .reg .pred p; %s", row->opcode);
    for (size_t count = random_below(3); count > 0; count--) {
        cw_text_format(&text, ".%s", random_word(modifiers));
    }
    for (size_t count = row->types ? 1 + random_below(3) / 2 : 0; count > 0; count--) {
        cw_text_format(&text, ".%s", cw_ptx_type_name(random_type(row->types)));
    }
    cw_text_format(&text, " %s", random_word("_ _ _ _ _ _ _ r _|p [r] {_,_}"));
    for (size_t count = random_below(4); count > 0; count--) {
        cw_text_format(&text, ", %s", random_word("1 2 3 4 5 6 7 8 9 0 r !p [r] {1,1} 1.5 k"));
    }
    cw_text_format(&text, "; }");
    return survives(text.data, text.length);
}

CW_TEST(random_uses_of_every_opcode)
{
    enum { USES = 40 };
    const cw_ptx_row *tables[] = {
        cw_ptx_integer_instructions,    cw_ptx_bit_instructions,     cw_ptx_float_instructions,
        cw_ptx_half_instructions,       cw_ptx_compare_instructions, cw_ptx_convert_instructions,
        cw_ptx_move_instructions,       cw_ptx_memory_instructions,  cw_ptx_atomic_instructions,
        cw_ptx_collective_instructions, cw_ptx_control_instructions,
    };
    random_state = 3;
    int accepted = 0;
    for (size_t i = 0; i < CW_COUNT_OF(tables); i++) {
        for (const cw_ptx_row *row = tables[i]; row->opcode; row++) {
            for (int use = 0; use < USES; use++) {
                accepted += survives_random_use(row);
            }
        }
    }
    assert_true(accepted > 0);
}

static const char *printed(const cw_program *program)
{
    cw_text text = {.arena = arena};
    cw_program_print(&text, program, true);
    return text.data;
}

CW_TEST(lowering_is_repeatable)
{
    assert_string_equal(printed(lower(seed_text)), printed(lower(seed_text)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(damaged_text),           TEST(damaged_containers),
        TEST(shuffled_words),         TEST(random_uses_of_every_opcode),
        TEST(lowering_is_repeatable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
