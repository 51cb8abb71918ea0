#include "ir/edit.h"

#include <assert.h>
#include <string.h>

#include "ir/builder.h"

void cw_insert(cw_block *block, cw_instruction *before, cw_instruction *instruction)
{
    instruction->block = block;
    instruction->next = before;
    instruction->previous = before ? before->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(before ? &before->previous : &block->last) = instruction;
}

void cw_remove(cw_instruction *instruction)
{
    cw_block *block = instruction->block;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
    instruction->block = NULL;
}

void cw_replace(cw_instruction *instruction, cw_value *replacement)
{
    assert(instruction != replacement && instruction->type == replacement->type);
    instruction->replacement = replacement;
    cw_remove(instruction);
}

cw_value *cw_resolve(cw_value *value)
{
    cw_value *last = value;
    while (last->replacement) {
        last = last->replacement;
    }
    /* Shorten the chain, so that many users of it do not each walk it. */
    while (value != last) {
        cw_value *next = value->replacement;
        value->replacement = last;
        value = next;
    }
    return last;
}

void cw_resolve_sources(cw_instruction *instruction)
{
    CW_EACH (source, instruction->sources) {
        *source = cw_resolve(*source);
    }
}

void cw_apply_replacements(cw_function *function)
{
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_resolve_sources(instruction);
        }
    }
}

static uint32_t index_of(const cw_block_list *list, const cw_block *block)
{
    uint32_t index = 0;
    while (index < list->count && list->items[index] != block) {
        index++;
    }
    assert(index < list->count);
    return index;
}

uint32_t cw_predecessor_index(const cw_block *block, const cw_block *predecessor)
{
    return index_of(&block->predecessors, predecessor);
}

void cw_add_edge(cw_block *from, cw_block *to)
{
    cw_arena *arena = from->function->program->arena;
    CW_PUSH(arena, from->successors, to);
    CW_PUSH(arena, to->predecessors, from);
}

static void remove_predecessor(cw_block *block, const cw_block *predecessor)
{
    uint32_t index = cw_predecessor_index(block, predecessor);
    cw_block *moved = CW_POP(block->predecessors);
    block->predecessors.items[index] = moved;
    for (cw_instruction *phi = block->first; phi && phi->op == CW_OP_PHI; phi = phi->next) {
        cw_value *source = CW_POP(phi->sources);
        phi->sources.items[index] = source;
    }
}

void cw_remove_edge(cw_block *from, cw_block *to)
{
    remove_predecessor(to, from);
    uint32_t index = index_of(&from->successors, to);
    cw_block *moved = CW_POP(from->successors);
    from->successors.items[index] = moved;
}

void cw_redirect_edge(cw_block *from, cw_block *to, cw_block *new_to)
{
    remove_predecessor(to, from);
    from->successors.items[index_of(&from->successors, to)] = new_to;
    CW_PUSH(from->function->program->arena, new_to->predecessors, from);
}

cw_block *cw_split_edge(cw_block *from, cw_block *to)
{
    cw_arena *arena = from->function->program->arena;
    cw_block *middle = cw_add_block(from->function);
    from->successors.items[index_of(&from->successors, to)] = middle;
    to->predecessors.items[cw_predecessor_index(to, from)] = middle;
    CW_PUSH(arena, middle->predecessors, from);
    CW_PUSH(arena, middle->successors, to);
    cw_builder builder = {.block = middle, .location = from->last->location};
    cw_leaf(&builder, CW_OP_JUMP, CW_VOID, 0);
    return middle;
}

void cw_move_successors(cw_block *from, cw_block *to)
{
    assert(to->successors.count == 0);
    to->successors = from->successors;
    from->successors = (cw_block_list){0};
    CW_EACH (successor, to->successors) {
        (*successor)->predecessors.items[cw_predecessor_index(*successor, from)] = to;
    }
}

cw_block *cw_split_block(cw_instruction *first)
{
    cw_block *head = first->block;
    cw_block *tail = cw_add_block(head->function);
    for (cw_instruction *instruction = first, *next; instruction; instruction = next) {
        next = instruction->next;
        cw_remove(instruction);
        cw_insert(tail, NULL, instruction);
    }
    cw_move_successors(head, tail);
    return tail;
}

void cw_renumber_values(cw_function *function)
{
    function->value_count = 0;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            instruction->id = function->value_count++;
        }
    }
}

cw_instruction *cw_after_phis(const cw_block *block)
{
    cw_instruction *instruction = block->first;
    while (instruction && instruction->op == CW_OP_PHI) {
        instruction = instruction->next;
    }
    return instruction;
}

static cw_block_list copy_edges(cw_arena *arena, const cw_block_list *edges, cw_block **copies)
{
    cw_block_list list = {0};
    CW_EACH (block, *edges) {
        CW_PUSH(arena, list, copies[(*block)->id]);
    }
    return list;
}

cw_block **cw_copy_blocks(cw_function *function, const cw_function *source)
{
    assert(function != source);
    cw_arena *arena = function->program->arena;
    cw_arena *scratch = cw_arena_child(arena);
    cw_block **blocks = CW_NEW_ARRAY(arena, cw_block *, source->blocks.count);
    cw_value **values = CW_NEW_ARRAY(scratch, cw_value *, source->value_count);
    CW_EACH (block, source->blocks) {
        cw_builder builder = cw_builder_at_end(blocks[(*block)->id] = cw_add_block(function));
        CW_EACH_INSTRUCTION (old, *block) {
            builder.location = old->location;
            values[old->id] = cw_build(&builder, old->op, old->type, old->attributes,
                                       old->sources.count, old->sources.items);
        }
    }
    CW_EACH (block, source->blocks) {
        cw_block *copy = blocks[(*block)->id];
        copy->predecessors = copy_edges(arena, &(*block)->predecessors, blocks);
        copy->successors = copy_edges(arena, &(*block)->successors, blocks);
        CW_EACH_INSTRUCTION (instruction, copy) {
            CW_EACH (operand, instruction->sources) {
                *operand = values[(*operand)->id];
            }
        }
    }
    cw_arena_destroy(scratch);
    return blocks;
}

cw_block *cw_copy_block(const cw_block *block, cw_value **values)
{
    cw_builder builder = cw_builder_at_end(cw_add_block(block->function));
    CW_EACH_INSTRUCTION (old, block) {
        builder.location = old->location;
        cw_value *copy = cw_build(&builder, old->op, old->type, old->attributes, old->sources.count,
                                  old->sources.items);
        CW_EACH (source, copy->sources) {
            *source = values[(*source)->id];
        }
        values[old->id] = copy;
    }
    return builder.block;
}
