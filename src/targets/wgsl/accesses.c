/* Takes vectors apart or packs them into words, and expands the atomics that WGSL lacks. */
#include "targets/wgsl/translator.h"

enum { WORD = 4 };

static bool is_native_atomic(const cw_instruction *atomic)
{
    cw_combine combine = atomic->attributes.combine;
    return atomic->type == CW_I32 && combine != CW_COMBINE_MIN_S && combine != CW_COMBINE_MAX_S &&
           combine <= CW_COMBINE_EXCHANGE;
}

static void reshape(cw_instruction *access)
{
    cw_type own = cw_access_type(access);
    bool is_locked = cw_wgsl_is_locked(access);
    bool packs = cw_type_size(own) < WORD || is_locked;
    cw_reshape_access(
        access, packs ? cw_integer_type(8 * CW_MIN(cw_access_size(access), WORD)) : own, is_locked);
}

/* No other thread can see local memory. */
static void swap_plainly(cw_instruction *swap)
{
    cw_builder builder = cw_builder_before(swap);
    cw_value *old = cw_load(&builder, CW_SPACE_LOCAL, swap->type, cw_source(swap, 0));
    cw_value *matches = cw_binary(&builder, CW_OP_EQ, old, cw_source(swap, 1));
    cw_store(&builder, CW_SPACE_LOCAL, cw_source(swap, 0),
             cw_select(&builder, matches, cw_source(swap, 2), old));
    cw_replace(swap, old);
}

void cw_wgsl_legalise_accesses(cw_wgsl *self)
{
    cw_value_list found = cw_find_instructions(self->arena, self->function, CW_OP_ATOMIC);
    while (found.count) {
        cw_instruction *atomic = CW_POP(found);
        if (!is_native_atomic(atomic) || atomic->attributes.space == CW_SPACE_LOCAL) {
            cw_expand_atomic(atomic);
        }
    }
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_is_access(instruction)) {
                CW_PUSH(self->arena, found, instruction);
            }
        }
    }
    CW_EACH (access, found) {
        if ((*access)->op != CW_OP_COMPARE_SWAP) {
            if (cw_access_components(*access) > 1 || cw_wgsl_is_locked(*access)) {
                reshape(*access);
            }
        } else if ((*access)->attributes.space == CW_SPACE_LOCAL) {
            swap_plainly(*access);
        }
    }
    cw_apply_replacements(self->function);
    cw_sort_blocks(self->function);
}
