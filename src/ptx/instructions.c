/* From an instruction to its row, and the taking of its modifiers. */
#include "ptx/state.h"

const cw_ptx_row *const cw_ptx_tables[] = {
    cw_ptx_integer_instructions,
    cw_ptx_bit_instructions,
    cw_ptx_float_instructions,
    cw_ptx_compare_instructions,
    cw_ptx_convert_instructions,
    cw_ptx_move_instructions,
    cw_ptx_memory_instructions,
    cw_ptx_atomic_instructions,
    cw_ptx_collective_instructions,
    cw_ptx_control_instructions,
    cw_ptx_half_instructions,
    cw_ptx_async_instructions,
    cw_ptx_matrix_instructions,
    cw_ptx_video_instructions,
    cw_ptx_texture_instructions,
    cw_ptx_surface_instructions,
    NULL,
};

const cw_ptx_family cw_ptx_missing_families[] = {
    {"the matrix instructions of sm_90 and later", "stmatrix wgmma tcgen05"},
    {"tensor maps", "tensormap"},
    {"clusters", "mapa getctarank clusterlaunchcontrol"},
    {"accesses to the memory of several devices", "multimem"},
    {0},
};

const char cw_ptx_missing_modifiers[] =
    "async bulk cluster proxy mbarrier_init tensormap unified sync_restrict::shared::cta "
    "sync_restrict::shared::cluster expect_tx complete_tx 2dms a2dms block_scale "
    "kind::f8f6f4 m16n16 m8n16";

typedef CW_ARRAY(const cw_ptx_row *) row_list;

cw_map cw_ptx_index_opcodes(cw_arena *arena)
{
    cw_map opcodes = {.arena = arena};
    for (size_t i = 0; cw_ptx_tables[i]; i++) {
        for (const cw_ptx_row *row = cw_ptx_tables[i]; row->opcode; row++) {
            void **slot = cw_map_slot(&opcodes, row->opcode, strlen(row->opcode));
            *slot = *slot ? *slot : CW_NEW(arena, row_list);
            CW_PUSH(arena, *(row_list *)*slot, row);
        }
    }
    return opcodes;
}

bool cw_ptx_is_for_sm_1x(const cw_ptx_lowering *self)
{
    unsigned architecture = self->function->symbol->unit->architecture;
    return architecture > 0 && architecture < 20;
}

static bool is_taken(const cw_ptx_lowering *self, uint32_t index)
{
    return (self->taken_modifiers >> index) & 1;
}

int cw_ptx_take_one_of(cw_ptx_lowering *self, const char *choices)
{
    for (uint32_t i = 0; i < self->instruction->modifiers.count; i++) {
        cw_ptx_word word = self->instruction->modifiers.items[i].word;
        int choice = is_taken(self, i) ? -1 : cw_ptx_word_index(word, choices);
        if (choice >= 0) {
            self->taken_modifiers |= 1U << i;
            return choice;
        }
    }
    return -1;
}

bool cw_ptx_take(cw_ptx_lowering *self, const char *modifier)
{
    return cw_ptx_take_one_of(self, modifier) >= 0;
}

int cw_ptx_require_one_of(cw_ptx_lowering *self, const char *choices)
{
    int choice = cw_ptx_take_one_of(self, choices);
    if (choice < 0) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it needs %s: %s",
                    strchr(choices, ' ') ? "one of these modifiers" : "this modifier", choices);
    }
    return CW_MAX(choice, 0);
}

static int next_type_index(const cw_ptx_lowering *self)
{
    for (uint32_t i = 0; i < self->instruction->modifiers.count; i++) {
        if (self->instruction->modifiers.items[i].type && !is_taken(self, i)) {
            return (int)i;
        }
    }
    return -1;
}

cw_ptx_type cw_ptx_next_type(const cw_ptx_lowering *self)
{
    int index = next_type_index(self);
    return index < 0 ? 0 : self->instruction->modifiers.items[index].type;
}

/* Packed formats that are newer than the types that we know. */
static bool fail_for_newer_type(cw_ptx_lowering *self)
{
    static const char newer[] = "e2m1x2 e2m3x2 e3m2x2 ue8m0x2 e4m3x4 e5m2x4 e2m1x4 e2m3x4 e3m2x4 "
                                "s2f6x2";
    CW_EACH (modifier, self->instruction->modifiers) {
        if (cw_ptx_word_index(modifier->word, newer) >= 0) {
            cw_ptx_fail(self, CW_UNSUPPORTED, "the type .%.*s is not implemented",
                        CW_PTX_WORD(modifier->word));
            return true;
        }
    }
    return false;
}

static void fail_for_type(cw_ptx_lowering *self)
{
    cw_ptx_type type = cw_ptx_next_type(self);
    if (fail_for_newer_type(self)) {
        return;
    }
    if (type) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it does not take the type .%s", cw_ptx_type_name(type));
    } else {
        cw_ptx_fail(self, CW_INVALID_PTX, "a type is missing");
    }
}

cw_ptx_type cw_ptx_take_type(cw_ptx_lowering *self, cw_ptx_type allowed)
{
    int index = next_type_index(self);
    cw_ptx_type type = cw_ptx_next_type(self);
    if (index < 0 || !(type & allowed)) {
        fail_for_type(self);
        return allowed & -allowed;
    }
    self->taken_modifiers |= 1U << index;
    return type;
}

static void fail_for_opcode(cw_ptx_lowering *self)
{
    for (const cw_ptx_family *family = cw_ptx_missing_families; family->name; family++) {
        if (cw_ptx_word_index(self->instruction->opcode, family->opcodes) >= 0) {
            cw_ptx_fail(self, CW_UNSUPPORTED, "%s are not implemented", family->name);
            return;
        }
    }
    cw_ptx_fail(self, CW_INVALID_PTX, "there is no such instruction");
}

/* What a handler made of an instruction with such a modifier is beside the point. */
static void explain_unimplemented_modifier(cw_ptx_lowering *self)
{
    for (uint32_t i = 0; i < self->instruction->modifiers.count; i++) {
        cw_ptx_word word = self->instruction->modifiers.items[i].word;
        if (!is_taken(self, i) && cw_ptx_word_index(word, cw_ptx_missing_modifiers) >= 0) {
            self->function->program->diagnostic->status = CW_OK;
            cw_ptx_fail(self, CW_UNSUPPORTED, ".%.*s is not implemented", CW_PTX_WORD(word));
            return;
        }
    }
}

static void check_leftovers(cw_ptx_lowering *self)
{
    const cw_ptx_instruction *instruction = self->instruction;
    for (uint32_t i = 0; i < instruction->modifiers.count; i++) {
        if (!is_taken(self, i)) {
            explain_unimplemented_modifier(self);
            cw_ptx_fail(self, CW_INVALID_PTX, "it does not take .%.*s here",
                        CW_PTX_WORD(instruction->modifiers.items[i].word));
        }
    }
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        if (!((self->used_operands >> i) & 1)) {
            cw_ptx_fail_at(self, &instruction->operands.items[i], CW_INVALID_PTX,
                           "it has too many operands");
        }
    }
    if (cw_ptx_has_second_result(self) && !self->wrote_second_result) {
        cw_ptx_fail_at(self, &instruction->operands.items[0], CW_INVALID_PTX,
                       "it has only one result");
    }
}

void cw_ptx_dispatch(cw_ptx_lowering *self)
{
    cw_ptx_word opcode = self->instruction->opcode;
    const row_list *rows =
        cw_map_get(&self->function->program->opcodes, opcode.text, opcode.length);
    if (!rows) {
        fail_for_opcode(self);
        return;
    }
    CW_EACH (modifier, self->instruction->modifiers) {
        if (modifier->type == CW_PTX_F64 && self->function->symbol->unit->narrows_doubles) {
            cw_ptx_fail(self, CW_UNSUPPORTED,
                        "the target 'map_f64_to_f32' is not implemented for .f64");
        }
    }
    cw_ptx_type type = cw_ptx_next_type(self);
    CW_EACH (entry, *rows) {
        const cw_ptx_row *row = *entry;
        if (!row->types || (row->types & type)) {
            self->type = row->types ? cw_ptx_take_type(self, row->types) : 0;
            self->variant = row->variant;
            row->lower(self);
            check_leftovers(self);
            return;
        }
    }
    fail_for_type(self);
    explain_unimplemented_modifier(self);
}
