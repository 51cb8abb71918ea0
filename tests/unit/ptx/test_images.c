/* Fat binaries, wrappers and host files. */
#include <elf.h>

#include "unit/ptx/containers.h"

static cw_ptx_text extract(cw_image image)
{
    cw_ptx_text ptx;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_image_extract_ptx(arena, image, 80, &ptx, &diagnostic), &diagnostic);
    return ptx;
}

static void expect_text(cw_image image, const char *text)
{
    cw_ptx_text ptx = extract(image);
    assert_int_equal(ptx.length, strlen(text));
    assert_memory_equal(ptx.text, text, ptx.length);
}

static void expect_refusal(cw_image image, cw_status status, const char *message)
{
    cw_ptx_text ptx;
    cw_diagnostic diagnostic;
    assert_int_equal(cw_image_extract_ptx(arena, image, 80, &ptx, &diagnostic), status);
    assert_string_equal(diagnostic.file, image.name);
    cw_expect_message(&diagnostic, message);
}

CW_TEST(each_compression_gives_the_text_back)
{
    for (entry_kind kind = PLAIN; kind <= ZSTD; kind++) {
        cw_image image = FAT_BINARY({MACHINE_CODE, 80, "code", NULL}, {kind, 80, KERNEL(""), NULL});
        expect_text(image, KERNEL(""));
        image.size = CW_UNKNOWN_SIZE;
        expect_text(image, KERNEL(""));
    }
}

CW_TEST(bare_text_ends_at_its_size_or_its_nul)
{
    expect_text((cw_image){"a", "P", CW_UNKNOWN_SIZE}, "P");
    expect_text((cw_image){"a", "text\0more", 9}, "text");
    expect_text((cw_image){"a", "text", 2}, "te");
}

CW_TEST(the_newest_supported_ptx_wins_or_else_the_oldest)
{
    expect_text(FAT_BINARY({PLAIN, 90, "90", NULL}, {LZ4, 52, "52", NULL}, {ZSTD, 75, "75", NULL},
                           {PLAIN, 86, "86", NULL}, {PLAIN, 70, "70", NULL},
                           {MACHINE_CODE, 80, "80", NULL}),
                "75");
    expect_text(
        FAT_BINARY({PLAIN, 120, "120", NULL}, {PLAIN, 86, "86", NULL}, {PLAIN, 90, "90", NULL}),
        "86");
}

CW_TEST(the_text_is_named_after_its_source)
{
    assert_string_equal(extract(FAT_BINARY({ZSTD, 80, "", "a.cu"})).name, "a.cu (PTX)");
    assert_string_equal(extract(FAT_BINARY({ZSTD, 80, "", NULL})).name, "program (PTX)");
}

CW_TEST(machine_code_alone_names_the_flag)
{
    expect_refusal(FAT_BINARY({MACHINE_CODE, 80, "code", NULL}), CW_NO_PTX, "-arch=compute_80");
    expect_refusal(fat_binary(NULL, 0), CW_NO_PTX, "-arch=compute_80");
    expect_refusal((cw_image){"a.cubin", ELFMAG, 4}, CW_NO_PTX, "-arch=compute_80");
}

CW_TEST(damage_is_named)
{
    static const struct {
        size_t offset;
        char byte;
        const char *message;
    } rows[] = {
        {4, 2, "unknown kind"},     {15, 1, "shorter than its header says"},
        {20, 8, "does not fit"},    {31, -1, "does not fit"},
        {35, 1, "impossible size"}, {79, 1, "impossible size"},
        {75, 1, "impossible size"}, {72, 1, "does not decompress"},
    };
    for (entry_kind kind = LZ4; kind <= ZSTD; kind++) {
        for (size_t i = 0; i < CW_COUNT_OF(rows); i++) {
            cw_image image = FAT_BINARY({kind, 80, KERNEL(""), NULL});
            ((char *)image.data)[rows[i].offset] = rows[i].byte;
            expect_refusal(image, CW_INVALID_IMAGE, rows[i].message);
        }
    }
}

typedef struct {
    uint32_t magic;
    uint32_t version;
    const void *data;
    const void *const *objects;
} wrapper;

static uint32_t run_wrapper(wrapper registered)
{
    cw_image_list images;
    cw_ptx_module *module;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_images_of_wrapper(arena, &registered, "program", &images, &diagnostic),
                 &diagnostic);
    cw_expect_ok(cw_ptx_module_open(images.items, images.count, 80, &module, &diagnostic),
                 &diagnostic);
    return run_program(lower_module(module), 1)[0];
}

CW_TEST(wrappers_lead_to_their_images)
{
    assert_int_equal(run_wrapper((wrapper){WRAPPER_MAGIC, 1, KERNEL("mov.u32 result, 1;"), NULL}),
                     1);

    const void *objects[] = {
        FAT_BINARY(
            {ZSTD, 80, MODULE(".extern .func (.reg .b32 r) f();", "call (result), f;"), NULL})
            .data,
        FAT_BINARY({MACHINE_CODE, 80, "code", NULL}).data,
        FAT_BINARY({LZ4, 75, HEADER ".visible .func (.reg .b32 r) f() { mov.u32 r, 2; }", NULL})
            .data,
        NULL,
    };
    assert_int_equal(run_wrapper((wrapper){WRAPPER_MAGIC, 2, fat_binary(NULL, 0).data, objects}),
                     2);

    cw_image_list images;
    cw_diagnostic diagnostic;
    assert_int_equal(cw_images_of_wrapper(arena, &(wrapper){0}, "program", &images, &diagnostic),
                     CW_INVALID_IMAGE);
}

static cw_image_groups groups_of(cw_image file)
{
    cw_image_groups groups;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_images_of_file(arena, file, &groups, &diagnostic), &diagnostic);
    return groups;
}

CW_TEST(host_files_give_a_module_for_each_link)
{
    cw_image images[] = {FAT_BINARY({ZSTD, 80, "first", NULL}),
                         FAT_BINARY({LZ4, 80, "second", NULL})};
    for (uint16_t type = ET_REL; type <= ET_DYN; type++) {
        cw_image_groups apart = groups_of(host_file(type, ".nv_fatbin", images, 2));
        assert_int_equal(apart.count, 2);
        expect_text(apart.items[0].items[0], "first");
        expect_text(apart.items[1].items[0], "second");

        cw_image_groups linked = groups_of(host_file(type, "__nv_relfatbin", images, 2));
        assert_int_equal(linked.count, 1);
        assert_int_equal(linked.items[0].count, 2);
        expect_text(linked.items[0].items[1], "second");

        assert_int_equal(groups_of(host_file(type, ".nv_fatbin", NULL, 0)).count, 0);
    }
    expect_text(groups_of(images[0]).items[0].items[0], "first");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_compression_gives_the_text_back),
        TEST(bare_text_ends_at_its_size_or_its_nul),
        TEST(the_newest_supported_ptx_wins_or_else_the_oldest),
        TEST(the_text_is_named_after_its_source),
        TEST(machine_code_alone_names_the_flag),
        TEST(damage_is_named),
        TEST(wrappers_lead_to_their_images),
        TEST(host_files_give_a_module_for_each_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
