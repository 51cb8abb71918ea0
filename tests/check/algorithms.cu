// Thrust's and CUB's algorithms, at sizes that leave tiles partly filled. All of it is correct.
#include <cub/cub.cuh>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

template <class T> using Vector = thrust::device_vector<T>;

struct Scramble {
    __device__ int operator()(size_t i) const
    {
        return i * 2654435761U >> 22;
    }
};

struct IsOdd {
    __device__ bool operator()(int x) const
    {
        return x & 1;
    }
};

struct Padded {
    char tag;
    double weight;
};

struct Pad {
    __device__ Padded operator()(int x) const
    {
        return {char(x), x * 0.5};
    }
};

struct Lighter {
    __device__ bool operator()(const Padded &a, const Padded &b) const
    {
        return a.weight < b.weight;
    }
};

struct AddWeights {
    __device__ Padded operator()(const Padded &a, const Padded &b) const
    {
        return {b.tag, a.weight + b.weight};
    }
};

static long with_thrust(const Vector<int> &numbers)
{
    size_t n = numbers.size();
    Vector<int> keys = numbers, out(2 * n), more(n);
    Vector<double> values(numbers), sums(n);
    long total = thrust::reduce(keys.begin(), keys.end());
    total += thrust::max_element(values.begin(), values.end()) - values.begin();
    total += thrust::find(keys.begin(), keys.end(), 77) - keys.begin();
    thrust::exclusive_scan(values.begin(), values.end(), sums.begin());
    thrust::stable_partition(keys.begin(), keys.end(), IsOdd());
    thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
    thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), sums.begin());
    thrust::inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), sums.begin());
    thrust::merge(keys.begin(), keys.end(), keys.begin(), keys.end(), out.begin());
    thrust::lower_bound(keys.begin(), keys.end(), numbers.begin(), numbers.end(), more.begin());
    thrust::set_intersection(keys.begin(), keys.end(), out.begin(), out.end(), more.begin());
    thrust::adjacent_difference(keys.begin(), keys.end(), keys.begin());
    total += thrust::unique(out.begin(), out.end()) - out.begin();
    total += thrust::remove_if(more.begin(), more.end(), IsOdd()) - more.begin();

    Vector<Padded> padded(n);
    thrust::transform(numbers.begin(), numbers.end(), padded.begin(), Pad());
    thrust::sort(padded.begin(), padded.end(), Lighter());
    thrust::inclusive_scan(padded.begin(), padded.end(), padded.begin(), AddWeights());
    return total + long(Padded(padded.back()).weight);
}

// CUB's own outputs and scratch space start unwritten.
template <class Call> static void with_scratch(Call call)
{
    void *scratch = nullptr;
    size_t size = 0;
    call(scratch, size);
    cudaMalloc(&scratch, size);
    call(scratch, size);
    cudaFree(scratch);
}

#define CUB(function, ...) \
    with_scratch([&](void *scratch, size_t &size) { cub::function(scratch, size, __VA_ARGS__); })

static void with_cub(const Vector<int> &numbers)
{
    int n = numbers.size();
    const int *in = numbers.data().get();
    Vector<int> bounds = {0, n / 7, n / 7, n};
    const int *starts = bounds.data().get();
    int *out, *more, *count;
    auto afresh = [&] {
        for (int **each : {&out, &more, &count}) {
            cudaFree(*each);
            cudaMalloc(each, (n + 16) * sizeof(int));
        }
    };
    out = more = count = nullptr;
    afresh();
    CUB(DeviceRadixSort::SortPairs, in, out, in, more, n);
    afresh();
    CUB(DeviceSegmentedRadixSort::SortKeys, in, out, n, 3, starts, starts + 1);
    afresh();
    CUB(DeviceSegmentedReduce::Sum, in, out, 3, starts, starts + 1);
    afresh();
    CUB(DeviceRunLengthEncode::Encode, in, out, more, count, n);
    afresh();
    CUB(DeviceHistogram::HistogramEven, in, out, 17, 0, 1024, n);
    afresh();
    CUB(DevicePartition::If, in, out, count, n, IsOdd());
    cudaFree(out), cudaFree(more), cudaFree(count);
}

// The primitives for one block or one warp, on a tile that has only `n` items.
__global__ void with_blocks(const int *in, int *out, int n)
{
    enum { THREADS = 128, ITEMS = 4 };
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Reduce = cub::BlockReduce<int, THREADS>;
    using RadixSort = cub::BlockRadixSort<int, THREADS, ITEMS>;
    using MergeSort = cub::BlockMergeSort<int, THREADS, ITEMS>;
    using WarpReduce = cub::WarpReduce<int, 12>;
    __shared__ Load::TempStorage load;
    __shared__ Store::TempStorage store;
    __shared__ Scan::TempStorage scan;
    __shared__ Reduce::TempStorage reduce;
    __shared__ RadixSort::TempStorage radix;
    __shared__ MergeSort::TempStorage merge;
    __shared__ WarpReduce::TempStorage warp;
    int items[ITEMS];
    Load(load).Load(in, items, n, 0);
    MergeSort(merge).Sort(items, cuda::std::less<int>(), n, INT_MAX);
    Scan(scan).InclusiveSum(items, items);
    RadixSort(radix).Sort(items);
    Store(store).Store(out + 2, items, n);
    int sum = Reduce(reduce).Sum(items[0], min(n, THREADS));
    int part = threadIdx.x < 12 ? WarpReduce(warp).Sum(items[1]) : 0;
    if (threadIdx.x == 0) {
        out[0] = sum;
        out[1] = part;
    }
}

int main()
{
    for (int n : {1, 37, 1500, 20011}) {
        Vector<int> numbers(n);
        thrust::tabulate(numbers.begin(), numbers.end(), Scramble());
        printf("%ld\n", with_thrust(numbers));
        with_cub(numbers);
        Vector<int> out(514);
        with_blocks<<<1, 128>>>(numbers.data().get(), out.data().get(), min(n, 512));
    }
    return cudaDeviceSynchronize();
}
