/*
 * Where each thread walks its own row or structure, one field is a gather, but four neighbouring
 * fields are one short access for each lane and a transposition. Where the structures are packed,
 * they are no gather at all.
 */
#include "targets/simd/plan.h"

enum { FARTHEST = 64 }; /* accesses to look ahead */

typedef struct {
    const cw_instruction *instruction;
    int64_t position; /* in elements from the first access */
} field;

static cw_access_plan *plan_of(const cw_plan *plan, const cw_instruction *access)
{
    return plan->values[access->id].access;
}

static bool is_candidate(const cw_plan *plan, const cw_instruction *instruction)
{
    const cw_access_plan *access = plan_of(plan, instruction);
    if ((instruction->op != CW_OP_LOAD && instruction->op != CW_OP_STORE) ||
        instruction->attributes.order != CW_ORDER_WEAK || access->components != 1 ||
        access->maker || access->kind == CW_ACCESS_SCALARS) {
        return false;
    }

    return access->kind == CW_ACCESS_LANES ||
           cw_span_of_run(instruction, access, 0).count > access->run;
}

/* Whether one must not be moved past the other. */
static bool conflicts(const cw_instruction *access, const cw_instruction *other)
{
    if (!cw_is_access(other) || other->attributes.order != CW_ORDER_WEAK) {
        return cw_has_effect(other) || cw_is_access(other);
    }
    cw_space a = access->attributes.space;
    cw_space b = other->attributes.space;
    bool may_overlap = a == b || a == CW_SPACE_GENERIC || b == CW_SPACE_GENERIC ||
                       (a <= CW_SPACE_CONSTANT && b <= CW_SPACE_CONSTANT);
    return may_overlap && (access->op != CW_OP_LOAD || other->op != CW_OP_LOAD);
}

/* Whether it is an access like the first, a whole number of elements away. */
static bool find_position(const cw_plan *plan, const cw_instruction *first,
                          const cw_instruction *other, int64_t *position)
{
    if (other->op != first->op || other->attributes.space != first->attributes.space ||
        cw_access_type(other) != cw_access_type(first) || !is_candidate(plan, other)) {
        return false;
    }
    cw_access_plan a = cw_keep_address_whole(cw_source(first, 0));
    cw_access_plan b = cw_keep_address_whole(cw_source(other, 0));
    int64_t size = cw_access_size(first);
    *position = (b.constant - a.constant) / size;
    return a.terms[0].value == b.terms[0].value && (b.constant - a.constant) % size == 0;
}

/* The accesses that could join the first, in order, up to the first obstacle. */
static uint32_t find_fields(const cw_plan *plan, const cw_instruction *first, field *fields)
{
    uint32_t count = 0;
    uint32_t seen = 0;
    for (const cw_instruction *at = first; at && seen < FARTHEST; at = at->next) {
        field found = {.instruction = at};
        bool is_field = find_position(plan, first, at, &found.position);
        for (uint32_t i = 0; is_field && i < count; i++) {
            is_field = fields[i].position != found.position;
        }
        if (is_field) {
            fields[count++] = found;
        } else if (conflicts(first, at)) {
            break;
        }
        seen += cw_is_access(at);
    }
    return count;
}

static const field *field_at(const field *fields, uint32_t count, int64_t position)
{
    for (const field *each = fields; each < fields + count; each++) {
        if (each->position == position) {
            return each;
        }
    }
    return NULL;
}

static void merge_from(cw_plan *plan, const cw_instruction *first)
{
    field fields[FARTHEST];
    uint32_t count = find_fields(plan, first, fields);
    int64_t low = 0;
    while (field_at(fields, count, low - 1) && low > 1 - CW_MAX_COMPONENTS) {
        low--;
    }
    const field *members[CW_MAX_COMPONENTS];
    const field *maker = fields;
    uint32_t length = 0;
    for (; length < CW_MAX_COMPONENTS && (members[length] = field_at(fields, count, low + length));
         length++) {
        maker = first->op == CW_OP_STORE ? CW_MAX(maker, members[length]) : maker;
    }
    if (length < 2) {
        return;
    }
    cw_access_plan merged = cw_plan_access(plan, maker->instruction, length,
                                           (low - maker->position) * cw_access_size(first));
    for (uint32_t i = 0; i < length; i++) {
        merged.members[i] = members[i]->instruction;
        plan_of(plan, members[i]->instruction)->maker = maker->instruction;
    }
    *plan_of(plan, maker->instruction) = merged;
}

void cw_plan_merges(cw_plan *plan)
{
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_candidate(plan, instruction)) {
                merge_from(plan, instruction);
            }
        }
    }
}
