/* Copies from helpers.cuh the sections that a translation unit needs. */
#include <assert.h>
#include <pthread.h>

#include "base/embed.h"
#include "python/emitter.h"

CW_EMBED(cw_py_helper_text, CW_EMBEDDED_FILE);

enum { MAX_SECTIONS = 96, MAX_KEYS = 4 };

typedef struct {
    uint8_t items[MAX_KEYS];
    unsigned count;
} key_list;

typedef struct {
    key_list keys;
    key_list needs;
    bool is_not_for[2]; /* by device */
    const char *text;
    const char *end;
} section;

static section sections[MAX_SECTIONS];
static unsigned section_count;

static uint8_t key_named(const char *word, size_t length)
{
    static const char *const names[CW_PY_KEY_COUNT] = {
#define ROW(id, ...) #id,
#include "python/builtins.def"
#undef ROW
#define KEY(name) #name,
        CW_PY_OTHER_KEYS(KEY)
#undef KEY
    };
    uint8_t key = 0;
    while (strncmp(names[key], word, length) != 0 || names[key][length]) {
        key++;
        assert(key < CW_PY_KEY_COUNT);
    }
    return key;
}

static void read_sections(void)
{
    static const char mark[] = "\n//:";
    for (const char *at = strstr(cw_py_helper_text, mark); at;) {
        assert(section_count < MAX_SECTIONS);
        section *own = &sections[section_count++];
        key_list *list = &own->keys;
        for (at += strlen(mark); *at == ' '; at += strcspn(at, " \n")) {
            if (*++at == '<') {
                list = &own->needs;
            } else if (*at == '@') {
                own->is_not_for[cw_starts_with(at, "@cpu") ? CW_PY_CUDA : CW_PY_CPU] = true;
            } else {
                assert(list->count < MAX_KEYS);
                list->items[list->count++] = key_named(at, strcspn(at, " \n"));
            }
        }
        own->text = at + 1;
        at = strstr(at, mark);
        own->end = at ? at + 1 : own->text + strlen(own->text);
    }
}

static bool is_needed(const cw_py_emitter *self, const section *own)
{
    bool needed = false;
    for (unsigned i = 0; i < own->keys.count; i++) {
        needed |= self->needs[own->keys.items[i]];
    }
    return needed && !own->is_not_for[self->device];
}

/* Copies up to the next `word`, and gives what follows that. With none left it gives NULL. */
static const char *copy_until(cw_text *out, const char *text, const char *end, const char *word)
{
    const char *found = memmem(text, (size_t)(end - text), word, strlen(word));
    cw_text_append(out, text, (size_t)((found ? found : end) - text));
    return found ? found + strlen(word) : NULL;
}

static void copy_for_device(const cw_py_emitter *self, const char *text, const char *end)
{
    if (self->device == CW_PY_CUDA) {
        cw_text_append(self->out, text, (size_t)(end - text));
        return;
    }
    while ((text = copy_until(self->out, text, end, "__device__"))) {
        cw_text_add(self->out, "inline");
    }
}

static void copy_section(const cw_py_emitter *self, const section *own)
{
    static const char call[] = "product(";
    const char *text = own->text;
    for (const char *found; !self->is_unfused && (found = memmem(text, (size_t)(own->end - text),
                                                                 call, strlen(call)));) {
        copy_for_device(self, text, found);
        text = copy_until(self->out, found + strlen(call), own->end, ",");
        cw_text_add(self->out, " *");
        /* Taking the first closing bracket for the call's would move it. */
        for (int depth = 0; depth += (*text == '(') - (*text == ')'), depth >= 0; text++) {
            cw_text_append(self->out, text, 1);
        }
        text++;
    }
    copy_for_device(self, text, own->end);
}

static void write_aliases(const cw_py_emitter *self)
{
    for (uint8_t rank = 1; rank <= 2; rank++) {
        for (uint8_t size = 2; size <= (uint8_t)CW_PY_MAX_SIZE; size++) {
            for (uint8_t is_double = 0; is_double <= 1; is_double++) {
                cw_py_type type = {CW_PY_FLOAT + is_double, rank, size, 0};
                if (self->uses_composite[rank - 1][size][is_double]) {
                    cw_text_format(self->out, "using %s = %s<%u, %s>;\n",
                                   cw_py_type_name(self->arena, type), rank == 1 ? "vec" : "mat",
                                   size, is_double ? "double" : "float");
                }
            }
        }
    }
}

void cw_py_emit_helpers(cw_py_emitter *self)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_sections);
    self->needs[CW_PY_KEY_PRODUCT] = self->is_unfused;
    /* A section needs only those before it. */
    for (const section *own = sections + section_count; own-- > sections;) {
        for (unsigned i = 0; i < own->needs.count && is_needed(self, own); i++) {
            self->needs[own->needs.items[i]] = true;
        }
    }
    for (const section *own = sections; own < sections + section_count; own++) {
        if (!is_needed(self, own)) {
            continue;
        }
        size_t length = self->out->length;
        copy_section(self, own);
        if (own->keys.items[0] == CW_PY_KEY_ALIASES) {
            write_aliases(self);
        }
        cw_text_add(self->out, self->out->length > length ? "\n" : "");
    }
}
