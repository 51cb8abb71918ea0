/* Calls of the source's own functions, and of the library's. */
#include <string.h>

#include "targets/rust/original/writer.h"

#define TEXT(...) CW_WRITE(self, __VA_ARGS__)

static const char test_ending[] = " as #B)";

/*
 * In a pattern, #0 is the first argument, @0 is the same where it must show its type, and $0 is
 * that before a dot or beside an operator. ~0 is the argument as a u32, and ?0 is whether it is not
 * zero. #T is the result's type, and so is #B where it is cast from a bool. #A tells of a failed
 * assertion, and #W checks that the last argument is the width of a whole warp.
 */
static const char *write_placeholder(cw_writer *self, const cw_value *call, const char *at)
{
    cw_routine *routine = self->routine;
    const cw_source_function *callee = cw_noted(routine, call)->callee;
    if (at[1] == 'T' || at[1] == 'B') {
        return cw_write_type(self, callee->result);
    }
    if (at[1] == 'A') {
        return cw_rust_quote(self->arena, TEXT("a failed assertion at %s:%u", call->location.file,
                                               call->location.line));
    }
    if (at[1] == 'W') {
        const cw_value *width = CW_LAST(call->sources);
        if (!cw_is_constant(width) || width->attributes.immediate != CW_WARP_SIZE) {
            cw_refuse_routine(routine, call->location, "it shuffles within part of a warp");
        }
        return "";
    }
    uint32_t index = (uint32_t)(at[1] - '0');
    if (*at == '?') {
        return cw_write_truth(self, cw_source(call, index), false).text;
    }
    const cw_source_type *type =
        *at == '~' ? cw_scalar_type(routine->imported, CW_KIND_UNSIGNED, sizeof(uint32_t))
                   : callee->parameters.items[index];
    cw_phrase phrase = cw_use_value(self, cw_source(call, index), type, *at == '$' || *at == '@');
    return cw_enclose(self, phrase, *at == '$' ? CW_BINDS_PRIMARY : CW_BINDS_LOOSELY);
}

/* Brackets round a whole pattern only say that it may need them. */
static cw_phrase apply(cw_writer *self, const cw_value *call, const char *pattern, bool as_test)
{
    bool is_loose = *pattern == '(';
    const char *end = pattern + strlen(pattern) - (as_test ? strlen(test_ending) : is_loose);
    cw_text text = {.arena = self->arena};
    for (const char *at = pattern + is_loose; at < end; at++) {
        if (strchr("#@$~?", *at)) {
            cw_text_format(&text, "%s", write_placeholder(self, call, at++));
        } else {
            cw_text_append(&text, at, 1);
        }
    }
    return (cw_phrase){text.data, .binding = !is_loose || as_test       ? CW_BINDS_PRIMARY
                                             : strstr(pattern, " as #") ? CW_BINDS_CAST
                                                                        : CW_BINDS_SUM};
}

static const char *pattern_of(const cw_writer *self, const cw_value *call)
{
    const cw_source_function *callee = cw_noted(self->routine, call)->callee;
    return callee->own ? NULL : cw_find_library_rule(callee)->pattern;
}

cw_phrase cw_write_test_call(cw_writer *self, const cw_value *call)
{
    const char *pattern = pattern_of(self, call);
    return pattern && strstr(pattern, test_ending) ? apply(self, call, pattern, true)
                                                   : (cw_phrase){0};
}

cw_phrase cw_write_call(cw_writer *self, const cw_value *call)
{
    const cw_source_function *callee = cw_noted(self->routine, call)->callee;
    const cw_routine *routine = callee->own;
    const char *pattern = pattern_of(self, call);
    if (pattern) {
        return apply(self, call, pattern, call->type == CW_I1);
    }
    cw_rust_words arguments = {0};
    cw_text list = {.arena = self->arena};
    for (uint32_t i = 0; i < call->sources.count; i++) {
        const char *text =
            cw_use_value(self, cw_source(call, i), callee->parameters.items[i], false).text;
        CW_PUSH(self->arena, arguments, text);
        cw_text_format(&list, "%s%s", i ? ", " : "", text);
    }
    if (!routine) {
        return cw_primary(cw_write_literal(self, callee->result, arguments.items));
    }
    self->routine->is_unsafe |= routine->is_unsafe;
    return cw_primary(
        TEXT("%s(%s)%s", routine->name, cw_text_string(&list), routine->waits ? ".await" : ""));
}
