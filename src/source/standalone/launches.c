/*
 * clang refuses `kernel<<<...>>>` in device code. This finds each such launch in preprocessed
 * source and writes it as a call to the `child` of include/standalone/crosswarp/children.h.
 */
#include <ctype.h>

#include "source/standalone/standalone.h"

typedef struct {
    const char *text;
    size_t length;
} token;

typedef CW_ARRAY(token) token_list;

static bool is(token word, const char *text)
{
    return word.length == strlen(text) && cw_starts_with(word.text, text);
}

static const char *end_of_quoted(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') {
        at += *at == '\\' && at[1] ? 2 : 1;
    }
    return *at ? at + 1 : at;
}

/* `at` is the quote of R"delimiter(...)delimiter". */
static const char *end_of_raw_string(cw_arena *arena, const char *at)
{
    const char *closer = cw_arena_format(arena, ")%.*s\"", (int)strcspn(at + 1, "(\n"), at + 1);
    const char *end = strstr(at, closer);
    return end ? end + strlen(closer) : at + strlen(at);
}

static const char *end_of_token(cw_arena *arena, const char *start)
{
    const char *at = start;
    while (cw_is_in_symbol(*at) || (*at == '\'' && isdigit((unsigned char)*start))) {
        at++;
    }
    if (at > start) {
        return *at == '"' && at[-1] == 'R' ? end_of_raw_string(arena, at) : at;
    }
    if (*at == '"' || *at == '\'') {
        return end_of_quoted(at);
    }
    return at + (cw_starts_with(at, "<<<") ? 3 : 1 + cw_starts_with(at, "::"));
}

/* Line markers and pragmas give no tokens. */
static token_list split(cw_arena *arena, const char *source)
{
    token_list tokens = {0};
    for (const char *at = source; *(at += strspn(at, " \t\r\n\f\v"));) {
        const char *end = *at == '#' ? strchrnul(at, '\n') : end_of_token(arena, at);
        if (*at != '#') {
            CW_PUSH(arena, tokens, ((token){at, (size_t)(end - at)}));
        }
        at = end;
    }
    return tokens;
}

static int nesting_of(token word, char opener, char closer)
{
    return word.length == 1 ? (*word.text == opener) - (*word.text == closer) : 0;
}

static bool is_qualifier(token word)
{
    return is(word, ">") || (cw_is_in_symbol(*word.text) && !is(word, "else") && !is(word, "do") &&
                             !is(word, "return"));
}

/* The first token of the name that ends before `at`, such as `::a::b<c>`. */
static uint32_t start_of_name(token_list tokens, uint32_t at)
{
    while (at > 1) {
        int brackets = 0;
        int parentheses = 0;
        do {
            token word = tokens.items[--at];
            parentheses += nesting_of(word, ')', '(');
            brackets += parentheses ? 0 : nesting_of(word, '>', '<');
        } while (at > 1 && (parentheses || brackets || is(tokens.items[at], "<")));
        if (!is(tokens.items[at - 1], "::")) {
            break;
        }
        at--;
        if (at == 0 || !is_qualifier(tokens.items[at - 1])) {
            break;
        }
    }
    return at;
}

/* The `>>>` that closes the configuration which `at` opens, or NULL. */
static const char *end_of_configuration(token_list tokens, uint32_t at)
{
    for (int parentheses = 0; ++at < tokens.count;) {
        const char *text = tokens.items[at].text;
        parentheses += nesting_of(tokens.items[at], '(', ')');
        if (!parentheses && cw_starts_with(text, ">>>") && text[3] != '>') {
            return text;
        }
    }
    return NULL;
}

/* Copies the source from `rest` to the end of the launch at `at`, and gives what then remains. */
static const char *rewrite(cw_text *out, const char *rest, token_list tokens, uint32_t at)
{
    uint32_t first = start_of_name(tokens, at);
    const char *name = tokens.items[first].text;
    const char *opener = tokens.items[at].text;
    const char *closer = end_of_configuration(tokens, at);
    if (!closer || name < rest) {
        return rest;
    }
    cw_text_format(out, "%.*s ::__cw::child<decltype(&", (int)(name - rest), rest);
    /* The first copy stays on one line, so that no later line changes its number. */
    for (const token *word = tokens.items + first; word < tokens.items + at; word++) {
        cw_text_format(out, word->text + word->length == word[1].text ? "%.*s" : "%.*s ",
                       (int)word->length, word->text);
    }
    cw_text_format(out, "), &%.*s >(%.*s)", (int)(opener - name), name, (int)(closer - opener - 3),
                   opener + 3);
    return closer + 3;
}

static bool is_attribute(token_list tokens, uint32_t at, const char *name)
{
    return at >= 3 && is(tokens.items[at], name) && is(tokens.items[at - 3], "__attribute__");
}

const char *cw_rewrite_child_launches(cw_arena *arena, const char *source, bool is_for_device)
{
    token_list tokens = split(arena, source);
    cw_text out = {.arena = arena};
    const char *rest = source;
    /* The first two are about the declaration that is being read. */
    bool on_device = false;
    bool on_host = false;
    int device_depth = 0;
    int parentheses = 0;
    for (uint32_t i = 1; i < tokens.count; i++) {
        token word = tokens.items[i];
        if (device_depth) {
            device_depth += nesting_of(word, '{', '}');
            if (is(word, "<<<") && !is(tokens.items[i - 1], "operator")) {
                rest = rewrite(&out, rest, tokens, i);
            }
            continue;
        }
        if (is_attribute(tokens, i, "device") || is_attribute(tokens, i, "global")) {
            on_device = true;
            parentheses = 2;
        }
        on_host |= is_attribute(tokens, i, "host");
        parentheses += nesting_of(word, '(', ')');
        /* Braces in a default argument open no body. */
        if (is(word, ";") || (is(word, "{") && !(on_device && parentheses > 0))) {
            device_depth = is(word, "{") && on_device && (is_for_device || !on_host);
            on_device = on_host = false;
        }
    }
    if (rest == source) {
        return NULL;
    }
    cw_text_add(&out, rest);
    return out.data;
}
