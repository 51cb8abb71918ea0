/* Splits the IR's text form into words, for parse.c. */
#ifndef CW_IR_SCANNER_H
#define CW_IR_SCANNER_H

#include "base/base.h"

typedef struct {
    const char *next;
    const char *end;
    const char *line_start;
    cw_location location; /* of the line */
    cw_diagnostic *diagnostic;
} cw_scanner;

/* A run of letters, digits and underscores, or one other character. Empty at a line's end. */
typedef struct {
    const char *text;
    size_t length;
    cw_location location;
} cw_word;

cw_scanner cw_scanner_of(const char *file, const char *text, size_t length,
                         cw_diagnostic *diagnostic);

bool cw_word_is(cw_word word, const char *text);
bool cw_word_is_number(cw_word word);

/* Skips line ends and comments. Returns whether any text is left. */
bool cw_scan_next_line(cw_scanner *scanner);
bool cw_scan_at_line_end(const cw_scanner *scanner);

cw_word cw_scan_peek(const cw_scanner *scanner);
cw_word cw_scan_word(cw_scanner *scanner);
/* Takes the next word if it is that text. */
bool cw_scan_accept(cw_scanner *scanner, const char *text);

cw_status cw_scan_expect(cw_scanner *scanner, const char *text);
cw_status cw_scan_name(cw_scanner *scanner, const char *what, cw_word *name);
/* Decimal, or hexadecimal after 0x. */
cw_status cw_scan_u64(cw_scanner *scanner, uint64_t *value);
cw_status cw_scan_u32(cw_scanner *scanner, uint32_t *value);
/* In double quotes, where a backslash and two hexadecimal digits stand for a byte. */
cw_status cw_scan_string(cw_scanner *scanner, cw_arena *arena, const char **string);

/* These two fail with CW_INVALID_IR at the word. */
cw_status cw_scan_expected(const cw_scanner *scanner, cw_word found, const char *what);
cw_status cw_scan_reject(const cw_scanner *scanner, cw_word word, const char *problem);

#endif
