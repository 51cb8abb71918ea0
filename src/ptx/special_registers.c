/* Special registers (ISA 10). */
#include "ptx/state.h"

enum { RESERVED_SHARED_SIZE = 288 };

typedef cw_value *reader(cw_ptx_lowering *self, uint64_t argument);

static cw_value *read_special(cw_ptx_lowering *self, uint64_t special)
{
    return cw_leaf(self->builder, CW_OP_SPECIAL, CW_I32, special);
}

static cw_value *read_constant(cw_ptx_lowering *self, uint64_t value)
{
    return cw_constant(self->builder, CW_I32, value);
}

static cw_value *read_predicate(cw_ptx_lowering *self, uint64_t value)
{
    return cw_constant(self->builder, CW_I1, value);
}

/* The pattern, moved up to start at this lane. */
static cw_value *read_lanes_from(cw_ptx_lowering *self, uint64_t pattern)
{
    cw_value *bits = read_constant(self, pattern);
    return cw_binary(self->builder, CW_OP_SHL, bits, read_special(self, CW_SPECIAL_LANE));
}

static cw_value *read_other_lanes(cw_ptx_lowering *self, uint64_t pattern)
{
    return cw_not(self->builder, read_lanes_from(self, pattern));
}

/* A cycle is a nanosecond. */
static cw_value *read_clock(cw_ptx_lowering *self, uint64_t shift)
{
    cw_value *clock = cw_leaf(self->builder, CW_OP_CLOCK, CW_I64, 0);
    return shift ? cw_binary_constant(self->builder, CW_OP_SHR_U, clock, shift) : clock;
}

static cw_value *read_shared_size(cw_ptx_lowering *self, uint64_t dynamic_size)
{
    cw_value *static_size = cw_ptx_dynamic_shared_address(self);
    return cw_binary(self->builder, CW_OP_ADD, static_size, read_special(self, dynamic_size));
}

static cw_value *read_group_scratch(cw_ptx_lowering *self, uint64_t offset)
{
    return cw_binary_constant(self->builder, CW_OP_ADD, cw_ptx_group_scratch_address(self), offset);
}

/* Cooperative groups keep their scratch space there. Only a kernel that asks for it has it. */
static cw_value *read_reserved_address(cw_ptx_lowering *self, uint64_t offset)
{
    static const char name[] = "reserved_shared";
    static const cw_ptx_symbol region = {
        .kind = CW_PTX_SYMBOL_VARIABLE,
        .name = {name, sizeof name - 1},
        .layout = {.space = CW_SPACE_SHARED, .alignment = 16, .size = RESERVED_SHARED_SIZE},
        .is_defined = true,
    };
    cw_value *start = cw_ptx_variable_address(self, &region).value;
    return offset ? cw_binary_constant(self->builder, CW_OP_ADD, start, offset) : start;
}

/* Each block is a cluster of its own. A row with several names counts up from its argument. */
static const struct {
    const char *names;
    reader *read;
    uint64_t argument;
} registers[] = {
    {"%tid.x %tid.y %tid.z", read_special, CW_SPECIAL_THREAD_X},
    {"%ntid.x %ntid.y %ntid.z", read_special, CW_SPECIAL_BLOCK_SIZE_X},
    {"%ctaid.x %ctaid.y %ctaid.z", read_special, CW_SPECIAL_BLOCK_X},
    {"%nctaid.x %nctaid.y %nctaid.z", read_special, CW_SPECIAL_GRID_SIZE_X},
    {"%clusterid.x %clusterid.y %clusterid.z", read_special, CW_SPECIAL_BLOCK_X},
    {"%nclusterid.x %nclusterid.y %nclusterid.z", read_special, CW_SPECIAL_GRID_SIZE_X},
    {"%laneid", read_special, CW_SPECIAL_LANE},
    {"%warpid", read_special, CW_SPECIAL_WARP},
    {"%nwarpid", read_constant, 64},
    {"%smid", read_special, CW_SPECIAL_PROCESSOR},
    {"%nsmid", read_special, CW_SPECIAL_PROCESSOR_COUNT},
    {"%gridid", read_special, CW_SPECIAL_LAUNCH_NUMBER},
    {"%envreg1 %envreg2", read_special, CW_SPECIAL_WORKSPACE_HIGH},
    {"%dynamic_smem_size", read_special, CW_SPECIAL_DYNAMIC_SHARED_SIZE},
    {"%total_smem_size", read_shared_size, CW_SPECIAL_DYNAMIC_SHARED_SIZE},
    {"%aggr_smem_size", read_shared_size, CW_SPECIAL_DYNAMIC_SHARED_SIZE},
    {"%reserved_smem_offset_1", read_group_scratch, 0},
    {"%reserved_smem_offset_begin", read_reserved_address, 0},
    {"%reserved_smem_offset_0", read_reserved_address, 0},
    {"%reserved_smem_offset_1", read_reserved_address, 0},
    {"%reserved_smem_offset_end", read_reserved_address, RESERVED_SHARED_SIZE},
    {"%reserved_smem_offset_cap", read_constant, RESERVED_SHARED_SIZE},
    {"%lanemask_eq", read_lanes_from, 1},
    {"%lanemask_ge", read_lanes_from, UINT32_MAX},
    {"%lanemask_gt", read_lanes_from, UINT32_MAX - 1},
    {"%lanemask_lt", read_other_lanes, UINT32_MAX},
    {"%lanemask_le", read_other_lanes, UINT32_MAX - 1},
    {"%clock", read_clock, 0},
    {"%clock64", read_clock, 0},
    {"%clock_hi", read_clock, 32},
    {"%globaltimer", read_clock, 0},
    {"%globaltimer_lo", read_clock, 0},
    {"%globaltimer_hi", read_clock, 32},
    {"%is_explicit_cluster", read_predicate, false},
};

/* Among these are the performance counters, and the environment registers that we do not use. */
static const char zeros[] =
    "%tid.w %ntid.w %ctaid.w %nctaid.w %current_graph_exec "
    "%cluster_ctaid.x %cluster_ctaid.y %cluster_ctaid.z %cluster_ctarank "
    "%pm0 %pm1 %pm2 %pm3 %pm4 %pm5 %pm6 %pm7 "
    "%pm0_64 %pm1_64 %pm2_64 %pm3_64 %pm4_64 %pm5_64 %pm6_64 %pm7_64 "
    "%envreg0 %envreg3 %envreg4 %envreg5 %envreg6 %envreg7 %envreg8 %envreg9 %envreg10 %envreg11 "
    "%envreg12 %envreg13 %envreg14 %envreg15 %envreg16 %envreg17 %envreg18 %envreg19 %envreg20 "
    "%envreg21 %envreg22 %envreg23 %envreg24 %envreg25 %envreg26 %envreg27 %envreg28 %envreg29 "
    "%envreg30 %envreg31";
static const char ones[] =
    "%cluster_nctaid.x %cluster_nctaid.y %cluster_nctaid.z %cluster_nctarank";

cw_value *cw_ptx_special_register(cw_ptx_lowering *self, cw_ptx_word name)
{
    for (size_t i = 0; i < CW_COUNT_OF(registers); i++) {
        int index = cw_ptx_word_index(name, registers[i].names);
        if (index >= 0) {
            return registers[i].read(self, registers[i].argument + (uint64_t)index);
        }
    }
    bool is_one = cw_ptx_word_index(name, ones) >= 0;
    if (is_one || cw_ptx_word_index(name, zeros) >= 0) {
        return read_constant(self, is_one);
    }
    return NULL;
}
