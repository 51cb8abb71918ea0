// Built with --default-stream per-thread, so every call goes to its _ptsz or _ptds twin.
#include <thread>

#include "cases.h"

__global__ void wait_for(volatile int *flag)
{
    while (*flag == 0) {
    }
}

__global__ void store(volatile int *target, int value)
{
    *target = value;
}

CASE(each_thread_has_its_own_default_stream)
{
    int *flag = pinned_array();
    wait_for<<<1, 1>>>(flag);
    std::thread([=] {
        OK(cudaStreamQuery(0));
        int *value = device_array();
        store<<<1, 1>>>(value, 5);
        EXPECT(fetch(value), 5);
        store<<<1, 1>>>(flag, 1);
    }).join();
    OK(cudaStreamSynchronize(0));
}
