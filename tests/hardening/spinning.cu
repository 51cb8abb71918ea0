// Kernels that wait for a long time. The first argument says what becomes of them.
#include <csignal>
#include <string>
#include <thread>
#include <unistd.h>

// Well beyond the time that it takes to find a deadlock.
constexpr int SECONDS = 3;

__global__ void keep_lock(int *lock)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
}

__global__ void await_flag(volatile int *flag)
{
    while (*flag == 0) {
    }
}

// Its registers are the same in every round.
__global__ void count_until_told(volatile int *flag)
{
    while (*flag == 0) {
        atomicAdd((int *)flag + 1, 1);
    }
}

__global__ void await_time(volatile int *flag, unsigned long long nanoseconds)
{
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do {
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    } while (*flag == 0 && now - start < nanoseconds);
}

int main(int, char **words)
{
    std::string fate = words[1];
    int *flag;
    cudaMallocManaged(&flag, 2 * sizeof *flag);
    flag[0] = flag[1] = 0;
    auto raise_later = [=] {
        sleep(SECONDS);
        *flag = 1;
    };
    if (fate == "lock") {
        keep_lock<<<5, 64>>>(flag);
    } else if (fate == "two_streams") {
        await_flag<<<1, 32, 0, cudaStreamPerThread>>>(flag);
        cudaStream_t other;
        cudaStreamCreate(&other);
        await_flag<<<3, 32, 0, other>>>(flag);
    } else if (fate == "host") {
        await_flag<<<2, 32>>>(flag);
        raise_later();
    } else if (fate == "thread") {
        await_flag<<<2, 32>>>(flag);
        std::thread(raise_later).detach();
    } else if (fate == "counting") {
        signal(SIGALRM, [](int) { _exit(0); });
        alarm(SECONDS);
        count_until_told<<<1, 1>>>(flag);
    } else {
        await_time<<<1, 1>>>(flag, SECONDS * 1000000000ULL);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
