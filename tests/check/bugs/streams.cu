#include <unistd.h>

#include "planted.cuh"

struct Stream {
    cudaStream_t handle;

    explicit Stream(unsigned flags = cudaStreamDefault)
    {
        cudaStreamCreateWithFlags(&handle, flags);
    }
    ~Stream()
    {
        cudaStreamDestroy(handle);
    }
    operator cudaStream_t() const
    {
        return handle;
    }
};

struct Event {
    cudaEvent_t handle;

    Event()
    {
        cudaEventCreate(&handle);
    }
    ~Event()
    {
        cudaEventDestroy(handle);
    }
    operator cudaEvent_t() const
    {
        return handle;
    }
};

// finds race
__global__ void produce(int *x)
{
    x[global_index()] = 5; // here
}
__global__ void consume(const int *x, int *out)
{
    out[global_index()] = x[global_index()]; // here
}
CASE(event_missing)
{
    Zeros x(256), out(256);
    Stream first, second;
    Event done;
    produce<<<4, 64, 0, first>>>(x);
    cudaEventRecord(done, first);
    if (!bug) {
        cudaStreamWaitEvent(second, done);
    }
    consume<<<4, 64, 0, second>>>(x, out);
}
CASE(event_recorded_too_soon)
{
    Zeros x(256), out(256);
    Stream first, second;
    Event done;
    cudaEventRecord(done, first);
    produce<<<4, 64, 0, first>>>(x);
    if (!bug) {
        cudaEventRecord(done, first);
    }
    cudaStreamWaitEvent(second, done);
    consume<<<4, 64, 0, second>>>(x, out);
}
CASE(default_stream_does_not_wait)
{
    Zeros x(256), out(256);
    Stream side(bug ? cudaStreamNonBlocking : cudaStreamDefault);
    produce<<<4, 64, 0, side>>>(x);
    consume<<<4, 64>>>(x, out);
}
CASE(wrong_stream_awaited)
{
    Zeros x(256), out(256);
    Stream first, second;
    produce<<<4, 64, 0, first>>>(x);
    cudaStreamSynchronize(bug ? second : first);
    consume<<<4, 64, 0, second>>>(x, out);
}

// finds race
__global__ void twice(int *x)
{
    x[global_index()] *= 2; // here
}
CASE(copy_in_another_stream)
{
    Zeros x(256);
    std::vector<int> host(256, 1);
    Stream copies, kernels;
    cudaMemcpyAsync(x, host.data(), 1024, cudaMemcpyHostToDevice, copies); // here
    twice<<<4, 64, 0, bug ? kernels : copies>>>(x);
}

// finds race
CASE(two_copies_overlap)
{
    Zeros x(256);
    Stream first, second;
    cudaMemsetAsync(x, 1, 515, first);                                   // here
    cudaMemsetAsync((char *)x.data + (bug ? 514 : 515), 2, 100, second); // here
}

// finds race
__global__ void use_scratch(int *scratch)
{
    scratch[threadIdx.x] = 3; // here
}
CASE(freed_in_another_stream)
{
    Stream first, second;
    int *scratch = nullptr;
    cudaMallocAsync(&scratch, 256, first);
    use_scratch<<<1, 64, 0, first>>>(scratch);
    // The kernel happens to be done, but nothing says so.
    usleep(300000);
    cudaFreeAsync(scratch, bug ? second : first); // here
}
