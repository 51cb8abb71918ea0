/* Lines of the user's source, for reports. */
#ifndef CW_CLI_QUOTES_H
#define CW_CLI_QUOTES_H

#include "base/base.h"

/* The files that a report quotes. Start with `{.files.arena = arena}`. */
typedef struct {
    cw_map files;
} cw_sources;

/* Without the space around it. NULL if there is no such line of text. */
const char *cw_source_line(cw_sources *sources, const char *file, int64_t line);
/* Relative to the current folder, if it lies below it. */
const char *cw_short_path(cw_arena *arena, const char *path);
/* Replaces what is not UTF-8, and control characters but for tabs and new lines. */
const char *cw_printable(cw_arena *arena, const char *text);

#endif
