#include "base/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { FIRST_CHUNK_SIZE = 4 << 10, LARGEST_CHUNK_SIZE = 1 << 20 };

/* Under AddressSanitizer every allocation is a chunk of its own, so that overruns show. */
#if defined(__SANITIZE_ADDRESS__)
#define SHARE_CHUNKS false
#elif defined(__has_feature)
#define SHARE_CHUNKS (!__has_feature(address_sanitizer))
#else
#define SHARE_CHUNKS true
#endif

typedef struct chunk {
    struct chunk *next;
    alignas(max_align_t) char data[];
} chunk;

struct cw_arena {
    chunk *chunks;
    char *free_space;
    size_t free_size;
    size_t chunk_size;
    cw_arena *parent;
    cw_arena *first_child;
    cw_arena *next_sibling;
};

static _Thread_local jmp_buf *innermost_guard;

void cw_arena_give_up(void)
{
    assert(innermost_guard && "an arena ran out of memory outside cw_arena_guard");
    longjmp(*innermost_guard, 1);
}

cw_status cw_arena_guard(cw_status (*work)(void *context, cw_diagnostic *diagnostic), void *context,
                         cw_diagnostic *diagnostic)
{
    jmp_buf guard;
    jmp_buf *outer = innermost_guard;
    if (setjmp(guard)) {
        innermost_guard = outer;
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    innermost_guard = &guard;
    cw_status status = work(context, diagnostic);
    innermost_guard = outer;
    return status;
}

cw_arena *cw_arena_create(void)
{
    cw_arena *arena = calloc(1, sizeof *arena);
    if (arena) {
        arena->chunk_size = FIRST_CHUNK_SIZE;
    }
    return arena;
}

cw_arena *cw_arena_child(cw_arena *parent)
{
    cw_arena *arena = cw_arena_create();
    if (!arena) {
        cw_arena_give_up();
    }
    arena->parent = parent;
    arena->next_sibling = parent->first_child;
    parent->first_child = arena;
    return arena;
}

static void free_tree(cw_arena *arena)
{
    for (cw_arena *child = arena->first_child, *next; child; child = next) {
        next = child->next_sibling;
        free_tree(child);
    }
    for (chunk *current = arena->chunks, *next; current; current = next) {
        next = current->next;
        free(current);
    }
    free(arena);
}

void cw_arena_destroy(cw_arena *arena)
{
    if (!arena) {
        return;
    }
    if (arena->parent) {
        cw_arena **link = &arena->parent->first_child;
        while (*link != arena) {
            link = &(*link)->next_sibling;
        }
        *link = arena->next_sibling;
    }
    free_tree(arena);
}

static char *add_chunk(cw_arena *arena, size_t size)
{
    chunk *fresh = calloc(1, sizeof *fresh + size);
    if (!fresh) {
        cw_arena_give_up();
    }
    fresh->next = arena->chunks;
    arena->chunks = fresh;
    return fresh->data;
}

void *cw_arena_allocate(cw_arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2) {
        cw_arena_give_up();
    }
    if (!SHARE_CHUNKS || total > arena->chunk_size / 4) {
        return add_chunk(arena, total);
    }
    total = cw_align_up(CW_MAX(total, 1), alignof(max_align_t));
    if (total > arena->free_size) {
        arena->free_space = add_chunk(arena, arena->chunk_size);
        arena->free_size = arena->chunk_size;
        arena->chunk_size = CW_MIN(arena->chunk_size * 2, LARGEST_CHUNK_SIZE);
    }
    char *memory = arena->free_space;
    arena->free_space += total;
    arena->free_size -= total;
    return memory;
}

void *cw_arena_copy(cw_arena *arena, const void *data, size_t size)
{
    void *copy = cw_arena_allocate(arena, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *cw_arena_vformat(cw_arena *arena, const char *format, va_list arguments)
{
    char small[256];
    va_list first;
    va_copy(first, arguments);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, first);
    va_end(first);
    if (length < sizeof small) {
        return cw_arena_copy(arena, small, length);
    }
    char *text = cw_arena_allocate(arena, length + 1, 1);
    vsnprintf(text, length + 1, format, arguments);
    return text;
}

char *cw_arena_format(cw_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = cw_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
