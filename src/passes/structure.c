/*
 * Walks the blocks in their order, where each is followed by those that are anchored at it, and
 * keeps the set of blocks that control may be on its way to. A block needs a guard unless it is the
 * only one in that set.
 */
#include "passes/structure.h"

#include "passes/progress.h"

enum { MAX_DEPTH = 24 }; /* beyond it, blocks lie side by side under their flags */

typedef struct {
    cw_arena *arena;
    const cw_function *function;
    cw_structure_options options;
    cw_structure *result;
    uint32_t *ends; /* by block id: the id after all that is anchored at it */
    bool *is_placed;
} builder;

/* Where steps are being added. */
typedef struct {
    cw_step *parent;
    cw_step_list *steps;
    cw_block_list pending;
    const cw_loop *loop;
    cw_block_list *escaped; /* the targets of the loop's breaks; NULL if it has none */
} place;

static bool take(cw_block_list *set, const cw_block *block)
{
    CW_EACH (member, *set) {
        if (*member == block) {
            *member = CW_POP(*set);
            return true;
        }
    }
    return false;
}

static void put(const builder *self, cw_block_list *set, cw_block *block)
{
    take(set, block);
    CW_PUSH(self->arena, *set, block);
}

static uint32_t depth_of(const place *at)
{
    return at->parent ? at->parent->depth + 1 : 0;
}

static cw_step *add_step(const builder *self, const place *at, cw_step contents)
{
    cw_step *step = CW_NEW(self->arena, cw_step);
    *step = contents;
    step->id = self->result->all.count;
    step->parent = at->parent;
    step->siblings = at->steps;
    step->depth = depth_of(at);
    CW_PUSH(self->arena, *at->steps, step);
    CW_PUSH(self->arena, self->result->all, step);
    return step;
}

static place enter(const place *outside, cw_step *step, uint32_t arm)
{
    return (place){step, &step->arms[arm], {0}, outside->loop, outside->escaped};
}

static void leave(const builder *self, place *outside, const place *inside)
{
    CW_EACH (block, inside->pending) {
        put(self, &outside->pending, *block);
    }
}

static place enter_guard(const builder *self, const place *outside, cw_block *target)
{
    self->result->has_flag[target->id] = true;
    return enter(outside, add_step(self, outside, (cw_step){CW_STEP_IF, .target = target}), 0);
}

static bool needs_break(const place *at, const cw_block *target)
{
    return at->escaped && !cw_loop_contains(at->loop, target);
}

static void head_for(const builder *self, place *at, cw_block *target)
{
    if (self->options.may_return && target->first->op == CW_OP_RETURN) {
        add_step(self, at, (cw_step){.kind = CW_STEP_RETURN});
    } else if (needs_break(at, target)) {
        add_step(self, at, (cw_step){.kind = CW_STEP_BREAK});
        put(self, at->escaped, target);
    } else {
        put(self, &at->pending, target);
    }
}

static void add_range(builder *self, place *at, uint32_t first, uint32_t end);
static void add_block(builder *self, place *at, cw_block *block);

/* An exit that only leads on can stand inside its loop, which then seldom needs a flag. */
static bool is_short_exit(const builder *self, const place *at, const cw_block *block)
{
    bool is_short = at->loop && !cw_loop_contains(at->loop, block) &&
                    block->predecessors.count == 1 && self->ends[block->id] == block->id + 1 &&
                    block->last->op == CW_OP_JUMP && block->successors.items[0]->id > block->id;
    if (is_short && self->options.follows_source && block->first != block->last) {
        const cw_block *test = block->predecessors.items[0];
        is_short = test != at->loop->header && test != at->loop->latch->predecessors.items[0];
    }
    CW_EACH_INSTRUCTION (instruction, block) {
        is_short &= !cw_is_convergent(instruction->op);
    }
    return is_short;
}

static void add_edge(builder *self, place *at, cw_block *from, cw_block *to)
{
    add_step(self, at, (cw_step){CW_STEP_EDGE, .block = from, .target = to});
    if (to->id > from->id && is_short_exit(self, at, to)) {
        add_block(self, at, to);
    } else {
        head_for(self, at, to);
    }
}

static bool belongs_to(const builder *self, const cw_block *block, const cw_block *branching)
{
    return block->predecessors.count == 1 && self->result->forest->anchors[block->id] == branching;
}

static void add_arm(builder *self, place *at, cw_block *from, cw_block *to)
{
    add_edge(self, at, from, to);
    if (belongs_to(self, to, from) && depth_of(at) < MAX_DEPTH) {
        add_range(self, at, to->id, self->ends[to->id]);
    }
}

/* The smaller the arm, the likelier it is to leave, which spares the other a level of nesting. */
static uint32_t weight_of(const builder *self, const place *at, const cw_block *from,
                          const cw_block *to)
{
    return needs_break(at, to)            ? 0
           : self->options.follows_source ? 1
           : belongs_to(self, to, from)   ? 1 + self->ends[to->id] - to->id
                                          : 1;
}

static void add_branch(builder *self, place *at, cw_block *block)
{
    cw_block *const *targets = block->successors.items;
    bool is_negated =
        weight_of(self, at, block, targets[1]) < weight_of(self, at, block, targets[0]);
    cw_step *step =
        add_step(self, at,
                 (cw_step){CW_STEP_IF, .block = block, .condition = cw_source(block->last, 0),
                           .is_negated = is_negated});
    place first = enter(at, step, 0);
    add_arm(self, &first, block, targets[is_negated]);
    if (first.pending.count == 0) {
        add_edge(self, at, block, targets[!is_negated]);
        return;
    }
    place second = enter(at, step, 1);
    add_arm(self, &second, block, targets[!is_negated]);
    leave(self, at, &first);
    leave(self, at, &second);
}

static void add_loop(builder *self, place *at, const cw_loop *loop)
{
    cw_block *header = loop->header;
    bool avoids_break = self->options.avoids_break && self->options.avoids_break[header->id];
    self->result->has_flag[header->id] = avoids_break;
    cw_block_list escaped = {0};
    place body = enter(at, add_step(self, at, (cw_step){CW_STEP_LOOP, .target = header}), 0);
    body.loop = loop;
    body.escaped = avoids_break ? NULL : &escaped;
    add_block(self, &body, header);
    add_range(self, &body, header->id + 1, loop->latch->id + 1);
    take(&body.pending, header);
    CW_EACH (target, *(avoids_break ? &body.pending : &escaped)) {
        place guard = needs_break(at, *target) ? enter_guard(self, at, *target) : (place){0};
        head_for(self, guard.steps ? &guard : at, *target);
    }
}

static void add_block(builder *self, place *at, cw_block *block)
{
    self->is_placed[block->id] = true;
    add_step(self, at, (cw_step){CW_STEP_BLOCK, .block = block});
    if (block->successors.count == 2) {
        add_branch(self, at, block);
    } else if (block->successors.count == 1) {
        add_edge(self, at, block, block->successors.items[0]);
    }
}

static const cw_loop *loop_headed_by(const builder *self, uint32_t id)
{
    const cw_loop *loop =
        id < self->function->blocks.count ? self->result->forest->innermost[id] : NULL;
    return loop && loop->header->id == id ? loop : NULL;
}

static void add_range(builder *self, place *at, uint32_t first, uint32_t end)
{
    for (uint32_t id = first; id < end; id++) {
        cw_block *block = self->function->blocks.items[id];
        if (self->is_placed[id] || !take(&at->pending, block)) {
            continue;
        }
        if (at->pending.count) {
            place guard = enter_guard(self, at, block);
            put(self, &guard.pending, block);
            /* A loop stays with the block that leads to it. */
            uint32_t own_end = id + (loop_headed_by(self, id + 1) ? 2 : 1);
            add_range(self, &guard, id, depth_of(&guard) < MAX_DEPTH ? self->ends[id] : own_end);
            leave(self, at, &guard);
        } else if (loop_headed_by(self, id)) {
            add_loop(self, at, loop_headed_by(self, id));
        } else {
            add_block(self, at, block);
        }
    }
}

cw_structure *cw_find_structure(cw_arena *arena, const cw_function *function,
                                const cw_loop_forest *forest, cw_structure_options options)
{
    uint32_t count = function->blocks.count;
    cw_structure *result = CW_NEW(arena, cw_structure);
    *result = (cw_structure){.has_flag = CW_NEW_ARRAY(arena, bool, count), .forest = forest};
    builder self = {arena,
                    function,
                    options,
                    result,
                    CW_NEW_ARRAY(arena, uint32_t, count),
                    CW_NEW_ARRAY(arena, bool, count)};
    for (uint32_t id = count; id-- > 0;) {
        self.ends[id] = CW_MAX(self.ends[id], id + 1);
        uint32_t anchor = id ? forest->anchors[id]->id : 0;
        self.ends[anchor] = CW_MAX(self.ends[anchor], self.ends[id]);
    }
    place top = {.steps = &result->steps};
    put(&self, &top.pending, cw_entry_of(function));
    add_range(&self, &top, 0, count);
    if (CW_LAST(result->steps)->kind == CW_STEP_RETURN) {
        result->steps.count--;
    }
    return result;
}

const cw_step *cw_common_step(const cw_step *a, const cw_step *b)
{
    if (!a || !b) {
        return a ? a : b;
    }
    while (a->siblings != b->siblings) {
        if (a->depth > b->depth) {
            a = a->parent;
        } else {
            b = b->parent;
        }
    }
    return a->id < b->id ? a : b;
}
