#include "ptx/reader.h"

enum { MAX_DEPTH = 100 };

int cw_ptx_word_index(cw_ptx_word word, const char *list)
{
    for (int index = 0; *list; index++) {
        const char *end = list;
        while (*end && *end != ' ') {
            end++;
        }
        if (end - list == word.length && memcmp(list, word.text, word.length) == 0) {
            return index;
        }
        list = *end ? end + 1 : end;
    }
    return -1;
}

void cw_ptx_reject(cw_ptx_reader *reader, cw_status status, cw_location location,
                   const char *format, ...)
{
    if (reader->diagnostic->status == CW_OK) {
        va_list arguments;
        va_start(arguments, format);
        cw_vfail(reader->diagnostic, status, location, format, arguments);
        va_end(arguments);
    }
    reader->cursor = reader->end;
    reader->token.kind = CW_PTX_TOKEN_END;
    reader->token.word.length = 0;
}

void cw_ptx_reject_token(cw_ptx_reader *reader, const char *expected)
{
    cw_ptx_token found = reader->token;
    if (found.kind == CW_PTX_TOKEN_END) {
        cw_ptx_reject(reader, CW_INVALID_PTX, found.location, "expected %s, but the text ends",
                      expected);
    } else {
        cw_ptx_reject(reader, CW_INVALID_PTX, found.location, "expected %s, but found '%.*s'",
                      expected, CW_PTX_WORD(found.word));
    }
}

/* <ctype.h> would follow the host program's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

static char peek(const cw_ptx_reader *reader, ptrdiff_t ahead)
{
    return (char)(reader->end - reader->cursor > ahead ? reader->cursor[ahead] : 0);
}

static cw_location here(const cw_ptx_reader *reader)
{
    return (cw_location){reader->token.location.file, reader->line,
                         (uint32_t)(reader->cursor - reader->line_start) + 1};
}

static void step(cw_ptx_reader *reader)
{
    if (*reader->cursor++ == '\n') {
        reader->line++;
        reader->line_start = reader->cursor;
    }
}

static bool skip_comment(cw_ptx_reader *reader)
{
    if (peek(reader, 0) != '/') {
        return false;
    }
    if (peek(reader, 1) == '/') {
        const char *newline = memchr(reader->cursor, '\n', (size_t)(reader->end - reader->cursor));
        reader->cursor = newline ? newline : reader->end;
        return true;
    }
    if (peek(reader, 1) != '*') {
        return false;
    }
    cw_location start = here(reader);
    for (reader->cursor += 2; reader->cursor < reader->end; step(reader)) {
        if (peek(reader, 0) == '*' && peek(reader, 1) == '/') {
            reader->cursor += 2;
            return true;
        }
    }
    cw_ptx_reject(reader, CW_INVALID_PTX, start, "this comment is never closed");
    return true;
}

static void skip_space(cw_ptx_reader *reader)
{
    do {
        for (char c = peek(reader, 0); c == ' ' || (c >= '\t' && c <= '\r'); c = peek(reader, 0)) {
            step(reader);
        }
    } while (skip_comment(reader));
}

static void skip_name(cw_ptx_reader *reader)
{
    while (is_name_part(peek(reader, 0))) {
        reader->cursor++;
    }
}

static void skip_string(cw_ptx_reader *reader)
{
    cw_location start = here(reader);
    for (reader->cursor++; reader->cursor < reader->end && *reader->cursor != '\n';) {
        char c = *reader->cursor++;
        if (c == '"') {
            return;
        }
        if (c == '\\' && (peek(reader, 0) == '"' || peek(reader, 0) == '\\')) {
            reader->cursor++;
        }
    }
    cw_ptx_reject(reader, CW_INVALID_PTX, start, "this string is never closed");
}

/* Takes all that could belong to a number. The expression parser says whether it is one. */
static void skip_number(cw_ptx_reader *reader)
{
    bool is_decimal = true;
    for (char c = peek(reader, 0); is_name_part(c) || c == '.'; c = peek(reader, 0)) {
        reader->cursor++;
        bool is_exponent = is_decimal && (c == 'e' || c == 'E');
        if (is_exponent && (peek(reader, 0) == '+' || peek(reader, 0) == '-')) {
            reader->cursor++;
        }
        is_decimal = is_decimal && (is_digit(c) || c == '.');
    }
}

static void skip_dotted(cw_ptx_reader *reader)
{
    reader->cursor++;
    skip_name(reader);
    while (peek(reader, 0) == ':' && peek(reader, 1) == ':') {
        reader->cursor += 2;
        skip_name(reader);
    }
}

static void skip_punctuation(cw_ptx_reader *reader)
{
    char c = peek(reader, 0);
    char next = peek(reader, 1);
    if (c == '\0' || !strchr(",;[]+{}()@-:<>=!|&*/%~^?", c)) {
        cw_ptx_reject(reader, CW_INVALID_PTX, here(reader),
                      c > ' ' && c < 0x7f ? "unexpected character '%c'" : "unexpected byte 0x%02x",
                      (unsigned char)c);
        return;
    }
    bool is_pair = (next == c && strchr("<>&|", c)) || (next == '=' && strchr("<>=!", c));
    reader->cursor += is_pair ? 2 : 1;
}

/* `touches_name` tells the modifier in `tex.2d` from the number in `{.25}`. */
static cw_ptx_token_kind skip_token(cw_ptx_reader *reader, bool touches_name)
{
    char c = peek(reader, 0);
    char next = peek(reader, 1);
    if (is_digit(c) || (c == '.' && is_digit(next) && !touches_name)) {
        skip_number(reader);
        return CW_PTX_TOKEN_NUMBER;
    }
    if (is_name_part(c) || (c == '%' && is_name_part(next))) {
        reader->cursor++;
        skip_name(reader);
        return CW_PTX_TOKEN_NAME;
    }
    if (c == '.' && is_name_part(next)) {
        skip_dotted(reader);
        return CW_PTX_TOKEN_DOTTED;
    }
    if (c == '"') {
        skip_string(reader);
        return CW_PTX_TOKEN_STRING;
    }
    skip_punctuation(reader);
    return CW_PTX_TOKEN_PUNCTUATION;
}

cw_ptx_token cw_ptx_advance(cw_ptx_reader *reader)
{
    cw_ptx_token taken = reader->token;
    const char *previous_end = reader->cursor;
    skip_space(reader);
    cw_ptx_token next = {.word.text = reader->cursor, .location = here(reader)};
    if (reader->cursor < reader->end) {
        bool is_word = taken.kind == CW_PTX_TOKEN_NAME || taken.kind == CW_PTX_TOKEN_DOTTED;
        cw_ptx_token_kind kind = skip_token(reader, is_word && reader->cursor == previous_end);
        if (reader->diagnostic->status == CW_OK) {
            next.kind = kind;
            next.word.length = (uint32_t)(reader->cursor - next.word.text);
        }
    }
    reader->token = next;
    return taken;
}

cw_ptx_reader cw_ptx_read_text(const char *file, const char *text, size_t length,
                               cw_diagnostic *diagnostic)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    bool has_mark = length >= 3 && memcmp(text, byte_order_mark, 3) == 0;
    cw_ptx_reader reader = {
        .token.location.file = file,
        .cursor = has_mark ? text + 3 : text,
        .end = text + length,
        .line_start = text,
        .line = 1,
        .diagnostic = diagnostic,
    };
    cw_ptx_advance(&reader);
    return reader;
}

cw_ptx_reader cw_ptx_resume(const cw_ptx_reader *bookmark, cw_diagnostic *diagnostic)
{
    cw_ptx_reader reader = *bookmark;
    reader.diagnostic = diagnostic;
    return reader;
}

void cw_ptx_expect(cw_ptx_reader *reader, const char *text)
{
    if (!cw_ptx_accept(reader, text)) {
        char quoted[32];
        snprintf(quoted, sizeof quoted, "'%s'", text);
        cw_ptx_reject_token(reader, quoted);
    }
}

cw_ptx_token cw_ptx_expect_kind(cw_ptx_reader *reader, cw_ptx_token_kind kind, const char *what)
{
    if (reader->token.kind != kind) {
        cw_ptx_reject_token(reader, what);
    }
    return cw_ptx_advance(reader);
}

/* Most of the time to open a module is spent here, so the loop has no branch for a new line. */
static void skip_plain_text(cw_ptx_reader *reader)
{
    static const bool matters[256] = {['{'] = true, ['}'] = true, ['/'] = true, ['"'] = true};
    const char *cursor = reader->cursor;
    uint32_t lines = 0;
    for (; cursor < reader->end && !matters[(unsigned char)*cursor]; cursor++) {
        lines += *cursor == '\n';
    }
    if (lines) {
        const char *newline = memrchr(reader->cursor, '\n', (size_t)(cursor - reader->cursor));
        reader->line += lines;
        reader->line_start = newline + 1;
    }
    reader->cursor = cursor;
}

void cw_ptx_skip_block(cw_ptx_reader *reader)
{
    if (!cw_ptx_at(reader, "{")) {
        cw_ptx_reject_token(reader, "'{'");
        return;
    }
    for (size_t open = 1; open > 0;) {
        skip_plain_text(reader);
        if (reader->cursor == reader->end) {
            cw_ptx_reject(reader, CW_INVALID_PTX, reader->token.location,
                          "this '{' is never closed");
            return;
        }
        if (*reader->cursor == '"') {
            skip_string(reader);
        } else if (!skip_comment(reader)) {
            open += *reader->cursor == '{';
            open -= *reader->cursor == '}';
            reader->cursor++;
        }
    }
    cw_ptx_advance(reader);
}

void cw_ptx_skip_statement(cw_ptx_reader *reader)
{
    while (!cw_ptx_at_end(reader) && !cw_ptx_at(reader, ";")) {
        cw_ptx_advance(reader);
    }
    cw_ptx_expect(reader, ";");
}

void cw_ptx_enter(cw_ptx_reader *reader)
{
    if (++reader->depth > MAX_DEPTH) {
        cw_ptx_reject(reader, CW_UNSUPPORTED, reader->token.location,
                      "this is nested more than %d deep", MAX_DEPTH);
    }
}

void cw_ptx_leave(cw_ptx_reader *reader)
{
    reader->depth--;
}
