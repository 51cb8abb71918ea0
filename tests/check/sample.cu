// Two bugs, and whatever else the first argument asks for.
#include <csignal>
#include <cstdio>
#include <cstring>

__global__ void fill(int *x)
{
    x[threadIdx.x] = threadIdx.x; // too far
}

namespace tally
{
template <int step> __global__ void add(int *total)
{
    *total += step; // a race
}
} // namespace tally

__global__ void raise_flag(int *flag)
{
    *flag = 1; // the same value
}

__global__ void take_turns(int *x)
{
    *x = threadIdx.x; // crosswarp: ignore leak, race
}

int main(int count, char **words)
{
    int *x = nullptr;
    cudaMalloc(&x, 40); // the allocation
    fill<<<1, 16>>>(x);
    tally::add<3><<<2, 1>>>(x);
    raise_flag<<<2, 2>>>(x);
    take_turns<<<1, 2>>>(x);
    cudaFree(x);
    printf("got %c\n", getchar());
    fflush(stdout);
    if (count > 1 && strcmp(words[1], "die") == 0) {
        raise(SIGKILL);
    }
    return 7;
}
