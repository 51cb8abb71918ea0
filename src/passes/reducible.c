#include <assert.h>

#include "passes/passes.h"

/* The first block that heads a cycle without dominating it, or NULL. The blocks are sorted. */
static cw_block *find_false_header(cw_arena *scratch, const cw_function *function)
{
    cw_dominators tree = cw_find_dominators(scratch, function);
    CW_EACH (block, function->blocks) {
        CW_EACH (predecessor, (*block)->predecessors) {
            if ((*predecessor)->id >= (*block)->id && !cw_dominates(&tree, *block, *predecessor)) {
                return *block;
            }
        }
    }
    return NULL;
}

/* By block id: what `start` reaches, or is reached from, without passing an earlier block. */
static bool *find_connected(cw_arena *scratch, cw_block *start, bool forwards)
{
    bool *found = CW_NEW_ARRAY(scratch, bool, start->function->blocks.count);
    cw_block_list work = {0};
    CW_PUSH(scratch, work, start);
    while (work.count) {
        const cw_block *block = CW_POP(work);
        const cw_block_list *edges = forwards ? &block->successors : &block->predecessors;
        CW_EACH (next, *edges) {
            if ((*next)->id >= start->id && !found[(*next)->id]) {
                found[(*next)->id] = true;
                CW_PUSH(scratch, work, *next);
            }
        }
    }
    return found;
}

static cw_block_list find_entries(cw_arena *scratch, cw_block *header)
{
    const bool *after = find_connected(scratch, header, true);
    const bool *before = find_connected(scratch, header, false);
    cw_block_list entries = {0};
    CW_EACH (block, header->function->blocks) {
        bool entered = false;
        CW_EACH (predecessor, (*block)->predecessors) {
            entered |= !after[(*predecessor)->id] || !before[(*predecessor)->id];
        }
        if (entered && after[(*block)->id] && before[(*block)->id]) {
            CW_PUSH(scratch, entries, *block);
        }
    }
    return entries;
}

static void route_through_dispatch(cw_function *function, const cw_block_list *entries)
{
    assert(entries->count > 1);
    uint32_t choice = cw_add_register(function, CW_I32);
    cw_block *dispatch = cw_add_block(function);
    for (uint32_t i = 0; i < entries->count; i++) {
        cw_block *entry = entries->items[i];
        while (entry->predecessors.count) {
            cw_block *edge = cw_split_edge(CW_LAST(entry->predecessors), entry);
            cw_builder builder = cw_builder_before(edge->last);
            cw_set(&builder, choice, cw_constant(&builder, CW_I32, i));
            cw_redirect_edge(edge, entry, dispatch);
        }
    }
    cw_builder builder = {.block = dispatch, .location = entries->items[0]->first->location};
    cw_dispatch(&builder, cw_get(&builder, choice), entries);
}

void cw_make_reducible(cw_function *function)
{
    bool demoted = false;
    for (bool again = true; again;) {
        cw_sort_blocks(function);
        cw_arena *scratch = cw_arena_child(function->program->arena);
        cw_block *header = find_false_header(scratch, function);
        again = header != NULL;
        if (again) {
            if (!demoted) {
                cw_demote_to_registers(function);
                demoted = true;
            }
            cw_block_list entries = find_entries(scratch, header);
            route_through_dispatch(function, &entries);
        }
        cw_arena_destroy(scratch);
    }
    if (demoted) {
        cw_promote_registers(function);
    }
}
