/* Python's tokens. All of the language is read, since kernels lie among other code. */
#ifndef CW_PYTHON_TOKENS_H
#define CW_PYTHON_TOKENS_H

#include "base/base.h"

typedef enum {
    CW_PY_END,
    CW_PY_NEWLINE, /* ends a logical line that is not blank */
    CW_PY_NAME,
    CW_PY_NUMBER,
    CW_PY_STRING,
    CW_PY_SYMBOL,
} cw_py_token_kind;

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t line;
    uint32_t column;
    uint16_t indent; /* of its logical line */
    uint8_t kind;
} cw_py_token;

/* The last token is CW_PY_END. */
cw_status cw_py_scan(cw_arena *arena, const char *file, const char *source, size_t size,
                     const cw_py_token **tokens, cw_diagnostic *diagnostic);

static inline bool cw_py_is(const cw_py_token *token, const char *text)
{
    return token->text[0] == text[0] && token->length == strlen(text) &&
           memcmp(token->text, text, strlen(text)) == 0;
}

#endif
