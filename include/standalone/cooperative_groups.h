/* Cooperative groups: the grid, the block, its tiles and sets of lanes, with reductions and scans.
 */
#pragma once

#include "cuda_runtime.h"

namespace __cw
{
/* clang-format off */
__CW_IS(unsigned thread_rank(), (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
__CW_IS(unsigned block_size(), blockDim.x * blockDim.y * blockDim.z)
__CW_IS(unsigned lane(), thread_rank() % 32)
/* clang-format on */

/* One thread of each party calls this. The arrivals of a round add up to 2^31. */
__CW_DEVICE void meet(unsigned *counter, unsigned parties, bool is_first)
{
    __threadfence();
    unsigned before = atomicAdd(counter, is_first ? 0x80000000 - (parties - 1) : 1);
    while ((int)(before ^ atomicOr(counter, 0u)) >= 0) {
    }
    __threadfence();
}
} // namespace __cw

namespace cooperative_groups
{
/* clang-format off */
/* A block, or some lanes of a warp. */
class thread_group
{
  public:
    __CW_MEMBER explicit thread_group(unsigned lanes = 0, unsigned rank = 0, unsigned count = 1)
        : __lanes(lanes), __rank(rank), __count(count) {}
    __CW_MEMBER void sync() const { __lanes ? __syncwarp(__lanes) : __syncthreads(); }
    __CW_MEMBER unsigned size() const { return __lanes ? __popc(__lanes) : __cw::block_size(); }
    __CW_MEMBER unsigned num_threads() const { return size(); }
    __CW_MEMBER unsigned thread_rank() const
    {
        return __lanes ? __popc(__lanes & ((1u << __cw::lane()) - 1)) : __cw::thread_rank();
    }
    __CW_MEMBER unsigned meta_group_rank() const { return __rank; }
    __CW_MEMBER unsigned meta_group_size() const { return __count; }

    unsigned __lanes, __rank, __count;
};

struct thread_block : thread_group {
    static __CW_MEMBER void sync() { __syncthreads(); }
    static __CW_MEMBER unsigned size() { return __cw::block_size(); }
    static __CW_MEMBER unsigned num_threads() { return size(); }
    static __CW_MEMBER unsigned thread_rank() { return __cw::thread_rank(); }
    static __CW_MEMBER dim3 group_index() { return blockIdx; }
    static __CW_MEMBER dim3 thread_index() { return threadIdx; }
    static __CW_MEMBER dim3 group_dim() { return blockDim; }
    static __CW_MEMBER dim3 dim_threads() { return blockDim; }
};

class grid_group
{
    using count = unsigned long long;

    /* A cooperative launch leaves an address in these registers. Its second word counts arrivals. */
    static __CW_MEMBER unsigned *workspace()
    {
        unsigned high, low;
        asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
        return (unsigned *)((count)high << 32 | low);
    }

  public:
    static __CW_MEMBER bool is_valid() { return workspace(); }
    static __CW_MEMBER count num_blocks() { return (count)gridDim.x * gridDim.y * gridDim.z; }
    static __CW_MEMBER count block_rank()
    {
        return ((count)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __CW_MEMBER count size() { return num_blocks() * __cw::block_size(); }
    static __CW_MEMBER count num_threads() { return size(); }
    static __CW_MEMBER count thread_rank()
    {
        return block_rank() * __cw::block_size() + __cw::thread_rank();
    }
    static __CW_MEMBER dim3 block_index() { return blockIdx; }
    static __CW_MEMBER dim3 group_dim() { return gridDim; }
    static __CW_MEMBER dim3 dim_blocks() { return gridDim; }
    static __CW_MEMBER void sync()
    {
        if (!is_valid()) {
            __trap();
        }
        __syncthreads();
        if (__cw::thread_rank() == 0) {
            __cw::meet(workspace() + 1, num_blocks(), block_rank() == 0);
        }
        __syncthreads();
    }
};

/* What any lanes can do together. `width` is that of an aligned run of them, or else 0. */
template <unsigned width> class __lane_group : public thread_group
{
    __CW_MEMBER unsigned by_rank(unsigned lanes) const
    {
        if (width) {
            return lanes >> (__cw::lane() & -width);
        }
        unsigned ranks = 0;
        for (unsigned rest = __lanes, rank = 0; rest; rest &= rest - 1, rank++) {
            ranks |= unsigned((lanes & rest & -rest) != 0) << rank;
        }
        return ranks;
    }

  public:
    using thread_group::thread_group;
    __CW_MEMBER unsigned size() const { return width ? width : __popc(__lanes); }
    __CW_MEMBER unsigned thread_rank() const
    {
        return width ? __cw::lane() & (width - 1) : thread_group::thread_rank();
    }
    template <class T> __CW_MEMBER T shfl(T value, unsigned rank) const
    {
        int source = width ? rank : __fns(__lanes, 0, rank % size() + 1);
        return __cw::by_words(value, [&](int word) __attribute__((nodebug)) {
            return __shfl_sync(__lanes, word, source, width ? width : 32);
        });
    }
    template <class T> __CW_MEMBER T shfl_up(T value, unsigned distance) const
    {
        return shfl(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
    }
    template <class T> __CW_MEMBER T shfl_down(T value, unsigned distance) const
    {
        return shfl(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
    }
    template <class T> __CW_MEMBER T shfl_xor(T value, unsigned mask) const
    {
        return shfl(value, thread_rank() ^ mask);
    }
    __CW_MEMBER int any(int predicate) const { return __any_sync(__lanes, predicate); }
    __CW_MEMBER int all(int predicate) const { return __all_sync(__lanes, predicate); }
    __CW_MEMBER unsigned ballot(int predicate) const
    {
        return by_rank(__ballot_sync(__lanes, predicate));
    }
    template <class T> __CW_MEMBER unsigned match_any(T value) const
    {
        return by_rank(__match_any_sync(__lanes, value));
    }
    template <class T> __CW_MEMBER unsigned match_all(T value, int &all) const
    {
        return by_rank(__match_all_sync(__lanes, value, &all));
    }
};

using coalesced_group = __lane_group<0>;

template <unsigned width, class Parent = void, bool has_several_warps = (width > 32)>
struct thread_block_tile : __lane_group<width> {
    static_assert(width && !(width & (width - 1)), "a tile's size is a power of two");

    template <class Group> __CW_MEMBER explicit thread_block_tile(const Group &parent, int)
        : __lane_group<width>(~0u >> (32 - width) << (__cw::lane() & -width),
                              parent.thread_rank() / width, (parent.size() + width - 1) / width) {}
    template <class Other> __CW_MEMBER thread_block_tile(const thread_block_tile<width, Other> &same)
        : __lane_group<width>(same) {}
    static __CW_MEMBER constexpr unsigned size() { return width; }
    static __CW_MEMBER constexpr unsigned num_threads() { return width; }
};

/* Its warps meet, and pass values, in shared memory. */
template <unsigned width, class Parent> class thread_block_tile<width, Parent, true>
{
    static __CW_MEMBER unsigned *counter()
    {
        __shared__ unsigned counters[1024 / width];
        return &counters[__cw::thread_rank() / width];
    }

  public:
    unsigned __rank, __count;

    template <class Group> __CW_MEMBER explicit thread_block_tile(const Group &parent, int)
        : __rank(parent.thread_rank() / width), __count(parent.size() / width)
    {
        parent.sync();
        if (thread_rank() == 0) {
            *counter() = 0;
        }
        parent.sync();
    }
    template <class Other> __CW_MEMBER thread_block_tile(const thread_block_tile<width, Other> &same)
        : __rank(same.__rank), __count(same.__count) {}
    static __CW_MEMBER constexpr unsigned size() { return width; }
    static __CW_MEMBER constexpr unsigned num_threads() { return width; }
    static __CW_MEMBER unsigned thread_rank() { return __cw::thread_rank() % width; }
    __CW_MEMBER unsigned meta_group_rank() const { return __rank; }
    __CW_MEMBER unsigned meta_group_size() const { return __count; }
    static __CW_MEMBER void sync()
    {
        __syncwarp();
        if (__cw::lane() == 0) {
            __cw::meet(counter(), width / 32, thread_rank() == 0);
        }
        __syncwarp();
    }
    /* Each thread may name a rank of its own. */
    template <class T> __CW_MEMBER T shfl(T value, unsigned rank) const
    {
        return __cw::by_words(value, [&](int word) __attribute__((nodebug)) {
            __shared__ int words[1024];
            words[__cw::thread_rank()] = word;
            sync();
            word = words[__cw::thread_rank() - thread_rank() + rank % width];
            sync();
            return word;
        });
    }
};

__CW_IS(thread_block this_thread_block(), thread_block())
__CW_IS(grid_group this_grid(), grid_group())
__CW_IS(thread_block_tile<1> this_thread(), thread_block_tile<1>(thread_block(), 0))
__CW_IS(coalesced_group coalesced_threads(), coalesced_group(__activemask()))

template <class Group> __CW_IS(void sync(const Group &group), group.sync())

template <unsigned width, class Parent>
__CW_DEVICE thread_block_tile<width, Parent> tiled_partition(const Parent &parent)
{
    return thread_block_tile<width, Parent>(parent, 0);
}

__CW_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned width)
{
    unsigned rank = parent.thread_rank() / width;
    unsigned lanes = parent.__lanes ? __match_any_sync(parent.__lanes, rank)
                                    : ~0u >> (32 - width) << (__cw::lane() & -width);
    return coalesced_group(lanes, rank, (parent.size() + width - 1) / width);
}

template <unsigned width, class Label>
__CW_DEVICE coalesced_group labeled_partition(const __lane_group<width> &parent, Label label)
{
    return coalesced_group(__match_any_sync(parent.__lanes, label));
}

template <unsigned width>
__CW_DEVICE coalesced_group binary_partition(const __lane_group<width> &parent, bool side)
{
    return labeled_partition(parent, (int)side);
}

#define __CW_OPERATION(name, formula)                                \
    template <class T> struct name {                                 \
        __CW_MEMBER T operator()(T a, T b) const { return formula; } \
    }

__CW_OPERATION(plus, a + b);
__CW_OPERATION(less, b < a ? b : a);
__CW_OPERATION(greater, a < b ? b : a);
__CW_OPERATION(bit_and, a & b);
__CW_OPERATION(bit_or, a | b);
__CW_OPERATION(bit_xor, a ^ b);
/* clang-format on */

template <class Group, class T, class Operation = plus<T>>
__CW_DEVICE T inclusive_scan(const Group &group, T value, Operation combine = {})
{
    unsigned rank = group.thread_rank();
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl(value, rank < distance ? rank : rank - distance);
        value = rank < distance ? value : combine(earlier, value);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
__CW_DEVICE T exclusive_scan(const Group &group, T value, Operation combine = {})
{
    unsigned rank = group.thread_rank();
    T earlier = group.shfl(inclusive_scan(group, value, combine), rank ? rank - 1 : 0);
    return rank ? earlier : T{};
}

template <class Group, class T, class Operation>
__CW_DEVICE T reduce(const Group &group, T value, Operation combine)
{
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}
} // namespace cooperative_groups
