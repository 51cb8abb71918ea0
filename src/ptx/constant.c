#include "ptx/constant.h"

#include <locale.h>
#include <stdlib.h>

static cw_ptx_constant truth(bool value)
{
    return (cw_ptx_constant){CW_PTX_S64, value};
}

static cw_ptx_constant from_double(double value)
{
    cw_ptx_constant constant = {.type = CW_PTX_F64};
    memcpy(&constant.bits, &value, sizeof value);
    return constant;
}

static bool is_float(cw_ptx_constant constant)
{
    return (constant.type & CW_PTX_FLOATS) != 0;
}

static double to_double(cw_ptx_constant constant)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {constant.bits};
    switch (constant.type) {
    case CW_PTX_S64: return (double)(int64_t)constant.bits;
    case CW_PTX_U64: return (double)constant.bits;
    case CW_PTX_F32: return value.narrow;
    default: return value.wide;
    }
}

bool cw_ptx_constant_bits(cw_ptx_constant constant, cw_ptx_type type, uint64_t *bits)
{
    *bits = constant.bits;
    if (!is_float(constant) && !(type & CW_PTX_FLOATS)) {
        *bits = type == CW_PTX_PRED ? constant.bits != 0 : constant.bits;
    } else if (type & (CW_PTX_F64 | CW_PTX_B64)) {
        *bits = from_double(to_double(constant)).bits;
    } else if (!(type & (CW_PTX_F32 | CW_PTX_B32))) {
        return false;
    } else if (constant.type != CW_PTX_F32) {
        float narrow = (float)to_double(constant);
        *bits = 0;
        memcpy(bits, &narrow, sizeof narrow);
    }
    return true;
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9') {
        return (unsigned)(c - '0');
    }
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

static bool read_digits(cw_ptx_word word, uint32_t start, unsigned base, uint64_t *value)
{
    *value = 0;
    for (uint32_t i = start; i < word.length; i++) {
        unsigned digit = digit_value(word.text[i]);
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value)) {
            return false;
        }
    }
    return start < word.length;
}

static bool read_decimal_float(cw_ptx_word word, cw_ptx_constant *constant)
{
    char text[512] = {0};
    /* The host program's locale may have another decimal point. */
    locale_t locale = word.length < sizeof text ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!locale) {
        return false;
    }
    memcpy(text, word.text, word.length);
    char *end;
    *constant = from_double(strtod_l(text, &end, locale));
    freelocale(locale);
    return *end == '\0';
}

static bool read_literal(cw_ptx_word word, cw_ptx_constant *constant)
{
    int prefix = word.length > 1 && word.text[0] == '0' ? word.text[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        constant->type = prefix == 'f' ? CW_PTX_F32 : CW_PTX_F64;
        return word.length == 2 + cw_ptx_type_bits(constant->type) / 4 &&
               read_digits(word, 2, 16, &constant->bits);
    }
    for (uint32_t i = 0; prefix != 'x' && i < word.length; i++) {
        if (word.text[i] == '.' || (word.text[i] | 0x20) == 'e') {
            return read_decimal_float(word, constant);
        }
    }
    bool is_unsigned = word.text[word.length - 1] == 'U';
    word.length -= is_unsigned;
    bool is_valid = prefix == 'x' || prefix == 'b'
                        ? read_digits(word, 2, prefix == 'x' ? 16 : 2, &constant->bits)
                        : read_digits(word, 0, prefix ? 8 : 10, &constant->bits);
    constant->type = is_unsigned || constant->bits > INT64_MAX ? CW_PTX_U64 : CW_PTX_S64;
    return is_valid;
}

static cw_ptx_constant parse_literal(cw_ptx_reader *reader)
{
    cw_ptx_token token = cw_ptx_expect_kind(reader, CW_PTX_TOKEN_NUMBER, "a number");
    cw_ptx_constant constant;
    if (token.kind == CW_PTX_TOKEN_NUMBER && read_literal(token.word, &constant)) {
        return constant;
    }
    cw_ptx_reject(reader, CW_INVALID_PTX, token.location, "'%.*s' is not a valid 64-bit number",
                  CW_PTX_WORD(token.word));
    return truth(false);
}

static uint64_t integer_of(cw_ptx_reader *reader, cw_location location, cw_ptx_constant constant)
{
    if (is_float(constant)) {
        cw_ptx_reject(reader, CW_INVALID_PTX, location, "an integer is needed here");
        return 0;
    }
    return constant.bits;
}

static cw_ptx_constant parse_unary(cw_ptx_reader *reader);

static cw_ptx_constant parse_cast_or_group(cw_ptx_reader *reader, cw_location location)
{
    int cast = cw_ptx_word_index(reader->token.word, ".s64 .u64");
    if (cast < 0) {
        cw_ptx_constant value = cw_ptx_parse_constant(reader);
        cw_ptx_expect(reader, ")");
        return value;
    }
    cw_ptx_advance(reader);
    cw_ptx_expect(reader, ")");
    return (cw_ptx_constant){cast == 0 ? CW_PTX_S64 : CW_PTX_U64,
                             integer_of(reader, location, parse_unary(reader))};
}

static cw_ptx_constant parse_unary(cw_ptx_reader *reader)
{
    cw_location location = reader->token.location;
    cw_ptx_constant value;
    cw_ptx_enter(reader);
    if (cw_ptx_accept(reader, "+")) {
        value = parse_unary(reader);
    } else if (cw_ptx_accept(reader, "-")) {
        value = parse_unary(reader);
        uint64_t sign = UINT64_C(1) << (cw_ptx_type_bits(value.type) - 1);
        value.bits = is_float(value) ? value.bits ^ sign : -value.bits;
    } else if (cw_ptx_accept(reader, "!")) {
        value = truth(!integer_of(reader, location, parse_unary(reader)));
    } else if (cw_ptx_accept(reader, "~")) {
        value = (cw_ptx_constant){CW_PTX_U64, ~integer_of(reader, location, parse_unary(reader))};
    } else if (cw_ptx_accept(reader, "(")) {
        value = parse_cast_or_group(reader, location);
    } else if (cw_ptx_accept(reader, "WARP_SZ")) {
        value = (cw_ptx_constant){CW_PTX_S64, CW_WARP_SIZE};
    } else {
        value = parse_literal(reader);
    }
    cw_ptx_leave(reader);
    return value;
}

/* X(id, text, precedence) */
#define OPERATORS(X)        \
    X(MULTIPLY, "*", 10)    \
    X(DIVIDE, "/", 10)      \
    X(REMAINDER, "%", 10)   \
    X(ADD, "+", 9)          \
    X(SUBTRACT, "-", 9)     \
    X(SHIFT_LEFT, "<<", 8)  \
    X(SHIFT_RIGHT, ">>", 8) \
    X(LESS, "<", 7)         \
    X(GREATER, ">", 7)      \
    X(AT_MOST, "<=", 7)     \
    X(AT_LEAST, ">=", 7)    \
    X(EQUAL, "==", 6)       \
    X(NOT_EQUAL, "!=", 6)   \
    X(BIT_AND, "&", 5)      \
    X(BIT_XOR, "^", 4)      \
    X(BIT_OR, "|", 3)       \
    X(LOGICAL_AND, "&&", 2) \
    X(LOGICAL_OR, "||", 1)

#define OPERATOR_ID(id, text, precedence) id,
#define OPERATOR_TEXT(id, text, precedence) text " "
#define OPERATOR_PRECEDENCE(id, text, precedence) precedence,
typedef enum { OPERATORS(OPERATOR_ID) } binary_operator;
static const char operator_texts[] = OPERATORS(OPERATOR_TEXT);
static const int precedences[] = {OPERATORS(OPERATOR_PRECEDENCE)};

static bool apply_to_floats(binary_operator op, double a, double b, cw_ptx_constant *result)
{
    switch (op) {
    case MULTIPLY: *result = from_double(a * b); return true;
    case DIVIDE: *result = from_double(a / b); return true;
    case ADD: *result = from_double(a + b); return true;
    case SUBTRACT: *result = from_double(a - b); return true;
    case LESS: *result = truth(a < b); return true;
    case GREATER: *result = truth(a > b); return true;
    case AT_MOST: *result = truth(a <= b); return true;
    case AT_LEAST: *result = truth(a >= b); return true;
    case EQUAL: *result = truth(a == b); return true;
    case NOT_EQUAL: *result = truth(a != b); return true;
    default: return false;
    }
}

static uint64_t divide(uint64_t a, uint64_t b, cw_ptx_type type)
{
    if (type == CW_PTX_U64) {
        return a / b;
    }
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shift_right(cw_ptx_constant value, uint64_t count)
{
    if (value.type == CW_PTX_S64) {
        return (uint64_t)((int64_t)value.bits >> CW_MIN(count, 63));
    }
    return count < 64 ? value.bits >> count : 0;
}

static cw_ptx_constant apply_to_integers(binary_operator op, cw_ptx_constant left,
                                         cw_ptx_constant right)
{
    uint64_t a = left.bits;
    uint64_t b = right.bits;
    cw_ptx_type type = left.type == right.type ? left.type : CW_PTX_U64;
    bool is_less = type == CW_PTX_S64 ? (int64_t)a < (int64_t)b : a < b;
    switch (op) {
    case MULTIPLY: return (cw_ptx_constant){type, a * b};
    case DIVIDE: return (cw_ptx_constant){type, divide(a, b, type)};
    case REMAINDER: return (cw_ptx_constant){CW_PTX_S64, a % b};
    case ADD: return (cw_ptx_constant){type, a + b};
    case SUBTRACT: return (cw_ptx_constant){type, a - b};
    case SHIFT_LEFT: return (cw_ptx_constant){left.type, b < 64 ? a << b : 0};
    case SHIFT_RIGHT: return (cw_ptx_constant){left.type, shift_right(left, b)};
    case LESS: return truth(is_less);
    case GREATER: return truth(!is_less && a != b);
    case AT_MOST: return truth(is_less || a == b);
    case AT_LEAST: return truth(!is_less);
    case EQUAL: return truth(a == b);
    case NOT_EQUAL: return truth(a != b);
    case BIT_AND: return (cw_ptx_constant){type, a & b};
    case BIT_XOR: return (cw_ptx_constant){type, a ^ b};
    case BIT_OR: return (cw_ptx_constant){type, a | b};
    case LOGICAL_AND: return truth(a && b);
    default: return truth(a || b);
    }
}

static cw_ptx_constant parse_binary(cw_ptx_reader *reader, int least_precedence)
{
    cw_ptx_constant left = parse_unary(reader);
    for (;;) {
        /* Nearly every constant is a lone literal, so spare those the search. */
        bool is_last = cw_ptx_at(reader, ",") || cw_ptx_at(reader, ";");
        int op = is_last ? -1 : cw_ptx_word_index(reader->token.word, operator_texts);
        if (op < 0 || precedences[op] < least_precedence) {
            return left;
        }
        cw_ptx_token token = cw_ptx_advance(reader);
        cw_ptx_constant right = parse_binary(reader, precedences[op] + 1);
        if (is_float(left) || is_float(right)) {
            if (!apply_to_floats(op, to_double(left), to_double(right), &left)) {
                cw_ptx_reject(reader, CW_INVALID_PTX, token.location, "'%.*s' takes only integers",
                              CW_PTX_WORD(token.word));
            }
        } else if ((op == DIVIDE || op == REMAINDER) && right.bits == 0) {
            cw_ptx_reject(reader, CW_INVALID_PTX, token.location, "this constant divides by zero");
        } else {
            left = apply_to_integers(op, left, right);
        }
    }
}

cw_ptx_constant cw_ptx_parse_constant(cw_ptx_reader *reader)
{
    cw_location location = reader->token.location;
    cw_ptx_constant value = parse_binary(reader, 0);
    if (!cw_ptx_accept(reader, "?")) {
        return value;
    }
    cw_ptx_enter(reader);
    cw_ptx_constant if_true = cw_ptx_parse_constant(reader);
    cw_ptx_expect(reader, ":");
    cw_ptx_constant if_false = cw_ptx_parse_constant(reader);
    cw_ptx_leave(reader);
    value = integer_of(reader, location, value) ? if_true : if_false;
    if ((if_true.type | if_false.type) == (CW_PTX_S64 | CW_PTX_U64)) {
        value.type = CW_PTX_U64;
    }
    return value;
}

uint64_t cw_ptx_parse_integer(cw_ptx_reader *reader)
{
    cw_location location = reader->token.location;
    return integer_of(reader, location, cw_ptx_parse_constant(reader));
}

uint32_t cw_ptx_parse_count(cw_ptx_reader *reader)
{
    cw_location location = reader->token.location;
    uint64_t count = integer_of(reader, location, parse_literal(reader));
    if (count > UINT32_MAX) {
        cw_ptx_reject(reader, CW_INVALID_PTX, location, "this number is too large");
    }
    return (uint32_t)count;
}

uint64_t cw_ptx_parse_offset(cw_ptx_reader *reader)
{
    return cw_ptx_at(reader, "+") || cw_ptx_at(reader, "-") ? cw_ptx_parse_integer(reader) : 0;
}
