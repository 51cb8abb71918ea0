#include "targets/llvm/llvm.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_LANES = 1024 };

cw_llvm_writer cw_llvm_writer_create(cw_arena *arena)
{
    return (cw_llvm_writer){
        .arena = arena,
        .code = {.arena = arena},
        .declarations = {.arena = arena},
        .declared = {.arena = arena},
        .float_flags = "",
        .functions = {.arena = arena},
        .files = {.arena = arena},
        .place = "",
    };
}

static const char *element_name(cw_llvm_type type)
{
    switch (type.kind) {
    case CW_LLVM_VOID: return "void";
    case CW_LLVM_POINTER: return "ptr";
    case CW_LLVM_FLOAT: return type.bits == 16 ? "half" : type.bits == 32 ? "float" : "double";
    default: break;
    }
    static const char *const integers[] = {"i1", "i2", "i4", "i8", "i16", "i32", "i64", "i128"};
    assert(cw_is_power_of_two(type.bits));
    return integers[cw_trailing_zeros(type.bits)];
}

const char *cw_llvm_type_name(cw_llvm_writer *out, cw_llvm_type type)
{
    if (type.space) {
        return cw_arena_format(out->arena, "ptr addrspace(%u)", type.space);
    }
    return type.lanes ? cw_arena_format(out->arena, "<%u x %s>", type.lanes, element_name(type))
                      : element_name(type);
}

cw_llvm_value cw_llvm_named(cw_llvm_writer *out, cw_llvm_type type, const char *name)
{
    return (cw_llvm_value){
        type, name, cw_arena_format(out->arena, "%s %s", cw_llvm_type_name(out, type), name)};
}

/* LLVM spells every float as the bits of a double. A cast would make a signalling NaN quiet. */
static uint64_t widen_float_bits(uint32_t bits)
{
    if ((bits & 0x7f800000) == 0x7f800000) {
        return (uint64_t)(bits >> 31) << 63 | UINT64_C(0x7ff) << 52 |
               (uint64_t)(bits & 0x7fffff) << 29;
    }
    uint64_t sign = (uint64_t)(bits >> 31) << 63;
    uint64_t magnitude = bits & 0x7fffffff;
    if (magnitude == 0) {
        return sign;
    }
    /* Integer steps alone, since the host may be flushing subnormals. */
    unsigned shift = magnitude >> 23 ? 0 : 24 - cw_bit_length(magnitude);
    return sign | ((magnitude << (29 + shift)) + ((uint64_t)(1023 - 127 - shift) << 52));
}

static const char *literal(cw_llvm_writer *out, cw_llvm_type type, uint64_t bits)
{
    if (type.kind == CW_LLVM_FLOAT) {
        return cw_arena_format(out->arena, "0x%016" PRIX64,
                               type.bits == 32 ? widen_float_bits((uint32_t)bits) : bits);
    }
    return cw_arena_format(out->arena, "%" PRId64, cw_sign_extend(bits, CW_MIN(type.bits, 64)));
}

cw_llvm_value cw_llvm_constant(cw_llvm_writer *out, cw_llvm_type type, uint64_t bits)
{
    if (bits == 0) {
        return cw_llvm_named(out, type, "zeroinitializer");
    }
    const char *name = literal(out, type, bits);
    if (type.lanes) {
        name = cw_arena_format(out->arena, "splat (%s %s)", element_name(type), name);
    }
    return cw_llvm_named(out, type, name);
}

cw_llvm_value cw_llvm_float(cw_llvm_writer *out, cw_llvm_type type, double value)
{
    float narrow = (float)value;
    uint32_t narrow_bits;
    uint64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
    memcpy(&bits, &value, sizeof bits);
    return cw_llvm_constant(out, type, type.bits == 32 ? narrow_bits : bits);
}

cw_llvm_value cw_llvm_table(cw_llvm_writer *out, cw_llvm_type type, const uint64_t *bits)
{
    cw_text text = {.arena = out->arena};
    for (unsigned lane = 0; lane < type.lanes; lane++) {
        cw_text_format(&text, "%s%s %s", lane ? ", " : "<", element_name(type),
                       literal(out, type, bits[lane]));
    }
    cw_text_append(&text, ">", 1);
    return cw_llvm_named(out, type, text.data);
}

static void finish_line(cw_llvm_writer *out, const char *format, va_list arguments) CW_PRINTF(2, 0);
static void finish_line(cw_llvm_writer *out, const char *format, va_list arguments)
{
    cw_text_vformat(&out->code, format, arguments);
    cw_text_add(&out->code, out->place);
    cw_text_append(&out->code, "\n", 1);
}

cw_llvm_value cw_llvm_define(cw_llvm_writer *out, cw_llvm_type type, const char *format, ...)
{
    cw_llvm_value value = {0};
    cw_text_append(&out->code, "  ", 2);
    if (type.kind != CW_LLVM_VOID) {
        value = cw_llvm_named(out, type, cw_arena_format(out->arena, "%%t%u", out->next_name++));
        cw_text_format(&out->code, "%s = ", value.name);
    }
    va_list arguments;
    va_start(arguments, format);
    finish_line(out, format, arguments);
    va_end(arguments);
    return value;
}

void cw_llvm_line(cw_llvm_writer *out, const char *format, ...)
{
    cw_text_append(&out->code, "  ", 2);
    va_list arguments;
    va_start(arguments, format);
    finish_line(out, format, arguments);
    va_end(arguments);
}

cw_llvm_value cw_llvm_binary(cw_llvm_writer *out, const char *opcode, cw_llvm_value a,
                             cw_llvm_value b)
{
    return cw_llvm_define(out, a.type, "%s%s %s, %s", opcode,
                          a.type.kind == CW_LLVM_FLOAT ? out->float_flags : "", a.text, b.name);
}

cw_llvm_value cw_llvm_binary_constant(cw_llvm_writer *out, const char *opcode, cw_llvm_value a,
                                      uint64_t bits)
{
    return cw_llvm_binary(out, opcode, a, cw_llvm_constant(out, a.type, bits));
}

cw_llvm_value cw_llvm_compare(cw_llvm_writer *out, const char *predicate, cw_llvm_value a,
                              cw_llvm_value b)
{
    return cw_llvm_define(out, cw_llvm_integer(1, a.type.lanes), "%s %s %s, %s",
                          a.type.kind == CW_LLVM_FLOAT ? "fcmp" : "icmp", predicate, a.text,
                          b.name);
}

cw_llvm_value cw_llvm_compare_constant(cw_llvm_writer *out, const char *predicate, cw_llvm_value a,
                                       uint64_t bits)
{
    return cw_llvm_compare(out, predicate, a, cw_llvm_constant(out, a.type, bits));
}

cw_llvm_value cw_llvm_select(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_value a,
                             cw_llvm_value b)
{
    return cw_llvm_define(out, a.type, "select %s, %s, %s", condition.text, a.text, b.text);
}

cw_llvm_value cw_llvm_cast(cw_llvm_writer *out, const char *opcode, cw_llvm_value value,
                           cw_llvm_type type)
{
    if (value.type.kind == type.kind && value.type.bits == type.bits &&
        value.type.lanes == type.lanes && value.type.space == type.space) {
        return value;
    }
    return cw_llvm_define(out, type, "%s %s to %s", opcode, value.text,
                          cw_llvm_type_name(out, type));
}

cw_llvm_value cw_llvm_resize(cw_llvm_writer *out, cw_llvm_value value, unsigned bits,
                             bool is_signed)
{
    const char *extension = is_signed ? "sext" : "zext";
    return cw_llvm_cast(out, bits < value.type.bits ? "trunc" : extension, value,
                        cw_llvm_integer(bits, value.type.lanes));
}

cw_llvm_value cw_llvm_bits(cw_llvm_writer *out, cw_llvm_value value)
{
    return cw_llvm_cast(out, "bitcast", value, cw_llvm_integer(value.type.bits, value.type.lanes));
}

cw_llvm_value cw_llvm_splat(cw_llvm_writer *out, cw_llvm_value scalar, unsigned lanes)
{
    cw_llvm_type type = cw_llvm_with_lanes(scalar.type, lanes);
    const char *name = cw_llvm_type_name(out, type);
    cw_llvm_value first =
        cw_llvm_define(out, type, "insertelement %s poison, %s, i32 0", name, scalar.text);
    return cw_llvm_define(out, type, "shufflevector %s, %s poison, <%u x i32> zeroinitializer",
                          first.text, name, lanes);
}

cw_llvm_value cw_llvm_extract(cw_llvm_writer *out, cw_llvm_value vector, unsigned lane)
{
    return cw_llvm_define(out, cw_llvm_with_lanes(vector.type, 0), "extractelement %s, i32 %u",
                          vector.text, lane);
}

cw_llvm_value cw_llvm_shuffle(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b,
                              const uint64_t *indexes, unsigned count)
{
    bool is_identity = count == a.type.lanes;
    for (unsigned i = 0; i < count; i++) {
        is_identity &= indexes[i] == i;
    }
    if (is_identity) {
        return a;
    }
    b = b.name ? b : cw_llvm_named(out, a.type, "poison");
    cw_llvm_value order = cw_llvm_table(out, cw_llvm_integer(32, count), indexes);
    return cw_llvm_define(out, cw_llvm_with_lanes(a.type, count), "shufflevector %s, %s, %s",
                          a.text, b.text, order.text);
}

static cw_llvm_value take_run(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b, unsigned first,
                              unsigned count)
{
    assert(count <= MAX_LANES);
    uint64_t indexes[MAX_LANES];
    for (unsigned i = 0; i < count; i++) {
        indexes[i] = first + i;
    }
    return cw_llvm_shuffle(out, a, b, indexes, count);
}

cw_llvm_value cw_llvm_slice(cw_llvm_writer *out, cw_llvm_value vector, unsigned first,
                            unsigned count)
{
    return take_run(out, vector, (cw_llvm_value){0}, first, count);
}

cw_llvm_value cw_llvm_concatenate(cw_llvm_writer *out, cw_llvm_value *parts, unsigned count)
{
    for (; count > 1; count /= 2) {
        for (size_t i = 0; i < count / 2; i++) {
            parts[i] =
                take_run(out, parts[2 * i], parts[2 * i + 1], 0, 2U * parts[2 * i].type.lanes);
        }
    }
    return parts[0];
}

cw_llvm_value cw_llvm_index(cw_llvm_writer *out, cw_llvm_value pointer, cw_llvm_value index,
                            unsigned scale)
{
    cw_llvm_type type =
        cw_llvm_with_lanes(CW_LLVM_PTR, CW_MAX(pointer.type.lanes, index.type.lanes));
    return cw_llvm_define(out, type, "getelementptr [%u x i8], %s, %s", scale, pointer.text,
                          index.text);
}

cw_llvm_value cw_llvm_offset(cw_llvm_writer *out, cw_llvm_value pointer, int64_t bytes)
{
    return bytes
               ? cw_llvm_index(out, pointer, cw_llvm_constant(out, CW_LLVM_I64, (uint64_t)bytes), 1)
               : pointer;
}

cw_llvm_value cw_llvm_load(cw_llvm_writer *out, cw_llvm_type type, cw_llvm_value pointer)
{
    return cw_llvm_define(out, type, "load %s, %s, align 1", cw_llvm_type_name(out, type),
                          pointer.text);
}

void cw_llvm_store(cw_llvm_writer *out, cw_llvm_value value, cw_llvm_value pointer)
{
    cw_llvm_line(out, "store %s, %s, align 1", value.text, pointer.text);
}

const char *cw_llvm_suffix(cw_llvm_writer *out, cw_llvm_type type)
{
    const char *element = type.kind == CW_LLVM_POINTER
                              ? "p0"
                              : cw_arena_format(out->arena, "%c%u",
                                                type.kind == CW_LLVM_FLOAT ? 'f' : 'i', type.bits);
    return type.lanes ? cw_arena_format(out->arena, "v%u%s", type.lanes, element) : element;
}

cw_llvm_value cw_llvm_call(cw_llvm_writer *out, cw_llvm_type result, const char *name,
                           unsigned count, const cw_llvm_value *arguments)
{
    const char *result_name = cw_llvm_type_name(out, result);
    void **declared = cw_map_slot(&out->declared, name, strlen(name));
    if (!*declared) {
        *declared = out;
        cw_text_format(&out->declarations, "declare %s @%s(", result_name, name);
        for (unsigned i = 0; i < count; i++) {
            cw_text_format(&out->declarations, "%s%s", i ? ", " : "",
                           cw_llvm_type_name(out, arguments[i].type));
        }
        cw_text_format(&out->declarations, ")\n");
    }
    cw_text list = {.arena = out->arena};
    for (unsigned i = 0; i < count; i++) {
        cw_text_format(&list, "%s%s", i ? ", " : "", arguments[i].text);
    }
    return cw_llvm_define(out, result, "call %s @%s(%s)", result_name, name, cw_text_string(&list));
}

cw_llvm_value cw_llvm_intrinsic(cw_llvm_writer *out, const char *name, unsigned count,
                                const cw_llvm_value *arguments)
{
    cw_llvm_type type = arguments[0].type;
    return cw_llvm_call(out, type,
                        cw_arena_format(out->arena, "llvm.%s.%s", name, cw_llvm_suffix(out, type)),
                        count, arguments);
}

cw_llvm_value cw_llvm_leading_zeros(cw_llvm_writer *out, cw_llvm_value value)
{
    cw_llvm_value is_poison_at_zero = cw_llvm_constant(out, cw_llvm_integer(1, 0), false);
    return cw_llvm_intrinsic(out, "ctlz", CW_LLVM_ARGUMENTS(value, is_poison_at_zero));
}

cw_llvm_label cw_llvm_new_label(cw_llvm_writer *out)
{
    return cw_arena_format(out->arena, "l%u", out->next_name++);
}

void cw_llvm_begin(cw_llvm_writer *out, cw_llvm_label label)
{
    cw_text_format(&out->code, "%s:\n", label);
    out->label = label;
}

void cw_llvm_jump(cw_llvm_writer *out, cw_llvm_label target)
{
    cw_llvm_line(out, "br label %%%s", target);
}

void cw_llvm_branch(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_label if_true,
                    cw_llvm_label if_false)
{
    cw_llvm_line(out, "br %s, label %%%s, label %%%s", condition.text, if_true, if_false);
}

void cw_llvm_branch_likely(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_label if_true,
                           cw_llvm_label if_false)
{
    cw_llvm_line(out,
                 "br %s, label %%%s, label %%%s, !prof !{!\"branch_weights\", i32 2000, i32 1}",
                 condition.text, if_true, if_false);
}

void cw_llvm_repeat_unrolled(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_label head,
                             cw_llvm_label after, unsigned times)
{
    uint32_t node = out->next_name++;
    cw_text_format(&out->declarations,
                   "!%u = distinct !{!%u, !{!\"llvm.loop.unroll.count\", i32 %u}}\n", node, node,
                   times);
    cw_llvm_line(out, "br %s, label %%%s, label %%%s, !llvm.loop !%u", condition.text, head, after,
                 node);
}

cw_llvm_value cw_llvm_phi(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_label from_a,
                          cw_llvm_value b, cw_llvm_label from_b)
{
    return cw_llvm_define(out, a.type, "phi %s [%s, %%%s], [%s, %%%s]",
                          cw_llvm_type_name(out, a.type), a.name, from_a, b.name, from_b);
}
