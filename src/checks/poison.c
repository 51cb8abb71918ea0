/*
 * Correct kernels load padding and the unused ends of tiles all the time. So an undefined value is
 * followed, bit by bit, and reported only when it decides something or becomes a result. A thread
 * is traced from the first such value on, and until then pays nothing.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/threads.h"
#include "devices/vm/arithmetic.h"
#include "ir/names.h"

/* The vm's slots grow at a call, and these with them. */
static cw_poison *poisons_of(cw_vm_thread *thread)
{
    cw_thread_notes *notes = cw_notes_of(thread);
    size_t count = thread->stack->slot_capacity;
    if (notes->poison_count < count) {
        notes->poisons = cw_check_resize(notes->poisons, count, sizeof *notes->poisons);
        memset(notes->poisons + notes->poison_count, 0,
               (count - notes->poison_count) * sizeof *notes->poisons);
        notes->poison_count = count;
    }
    return notes->poisons + (thread->slots - thread->stack->slots);
}

static cw_poison source_poison(cw_vm_thread *thread, uint32_t index)
{
    return thread->is_traced ? poisons_of(thread)[thread->step->sources[index]] : (cw_poison){0};
}

static void give(cw_vm_thread *thread, uint32_t slot, cw_poison poison)
{
    thread->is_traced |= poison.bits != 0;
    if (thread->is_traced) {
        poisons_of(thread)[slot] = poison;
    }
}

void cw_clear_poison(cw_vm_thread *thread)
{
    cw_thread_notes *notes = cw_notes_of(thread);
    if (thread->is_traced) {
        memset(notes->poisons, 0, notes->poison_count * sizeof *notes->poisons);
        notes->spill = NULL;
        free(notes->local_poisons);
        notes->local_poisons = NULL;
    }
}

/* Reports */

static void report(const cw_vm_thread *user, cw_poison poison, const char *use)
{
    const cw_vm_step *source = poison.source;
    cw_check_kind kind = source->op == CW_OP_SHUFFLE ? CW_FINDS_MASK : CW_FINDS_UNINITIALISED;
    if (!cw_is_news(kind, cw_site_of(user, source), 0)) {
        return;
    }
    const cw_vm_thread *reader = &user->block->threads[poison.thread];
    cw_finding finding = {kind, cw_place_of(reader, source), .other_role = use};
    if (source != user->step) {
        finding.other = cw_place_of(user, user->step);
    }
    if (kind == CW_FINDS_MASK) {
        cw_report_finding(&finding, "shuffle reads lane %" PRIu64 ", which takes no part in it",
                          poison.address);
        return;
    }
    reader = reader->stack ? reader : user;
    cw_space space = cw_vm_space_of(reader, poison.address);
    finding.object = cw_object_near(reader, space, poison.address);
    finding.address = poison.address;
    finding.size = cw_vm_access_size(source);
    cw_report_finding(&finding, "%s of %" PRIu64 " uninitialised byte%s in %s memory",
                      cw_site_at(finding.place.site)->action, finding.size, cw_plural(finding.size),
                      cw_name_of(cw_space_names, space));
}

/* Thrust and CUB merge on past the ends of their tiles, and throw away what comes of it. */
static bool is_libraries_own(const cw_vm_thread *thread, const cw_poison *poison)
{
    const char *kernel = cw_kernel_of(cw_vm_grid_of(thread)->code->program)->name;
    return (cw_starts_with(kernel, "_ZN6thrust") || cw_starts_with(kernel, "_ZN3cub")) &&
           cw_vm_space_of(thread, poison->address) == CW_SPACE_SHARED;
}

static void use_source(cw_vm_thread *thread, uint32_t index, const char *use)
{
    cw_poison *poison = &poisons_of(thread)[thread->step->sources[index]];
    if (poison->bits && !is_libraries_own(thread, poison)) {
        report(thread, *poison, use);
    }
    poison->bits = 0;
}

/* Memory */

void cw_load_poison(cw_vm_thread *thread, uint64_t address, uint64_t unwritten, bool may_be_padding)
{
    const cw_vm_step *step = thread->step;
    bool is_use = step->op != CW_OP_LOAD && step->origin->attributes.combine != CW_COMBINE_EXCHANGE;
    for (uint32_t i = 0; i < step->components; i++) {
        uint64_t bits = 0;
        for (uint32_t bit = 0; bit < step->bits; bit += 8, unwritten >>= 1) {
            bits |= (unwritten & 1) * 0xff << bit;
        }
        cw_poison poison = {0, address, step, (uint16_t)thread->index, may_be_padding};
        const cw_poison *stored =
            bits ? cw_poison_at(thread, address + (i * step->bits / 8), false) : NULL;
        poison = stored && stored->source ? *stored : poison;
        poison.bits = cw_is_checked(CW_FINDS_UNINITIALISED) ? bits : 0;
        if (poison.bits && is_use) {
            report(thread, poison, "the value is used here");
            poison.bits = 0;
        }
        give(thread, step->result + i, poison);
    }
}

/* A struct is stored a piece at a time, all on one line. */
static bool has_sibling(const cw_instruction *store)
{
    CW_EACH_INSTRUCTION (other, store->block) {
        if (other != store && other->op == CW_OP_STORE &&
            other->location.line == store->location.line) {
            return true;
        }
    }
    return false;
}

uint64_t cw_store_poison(cw_vm_thread *thread, cw_space space, uint64_t address)
{
    const cw_vm_step *step = thread->step;
    uint64_t undefined = 0;
    cw_poison whole = {0};
    uint64_t whole_address = 0;
    for (uint32_t i = 0, byte = 0; i < step->components; i++) {
        cw_poison poison = source_poison(thread, 1 + i);
        for (uint32_t bit = 0; bit < step->bits; bit += 8, byte++) {
            undefined |= (uint64_t)((poison.bits >> bit & 0xff) == 0xff) << byte;
        }
        if (poison.bits && space >= CW_SPACE_SHARED) {
            *cw_poison_at(thread, address + (i * step->bits / 8), true) = poison;
        }
        bool is_excused =
            poison.may_be_padding && (step->components > 1 || has_sibling(step->origin));
        if (poison.bits == cw_low_bits(step->bits) && !is_excused) {
            whole = poison;
            whole_address = address + (i * step->bits / 8);
        }
    }
    if (whole.bits && space == CW_SPACE_LOCAL) {
        cw_thread_notes *notes = cw_notes_of(thread);
        notes->spill = step;
        notes->spill_address = whole_address;
    } else if (whole.bits && space < CW_SPACE_SHARED) {
        report(thread, whole, "the value is stored here");
        return 0;
    }
    return undefined;
}

static void check_printing(cw_vm_thread *thread)
{
    cw_thread_notes *notes = cw_notes_of(thread);
    if (notes->spill &&
        notes->spill->origin->location.line == thread->step->origin->location.line &&
        notes->spill_address >= cw_vm_source(thread, 1)) {
        const cw_poison *poison = cw_poison_at(thread, notes->spill_address, false);
        if (poison && poison->source) {
            report(thread, *poison, "the value is printed here");
        }
    }
    notes->spill = NULL;
}

/* Arithmetic */

/* The undefined bits of an integer result, or all ones if there is no finer rule. */
static uint64_t spread(const cw_vm_step *step, const uint64_t *values, const uint64_t *bits)
{
    uint64_t either = bits[0] | bits[1];
    bool is_by_zero = (!bits[0] && !values[0]) || (!bits[1] && !values[1]);
    switch (step->op) {
    case CW_OP_AND: return either & (values[0] | bits[0]) & (values[1] | bits[1]);
    case CW_OP_OR: return either & (~values[0] | bits[0]) & (~values[1] | bits[1]);
    case CW_OP_XOR: return either;
    case CW_OP_ADD:
    case CW_OP_SUB: return either | (0 - either);
    case CW_OP_MUL: return is_by_zero ? 0 : either | (0 - either);
    case CW_OP_EQ:
    case CW_OP_NE: return (values[0] ^ values[1]) & ~either ? 0 : UINT64_MAX;
    case CW_OP_SELECT:
        if (!bits[0]) {
            return bits[values[0] ? 1 : 2];
        }
        return values[1] != values[2] || bits[1] || bits[2] ? UINT64_MAX : 0;
    case CW_OP_SHL:
    case CW_OP_SHR_S:
    case CW_OP_SHR_U: return bits[1] ? UINT64_MAX : cw_vm_integer(step, bits[0], values[1], 0);
    case CW_OP_PERMUTE_BYTES:
        return bits[2] ? UINT64_MAX : cw_vm_integer(step, bits[0], bits[1], values[2]);
    case CW_OP_REVERSE_BITS:
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U:
    case CW_OP_TRUNCATE: return cw_vm_integer(step, bits[0], 0, 0);
    default: return UINT64_MAX;
    }
}

static bool only_moves_bits(cw_op op)
{
    return op == CW_OP_SELECT || op == CW_OP_SHL || op == CW_OP_SHR_U || op == CW_OP_OR ||
           op == CW_OP_AND || op == CW_OP_PERMUTE_BYTES || op == CW_OP_EXTEND_U ||
           op == CW_OP_TRUNCATE;
}

static void trace_arithmetic(cw_vm_thread *thread, cw_poison *poisons)
{
    const cw_vm_step *step = thread->step;
    uint64_t values[3] = {0};
    uint64_t bits[3] = {0};
    const cw_poison *cause = NULL;
    for (uint32_t i = step->origin->sources.count; i-- > 0;) {
        values[i] = cw_vm_source(thread, i);
        bits[i] = poisons[step->sources[i]].bits;
        cause = bits[i] ? &poisons[step->sources[i]] : cause;
    }
    cw_poison *result = &poisons[step->result];
    if (!cause) {
        result->bits = 0;
        return;
    }
    *result =
        step->op == CW_OP_SELECT && !bits[0] ? poisons[step->sources[values[0] ? 1 : 2]] : *cause;
    result->bits = spread(step, values, bits) & cw_low_bits(step->bits);
    result->may_be_padding &= only_moves_bits(step->op);
}

static void trace_effect(cw_vm_thread *thread, cw_poison *poisons)
{
    const cw_vm_step *step = thread->step;
    if (cw_op_is(step->op, CW_WARP_WIDE)) {
        use_source(thread, 0, "the value is the mask here");
        return;
    }
    bool is_call = step->op == CW_OP_CALL || step->op == CW_OP_RETURN;
    uint32_t count = step->op == CW_OP_CALL_INDIRECT ? 1 : step->origin->sources.count;
    for (uint32_t i = 0; !is_call && i < count; i++) {
        use_source(thread, i, "the value is used here");
    }
    if (step->op == CW_OP_SERVICE && step->immediate == CW_SERVICE_PRINTF) {
        check_printing(thread);
    }
    if (step->origin->type != CW_VOID) {
        poisons[step->result].bits = 0;
    }
}

void cw_trace_poison(cw_vm_thread *thread)
{
    const cw_vm_step *step = thread->step;
    cw_poison *poisons = poisons_of(thread);
    switch (step->action) {
    case CW_VM_CONSTANT: poisons[step->result].bits = 0; break;
    case CW_VM_COPY: poisons[step->result] = poisons[step->sources[0]]; break;
    case CW_VM_INTEGER:
    case CW_VM_FLOAT:
    case CW_VM_QUERY: trace_arithmetic(thread, poisons); break;
    case CW_VM_LOAD:
    case CW_VM_STORE: use_source(thread, 0, "the value decides an address here"); break;
    case CW_VM_BRANCH: use_source(thread, 0, "the value decides a branch here"); break;
    case CW_VM_EFFECT: trace_effect(thread, poisons); break;
    default: break;
    }
}

/* Warps */

static cw_poison shuffled(cw_vm_warp *warp, cw_vm_thread *thread, uint32_t peers)
{
    uint64_t lane = cw_vm_source(thread, 2) % CW_WARP_SIZE;
    cw_poison choice = source_poison(thread, 2);
    if (choice.bits) {
        choice.bits = UINT32_MAX;
        return choice;
    }
    if (peers >> lane & 1) {
        return source_poison(&warp->threads[lane], 1);
    }
    return (cw_poison){cw_is_checked(CW_FINDS_MASK) ? UINT32_MAX : 0, lane, thread->step,
                       (uint16_t)thread->index, false};
}

void cw_exchange_poison(cw_vm_warp *warp, uint32_t peers)
{
    cw_op op = warp->threads[__builtin_ctz(peers)].step->op;
    cw_poison combined = {0};
    CW_VM_EACH_BIT (lane, op == CW_OP_SHUFFLE ? 0 : peers) {
        cw_poison own = source_poison(&warp->threads[lane], 1);
        if (own.bits) {
            own.bits = op == CW_OP_BALLOT ? combined.bits | UINT64_C(1) << lane : UINT32_MAX;
            combined = own;
        }
    }
    CW_VM_EACH_BIT (lane, peers) {
        cw_vm_thread *thread = &warp->threads[lane];
        give(thread, thread->step->result,
             op == CW_OP_SHUFFLE ? shuffled(warp, thread, peers) : combined);
    }
}
