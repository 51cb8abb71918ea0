#include "targets/rust/syntax.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

static const char keywords[] =
    " abstract as async await become box break const continue crate do dyn else enum extern false "
    "final fn for gen if impl in let loop macro match mod move mut override priv pub ref return "
    "self static struct super trait true try type typeof unsafe unsized use virtual where while "
    "yield ";

/* What a kernel, a parameter or a type of the same name would hide. */
static const char items[] =
    " atomic block bool core crosswarp f32 f64 grid i16 i32 i64 i8 local maths old parameters ptx "
    "shared std thread u128 u16 u32 u64 u8 warp "
    "Address Array Block Buffer Clone Copy Debug Device Dim3 Double2 Float2 Float3 Float4 Grid "
    "Int2 Int3 Int4 Local LocalMemory Plain Ptr PtrMut Self SharedMemory Stream Uchar4 Uint2 "
    "Uint3 Uint4 Variable Variables ";

static bool is_reserved(cw_arena *arena, const char *name, const char *reserved)
{
    size_t stem = strncmp(name, "go", 2) == 0 ? 2 : *reserved && *name == 'v';
    bool is_numbered = stem && name[stem] && !name[stem + strspn(name + stem, "0123456789")];
    const char *word = cw_arena_format(arena, " %s ", name);
    return is_numbered || strstr(keywords, word) || strstr(reserved, word);
}

static bool is_alphanumeric(char letter)
{
    return isascii(letter) && isalnum(letter);
}

static const char *restyle(cw_arena *arena, const char *wish, bool is_type)
{
    cw_text name = {.arena = arena};
    for (const char *at = wish; *at; at++) {
        if (!is_alphanumeric(*at)) {
            continue;
        }
        if (!name.length && isdigit(*at)) {
            cw_text_format(&name, is_type ? "N" : "n");
        }
        bool starts_word =
            at > wish && name.length &&
            (!is_alphanumeric(at[-1]) || (isupper(*at) && (islower(at[-1]) || islower(at[1]))));
        bool is_capital = is_type && (starts_word || !name.length);
        cw_text_format(&name, "%s%c", starts_word && !is_type ? "_" : "",
                       is_capital ? toupper(*at) : tolower(*at));
    }
    return name.length ? name.data : is_type ? "Unnamed" : "unnamed";
}

static const char *claim(cw_map *names, const char *wish, const char *reserved, bool is_type)
{
    const char *stem = restyle(names->arena, wish, is_type);
    char *name = cw_arena_format(names->arena, "%s", stem);
    if (is_reserved(names->arena, name, reserved)) {
        name = cw_arena_format(names->arena, "%s_", stem);
    }
    for (uint32_t number = 2; cw_map_get(names, name, strlen(name)); number++) {
        name = cw_arena_format(names->arena, is_type ? "%sNo%u" : "%s_%u", stem, number);
    }
    *cw_map_slot(names, name, strlen(name)) = name;
    return name;
}

const char *cw_rust_claim_name(cw_map *names, const char *wish)
{
    return claim(names, wish, items, false);
}

const char *cw_rust_claim_local(cw_map *names, const char *wish)
{
    return claim(names, wish, "", false);
}

const char *cw_rust_claim_type(cw_map *names, const char *wish)
{
    return claim(names, wish, items, true);
}

static char printable(char letter)
{
    return letter >= ' ' && letter <= '~' ? letter : '?';
}

const char *cw_rust_quote(cw_arena *arena, const char *text)
{
    cw_text literal = {.arena = arena};
    for (const char *at = text; *at; at++) {
        cw_text_format(&literal, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", printable(*at));
    }
    return cw_arena_format(arena, "\"%s\"", cw_text_string(&literal));
}

void cw_rust_write_comment(cw_text *out, const char *text)
{
    cw_text_format(out, "// ");
    for (const char *at = text; *at; at++) {
        cw_text_format(out, "%c", printable(*at));
    }
    cw_text_format(out, "\n");
}

const char *cw_rust_float(cw_arena *arena, cw_type type, uint64_t bits, bool shows_type)
{
    const char *name = cw_rust_type_name(type);
    float single;
    double value;
    memcpy(&single, &bits, sizeof single);
    memcpy(&value, &bits, sizeof value);
    value = type == CW_F32 ? single : value;
    if (isnan(value)) {
        return cw_arena_format(arena, "%s::from_bits(0x%jx)", name, (uintmax_t)bits);
    }
    if (isinf(value)) {
        return cw_arena_format(arena, "%s::%sINFINITY", name, value < 0 ? "NEG_" : "");
    }
    const char *digits = cw_shortest_decimal(arena, value, type == CW_F32);
    return cw_arena_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                           shows_type ? name : "");
}

const char *cw_rust_deciding_limit(cw_arena *arena, const cw_value *user, uint32_t index)
{
    const cw_value *source = cw_source(user, index);
    if (user->op < CW_OP_LT_S || user->op > CW_OP_LE_U || !cw_is_constant(source)) {
        return NULL;
    }
    bool is_signed = user->op == CW_OP_LT_S || user->op == CW_OP_LE_S;
    bool is_greatest = (user->op == CW_OP_LT_S || user->op == CW_OP_LT_U) == (index == 0);
    unsigned bits = cw_type_bits(source->type);
    uint64_t all = cw_low_bits(bits);
    uint64_t limit = (is_greatest ? all : 0) ^ (is_signed ? all - (all / 2) : 0);
    return source->attributes.immediate == limit
               ? cw_arena_format(arena, "%c%u::%s", is_signed ? 'i' : 'u', bits,
                                 is_greatest ? "MAX" : "MIN")
               : NULL;
}

const char *cw_rust_type_name(cw_type type)
{
    static const char *const names[CW_TYPE_COUNT] = {"()",  "bool", "u8",  "u16",
                                                     "u32", "u64",  "f32", "f64"};
    return names[type];
}

void cw_rust_write_signature(cw_text *out, const char *head, cw_rust_words parameters,
                             const char *ending)
{
    cw_text line = {.arena = out->arena};
    cw_text lines = {.arena = out->arena};
    CW_EACH (parameter, parameters) {
        cw_text_format(&line, "%s%s", line.length ? ", " : "", *parameter);
        cw_text_format(&lines, "%s    %s,\n", lines.length ? "" : "\n", *parameter);
    }
    size_t width = strlen(strrchr(head, '\n')) + line.length + strlen(ending) + strlen(") {");
    cw_text_format(out, "%s(%s)%s {\n", head, cw_text_string(width <= LINE_WIDTH ? &line : &lines),
                   ending);
}

const char *cw_rust_kernel_head(cw_arena *arena, const char *name, bool waits, bool is_unsafe)
{
    static const char safety[] =
        "/// # Safety\n///\n"
        "/// Addresses that it computes or loads are not checked, and must be valid.\n";
    return cw_arena_format(arena, "%s#[kernel]\npub %s%sfn %s", is_unsafe ? safety : "",
                           waits ? "async " : "", is_unsafe ? "unsafe " : "", name);
}
