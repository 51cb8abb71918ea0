/*
 * With -rdc, clang renames a static variable once it sees the host use it. Functions that came
 * before that use keep the old name, which is then declared and never defined.
 */
#include <ctype.h>
#include <string.h>

#include "source/standalone/standalone.h"

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

static const char *rename_variable(cw_arena *arena, const char *ptx, const char *old_name,
                                   const char *suffix)
{
    cw_text result = {.arena = arena};
    size_t length = strlen(old_name);
    const char *rest = ptx;
    for (const char *at = ptx; (at = strstr(at, old_name)); at += length) {
        if (is_in_name(at[-1]) || is_in_name(at[length])) {
            continue;
        }
        const char *line = (const char *)memrchr(ptx, '\n', (size_t)(at - ptx)) + 1;
        if (strncmp(line, ".extern", strlen(".extern")) == 0) {
            cw_text_format(&result, "%.*s// ", (int)(line - rest), rest);
            rest = line;
        } else {
            cw_text_format(&result, "%.*s%s", (int)(at + length - rest), rest, suffix);
            rest = at + length;
        }
    }
    cw_text_add(&result, rest);
    return cw_text_string(&result);
}

const char *cw_mend_static_names(cw_arena *arena, const char *ptx)
{
    const char *mended = ptx;
    for (const char *line = ptx; (line = strstr(line, "\n.visible")); line++) {
        const char *mark =
            memmem(line, 1 + strcspn(line + 1, "\n"), "__static__", strlen("__static__"));
        const char *start = mark;
        while (mark && is_in_name(start[-1])) {
            start--;
        }
        if (start < mark) {
            mended =
                rename_variable(arena, mended, cw_arena_copy(arena, start, (size_t)(mark - start)),
                                cw_arena_copy(arena, mark, strcspn(mark, " ;[(\n")));
        }
    }
    return mended;
}
