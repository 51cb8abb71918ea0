/*
 * The journal: how the runtime tells `crosswarp check` and `crosswarp profile` what happened. It is
 * a file with a JSON object on each line, which any number of threads and processes append to.
 * Neither it nor these variables are public.
 */
#ifndef CW_BASE_JOURNAL_H
#define CW_BASE_JOURNAL_H

#include <stdbool.h>

#include "base/diagnostic.h"

#define CW_JOURNAL_VARIABLE "CROSSWARP_INTERNAL_JOURNAL"
/* "check:" and a mask of checks, "time" or "memory". */
#define CW_TOOL_VARIABLE "CROSSWARP_INTERNAL_TOOL"

cw_status cw_journal_open(const char *path, cw_diagnostic *diagnostic);
/* Ends the process, since a report with holes in it would pass for a clean one. */
_Noreturn void cw_journal_give_up(const char *cause);

/* A line in the making. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
    bool needs_comma;
} cw_entry;

/* It starts with the "event" and the "process". */
void cw_entry_begin(cw_entry *entry, const char *event);
/* The key is NULL in an array. A NULL text adds nothing. */
void cw_entry_text(cw_entry *entry, const char *key, const char *text);
void cw_entry_number(cw_entry *entry, const char *key, int64_t number);
void cw_entry_triple(cw_entry *entry, const char *key, uint32_t x, uint32_t y, uint32_t z);
/* `bracket` is that of an object or an array. */
void cw_entry_open(cw_entry *entry, const char *key, char bracket);
void cw_entry_close(cw_entry *entry, char bracket);
void cw_entry_write(cw_entry *entry);

#endif
