// Order and asynchrony. A kernel held at a gate stands for slow work, so nothing here is timed:
// a wrong order gives a wrong value, and a call that blocks when it should not never returns.
#include <atomic>
#include <csignal>
#include <pthread.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "cases.h"

__global__ void wait_for(volatile int *flag)
{
    while (*flag == 0) {
    }
}

__global__ void append_digit(volatile int *number, int digit)
{
    *number = *number * 10 + digit;
    __threadfence_system();
}

__global__ void count(int *total)
{
    atomicAdd(total, 1);
}

__global__ void say_goodbye()
{
    printf("goodbye\n");
}

struct Gate {
    int *flag = pinned_array();

    void hold(cudaStream_t stream)
    {
        wait_for<<<1, 1, 0, stream>>>(flag);
    }

    void open()
    {
        __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    }
};

static cudaStream_t new_stream(unsigned flags = cudaStreamDefault)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static cudaEvent_t new_event(unsigned flags = cudaEventDefault)
{
    cudaEvent_t event;
    OK(cudaEventCreateWithFlags(&event, flags));
    return event;
}

// Lets work that wrongly could start do so.
static void give_other_streams_a_turn()
{
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    for (int i = 0; i < 20; i++) {
        OK(cudaLaunchHostFunc(stream, [](void *) { sched_yield(); }, nullptr));
        OK(cudaStreamSynchronize(stream));
    }
}

CASE(a_launch_returns_before_its_kernel_ends)
{
    Gate gate;
    gate.hold(0);
    EXPECT(cudaStreamQuery(0), cudaErrorNotReady);
    OK(cudaGetLastError());
    gate.open();
    OK(cudaStreamSynchronize(0));
    OK(cudaStreamQuery(0));
}

CASE(work_starts_though_nobody_waits)
{
    int *number = pinned_array();
    for (int round = 0; round < 200; round++) {
        *number = 0;
        append_digit<<<1, 1>>>(number, 1);
        while (__atomic_load_n(number, __ATOMIC_SEQ_CST) == 0) {
            sched_yield();
        }
        OK(cudaDeviceSynchronize());
        usleep(round % 20 * 10);
    }
}

CASE(streams_make_progress_together)
{
    Gate gates[3];
    cudaStream_t streams[4] = {new_stream(), new_stream(), new_stream(), new_stream()};
    // Each stream is released by the next, and only the last is free to begin with.
    for (int i = 0; i < 3; i++) {
        gates[i].hold(streams[i]);
    }
    for (int i = 0; i < 3; i++) {
        append_digit<<<1, 1, 0, streams[i + 1]>>>(gates[i].flag, 1);
    }
    OK(cudaStreamSynchronize(streams[0]));
}

CASE(the_legacy_stream_is_ordered_against_blocking_streams)
{
    Gate gate;
    int *number = pinned_array();
    cudaStream_t first = new_stream(), free_running = new_stream(cudaStreamNonBlocking);
    gate.hold(first);
    EXPECT(cudaStreamQuery(cudaStreamLegacy), cudaErrorNotReady);
    append_digit<<<1, 1, 0, first>>>(number, 2);
    append_digit<<<1, 1>>>(number, 3);
    append_digit<<<1, 1, 0, new_stream()>>>(number, 4);
    append_digit<<<1, 1>>>(number, 5);
    append_digit<<<1, 1, 0, cudaStreamPerThread>>>(number, 6);
    give_other_streams_a_turn();
    append_digit<<<1, 1, 0, free_running>>>(number, 1);
    OK(cudaStreamSynchronize(free_running));
    gate.open();
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    EXPECT(*number, 123456);
}

CASE(the_legacy_stream_ignores_non_blocking_streams)
{
    Gate gate;
    gate.hold(new_stream(cudaStreamNonBlocking));
    int *total = device_array();
    count<<<2, 3>>>(total);
    EXPECT(fetch(total), 6);
    gate.open();
}

CASE(events_order_streams)
{
    Gate gate;
    int *number = pinned_array();
    cudaStream_t first = new_stream(), second = new_stream();
    cudaEvent_t event = new_event();
    OK(cudaEventQuery(event));
    OK(cudaStreamWaitEvent(first, event));
    gate.hold(first);
    append_digit<<<1, 1, 0, first>>>(number, 1);
    OK(cudaEventRecord(event, first));
    OK(cudaStreamWaitEvent(second, event));
    append_digit<<<1, 1, 0, second>>>(number, 2);
    EXPECT(cudaEventQuery(event), cudaErrorNotReady);

    // None of these may release the wait.
    OK(cudaEventRecord(event, new_stream()));
    OK(cudaEventSynchronize(event));
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(first));
    give_other_streams_a_turn();
    gate.open();
    OK(cudaStreamSynchronize(second));
    EXPECT(*number, 12);
    EXPECT(cudaEventQuery(event), cudaErrorInvalidResourceHandle);
    EXPECT(cudaStreamDestroy(first), cudaErrorInvalidResourceHandle);
    EXPECT(cudaEventQuery(cudaEvent_t(second)), cudaErrorInvalidResourceHandle);
}

static double now_in_milliseconds()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

CASE(elapsed_time_lies_between_the_hosts_readings)
{
    Gate gate;
    cudaEvent_t start = new_event(), end = new_event(), untimed = new_event(cudaEventDisableTiming);
    float elapsed = 0;
    EXPECT(cudaEventElapsedTime(&elapsed, start, end), cudaErrorInvalidResourceHandle);
    double outer_start = now_in_milliseconds();
    OK(cudaEventRecord(start));
    OK(cudaEventSynchronize(start));
    double inner_start = now_in_milliseconds();
    gate.hold(0);
    OK(cudaEventRecord(end));
    OK(cudaEventRecord(untimed));
    EXPECT(cudaEventElapsedTime(&elapsed, start, end), cudaErrorNotReady);
    usleep(5000);
    double inner = now_in_milliseconds() - inner_start;
    gate.open();
    OK(cudaEventSynchronize(untimed));
    double outer = now_in_milliseconds() - outer_start;
    OK(cudaEventElapsedTime(&elapsed, start, end));
    CHECK(inner <= elapsed && elapsed <= outer);
    EXPECT(cudaEventElapsedTime(&elapsed, start, untimed), cudaErrorInvalidResourceHandle);
}

CASE(asynchronous_copies)
{
    Gate gate;
    cudaStream_t stream = new_stream();
    int *pinned = pinned_array(3), *values = nullptr, pageable = 1;
    gate.hold(stream);
    OK(cudaMallocAsync(&values, 12, stream));
    OK(cudaMemsetAsync(values, 0xFF, 12, stream));
    OK(cudaMemcpyAsync(values, &pageable, 4, cudaMemcpyHostToDevice, stream));
    OK(cudaMemcpyAsync(values + 1, pinned, 4, cudaMemcpyHostToDevice, stream));
    OK(cudaMemcpyAsync(pinned, values, 12, cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(values, stream));
    EXPECT(cudaFreeAsync(values, stream), cudaErrorInvalidValue);
    // Pageable memory was read by the call, and pinned memory is read when its turn comes.
    pageable = 99;
    pinned[0] = 2;
    gate.open();
    OK(cudaStreamSynchronize(stream));
    CHECK(pinned[0] == 1 && pinned[1] == 2 && pinned[2] == -1);
}

CASE(host_functions_run_in_order_on_another_thread)
{
    static std::thread::id caller = std::this_thread::get_id();
    static cudaStream_t stream = new_stream();
    int *number = pinned_array();
    cudaHostFn_t function = [](void *data) {
        CHECK(std::this_thread::get_id() != caller);
        EXPECT(cudaDeviceSynchronize(), cudaErrorNotPermitted);
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
        CHECK(sigismember(&blocked, SIGINT) && !sigismember(&blocked, SIGSEGV));
        *(int *)data = *(int *)data * 10 + 2;
    };
    cudaStreamCallback_t callback = [](cudaStream_t own, cudaError_t status, void *data) {
        CHECK(own == stream && status == cudaSuccess);
        *(int *)data = *(int *)data * 10 + 4;
    };
    append_digit<<<1, 1, 0, stream>>>(number, 1);
    OK(cudaLaunchHostFunc(stream, function, number));
    append_digit<<<1, 1, 0, stream>>>(number, 3);
    OK(cudaStreamAddCallback(stream, callback, number, 0));
    OK(cudaStreamSynchronize(stream));
    EXPECT(*number, 1234);
}

CASE(stream_properties)
{
    cudaStream_t stream;
    int least = 0, greatest = 0, priority = 0;
    unsigned flags = 0;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1000));
    OK(cudaStreamGetPriority(stream, &priority));
    OK(cudaStreamGetFlags(stream, &flags));
    CHECK(greatest < least && priority == greatest && flags == cudaStreamNonBlocking);
    EXPECT(cudaStreamDestroy(0), cudaErrorInvalidResourceHandle);
}

CASE(a_long_queue)
{
    int *total = device_array();
    for (int i = 0; i < 40000; i++) {
        count<<<1, 1>>>(total);
    }
    EXPECT(fetch(total), 40000);
}

CASE(many_threads)
{
    const int thread_count = 8, rounds = 150;
    int *total = device_array();
    OK(cudaDeviceSynchronize());
    std::vector<std::thread> threads;
    for (int i = 0; i < thread_count; i++) {
        threads.emplace_back([=] {
            for (int round = 0; round < rounds; round++) {
                cudaStream_t own = new_stream(round % 2), choices[] = {own, 0, cudaStreamPerThread};
                cudaStream_t stream = choices[(round + i) % 3];
                cudaEvent_t event = new_event();
                int *number = nullptr, value = i;
                OK(cudaMalloc(&number, 4 << (round % 20)));
                OK(cudaMemcpyAsync(number, &value, 4, cudaMemcpyHostToDevice, stream));
                append_digit<<<1, 1, 0, stream>>>(number, 7);
                count<<<4, 2, 0, stream>>>(total);
                OK(cudaEventRecord(event, stream));
                OK(cudaStreamWaitEvent(own, event));
                OK(cudaMemcpyAsync(&value, number, 4, cudaMemcpyDeviceToHost, own));
                EXPECT(value, i * 10 + 7);
                OK(cudaFree(number));
                OK(cudaEventDestroy(event));
                OK(cudaStreamDestroy(own));
                // The last error is each thread's own.
                cudaSetDevice(i % 2);
                EXPECT(cudaGetLastError(), i % 2 ? cudaErrorInvalidDevice : cudaSuccess);
            }
        });
    }
    for (auto &thread : threads) {
        thread.join();
    }
    EXPECT(fetch(total), thread_count * rounds * 8);
}

CASE(a_thread_with_a_tiny_stack)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    auto body = [](void *total) -> void * {
        count<<<8, 64>>>((int *)total);
        EXPECT(fetch((int *)total), 512);
        return nullptr;
    };
    pthread_t thread;
    EXPECT(pthread_create(&thread, &attributes, body, device_array()), 0);
    EXPECT(pthread_join(thread, nullptr), 0);
}

SCENARIO(forked_child)
{
    int *total = device_array();
    count<<<8, 64>>>(total);
    pid_t child = fork();
    if (child == 0) {
        count<<<8, 64>>>(total);
        EXPECT(cudaGetLastError(), cudaErrorInitializationError);
        EXPECT(cudaStreamQuery(0), cudaErrorInitializationError);
        exit(0);
    }
    int status = -1;
    EXPECT(waitpid(child, &status, 0), child);
    EXPECT(status, 0);
    EXPECT(fetch(total), 512);
}

CASE(exit_does_not_wait_for_an_endless_kernel)
{
    Gate().hold(0);
    EXPECT(cudaStreamQuery(0), cudaErrorNotReady);
}

static struct Owner {
    int *total = nullptr;

    ~Owner()
    {
        if (total) {
            count<<<1, 5>>>(total);
            EXPECT(fetch(total), 105);
            OK(cudaFree(total));
            puts("freed");
        }
    }
} owner;

SCENARIO(exit_with_pending_work)
{
    owner.total = device_array();
    for (int i = 0; i < 100; i++) {
        count<<<1, 1>>>(owner.total);
    }
    say_goodbye<<<1, 1>>>();
}
