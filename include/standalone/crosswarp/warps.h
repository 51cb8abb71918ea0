/* Barriers, votes, shuffles and reductions. __syncthreads() is built into clang. */
#pragma once

/* clang-format off */
__CW_IS(int __syncthreads_count(int predicate), __nvvm_bar0_popc(predicate))
__CW_IS(int __syncthreads_and(int predicate), __nvvm_bar0_and(predicate))
__CW_IS(int __syncthreads_or(int predicate), __nvvm_bar0_or(predicate))
__CW_IS(void __syncwarp(unsigned mask = ~0u), __nvvm_bar_warp_sync(mask))
__CW_IS(unsigned __activemask(), __nvvm_activemask())
__CW_IS(int __all_sync(unsigned mask, int predicate), __nvvm_vote_all_sync(mask, predicate))
__CW_IS(int __any_sync(unsigned mask, int predicate), __nvvm_vote_any_sync(mask, predicate))
__CW_IS(int __uni_sync(unsigned mask, int predicate), __nvvm_vote_uni_sync(mask, predicate))
__CW_IS(unsigned __ballot_sync(unsigned mask, int predicate),
        __nvvm_vote_ballot_sync(mask, predicate))
/* clang-format on */

namespace __cw
{
/* Passes a value of any size through a function of one word. */
template <class T, class Move> __CW_DEVICE T by_words(T value, Move move)
{
    int words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (int &word : words) {
        word = move(word);
    }
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}
} // namespace __cw

#define __CW_SHUFFLE(name, T, mode, last_lane)                                                     \
    __CW_DEVICE T name(unsigned mask, T value, int lane, int width = 32)                           \
    {                                                                                              \
        return __cw::by_words(value, [=](int word) __attribute__((nodebug)) {                      \
            return __nvvm_shfl_sync_##mode##_i32(mask, word, lane, (32 - width) << 8 | last_lane); \
        });                                                                                        \
    }

#define __CW_SHUFFLES(T)                        \
    __CW_SHUFFLE(__shfl_sync, T, idx, 31)       \
    __CW_SHUFFLE(__shfl_up_sync, T, up, 0)      \
    __CW_SHUFFLE(__shfl_down_sync, T, down, 31) \
    __CW_SHUFFLE(__shfl_xor_sync, T, bfly, 31)

#define __CW_EXCHANGES(T, Bits, bits)                                        \
    __CW_SHUFFLES(T)                                                         \
    __CW_IS(unsigned __match_any_sync(unsigned mask, T value),               \
            __nvvm_match_any_sync_i##bits(mask, __cw::bits_as<Bits>(value))) \
    __CW_IS(unsigned __match_all_sync(unsigned mask, T value, int *all),     \
            __nvvm_match_all_sync_i##bits##p(mask, __cw::bits_as<Bits>(value), all))

__CW_EXCHANGES(int, int, 32)
__CW_EXCHANGES(unsigned, int, 32)
__CW_EXCHANGES(float, int, 32)
__CW_EXCHANGES(long, long, 64)
__CW_EXCHANGES(unsigned long, long, 64)
__CW_EXCHANGES(long long, long, 64)
__CW_EXCHANGES(unsigned long long, long, 64)
__CW_EXCHANGES(double, long, 64)

#define __CW_REDUCTION(name, T, operation)                    \
    __CW_IS(T __reduce_##name##_sync(unsigned mask, T value), \
            __nvvm_redux_sync_##operation(value, mask))

__CW_REDUCTION(add, int, add)
__CW_REDUCTION(min, int, min)
__CW_REDUCTION(max, int, max)
__CW_REDUCTION(add, unsigned, add)
__CW_REDUCTION(min, unsigned, umin)
__CW_REDUCTION(max, unsigned, umax)
__CW_REDUCTION(and, unsigned, and)
__CW_REDUCTION(or, unsigned, or)
__CW_REDUCTION(xor, unsigned, xor)
