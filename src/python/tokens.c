#include "python/tokens.h"

enum { MAX_BRACKETS = 200, TAB_WIDTH = 8 };

typedef struct {
    cw_arena *arena;
    const char *file;
    const char *at;
    const char *end;
    const char *line_start;
    uint32_t line;
    uint16_t indent;
    bool line_has_tokens;
    uint32_t brackets[MAX_BRACKETS]; /* the tokens that opened them */
    uint32_t depth;
    CW_ARRAY(cw_py_token) tokens;
    cw_diagnostic *diagnostic;
} scanner;

static char peek(const scanner *self, size_t ahead)
{
    return (size_t)(self->end - self->at) > ahead ? self->at[ahead] : '\0';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_name(char c)
{
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || is_digit(c) || (c & 0x80);
}

static cw_status refuse(const scanner *self, const cw_py_token *token, const char *message)
{
    return cw_fail(self->diagnostic, CW_INVALID_PYTHON,
                   (cw_location){self->file, token->line, token->column}, "%s", message);
}

static bool take_line_end(scanner *self)
{
    char c = peek(self, 0);
    if (c != '\n' && c != '\r') {
        return false;
    }
    self->at += c == '\r' && peek(self, 1) == '\n' ? 2 : 1;
    self->line_start = self->at;
    self->line++;
    return true;
}

static cw_py_token begin(const scanner *self, cw_py_token_kind kind)
{
    return (cw_py_token){.text = self->at,
                         .line = self->line,
                         .column = (uint32_t)(self->at - self->line_start) + 1,
                         .indent = self->indent,
                         .kind = kind};
}

static void end_line(scanner *self)
{
    if (self->line_has_tokens) {
        cw_py_token token = begin(self, CW_PY_NEWLINE);
        token.text = "";
        CW_PUSH(self->arena, self->tokens, token);
    }
    self->line_has_tokens = false;
}

static cw_status scan_string(scanner *self, const cw_py_token *token)
{
    char quote = *self->at;
    bool is_long = peek(self, 1) == quote && peek(self, 2) == quote;
    self->at += is_long ? 3 : 1;
    while (self->at < self->end) {
        if (*self->at == quote &&
            (!is_long || (peek(self, 1) == quote && peek(self, 2) == quote))) {
            self->at += is_long ? 3 : 1;
            return CW_OK;
        }
        bool is_escaped = *self->at == '\\' && peek(self, 1);
        self->at += is_escaped;
        if (!take_line_end(self)) {
            self->at++;
        } else if (!is_long && !is_escaped) {
            break;
        }
    }
    return refuse(self, token, "this string has no end");
}

static void scan_number(scanner *self)
{
    bool is_hexadecimal = (peek(self, 1) | 32) == 'x';
    for (char c = *self->at;
         is_in_name(c) || c == '.' ||
         ((c == '+' || c == '-') && (self->at[-1] | 32) == 'e' && !is_hexadecimal);
         c = peek(self, 0)) {
        self->at++;
    }
}

static cw_status scan_symbol(scanner *self, const cw_py_token *token)
{
    char c = *self->at++;
    if (c == '(' || c == '[' || c == '{') {
        if (self->depth == MAX_BRACKETS) {
            return refuse(self, token, "brackets nest more than 200 deep");
        }
        self->brackets[self->depth++] = self->tokens.count;
    } else if (c == ')' || c == ']' || c == '}') {
        if (self->depth == 0) {
            return refuse(self, token, "this bracket closes nothing");
        }
        self->depth--;
    } else if (c == '\0') {
        return refuse(self, token, "the source holds a NUL byte; save it as UTF-8");
    } else if (c == '-' && peek(self, 0) == '>') {
        self->at++;
    } else if (c != ',' && c != '.') {
        self->at += peek(self, 0) == c && strchr("*/<>", c);
        self->at += peek(self, 0) == '=' && strchr("+-*/%&|^<>=!@", c);
    }
    return CW_OK;
}

static uint16_t measure_indent(const scanner *self)
{
    size_t width = 0;
    for (const char *at = self->line_start; at < self->at; at++) {
        width = *at == '\t' ? cw_align_up(width + 1, TAB_WIDTH) : *at == '\f' ? 0 : width + 1;
    }
    return (uint16_t)CW_MIN(width, UINT16_MAX);
}

static cw_status scan_token(scanner *self)
{
    if (!self->line_has_tokens) {
        self->indent = measure_indent(self);
        self->line_has_tokens = true;
    }
    cw_py_token token = begin(self, CW_PY_NAME);
    if (is_digit(*self->at) || (*self->at == '.' && is_digit(peek(self, 1)))) {
        token.kind = CW_PY_NUMBER;
        scan_number(self);
    } else {
        while (is_in_name(peek(self, 0))) {
            self->at++;
        }
        size_t length = (size_t)(self->at - token.text);
        char next = peek(self, 0);
        if ((next == '"' || next == '\'') && strspn(token.text, "rRbBfFuUtT") >= length) {
            token.kind = CW_PY_STRING;
            CW_TRY(scan_string(self, &token));
        } else if (length == 0) {
            token.kind = CW_PY_SYMBOL;
            CW_TRY(scan_symbol(self, &token));
        }
    }
    token.length = (uint32_t)(self->at - token.text);
    CW_PUSH(self->arena, self->tokens, token);
    return CW_OK;
}

cw_status cw_py_scan(cw_arena *arena, const char *file, const char *source, size_t size,
                     const cw_py_token **tokens, cw_diagnostic *diagnostic)
{
    size_t mark = size >= 3 && memcmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    scanner self = {.arena = arena,
                    .file = file,
                    .at = source + mark,
                    .end = source + size,
                    .line_start = source + mark,
                    .line = 1,
                    .diagnostic = diagnostic};
    /* Most sources then need no second array. */
    self.tokens.capacity = (uint32_t)CW_MIN(size / 2 + 4, 4096);
    self.tokens.items = CW_NEW_ARRAY(arena, cw_py_token, self.tokens.capacity);
    while (self.at < self.end) {
        char c = *self.at;
        if (c == ' ' || c == '\t' || c == '\f') {
            self.at++;
        } else if (c == '#') {
            while (self.at < self.end && *self.at != '\n' && *self.at != '\r') {
                self.at++;
            }
        } else if (c == '\\' && (peek(&self, 1) == '\n' || peek(&self, 1) == '\r')) {
            self.at++;
            take_line_end(&self);
        } else if (c == '\n' || c == '\r') {
            if (self.depth == 0) {
                end_line(&self);
            }
            take_line_end(&self);
        } else {
            CW_TRY(scan_token(&self));
        }
    }
    if (self.depth) {
        return refuse(&self, &self.tokens.items[self.brackets[self.depth - 1]],
                      "this bracket is never closed");
    }
    end_line(&self);
    CW_PUSH(arena, self.tokens, (cw_py_token){.text = "", .line = self.line, .column = 1});
    *tokens = self.tokens.items;
    return CW_OK;
}
