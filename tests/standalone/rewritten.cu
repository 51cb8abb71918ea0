/* What clang does not compile by itself: managed variables, and launches from device code. */
#include "../execution/harness/cases.cuh"

__managed__ int first = 3, zeros[5000];
static __device__ __managed__ struct {
    char letter;
    double number;
} record = {'a', 0.5};

__global__ void change_variables()
{
    zeros[4999] += first++;
    record.number *= record.letter;
}

CASE(managed_variables_start_again_after_a_reset)
{
    for (int round = 0; round < 2; round++) {
        first += 10;
        record.letter++;
        change_variables<<<1, 1>>>();
        finish();
        EXPECT_EACH(5000, zeros[i], i == 4999 ? 13 : 0);
        EXPECT_EQUAL(record.number, 49);
        int copy;
        REQUIRE_SUCCESS(cudaMemcpyFromSymbol(&copy, first, sizeof copy));
        EXPECT_EQUAL(copy, 14);
        REQUIRE_SUCCESS(cudaDeviceReset());
    }
}

#ifdef __CUDACC_RDC__
namespace inner
{
template <class T, int amount> __global__ void add(T *total, char more)
{
    atomicAdd(total, amount + more);
}
} // namespace inner

template <class T> struct Same {
    using type = T;
};

__global__ void add_length(int *total, const char *text)
{
    while (*text++) {
        atomicAdd(total, 1);
    }
}

__host__ __device__ void add_on_either_side(int *total, Same<int> = {})
{
    add_length<<<1, 1>>>(total, nullptr == total ? "" : (const char *)&record.letter);
}

#define LAUNCH(...) __VA_ARGS__<<<1, 1>>>

template <class T> __global__ void launch_in_many_ways(T *total, int *line)
{
    const char *text = R"x(}" add_length<<<)x";
    if (*text == '}')
        ::inner::add<typename Same<T>::type, (1'000 > 2)><<<dim3(2, 8 >> 1), 1>>>(total, 0);
    else
        ::add_length<<<1, 1>>>(total, "{");
    /* clang-format off */
    inner::
        add<T, 100><<<1,
                      3>>>(total, '\'' - 39);
    /* clang-format on */
    LAUNCH(add_length)(total, text);
    [=] { add_length<<<10, 1>>>(total, "\">>>"); }();
    add_on_either_side(total);
    *line = __builtin_LINE() - __LINE__;
}

CASE(launches_in_many_spellings)
{
    Buffer<int> total(1), line(1);
    line[0] = -1;
    launch_in_many_ways<int><<<1, 1>>>(total, line);
    add_on_either_side(total);
    finish();
    EXPECT_EQUAL(total[0], 8 + 300 + 16 + 40 + 2);
    EXPECT_EQUAL(line[0], 0);
}
#endif
