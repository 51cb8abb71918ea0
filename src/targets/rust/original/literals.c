/* clang fills a structure member by member. This makes one value of that. */
#include "targets/rust/original/routine.h"

/* The stores to each member of the whole, if nothing else uses its cell from the first to `last`.
 */
static cw_instruction **find_stores(cw_routine *self, cw_instruction *last, const cw_value *whole)
{
    const cw_source_type *type = cw_source_type_of(self, whole)->element;
    const cw_value *cell = cw_cell_accessed_by(self, last);
    cw_instruction **stores = CW_NEW_ARRAY(self->arena, cw_instruction *, type->members.count);
    uint32_t missing = type->members.count;
    for (cw_instruction *each = last; each && missing; each = each->previous) {
        if (cw_cell_accessed_by(self, each) != cell) {
            continue;
        }
        const cw_member *member = cw_noted(self, cw_source(each, 0))->member;
        if (each->op != CW_OP_STORE || !member || member->type->kind == CW_KIND_POINTER ||
            !cw_is_same_place(self, cw_source(cw_source(each, 0), 0), whole) ||
            stores[member - type->members.items]) {
            return NULL;
        }
        stores[member - type->members.items] = each;
        missing--;
    }
    return missing ? NULL : stores;
}

static void merge_stores(cw_routine *self, cw_instruction *last)
{
    if (!cw_noted(self, cw_source(last, 0))->member || !cw_cell_accessed_by(self, last)) {
        return;
    }
    cw_value *whole = cw_source(cw_source(last, 0), 0);
    cw_instruction **stores = find_stores(self, last, whole);
    if (!stores) {
        return;
    }
    cw_source_function *maker = CW_NEW(self->arena, cw_source_function);
    *maker =
        (cw_source_function){.name = "make_", .result = cw_source_type_of(self, whole)->element};
    cw_builder builder = cw_builder_before(last);
    cw_value *literal = cw_build_typed(self->source, &builder, CW_OP_CALL, maker->result, 0, NULL);
    cw_noted(self, literal)->callee = maker;
    for (uint32_t i = 0; i < maker->result->members.count; i++) {
        CW_PUSH(self->arena, maker->parameters, maker->result->members.items[i].type);
        cw_add_source(literal, cw_source(stores[i], 1));
        if (stores[i] != last) {
            cw_remove(stores[i]);
        }
    }
    last->sources.items[0] = whole;
    last->sources.items[1] = literal;
    merge_stores(self, last);
}

void cw_gather_literals(cw_routine *self)
{
    CW_EACH_VALUE (store, self) {
        if (store->op == CW_OP_STORE) {
            merge_stores(self, store);
        }
    }
    cw_forward_temporaries(self);
    cw_remove_unread(self);
}
