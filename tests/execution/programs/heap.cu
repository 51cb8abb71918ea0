/* malloc, free, new and delete in device code. */
#include "../harness/cases.cuh"

constexpr int BLOCKS = 8, THREADS = 50, COUNT = BLOCKS * THREADS;

__global__ void allocate_and_fill(int **arrays)
{
    int t = thread_in_grid(), count = 1 + t % 30;
    arrays[t] = (int *)malloc(count * sizeof(int));
    for (int i = 0; i < count; i++) {
        arrays[t][i] = t;
    }
}

__global__ void sum_and_free(int **arrays, int *sums)
{
    int t = COUNT - 1 - thread_in_grid();
    for (int i = 0; i <= t % 30; i++) {
        sums[t] += arrays[t][i];
    }
    free(arrays[t]);
    free(nullptr);
}

CASE(allocations_outlive_their_kernel)
{
    Buffer<int *> arrays(COUNT);
    Buffer<int> sums(COUNT);
    allocate_and_fill<<<BLOCKS, THREADS>>>(arrays);
    sum_and_free<<<BLOCKS, THREADS>>>(arrays, sums);
    finish();
    EXPECT_EACH(COUNT, sums[i], i * (1 + i % 30));
    EXPECT_EACH(COUNT, uintptr_t(arrays[i]) % 16, 0);
}

struct Node {
    uint32_t value;
    Node *next;
};

HOST_DEVICE uint32_t fold_list(uint32_t t)
{
    Node *head = nullptr;
    for (uint32_t i = 0; i < t % 9; i++) {
        head = new Node{scramble(t + i), head};
    }
    uint32_t *zeros = new uint32_t[1 + t % 5](), hash = zeros[t % 5];
    while (Node *node = head) {
        hash = hash * 31 + node->value;
        head = node->next;
        delete node;
    }
    delete[] zeros;
    return hash;
}

CASE(new_and_delete)
{
    expect_same_as_host<fold_list>();
}

__global__ void try_to_allocate(size_t size, int trips, void **last, int *successes)
{
    for (int trip = 0; trip < trips; trip++) {
        void *memory = *last = malloc(size);
        *successes += memory != nullptr;
        free(memory);
    }
}

CASE(heap_has_a_limit_and_reuses_freed_memory)
{
    REQUIRE_SUCCESS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    Buffer<void *> last(1);
    Buffer<int> successes(3);
    try_to_allocate<<<1, 1>>>(1 << 20, 100, last, &successes[0]);
    try_to_allocate<<<1, 1>>>(64 << 20, 1, last, &successes[1]);
    try_to_allocate<<<1, 1>>>(SIZE_MAX / 2, 1, last, &successes[2]);
    finish();
    EXPECT_EACH(3, successes[i], i == 0 ? 100 : 0);
}
