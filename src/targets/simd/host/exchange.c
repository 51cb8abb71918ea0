/* Warp-wide operations, a lane at a time, for the cases that compiled code leaves to the host. */
#include "targets/simd/host/schedule.h"

static uint32_t combine_words(cw_combine combine, uint32_t a, uint32_t b)
{
    switch (combine) {
    case CW_COMBINE_MIN_S: return (int32_t)a < (int32_t)b ? a : b;
    case CW_COMBINE_MAX_S: return (int32_t)a > (int32_t)b ? a : b;
    case CW_COMBINE_MIN_U: return CW_MIN(a, b);
    case CW_COMBINE_MAX_U: return CW_MAX(a, b);
    case CW_COMBINE_AND: return a & b;
    case CW_COMBINE_OR: return a | b;
    case CW_COMBINE_XOR: return a ^ b;
    default: return a + b;
    }
}

uint32_t cw_simd_warp_result(cw_op op, cw_combine combine, const uint64_t (*operands)[CW_WARP_SIZE],
                             uint32_t peers, unsigned lane)
{
    const uint64_t *values = operands[1];
    if (op == CW_OP_SHUFFLE) {
        return (uint32_t)values[operands[2][lane] % CW_WARP_SIZE];
    }
    uint32_t result = op == CW_OP_WARP_REDUCE ? (uint32_t)values[lane] : 0;
    for (uint32_t rest = op == CW_OP_WARP_SYNC ? 0 : peers; rest; rest &= rest - 1) {
        unsigned peer = cw_trailing_zeros(rest);
        if (op != CW_OP_WARP_REDUCE) {
            result |= (uint32_t)(values[peer] == (op == CW_OP_MATCH ? values[lane] : true)) << peer;
        } else if (peer != lane) {
            result = combine_words(combine, result, (uint32_t)values[peer]);
        }
    }
    return result;
}

void cw_simd_exchange(cw_simd_block *abi, uint32_t mask, cw_op op, cw_combine combine)
{
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        unsigned lane = cw_trailing_zeros(rest);
        uint32_t peers = (uint32_t)abi->operands[0][lane] & mask;
        abi->results[lane] = cw_simd_warp_result(
            op, combine, (const uint64_t(*)[CW_WARP_SIZE])abi->operands, peers, lane);
    }
}
