/* Mends the variables of clang's PTX. */
#include "source/standalone/standalone.h"

static const char *rename_variable(cw_arena *arena, const char *ptx, const char *old_name,
                                   const char *suffix)
{
    cw_text result = {.arena = arena};
    size_t length = strlen(old_name);
    const char *rest = ptx;
    for (const char *at = ptx; (at = strstr(at, old_name)); at += length) {
        if (cw_is_in_symbol(at[-1]) || cw_is_in_symbol(at[length])) {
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
        while (mark && cw_is_in_symbol(start[-1])) {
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

const char *cw_mark_managed_variables(cw_arena *arena, const char *ptx)
{
    const char *mark = cw_arena_format(arena, ".global .align %d ", CW_MANAGED_ALIGNMENT);
    cw_text result = {.arena = arena};
    const char *rest = ptx;
    for (const char *at; (at = strstr(rest, mark)); rest = at + strlen(mark)) {
        cw_text_format(&result, "%.*s.global .attribute(.managed) %s", (int)(at - rest), rest,
                       mark + strlen(".global "));
    }
    if (rest == ptx) {
        return NULL;
    }
    cw_text_add(&result, rest);
    return result.data;
}
