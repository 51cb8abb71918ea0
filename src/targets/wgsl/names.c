/* Names. The source's own are kept where WGSL allows them. */
#include <ctype.h>
#include <string.h>

#include "targets/wgsl/translator.h"

/* WGSL's keywords and reserved words, the built-in names that we use, and those that we declare. */
static const char reserved[] =
    " NULL Self abstract active alias alignas alignof as asm asm_fragment async attribute auto "
    "await"
    " become binding_array break case cast catch class co_await co_return co_yield coherent"
    " column_major common compile compile_fragment concept const const_assert const_cast consteval"
    " constexpr constinit continue continuing crate debugger decltype default delete demote"
    " demote_to_helper diagnostic discard do dynamic_cast else enable enum explicit export extends"
    " extern external fallthrough false filter final finally fn for friend from fxgroup get goto"
    " groupshared highp if impl implements import inline instanceof interface layout let loop lowp"
    " macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept"
    " noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator"
    " override package packoffset partition pass patch pixelfragment precise precision premerge"
    " priv protected pub public readonly ref regardless register reinterpret_cast require requires"
    " resource restrict return self set shared sizeof smooth snorm static static_assert static_cast"
    " std struct subroutine super switch target template this thread_local throw trait true try "
    "type"
    " typedef typeid typename typeof union unless unorm unsafe unsized use using var varying "
    "virtual"
    " volatile wgsl where while with writeonly yield"
    " array atomic bool f16 f32 f64 i32 i64 u32 u64 ptr sampler vec2 vec3 vec4 vec2u vec3u vec4u "
    "vec2f"
    " vec3f vec4f texture_2d texture_3d textureDimensions textureSampleLevel function private "
    "storage uniform workgroup read read_write write abs all any "
    "arrayLength"
    " atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin"
    " atomicOr atomicStore atomicXor bitcast ceil clamp countLeadingZeros countOneBits extractBits"
    " dot firstTrailingBit floor fma insertBits max min reverseBits round select sqrt "
    "storageBarrier"
    " trunc workgroupBarrier workgroupUniformLoad"
    " Arguments LOCAL_WORDS Launch args block block_size group heap index launch local_memory "
    "thread ";

/* Values, registers, flags and masks have one of these before a number. */
static bool is_numbered(const char *name)
{
    static const char *const stems[] = {"v", "r", "go", "mask"};
    for (size_t i = 0; i < CW_COUNT_OF(stems); i++) {
        size_t length = strlen(stems[i]);
        if (strncmp(name, stems[i], length) == 0 && name[length] &&
            !name[length + strspn(name + length, "0123456789")]) {
            return true;
        }
    }
    return false;
}

static bool is_taken(const cw_wgsl *self, const char *name)
{
    return strstr(reserved, cw_arena_format(self->arena, " %s ", name)) || is_numbered(name) ||
           cw_wgsl_find_item(self, name, strlen(name)) ||
           cw_map_get(&self->names, name, strlen(name));
}

/* The last word of a nested name in C++'s mangling, such as that of a kernel's shared array. */
static const char *without_mangling(const char *name)
{
    const char *last = strncmp(name, "_Z", 2) == 0 ? strrchr(name, 'E') : NULL;
    return last && isdigit((unsigned char)last[1]) ? last + 1 + strspn(last + 1, "0123456789")
                                                   : name;
}

const char *cw_wgsl_claim_name(cw_wgsl *self, const char *wish)
{
    wish = without_mangling(wish);
    char *stem = cw_arena_format(self->arena, "%s", wish + strspn(wish, "_$"));
    for (char *at = stem; *at; at++) {
        *at = isascii(*at) && isalnum((unsigned char)*at) ? *at : '_';
    }
    /* Any name that starts like a template's would be taken. */
    const cw_wgsl_item *item = cw_wgsl_find_item(self, stem, strlen(stem));
    if (!isalpha((unsigned char)*stem) || strncmp(stem, "gl_", 3) == 0 || item) {
        stem = cw_arena_format(self->arena, "own_%s", stem);
    }
    char *name = stem;
    for (uint32_t number = 2; is_taken(self, name); number++) {
        name = cw_arena_format(self->arena, "%s_%u", stem, number);
    }
    *cw_map_slot(&self->names, name, strlen(name)) = name;
    return name;
}

const char *cw_wgsl_parameter_name(const cw_wgsl *self, uint32_t offset)
{
    uint32_t number = 0;
    CW_EACH (variable, self->program->variables) {
        if (variable->space != CW_SPACE_PARAMETER) {
            continue;
        }
        if (offset < variable->place + variable->size) {
            const char *const *names = self->options->parameters;
            const char *name = names && *names[number]
                                   ? names[number]
                                   : cw_arena_format(self->arena, "parameter%u", number);
            bool is_whole = offset == variable->place && variable->size <= variable->alignment;
            return is_whole ? name
                            : cw_arena_format(self->arena, "%s_at%u", name,
                                              offset - CW_MIN(offset, variable->place));
        }
        number++;
    }
    return "padding";
}

const char *cw_wgsl_name_of(cw_wgsl *self, const cw_value *value)
{
    cw_wgsl_note *note = cw_wgsl_note_of(self, value);
    if (!note->name) {
        note->name = cw_arena_format(self->arena, "v%u", ++self->name_count);
    }
    return note->name;
}
