/* Thrust and CUB, on a million elements, against the standard library. */
#include "harness/cases.cuh"

#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

constexpr int COUNT = 1000003;

std::vector<uint32_t> numbers()
{
    std::vector<uint32_t> all(COUNT);
    for (int i = 0; i < COUNT; i++) {
        all[i] = scramble(i);
    }
    return all;
}

void expect_same(const thrust::device_vector<uint32_t> &actual,
                 const std::vector<uint32_t> &expected)
{
    std::vector<uint32_t> copy(expected.size());
    thrust::copy_n(actual.begin(), copy.size(), copy.begin());
    EXPECT_EACH(expected.size(), copy[i], expected[i]);
}

struct IsChosen {
    HOST_DEVICE bool operator()(uint32_t x) const
    {
        return x % 3 == 1;
    }
};

/* Thrust has to merge for this. */
struct ByLowBits {
    HOST_DEVICE bool operator()(uint32_t a, uint32_t b) const
    {
        return a % 1000 < b % 1000;
    }
};

CASE(thrust_sort)
{
    std::vector<uint32_t> host = numbers();
    thrust::device_vector<uint32_t> device(host);
    thrust::stable_sort(device.begin(), device.end(), ByLowBits());
    std::stable_sort(host.begin(), host.end(), ByLowBits());
    expect_same(device, host);
}

CASE(thrust_reduce_scan_and_select)
{
    std::vector<uint32_t> host = numbers(), chosen;
    thrust::device_vector<uint32_t> device(host), out(COUNT);
    EXPECT_EQUAL(thrust::reduce(device.begin(), device.end()),
                 std::reduce(host.begin(), host.end()));
    std::copy_if(host.begin(), host.end(), std::back_inserter(chosen), IsChosen());
    EXPECT_EQUAL(thrust::copy_if(device.begin(), device.end(), out.begin(), IsChosen()) -
                     out.begin(),
                 long(chosen.size()));
    expect_same(out, chosen);
    thrust::inclusive_scan(device.begin(), device.end(), device.begin());
    std::inclusive_scan(host.begin(), host.end(), host.begin());
    expect_same(device, host);
}

/* CUB is called once for the size of its scratch memory, and once to do the work. */
template <class Call> void with_scratch(Call call)
{
    size_t size = 0;
    REQUIRE_SUCCESS(call(nullptr, size));
    Buffer<char> scratch(size);
    REQUIRE_SUCCESS(call(scratch, size));
    finish();
}

CASE(cub_sort)
{
    std::vector<uint32_t> host = numbers();
    thrust::device_vector<uint32_t> in(host), out(COUNT);
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceRadixSort::SortKeys(scratch, size, in.data().get(), out.data().get(),
                                              COUNT);
    });
    std::sort(host.begin(), host.end());
    expect_same(out, host);
}

CASE(cub_reduce_scan_and_select)
{
    std::vector<uint32_t> host = numbers(), chosen;
    thrust::device_vector<uint32_t> in(host), out(COUNT);
    Buffer<uint32_t> result(1);
    uint32_t *from = in.data().get(), *to = out.data().get(), *one = result;
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceReduce::Max(scratch, size, from, one, COUNT);
    });
    EXPECT_EQUAL(*one, *std::max_element(host.begin(), host.end()));
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceSelect::If(scratch, size, from, to, one, COUNT, IsChosen());
    });
    std::copy_if(host.begin(), host.end(), std::back_inserter(chosen), IsChosen());
    EXPECT_EQUAL(*one, chosen.size());
    expect_same(out, chosen);
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceScan::ExclusiveSum(scratch, size, from, to, COUNT);
    });
    std::exclusive_scan(host.begin(), host.end(), host.begin(), 0u);
    expect_same(out, host);
}

CASE(cub_histogram)
{
    constexpr int BINS = 256;
    std::vector<uint32_t> host = numbers(), expected(BINS);
    for (uint32_t &x : host) {
        x %= 10 * BINS;
        expected[x / 10]++;
    }
    thrust::device_vector<uint32_t> in(host), counts(BINS);
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceHistogram::HistogramEven(
            scratch, size, in.data().get(), counts.data().get(), BINS + 1, 0u, 10u * BINS, COUNT);
    });
    expect_same(counts, expected);
}
