/* The tree is a Patricia trie, so equal keys give equal shapes and a join can skip what is shared.
 */
#include "checks/clocks.h"

#include <stdlib.h>

#include "checks/state.h"

struct cw_clock {
    uint64_t references;
    uint64_t key; /* of a branch, only the bits above `bit` */
    uint64_t bit; /* the highest in which the keys below differ; 0 in a leaf */
    union {
        uint64_t time;
        cw_clock *children[2];
    };
};

static cw_clock *retain(cw_clock *clock)
{
    if (clock) {
        clock->references++;
    }
    return clock;
}

static void release(cw_clock *clock)
{
    if (clock && --clock->references == 0) {
        if (clock->bit) {
            release(clock->children[0]);
            release(clock->children[1]);
        }
        free(clock);
    }
}

static cw_clock *create(cw_clock node)
{
    cw_clock *fresh = cw_check_resize(NULL, 1, sizeof *fresh);
    *fresh = node;
    fresh->references = 1;
    return fresh;
}

static uint64_t bits_above(uint64_t key, uint64_t bit)
{
    return key & ~(bit | (bit - 1));
}

static bool has_children(const cw_clock *branch, cw_clock *const children[2])
{
    return branch->children[0] == children[0] && branch->children[1] == children[1];
}

static cw_clock *join(cw_clock *a, cw_clock *b);

/* `b` is a branch at the same place as `a`, or lies below it. */
static cw_clock *join_into(cw_clock *a, cw_clock *b)
{
    bool are_level = a->bit == b->bit;
    cw_clock *children[2];
    for (int side = 0; side < 2; side++) {
        cw_clock *below = ((b->key & a->bit) != 0) == side ? b : NULL;
        children[side] = join(a->children[side], are_level ? b->children[side] : below);
    }
    cw_clock *same = are_level && has_children(b, children) ? b : a;
    if (!has_children(same, children)) {
        return create(
            (cw_clock){.key = a->key, .bit = a->bit, .children = {children[0], children[1]}});
    }
    children[0]->references--;
    children[1]->references--;
    return retain(same);
}

/* Where the two are equal it takes `b`'s nodes, so that copies come to be shared. */
static cw_clock *join(cw_clock *a, cw_clock *b)
{
    if (!a || !b || a == b) {
        return retain(a ? a : b);
    }
    if (a->bit < b->bit) {
        return join(b, a);
    }
    if (!a->bit && a->key == b->key) {
        return retain(a->time > b->time ? a : b);
    }
    if (a->bit && bits_above(b->key, a->bit) == a->key) {
        return join_into(a, b);
    }
    uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
    bool is_a_high = a->key & bit;
    return create((cw_clock){.key = bits_above(a->key, bit),
                             .bit = bit,
                             .children = {retain(is_a_high ? b : a), retain(is_a_high ? a : b)}});
}

uint64_t cw_clock_time(const cw_clock *clock, uint64_t key)
{
    while (clock && clock->bit) {
        clock = clock->children[(key & clock->bit) != 0];
    }
    return clock && clock->key == key ? clock->time : 0;
}

void cw_clock_assign(cw_clock **clock, cw_clock *other)
{
    cw_clock *old = *clock;
    *clock = retain(other);
    release(old);
}

void cw_clock_join(cw_clock **clock, cw_clock *other)
{
    cw_clock *old = *clock;
    *clock = join(old, other);
    release(old);
}

void cw_clock_advance(cw_clock **clock, uint64_t key, uint64_t time)
{
    if (time > cw_clock_time(*clock, key)) {
        cw_clock *leaf = create((cw_clock){.key = key, .time = time});
        cw_clock_join(clock, leaf);
        release(leaf);
    }
}
