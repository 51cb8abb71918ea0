// Each case is a function with a bug in it, or without if `bug` is false. The comment before it
// names the check that must find the bug, and each line that the report must show ends in "//
// here".
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

using Case = void (*)();

inline std::map<std::string, Case> &cases()
{
    static std::map<std::string, Case> all;
    return all;
}

#define CASE(name)                                                                           \
    template <bool bug> void name();                                                         \
    static const bool name##_is_listed =                                                     \
        (cases()[#name " planted"] = name<true>, cases()[#name " corrected"] = name<false>); \
    template <bool bug> void name()

// Device memory whose elements all differ, or that is left unwritten.
template <class T> struct Buffer {
    T *data = nullptr;

    explicit Buffer(size_t count, bool is_written = true)
    {
        cudaMalloc(&data, count * sizeof(T));
        std::vector<T> values(count);
        for (size_t i = 0; i < count; i++) {
            values[i] = T(i);
        }
        if (is_written) {
            cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
        }
    }
    ~Buffer()
    {
        cudaFree(data);
    }
    operator T *() const
    {
        return data;
    }
};

struct Zeros : Buffer<int> {
    explicit Zeros(size_t count) : Buffer(count, false)
    {
        cudaMemset(data, 0, count * sizeof(int));
        cudaDeviceSynchronize();
    }
};

__device__ inline int global_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

int main(int count, char **words)
{
    cases().at(count == 2 ? words[1] : "")();
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
