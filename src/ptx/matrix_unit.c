#include "ptx/fragments.h"

void cw_ptx_synchronise_warp(cw_builder *builder)
{
    cw_unary(builder, CW_OP_WARP_SYNC, cw_constant(builder, CW_I32, UINT32_MAX));
}

static cw_matrix_job job_for(cw_matrix_action action, unsigned bands, unsigned steps)
{
    cw_matrix_job job = {.packed = 0};
    job.slots[0] = CW_SLOT_A;
    job.slots[1] = CW_SLOT_B;
    job.slots[2] = CW_SLOT_C;
    job.slots[3] = CW_SLOT_D;
    job.action = action;
    job.a_bands = bands;
    job.steps = steps;
    return job;
}

static void put(cw_builder *builder, unsigned slot, cw_value *const *registers, unsigned count)
{
    for (unsigned i = 0; i < count;
         i++, slot += cw_type_size(registers[0]->type) / sizeof(uint32_t)) {
        cw_build(builder, CW_OP_MATRIX_PUT, CW_VOID, (cw_attributes){.immediate = slot}, 1,
                 &registers[i]);
    }
}

static void run(cw_builder *builder, cw_matrix_job job, cw_value *address, cw_value *stride)
{
    cw_ptx_synchronise_warp(builder);
    cw_build(builder, CW_OP_MATRIX, CW_VOID, (cw_attributes){.immediate = job.packed}, 2,
             (cw_value *[]){address, stride});
    cw_ptx_synchronise_warp(builder);
}

static void get(cw_builder *builder, cw_type type, cw_value **registers, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        registers[i] = cw_leaf(builder, CW_OP_MATRIX_GET, type,
                               CW_SLOT_D + (i * cw_type_size(type) / sizeof(uint32_t)));
    }
}

static void get_fragment(cw_builder *builder, cw_ptx_fragment *fragment)
{
    get(builder, cw_ptx_ir_type(cw_ptx_fragment_register_type(fragment)), fragment->registers,
        cw_ptx_fragment_register_count(fragment));
}

bool cw_ptx_multiply_in_unit(cw_builder *builder, cw_ptx_product_mode mode,
                             const cw_ptx_fragment *a, const cw_ptx_fragment *b,
                             const cw_ptx_fragment *c, cw_ptx_fragment *d)
{
    if (a->element.kind == CW_ELEMENT_B1 || mode.rounding != CW_ROUND_NEAREST) {
        return false;
    }
    cw_matrix_job job = job_for(CW_MATRIX_MULTIPLY, cw_ptx_tiles_down(a), cw_ptx_tiles_across(a));
    job.b_bands = cw_ptx_tiles_down(b);
    job.a_element = a->element.kind;
    job.b_element = b->element.kind;
    job.c_element = c->element.kind;
    job.d_element = d->element.kind;
    job.saturates = mode.saturates;
    put(builder, CW_SLOT_A, a->registers, cw_ptx_fragment_register_count(a));
    put(builder, CW_SLOT_B, b->registers, cw_ptx_fragment_register_count(b));
    put(builder, CW_SLOT_C, c->registers, cw_ptx_fragment_register_count(c));
    cw_value *nowhere = cw_constant(builder, CW_I64, 0);
    run(builder, job, nowhere, cw_constant(builder, CW_I32, 0));
    get_fragment(builder, d);
    return true;
}

void cw_ptx_load_in_unit(cw_builder *builder, cw_value *start, cw_value *stride, bool is_transposed,
                         cw_ptx_fragment *fragment)
{
    cw_matrix_job job = job_for(CW_MATRIX_LOAD_A + (unsigned)fragment->role,
                                cw_ptx_tiles_down(fragment), cw_ptx_tiles_across(fragment));
    job.a_element = fragment->element.kind;
    job.is_transposed = is_transposed;
    run(builder, job, start, stride);
    get_fragment(builder, fragment);
}

void cw_ptx_load_tiles_in_unit(cw_builder *builder, cw_value *address, bool is_transposed,
                               unsigned count, cw_value **tiles)
{
    cw_matrix_job job = job_for(CW_MATRIX_LOAD_TILES, 1, count);
    job.is_transposed = is_transposed;
    put(builder, CW_SLOT_A, &address, 1);
    cw_value *zero = cw_constant(builder, CW_I32, 0);
    run(builder, job,
        cw_build(builder, CW_OP_TO_GENERIC, CW_I64, (cw_attributes){.space = CW_SPACE_SHARED}, 1,
                 &zero),
        zero);
    get(builder, CW_I32, tiles, count);
}
