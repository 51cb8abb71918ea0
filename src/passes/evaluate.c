#include "passes/evaluate.h"

static uint64_t divide_signed(int64_t a, int64_t b)
{
    if (b == 0) {
        return UINT64_MAX;
    }
    return b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
}

bool cw_evaluate(const cw_instruction *instruction, const uint64_t sources[3], uint64_t *result)
{
    if (instruction->sources.count == 0) {
        return false;
    }
    unsigned bits = cw_type_bits(cw_source(instruction, 0)->type);
    uint64_t a = sources[0];
    uint64_t b = sources[1];
    int64_t signed_a = cw_sign_extend(a, bits);
    int64_t signed_b = cw_sign_extend(b, bits);
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t value;
    switch (instruction->op) {
    case CW_OP_ADD: value = a + b; break;
    case CW_OP_SUB: value = a - b; break;
    case CW_OP_MUL: value = a * b; break;
    case CW_OP_MUL_HIGH_S: value = (uint64_t)(((__int128)signed_a * signed_b) >> bits); break;
    case CW_OP_MUL_HIGH_U: value = (uint64_t)(((unsigned __int128)a * b) >> bits); break;
    case CW_OP_DIV_S: value = divide_signed(signed_a, signed_b); break;
    case CW_OP_DIV_U: value = b ? a / b : UINT64_MAX; break;
    case CW_OP_REM_S: value = a - divide_signed(signed_a, signed_b) * b; break;
    case CW_OP_REM_U: value = b ? a % b : a; break;
    case CW_OP_MIN_S: value = signed_a < signed_b ? a : b; break;
    case CW_OP_MIN_U: value = CW_MIN(a, b); break;
    case CW_OP_MAX_S: value = signed_a > signed_b ? a : b; break;
    case CW_OP_MAX_U: value = CW_MAX(a, b); break;
    case CW_OP_AND: value = a & b; break;
    case CW_OP_OR: value = a | b; break;
    case CW_OP_XOR: value = a ^ b; break;
    case CW_OP_SHL: value = b < bits ? a << b : 0; break;
    case CW_OP_SHR_S: value = (uint64_t)(signed_a >> CW_MIN(b, bits - 1)); break;
    case CW_OP_SHR_U: value = b < bits ? a >> b : 0; break;
    case CW_OP_POPCOUNT: value = (uint64_t)__builtin_popcountll(a); break;
    case CW_OP_LEADING_ZEROS: value = bits - cw_bit_length(a); break;
    case CW_OP_EQ: value = a == b; break;
    case CW_OP_NE: value = a != b; break;
    case CW_OP_LT_S: value = signed_a < signed_b; break;
    case CW_OP_LT_U: value = a < b; break;
    case CW_OP_LE_S: value = signed_a <= signed_b; break;
    case CW_OP_LE_U: value = a <= b; break;
    case CW_OP_SELECT: value = a ? b : sources[2]; break;
    case CW_OP_FNEG: value = a ^ sign; break;
    case CW_OP_FABS: value = a & ~sign; break;
    case CW_OP_FLUSH: value = (a & ~sign) >> (bits == 32 ? 23 : 52) ? a : a & sign; break;
    case CW_OP_EXTEND_S: value = (uint64_t)signed_a; break;
    case CW_OP_EXTEND_U:
    case CW_OP_TRUNCATE:
    case CW_OP_BITCAST: value = a; break;
    default: return false;
    }
    *result = value & cw_low_bits(cw_type_bits(instruction->type));
    return true;
}
