#include "cli/reports.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/walk.h"

static cw_arena *json_arena;

static void *allocate_json(size_t size)
{
    return cw_arena_allocate(json_arena, size, 1);
}

static void keep_json(void *memory)
{
    (void)memory;
}

void cw_keep_json_in(cw_arena *arena)
{
    json_arena = arena;
    cJSON_InitHooks(&(cJSON_Hooks){allocate_json, keep_json});
}

cJSON *cw_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

const char *cw_demangle(cw_arena *arena, const char *symbol)
{
    typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);
    enum { NO_MEMORY = -1 };
    /* Without the prefix, a C name such as "f" would be taken for a type. */
    if (!cw_starts_with(symbol, "_Z")) {
        return cw_arena_format(arena, "%s", symbol);
    }
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    demangler *demangle = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
    int status = 0;
    char *readable = demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
    const char *problem = library ? NULL : dlerror();
    if (status == NO_MEMORY || (problem && !strstr(problem, strerror(ENOENT)))) {
        cw_arena_give_up();
    }
    const char *result = cw_arena_format(arena, "%s", readable ? readable : symbol);
    free(readable);
    return result;
}

const char *cw_abridge(cw_arena *arena, const char *name)
{
    enum { LONGEST_NAME = 160 };
    if (strlen(name) <= LONGEST_NAME) {
        return name;
    }
    cw_text text = {.arena = arena};
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth -= *at == '>' || *at == ')';
        cw_text_append(&text, at, depth <= 0);
        if ((*at == '<' || *at == '(') && depth++ == 0) {
            cw_text_add(&text, "...");
        }
    }
    return cw_text_string(&text);
}

/* JSON must be UTF-8, and a message may quote any byte of a damaged file. */
const char *cw_describe_refusal(cw_arena *arena, const cw_diagnostic *refusal)
{
    char *reason = refusal->line
                       ? cw_arena_format(arena, "line %u: %s", refusal->line, refusal->message)
                       : cw_arena_format(arena, "%s", refusal->message);
    for (char *at = reason; *at; at++) {
        if ((unsigned char)*at > 0x7f) {
            *at = '?';
        }
    }
    return reason;
}

void cw_print_refusal(cw_arena *arena, cw_diagnostic *refusal)
{
    cw_file source;
    cw_diagnostic ignored;
    if (!*refusal->excerpt && cw_is_regular_file(refusal->file) &&
        cw_read_into_arena(arena, refusal->file, &source, &ignored) == CW_OK) {
        cw_diagnostic_quote(refusal, source.data, source.size);
    }
    cw_diagnostic_print(refusal, stderr);
}
