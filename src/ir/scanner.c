#include "ir/scanner.h"

#include <string.h>

enum { NOT_A_DIGIT = 16, LONGEST_QUOTE = 60 };

/* Not <ctype.h>, whose answers depend on the host program's locale. */
static bool is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9') {
        return (unsigned)(c - '0');
    }
    return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : NOT_A_DIGIT;
}

cw_scanner cw_scanner_of(const char *file, const char *text, size_t length,
                         cw_diagnostic *diagnostic)
{
    return (cw_scanner){text, text + length, text, {file, 1, 1}, diagnostic};
}

bool cw_word_is(cw_word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

bool cw_word_is_number(cw_word word)
{
    return word.length && digit_value(word.text[0]) < 10;
}

cw_word cw_scan_peek(const cw_scanner *scanner)
{
    const char *start = scanner->next;
    while (start < scanner->end && (*start == ' ' || *start == '\t' || *start == '\r')) {
        start++;
    }
    const char *stop = start;
    while (stop < scanner->end && is_name_character(*stop)) {
        stop++;
    }
    if (stop == start && start < scanner->end && *start != '\n' && *start != ';') {
        stop++;
    }
    cw_word word = {start, (size_t)(stop - start), scanner->location};
    word.location.column += (uint32_t)(start - scanner->line_start);
    return word;
}

cw_word cw_scan_word(cw_scanner *scanner)
{
    cw_word word = cw_scan_peek(scanner);
    scanner->next = word.text + word.length;
    return word;
}

bool cw_scan_at_line_end(const cw_scanner *scanner)
{
    return cw_scan_peek(scanner).length == 0;
}

bool cw_scan_next_line(cw_scanner *scanner)
{
    while (cw_scan_at_line_end(scanner)) {
        const char *newline = memchr(scanner->next, '\n', (size_t)(scanner->end - scanner->next));
        if (!newline) {
            return false;
        }
        scanner->next = scanner->line_start = newline + 1;
        scanner->location.line++;
    }
    return true;
}

bool cw_scan_accept(cw_scanner *scanner, const char *text)
{
    bool found = cw_word_is(cw_scan_peek(scanner), text);
    if (found) {
        cw_scan_word(scanner);
    }
    return found;
}

cw_status cw_scan_expected(const cw_scanner *scanner, cw_word found, const char *what)
{
    if (!found.length) {
        return cw_fail(scanner->diagnostic, CW_INVALID_IR, found.location,
                       "expected %s before the end of the line", what);
    }
    return cw_fail(scanner->diagnostic, CW_INVALID_IR, found.location, "expected %s, not '%.*s'",
                   what, (int)CW_MIN(found.length, LONGEST_QUOTE), found.text);
}

cw_status cw_scan_reject(const cw_scanner *scanner, cw_word word, const char *problem)
{
    return cw_fail(scanner->diagnostic, CW_INVALID_IR, word.location, "'%.*s' %s",
                   (int)CW_MIN(word.length, LONGEST_QUOTE), word.text, problem);
}

cw_status cw_scan_expect(cw_scanner *scanner, const char *text)
{
    if (cw_scan_accept(scanner, text)) {
        return CW_OK;
    }
    char quoted[LONGEST_QUOTE];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    return cw_scan_expected(scanner, cw_scan_peek(scanner), quoted);
}

cw_status cw_scan_name(cw_scanner *scanner, const char *what, cw_word *name)
{
    *name = cw_scan_word(scanner);
    return name->length && is_name_character(name->text[0])
               ? CW_OK
               : cw_scan_expected(scanner, *name, what);
}

static cw_status scan_number(cw_scanner *scanner, uint64_t limit, uint64_t *value)
{
    cw_word word = cw_scan_word(scanner);
    *value = 0;
    if (!cw_word_is_number(word)) {
        return cw_scan_expected(scanner, word, "a number");
    }
    bool is_hexadecimal = word.length > 2 && memcmp(word.text, "0x", 2) == 0;
    unsigned base = is_hexadecimal ? 16 : 10;
    for (size_t i = is_hexadecimal ? 2 : 0; i < word.length; i++) {
        unsigned digit = digit_value(word.text[i]);
        if (digit >= base) {
            return cw_scan_expected(scanner, word, "a number");
        }
        if (*value > (limit - digit) / base) {
            return cw_scan_reject(scanner, word, "is too large");
        }
        *value = *value * base + digit;
    }
    return CW_OK;
}

cw_status cw_scan_u64(cw_scanner *scanner, uint64_t *value)
{
    return scan_number(scanner, UINT64_MAX, value);
}

cw_status cw_scan_u32(cw_scanner *scanner, uint32_t *value)
{
    uint64_t wide;
    CW_TRY(scan_number(scanner, UINT32_MAX, &wide));
    *value = (uint32_t)wide;
    return CW_OK;
}

cw_status cw_scan_string(cw_scanner *scanner, cw_arena *arena, const char **string)
{
    cw_word quote = cw_scan_peek(scanner);
    CW_TRY(cw_scan_expect(scanner, "\""));
    const char *stop = scanner->next;
    while (stop < scanner->end && *stop != '"' && *stop != '\n') {
        stop++;
    }
    if (stop == scanner->end || *stop != '"') {
        return cw_scan_reject(scanner, quote, "is not closed");
    }
    char *out = cw_arena_allocate(arena, (size_t)(stop - scanner->next) + 1, 1);
    *string = out;
    for (const char *in = scanner->next; in < stop;) {
        if (*in != '\\') {
            *out++ = *in++;
        } else if (digit_value(in[1]) != NOT_A_DIGIT && digit_value(in[2]) != NOT_A_DIGIT) {
            *out++ = (char)(digit_value(in[1]) * 16 + digit_value(in[2]));
            in += 3;
        } else {
            return cw_scan_reject(scanner, quote, "starts a string with a bad escape");
        }
    }
    scanner->next = stop + 1;
    return CW_OK;
}
