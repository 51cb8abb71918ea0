/*
 * Reads PTX text one token at a time. Errors are sticky: after the first, every token is the end
 * of the text, so a parser's loops finish without checking each step.
 */
#ifndef CW_PTX_READER_H
#define CW_PTX_READER_H

#include <string.h>

#include "base/base.h"

/* A piece of the text, with no NUL after it. */
typedef struct {
    const char *text;
    uint32_t length;
} cw_ptx_word;

/* The arguments for "%.*s". */
#define CW_PTX_WORD(word) (int)CW_MIN((word).length, 400), (word).text

static inline bool cw_ptx_word_is(cw_ptx_word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

/* The word's index in a list such as "lo hi wide", or -1. */
int cw_ptx_word_index(cw_ptx_word word, const char *list);

typedef enum {
    CW_PTX_TOKEN_END,
    CW_PTX_TOKEN_NAME,
    CW_PTX_TOKEN_DOTTED, /* a directive, modifier or component; the word includes the dot */
    CW_PTX_TOKEN_NUMBER,
    CW_PTX_TOKEN_STRING, /* the word includes the quotes */
    CW_PTX_TOKEN_PUNCTUATION,
} cw_ptx_token_kind;

typedef struct {
    cw_ptx_token_kind kind;
    cw_ptx_word word;
    cw_location location;
} cw_ptx_token;

/* A copy of a reader is a bookmark. */
typedef struct {
    cw_ptx_token token; /* the next one to be taken */
    const char *cursor; /* just past that token */
    const char *end;
    const char *line_start;
    uint32_t line;
    uint32_t depth;
    cw_diagnostic *diagnostic; /* its status says whether reading has failed */
} cw_ptx_reader;

/* The text is shorter than 4 GiB, and the diagnostic's status is CW_OK. */
cw_ptx_reader cw_ptx_read_text(const char *file, const char *text, size_t length,
                               cw_diagnostic *diagnostic);
cw_ptx_reader cw_ptx_resume(const cw_ptx_reader *bookmark, cw_diagnostic *diagnostic);

/* Returns the token that it steps over. */
cw_ptx_token cw_ptx_advance(cw_ptx_reader *reader);

static inline bool cw_ptx_at(const cw_ptx_reader *reader, const char *text)
{
    return cw_ptx_word_is(reader->token.word, text);
}

static inline bool cw_ptx_accept(cw_ptx_reader *reader, const char *text)
{
    if (!cw_ptx_at(reader, text)) {
        return false;
    }
    cw_ptx_advance(reader);
    return true;
}

static inline bool cw_ptx_at_end(const cw_ptx_reader *reader)
{
    return reader->token.kind == CW_PTX_TOKEN_END;
}

void cw_ptx_expect(cw_ptx_reader *reader, const char *text);
/* `what` completes "expected ...". */
cw_ptx_token cw_ptx_expect_kind(cw_ptx_reader *reader, cw_ptx_token_kind kind, const char *what);

/* Steps from a `{` to just past its `}`, far faster than by tokens. */
void cw_ptx_skip_block(cw_ptx_reader *reader);
/* Steps just past the next `;`. */
void cw_ptx_skip_statement(cw_ptx_reader *reader);

/* These bracket each recursive step of a parser. Entering fails if the nesting is too deep. */
void cw_ptx_enter(cw_ptx_reader *reader);
void cw_ptx_leave(cw_ptx_reader *reader);

void cw_ptx_reject(cw_ptx_reader *reader, cw_status status, cw_location location,
                   const char *format, ...) CW_PRINTF(4, 5);
void cw_ptx_reject_token(cw_ptx_reader *reader, const char *expected);

#endif
