/* Text that grows in an arena. Start with `cw_text text = {.arena = arena}`. */
#ifndef CW_BASE_TEXT_H
#define CW_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

#include "base/arena.h"

typedef struct {
    cw_arena *arena;
    char *data; /* NULL until something is added, then NUL-terminated */
    size_t length;
    size_t capacity;
} cw_text;

void cw_text_append(cw_text *text, const void *data, size_t size);
/* As "%jd" would, in a fraction of the time. */
void cw_text_add_integer(cw_text *text, int64_t value);
void cw_text_format(cw_text *text, const char *format, ...) CW_PRINTF(2, 3);
void cw_text_vformat(cw_text *text, const char *format, va_list arguments) CW_PRINTF(2, 0);

/* The fewest digits that give the finite number back as a float or a double, in any locale. */
const char *cw_shortest_decimal(cw_arena *arena, double value, bool is_single);

static inline bool cw_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline void cw_text_add(cw_text *text, const char *string)
{
    cw_text_append(text, string, strlen(string));
}

static inline const char *cw_text_string(const cw_text *text)
{
    return text->data ? text->data : "";
}

#endif
