/*
 * The routines of devlib/wgsl. A shader gets the items that it names, directly or not. An item is a
 * paragraph with one declaration. One whose name ends in ARRAY is a template: `load_ARRAY` serves
 * for `load_heap`, with "heap" in the place of each ARRAY.
 */
#include <ctype.h>
#include <string.h>

#include "devlib/devlib.h"
#include "targets/wgsl/translator.h"

#define PLACEHOLDER "ARRAY"

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') {
        length++;
    }
    return length;
}

static const char *skip_comments(const char *text)
{
    while (strncmp(text, "//", 2) == 0) {
        text += strcspn(text, "\n") + 1;
    }
    return text;
}

void cw_wgsl_open_library(cw_wgsl *self)
{
    self->library.arena = self->arena;
    for (const char *start = cw_devlib_wgsl; *start;) {
        const char *end = strstr(start, "\n\n") + 1;
        const char *code = skip_comments(start);
        code = *code == '@' ? strchr(code, '\n') + 1 : code;
        if (code < end) {
            const char *name =
                strchr(strncmp(code, "var<", 4) == 0 ? strchr(code, '>') : code, ' ') + 1;
            cw_wgsl_item *item = CW_NEW(self->arena, cw_wgsl_item);
            *item = (cw_wgsl_item){cw_arena_copy(self->arena, name, word_length(name)), start,
                                   (size_t)(end - start)};
            const char *open_end = strstr(item->name, PLACEHOLDER);
            *cw_map_slot(&self->library, name,
                         open_end ? (size_t)(open_end - item->name) : strlen(item->name)) = item;
        }
        start = end + strspn(end, "\n");
    }
}

const cw_wgsl_item *cw_wgsl_find_item(const cw_wgsl *self, const char *name, size_t length)
{
    const cw_wgsl_item *item = cw_map_get(&self->library, name, length);
    for (size_t i = length; !item && i-- > 1;) {
        item = name[i - 1] == '_' ? cw_map_get(&self->library, name, i) : NULL;
    }
    return item;
}

static void append_item(cw_text *out, const cw_wgsl_item *item, const char *name)
{
    const char *open_end = strstr(item->name, PLACEHOLDER);
    const char *text = cw_arena_copy(out->arena, item->text, item->length);
    cw_text_format(out, "\n");
    for (const char *at; open_end && (at = strstr(text, PLACEHOLDER));
         text = at + strlen(PLACEHOLDER)) {
        cw_text_format(out, "%.*s%s", (int)(at - text), text, name + (open_end - item->name));
    }
    cw_text_format(out, "%s", text);
}

cw_map cw_wgsl_link(cw_wgsl *self, cw_text *text)
{
    cw_map added = {.arena = self->arena};
    for (size_t at = 0; at < text->length;) {
        const char *word = text->data + at;
        size_t length = word_length(word);
        bool is_member = at && word[-1] == '.';
        const cw_wgsl_item *item =
            length && !is_member ? cw_wgsl_find_item(self, word, length) : NULL;
        at += length ? length : (size_t)CW_MAX(skip_comments(word) - word, 1);
        if (item && !cw_map_get(&added, word, length)) {
            char *name = cw_arena_copy(self->arena, word, length);
            *cw_map_slot(&added, name, length) = name;
            append_item(text, item, name);
        }
    }
    return added;
}
