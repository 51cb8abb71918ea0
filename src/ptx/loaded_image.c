/* The images that a program loads while it runs, our own joined ones among them. */
#include <ar.h>
#include <string.h>

#include "ptx/image.h"

/* After this heading, each text has a name and its contents, both ended by a NUL. An empty name
 * ends it. */
#define JOINED_FAMILY "crosswarp joined PTX, version "
#define JOINED_HEADING JOINED_FAMILY "1\n"

cw_image cw_image_join(cw_arena *arena, cw_image_list texts)
{
    cw_text joined = {.arena = arena};
    cw_text_format(&joined, JOINED_HEADING);
    CW_EACH (text, texts) {
        cw_text_format(&joined, "%s%c", *text->name ? text->name : "PTX", 0);
        cw_text_append(&joined, text->data, text->size);
        cw_text_append(&joined, "", 1);
    }
    return (cw_image){"joined PTX", joined.data, joined.length + 1};
}

/* Returns NULL if the image ends first. */
static const char *take_string(cw_image *rest)
{
    const char *string = rest->data;
    size_t length = rest->size == CW_UNKNOWN_SIZE ? strlen(string) : strnlen(string, rest->size);
    if (length == rest->size) {
        return NULL;
    }
    rest->data = string + length + 1;
    rest->size -= rest->size == CW_UNKNOWN_SIZE ? 0 : length + 1;
    return string;
}

static cw_status split_joined(cw_arena *arena, cw_image image, cw_image_list *parts,
                              cw_diagnostic *diagnostic)
{
    cw_location place = {.file = image.name};
    if (!cw_image_starts_with(image, JOINED_HEADING)) {
        return cw_fail(diagnostic, CW_INVALID_IMAGE, place,
                       "a later version of Crosswarp linked this image");
    }
    image.data = (const char *)image.data + strlen(JOINED_HEADING);
    image.size -= image.size == CW_UNKNOWN_SIZE ? 0 : strlen(JOINED_HEADING);
    for (;;) {
        const char *name = take_string(&image);
        if (name && !*name) {
            return CW_OK;
        }
        const char *text = name ? take_string(&image) : NULL;
        if (!text) {
            return cw_fail(diagnostic, CW_INVALID_IMAGE, place, "the linked image is cut short");
        }
        CW_PUSH(arena, *parts, (cw_image){name, text, strlen(text)});
    }
}

static cw_status find_parts(cw_arena *arena, cw_image image, cw_image_list *parts,
                            cw_diagnostic *diagnostic)
{
    if (cw_image_starts_with(image, JOINED_FAMILY)) {
        return split_joined(arena, image, parts, diagnostic);
    }
    if (cw_image_starts_with(image, ARMAG)) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, (cw_location){.file = image.name},
                       "linking an archive is not implemented; add its objects one by one");
    }
    if (image.size != CW_UNKNOWN_SIZE) {
        cw_image_groups groups = {0};
        CW_TRY(cw_images_of_file(arena, image, &groups, diagnostic));
        CW_EACH (group, groups) {
            CW_EACH (part, *group) {
                CW_PUSH(arena, *parts, *part);
            }
        }
        return CW_OK;
    }
    /* A wrapper holds pointers, so only the program's own memory can have one. */
    if (cw_image_starts_with(image, "\xb1\x43\x62\x46")) {
        return cw_images_of_wrapper(arena, image.data, image.name, parts, diagnostic);
    }
    CW_PUSH(arena, *parts, image);
    return CW_OK;
}

cw_status cw_image_copy_ptx(cw_arena *arena, cw_image image, unsigned architecture,
                            cw_image_list *texts, cw_diagnostic *diagnostic)
{
    cw_arena *scratch = cw_arena_child(arena);
    cw_image_list parts = {0};
    CW_TRY(find_parts(scratch, image, &parts, diagnostic));
    CW_EACH (part, parts) {
        cw_ptx_text ptx;
        CW_TRY(cw_image_extract_ptx(scratch, *part, architecture, &ptx, diagnostic));
        CW_PUSH(arena, *texts,
                (cw_image){cw_arena_format(arena, "%s", ptx.name),
                           cw_arena_copy(arena, ptx.text, ptx.length), ptx.length});
    }
    cw_arena_destroy(scratch);
    return CW_OK;
}
