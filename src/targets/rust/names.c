/* Names and literals. The source's own names are kept, in Rust's style. */
#include <ctype.h>
#include <string.h>

#include "targets/rust/translator.h"

/* Rust's keywords, and what a kernel or a parameter of the same name would hide. */
static const char reserved[] =
    " abstract as async await become box break const continue crate do dyn else enum extern false "
    "final fn for gen if impl"
    " in let loop macro match mod move mut override priv pub ref return self static struct super "
    "trait true try type typeof"
    " unsafe unsized use virtual where while yield"
    " atomic block bool core crosswarp f32 f64 grid i16 i32 i64 i8 local old parameters ptx shared "
    "std thread u128 u16 u32 u64 u8 warp ";

static bool is_taken(const cw_map *names, const char *name)
{
    size_t stem = strncmp(name, "go", 2) == 0 ? 2 : *name == 'v';
    bool is_numbered = stem && name[stem] && !name[stem + strspn(name + stem, "0123456789")];
    return is_numbered || strstr(reserved, cw_arena_format(names->arena, " %s ", name)) ||
           cw_map_get(names, name, strlen(name));
}

static bool is_alphanumeric(char letter)
{
    return isascii(letter) && isalnum(letter);
}

static const char *in_snake_case(cw_arena *arena, const char *wish)
{
    cw_text name = {.arena = arena};
    for (const char *at = wish; *at; at++) {
        if (!is_alphanumeric(*at)) {
            continue;
        }
        bool starts_word =
            name.length && (!is_alphanumeric(at[-1]) || (isupper(*at) && islower(at[-1])));
        cw_text_format(&name, "%s%c",
                       starts_word                    ? "_"
                       : !name.length && isdigit(*at) ? "n"
                                                      : "",
                       tolower(*at));
    }
    return name.length ? name.data : "unnamed";
}

const char *cw_rust_claim_name(cw_map *names, const char *wish)
{
    const char *stem = in_snake_case(names->arena, wish);
    char *name = cw_arena_format(names->arena, "%s", stem);
    for (uint32_t number = 1; is_taken(names, name); number++) {
        name = cw_arena_format(names->arena, number == 1 ? "%s_" : "%s_%u", stem, number);
    }
    *cw_map_slot(names, name, strlen(name)) = name;
    return name;
}

const char *cw_rust_name_of(cw_rust *self, const cw_value *value)
{
    cw_rust_note *note = &self->notes[value->id];
    note->name = note->name ? note->name : CW_RUST_TEXT(self, "v%u", ++self->name_count);
    return note->name;
}

const char *cw_rust_type_name(cw_type type)
{
    static const char *const names[CW_TYPE_COUNT] = {"()",  "bool", "u8",  "u16",
                                                     "u32", "u64",  "f32", "f64"};
    return names[type];
}

const char *cw_rust_window_name(cw_space space)
{
    return space == CW_SPACE_SHARED ? "shared" : space == CW_SPACE_LOCAL ? "local" : "parameters";
}

const char *cw_rust_quote(cw_arena *arena, const char *text)
{
    cw_text literal = {.arena = arena};
    for (const char *at = text; *at; at++) {
        bool is_plain = *at >= ' ' && *at <= '~';
        cw_text_format(&literal, "%s%c", *at == '"' || *at == '\\' ? "\\" : "",
                       is_plain ? *at : '?');
    }
    return cw_arena_format(arena, "\"%s\"", cw_text_string(&literal));
}
