// Eight threads launch and allocate without end. It prints the resident kilobytes, early and late.
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#define TRY(call)                               \
    if (cudaError_t error = (call)) {           \
        fputs(cudaGetErrorName(error), stderr); \
        exit(1);                                \
    }

constexpr int THREADS = 8;

__global__ void count(int *scratch, unsigned long long *total)
{
    scratch[threadIdx.x] = 1;
    atomicAdd(total, scratch[threadIdx.x]);
}

static void work(int launches, unsigned long long *total)
{
    for (int i = 0; i < launches; i++) {
        cudaStream_t stream;
        cudaEvent_t event;
        int *scratch;
        size_t size = 16 << i % 14;
        TRY(cudaStreamCreate(&stream));
        TRY(cudaEventCreate(&event));
        TRY(i % 8 ? cudaMallocAsync(&scratch, size, stream) : cudaMalloc(&scratch, size));
        count<<<1, 4, 0, stream>>>(scratch, total);
        TRY(cudaEventRecord(event, stream));
        TRY(i % 8 ? cudaFreeAsync(scratch, stream) : cudaFree(scratch));
        TRY(cudaEventDestroy(event));
        TRY(cudaStreamDestroy(stream));
    }
}

static long resident_after(int launches, unsigned long long *total)
{
    std::vector<std::thread> threads;
    for (int i = 0; i < THREADS; i++) {
        threads.emplace_back(work, launches / THREADS, total);
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    TRY(cudaDeviceSynchronize());
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    TRY(cudaError_t(fscanf(file, "%*d %ld", &pages) != 1));
    fclose(file);
    return 4 * pages;
}

int main(int, char **words)
{
    int launches = atoi(words[1]);
    unsigned long long *total;
    TRY(cudaMallocManaged(&total, sizeof *total));
    *total = 0;
    long early = resident_after(launches / 5, total);
    printf("%ld %ld\n", early, resident_after(launches / 5 * 4, total));
    return *total != 4ULL * launches;
}
