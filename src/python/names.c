/* Python's names in C++, where some are taken, and where a variable may have several versions. */
#include <assert.h>
#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>

#include "python/emitter.h"

/* Keywords, lower-case macros, and what the emitter or helpers.cuh name. */
static const char reserved[] =
    " alignas alignof and_eq asm auto bitand bitor bool case catch char char8_t char16_t char32_t"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit"
    " decltype default delete do double dynamic_cast enum explicit export extern false float friend"
    " goto inline int long mutable namespace new noexcept not_eq nullptr operator or_eq private"
    " protected public register reinterpret_cast requires short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true typedef typeid typename"
    " typeof union unsigned using virtual void volatile wchar_t xor xor_eq"
    " alloca errno i386 linux math_errhandling offsetof stderr stdin stdout unix"
    " blockDim blockIdx gridDim threadIdx std cofactor product try_swap vec mat"
    " vec2 vec3 vec4 vec2d vec3d vec4d mat22 mat33 mat44 mat22d mat33d mat44d "
#define ROW(id, name, signature, code, ...) code " "
#include "python/builtins.def"
#undef ROW
    ;

enum { MAX_WORDS = 320, WORD_SIZE = 20 };
static char words[MAX_WORDS][WORD_SIZE];
static size_t word_count;

static int compare_words(const void *one, const void *other)
{
    return strcmp(one, other);
}

static void add_word(const char *text, size_t length, const char *suffix)
{
    assert(word_count < MAX_WORDS && length + strlen(suffix) < WORD_SIZE);
    snprintf(words[word_count++], WORD_SIZE, "%.*s%s", (int)length, text, suffix);
}

static void sort_words(void)
{
    for (const char *at = reserved; *(at += strspn(at, " |#")); at += strcspn(at, " |#")) {
        size_t length = strcspn(at, " |#");
        add_word(at, length, "");
        if (at[length] == '#') {
            add_word(at, length, "f");
        }
    }
    qsort(words, word_count, WORD_SIZE, compare_words);
}

static bool is_reserved(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sort_words);
    bool may_be_macro =
        (isupper((uint8_t)name[0]) && (isupper((uint8_t)name[1]) || name[1] == '_')) ||
        cw_starts_with(name, "cuda");
    return may_be_macro || bsearch(name, words, word_count, WORD_SIZE, compare_words);
}

const char *cw_py_identifier(cw_arena *arena, const char *name)
{
    bool is_compilers = name[0] == '_' && (name[1] == '_' || isupper((uint8_t)name[1]));
    const char *rest = name;
    while (*rest && (uint8_t)*rest < 128) {
        rest++;
    }
    if (!*rest && !is_compilers) {
        return name;
    }
    cw_text text = {.arena = arena};
    cw_text_add(&text, is_compilers ? "py" : "");
    for (; *name; name++) {
        cw_text_format(&text, (uint8_t)*name < 128 ? "%c" : "x%02x", (uint8_t)*name);
    }
    return text.data;
}

typedef struct {
    bool is_in_scope;
    bool is_reserved;
    const char *spelling;
} entry;

static entry *entry_for(cw_py_emitter *self, const char *name)
{
    size_t length = strlen(name);
    entry **slot = (entry **)cw_map_slot(&self->names, name, length);
    if (!*slot) {
        *slot = CW_NEW(self->arena, entry);
        **slot = (entry){false, is_reserved(name), name};
    }
    return *slot;
}

const char *cw_py_claim_name(cw_py_emitter *self, const char *name)
{
    name = cw_py_identifier(self->arena, name);
    entry *own = entry_for(self, name);
    if (own->is_reserved) {
        own = entry_for(self, cw_arena_format(self->arena, "%s_", name));
    }
    for (unsigned number = 1; own->is_in_scope; number++) {
        cw_text text = {.arena = self->arena};
        cw_text_add(&text, name);
        cw_text_add(&text, isupper((uint8_t)name[0]) ? "_v" : "_"); /* M_PI_2 is a macro */
        cw_text_add_integer(&text, number);
        own = entry_for(self, text.data);
    }
    own->is_in_scope = true;
    CW_PUSH(self->arena, self->in_scope, &own->is_in_scope);
    return own->spelling;
}

void cw_py_leave_scope(cw_py_emitter *self, uint32_t mark)
{
    while (self->in_scope.count > mark) {
        *CW_POP(self->in_scope) = false;
    }
}
