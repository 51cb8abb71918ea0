/*
 * Arenas: memory that is freed all at once.
 *
 * A compiler allocates in thousands of places and can do nothing useful about a failure in any of
 * them. So allocation never returns NULL. It abandons the innermost cw_arena_guard() call instead,
 * which then reports CW_OUT_OF_MEMORY. That is our only non-local exit on the host. Guarded code
 * must therefore hold nothing but arena memory while it allocates: no lock, file or malloc block.
 *
 * An arena and its children belong to one thread at a time.
 */
#ifndef CW_BASE_ARENA_H
#define CW_BASE_ARENA_H

#include <stddef.h>

#include "base/diagnostic.h"

typedef struct cw_arena cw_arena;

/* Returns NULL when there is no memory. */
cw_arena *cw_arena_create(void);
/* Scratch space that may be destroyed early, and goes with its parent at the latest. */
cw_arena *cw_arena_child(cw_arena *parent);
/* Accepts NULL. */
void cw_arena_destroy(cw_arena *arena);

/* Zeroed, and aligned for any standard type. */
void *cw_arena_allocate(cw_arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
#define CW_NEW(arena, type) ((type *)cw_arena_allocate(arena, 1, sizeof(type)))
#define CW_NEW_ARRAY(arena, type, count) ((type *)cw_arena_allocate(arena, count, sizeof(type)))

/* Copies `size` bytes and adds a NUL. */
void *cw_arena_copy(cw_arena *arena, const void *data, size_t size);
char *cw_arena_format(cw_arena *arena, const char *format, ...) CW_PRINTF(2, 3);
char *cw_arena_vformat(cw_arena *arena, const char *format, va_list arguments) CW_PRINTF(2, 0);

/* For guarded code that has run out of some other memory. */
_Noreturn void cw_arena_give_up(void);

/* Runs `work`, and returns its status or CW_OUT_OF_MEMORY. Guards nest. */
cw_status cw_arena_guard(cw_status (*work)(void *context, cw_diagnostic *diagnostic), void *context,
                         cw_diagnostic *diagnostic);

#endif
