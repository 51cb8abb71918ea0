#include "cli/quotes.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/walk.h"

enum { LONGEST_QUOTE = 400 };

const char *cw_source_line(cw_sources *sources, const char *file, int64_t line)
{
    cw_arena *arena = sources->files.arena;
    const char **text = (const char **)cw_map_slot(&sources->files, file, strlen(file));
    if (!*text) {
        cw_file contents;
        cw_diagnostic ignored;
        bool is_text = cw_is_regular_file(file) &&
                       cw_read_into_arena(arena, file, &contents, &ignored) == CW_OK &&
                       strlen(contents.data) == contents.size;
        *text = is_text ? contents.data : "";
        *text += cw_starts_with(*text, "\xef\xbb\xbf") ? 3 : 0;
    }
    const char *start = *text;
    for (int64_t number = 1; number < line && *start; number++) {
        start = strchrnul(start, '\n');
        start += *start != '\0';
    }
    if (line < 1 || !*start) {
        return NULL;
    }
    start += strspn(start, " \t");
    size_t length = CW_MIN(strcspn(start, "\n"), LONGEST_QUOTE);
    while (length && isspace((unsigned char)start[length - 1])) {
        length--;
    }
    return cw_arena_copy(arena, start, length);
}

const char *cw_short_path(cw_arena *arena, const char *path)
{
    char here[PATH_MAX];
    char whole[PATH_MAX];
    if (!realpath(".", here) || !realpath(path, whole)) {
        return cw_arena_format(arena, "%s", path);
    }
    size_t length = strlen(here);
    bool is_below = cw_starts_with(whole, here) && whole[length] == '/';
    return cw_arena_format(arena, "%s", is_below ? whole + length + 1 : whole);
}

/* 0 if the bytes are not a character. */
static size_t length_of_character(const unsigned char *bytes)
{
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        return !iscntrl(bytes[0]) || bytes[0] == '\t' || bytes[0] == '\n';
    }
    size_t length = 8 - cw_bit_length((uint8_t)~bytes[0]);
    if (length < 2 || length >= CW_COUNT_OF(least)) {
        return 0;
    }
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

const char *cw_printable(cw_arena *arena, const char *text)
{
    char *copy = cw_arena_copy(arena, text, strlen(text));
    for (char *at = copy; *at;) {
        size_t length = length_of_character((const unsigned char *)at);
        if (!length) {
            *at = '?';
        }
        at += CW_MAX(length, 1);
    }
    return copy;
}
