/*
 * A GPU faults on a misaligned access, so the code must check. Most addresses are a pointer
 * argument plus aligned amounts, however a loop steps them, and one check before the launch serves
 * for all.
 */
#include "targets/simd/plan.h"

/* A value and its origin agree in that many low bits. */
typedef struct {
    const cw_value *origin; /* a parameter, or NULL */
    unsigned bits;
    bool is_known;
} residue;

static residue residue_of_sum(const cw_plan *plan, const cw_value *sum, const residue *residues)
{
    residue a = residues[cw_source(sum, 0)->id];
    residue b = residues[cw_source(sum, 1)->id];
    if (!a.origin == !b.origin) {
        return (residue){.is_known = true};
    }
    residue result = a.origin ? a : b;
    const cw_value *amount = cw_source(sum, a.origin ? 1 : 0);
    result.bits = CW_MIN(result.bits, cw_shape_alignment(cw_shape_of(plan, amount)));
    return result;
}

/* Sources that are not known yet come round a loop, and a later sweep takes them in. */
static residue residue_of_phi(const cw_value *phi, const residue *residues)
{
    residue result = residues[phi->id];
    CW_EACH (source, phi->sources) {
        residue other = residues[(*source)->id];
        if (!result.is_known) {
            result = other;
        } else if (other.is_known) {
            result.origin = result.origin == other.origin ? result.origin : NULL;
            result.bits = CW_MIN(result.bits, other.bits);
        }
    }
    return result;
}

static residue residue_of(const cw_plan *plan, const cw_value *value, const residue *residues)
{
    switch (value->op) {
    case CW_OP_ADD: return residue_of_sum(plan, value, residues);
    case CW_OP_PHI: return residue_of_phi(value, residues);
    default: return (residue){cw_pointer_bit(value) ? value : NULL, 64, true};
    }
}

static const residue *find_residues(const cw_plan *plan)
{
    residue *residues = CW_NEW_ARRAY(plan->arena, residue, plan->function->value_count);
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, plan->function->blocks) {
            CW_EACH_INSTRUCTION (value, *block) {
                if (value->type == CW_I64) {
                    residue old = residues[value->id];
                    residue fresh = residues[value->id] = residue_of(plan, value, residues);
                    changed |=
                        !old.is_known || old.origin != fresh.origin || old.bits != fresh.bits;
                }
            }
        }
    }
    return residues;
}

void cw_plan_alignment(cw_plan *plan)
{
    const residue *residues = find_residues(plan);
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (access, *block) {
            if (!cw_is_access(access)) {
                continue;
            }
            residue address = residues[cw_source(access, 0)->id];
            unsigned bits = cw_trailing_zeros(cw_access_size(access));
            if (address.origin && address.bits >= bits) {
                plan->values[access->id].access->is_aligned = true;
                for (unsigned bit = 0; bit < bits; bit++) {
                    plan->layout.aligned_parameters[bit] |= cw_pointer_bit(address.origin);
                }
            }
        }
    }
}
