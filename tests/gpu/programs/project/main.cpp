// Host code alone, in a file that is not CUDA's.
#include "kernels/warps.cuh"

int main()
{
    cudaStream_t stream;
    cudaEvent_t done;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&done, cudaEventDisableTiming));
    for (int threads = 32; threads <= 96; threads += 32) {
        size_t size = threads * RESULTS * sizeof(unsigned);
        unsigned *on_device, *on_host;
        CHECK(cudaMalloc(&on_device, size));
        CHECK(cudaMallocHost(&on_host, size));
        CHECK(cudaMemset(on_device, 0, size));
        CHECK(cudaDeviceSynchronize());
        run_warps(threads, on_device, stream);
        CHECK(cudaEventRecord(done, stream));
        CHECK(cudaEventSynchronize(done));
        CHECK(cudaMemcpy(on_host, on_device, size, cudaMemcpyDeviceToHost));
        for (int i = 0; i < threads * RESULTS; i++) {
            printf("%x%c", on_host[i], i % RESULTS == RESULTS - 1 ? '\n' : ' ');
        }
        CHECK(cudaFree(on_device));
        CHECK(cudaFreeHost(on_host));
    }
}
