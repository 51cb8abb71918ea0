/* The atomics and semaphores of libcu++. */
#include "../harness/cases.cuh"

#include <cuda/atomic>
#include <cuda/semaphore>

struct LibraryState {
    cuda::atomic<int, cuda::thread_scope_device> count, turn;
    cuda::atomic<double> total;
    cuda::binary_semaphore<cuda::thread_scope_device> lock{1};
    unsigned char most;
    int guarded, order[4];
};

__global__ void use_the_library(LibraryState *state)
{
    int t = thread_in_grid();
    state->count.fetch_add(t, cuda::memory_order_relaxed);
    state->total += 0.5;
    cuda::atomic_ref<unsigned char>(state->most).fetch_max(t % 201);
    state->lock.acquire();
    state->guarded += 2;
    state->lock.release();
    if (threadIdx.x == 0) {
        for (int seen; (seen = state->turn.load(cuda::memory_order_acquire)) != int(blockIdx.x);) {
            state->turn.wait(seen);
        }
        state->order[blockIdx.x] = blockIdx.x ? 2 * state->order[blockIdx.x - 1] : 1;
        state->turn.store(blockIdx.x + 1, cuda::memory_order_release);
        state->turn.notify_all();
    }
}

CASE(the_atomics_of_libcudacxx)
{
    Buffer<LibraryState> memory(1);
    LibraryState *state = new (memory) LibraryState{};
    use_the_library<<<4, 70>>>(state);
    finish();
    EXPECT_EQUAL(state->count.load(), 280 * 279 / 2);
    EXPECT_EQUAL(state->total.load(), 140);
    EXPECT_EQUAL(state->most, 200);
    EXPECT_EQUAL(state->guarded, 560);
    EXPECT_EACH(4, state->order[i], 1 << i);
}
