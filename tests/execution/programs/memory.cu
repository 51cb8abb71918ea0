/* Address spaces, parameters, variables and indexing, as CUDA C++ uses them. */
#include "../harness/cases.cuh"

#include <cfenv>
#include <initializer_list>

__global__ void record_places(uint4 *places, uint4 *blocks, uint4 *lanes, uint2 *sizes)
{
    unsigned lane, below, equal, above;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(lane), "=r"(below));
    asm("mov.u32 %0, %%lanemask_eq; mov.u32 %1, %%lanemask_ge;" : "=r"(equal), "=r"(above));
    int i = thread_in_grid();
    places[i] = {threadIdx.x, threadIdx.y, threadIdx.z, unsigned(warpSize)};
    blocks[i] = {blockIdx.x, blockIdx.y, blockIdx.z};
    lanes[i] = {lane, below, equal, above};
    sizes[i] = {blockDim.z, gridDim.z};
}

CASE(thread_numbering)
{
    for (dim3 block : {dim3(1), dim3(33), dim3(5, 3, 7), dim3(1, 1, 64), dim3(16, 16), dim3(3, 11),
                       dim3(48, 2, 2), dim3(1024)}) {
        const unsigned threads = block.x * block.y * block.z, count = threads * 12;
        Buffer<uint4> places(count), blocks(count), lanes(count);
        Buffer<uint2> sizes(count);
        record_places<<<dim3(2, 3, 2), block>>>(places, blocks, lanes, sizes);
        finish();
        EXPECT_EACH(count, places[i].x, i % block.x);
        EXPECT_EACH(count, places[i].y, i / block.x % block.y);
        EXPECT_EACH(count, places[i].z, i % threads / (block.x * block.y));
        EXPECT_EACH(count, places[i].w, 32);
        EXPECT_EACH(count, blocks[i].x, i / threads % 2);
        EXPECT_EACH(count, blocks[i].y, i / threads / 2 % 3);
        EXPECT_EACH(count, blocks[i].z, i / threads / 6);
        EXPECT_EACH(count, lanes[i].x, i % threads % 32);
        EXPECT_EACH(count, lanes[i].y, (1u << lanes[i].x) - 1);
        EXPECT_EACH(count, lanes[i].z, 1u << lanes[i].x);
        EXPECT_EACH(count, lanes[i].w, ~0u << lanes[i].x);
        EXPECT_EACH(count, sizes[i].x * 10 + sizes[i].y, block.z * 10 + 2);
    }
}

struct Mixed {
    signed char tiny;
    double wide;
    short triple[3];
    float4 aligned;
    int table[40];
};

HOST_DEVICE double weigh(int i, signed char a, Mixed mixed, unsigned char b, short c, bool d,
                         float e, unsigned short f, double g, long long h, int j)
{
    /* A thread may change its own copy. */
    mixed.table[i % 7] += i;
    return a + mixed.tiny * 2 + mixed.wide + mixed.triple[i % 3] + mixed.aligned.w +
           mixed.table[i * 3 % 40] + b + c + d + double(e) + f + g + (h + j);
}

template <class... Arguments> __global__ void weigh_all(double *out, Arguments... arguments)
{
    out[threadIdx.x] = weigh(threadIdx.x, arguments...);
}

CASE(parameters_of_mixed_sizes)
{
    Mixed mixed = {-3, 0.125, {-100, 200, -300}, {1, 2, 3, 4.5}};
    for (int i = 0; i < 40; i++) {
        mixed.table[i] = i * i;
    }
    Buffer<double> out(50);
    auto check = [&](auto... arguments) {
        weigh_all<<<1, 50>>>(&out[0], arguments...);
        finish();
        EXPECT_EACH(50, out[i], weigh(i, arguments...));
    };
    check((signed char)-7, mixed, (unsigned char)250, short(-30000), true, 0.25f,
          (unsigned short)65000, 1e6, -(1ll << 40), -9);
}

struct Large {
    int values[1000];
};

__device__ __noinline__ int read_through(const int *pointer)
{
    return *pointer;
}

__global__ void read_large(const __grid_constant__ Large large, int *out)
{
    out[threadIdx.x] = read_through(&large.values[999 - threadIdx.x]) + large.values[threadIdx.x];
}

CASE(address_of_a_parameter)
{
    Large large;
    for (int i = 0; i < 1000; i++) {
        large.values[i] = scramble(i) >> 4;
    }
    Buffer<int> out(1000);
    read_large<<<1, 1000>>>(large, out);
    finish();
    EXPECT_EACH(1000, out[i], large.values[999 - i] + large.values[i]);
}

struct Link {
    char tag;
    const int *target;
    const Link *next;
    double weight;
};

__device__ int primes[8] = {2, 3, 5, 7, 11};
__constant__ int squares[6] = {0, 1, 4, 9, 16, 25};
__device__ Link last_link = {'z', &squares[4], nullptr, -0.5};
__device__ Link first_link = {'a', primes + 3, &last_link, 2.25};
__constant__ const int *constant_pointer = &primes[4];
__device__ const char *words[] = {"warp", "weft"};
__device__ short grid_of_shorts[2][3] = {{-1, 2}, {3, -4, 5}};
__device__ __align__(256) char aligned_bytes[3] = {1, 2, 3};
__device__ float zeros[5000];

__global__ void read_variables(double *out)
{
    static int calls = 40;
    for (const Link *link = &first_link; link; link = link->next) {
        *out++ = link->tag + *link->target * link->weight;
    }
    *out++ = *constant_pointer + primes[7];
    *out++ = words[1][2];
    *out++ = grid_of_shorts[1][1] + grid_of_shorts[0][2];
    *out++ = read_through((const int *)zeros + 4999) + size_t(aligned_bytes) % 256;
    *out++ = ++calls;
}

CASE(initialised_variables)
{
    Buffer<double> out(7);
    read_variables<<<1, 1>>>(out);
    read_variables<<<1, 1>>>(out);
    finish();
    const double expected[] = {'a' + 7 * 2.25, 'z' - 8, 11, 'f', -4, 0, 42};
    EXPECT_EACH(7, out[i], expected[i]);
}

__constant__ float4 palette[64];

__global__ void read_palette(float *out, int shared_index)
{
    float4 own = palette[threadIdx.x * 5 % 64];
    out[threadIdx.x] = own.x + own.w + palette[shared_index].y;
}

CASE(constant_variables)
{
    Buffer<float> out(70);
    for (int round = 1; round <= 2; round++) {
        float4 colours[64];
        for (int i = 0; i < 64; i++) {
            colours[i] = make_float4(i * round, i * 100, 0, 0.5);
        }
        REQUIRE_SUCCESS(cudaMemcpyToSymbol(palette, colours, sizeof colours));
        read_palette<<<1, 70>>>(out, round);
        finish();
        EXPECT_EACH(70, out[i], i * 5 % 64 * round + 0.5 + round * 100);
    }
}

__device__ __noinline__ void add_through(int *target, const int *source)
{
    *target += *source;
}

/* One load and one store reach a different space in each lane. */
__global__ void mix_spaces(int *global, int *out, int *spaces)
{
    __shared__ int shared[64];
    int t = threadIdx.x, local[2] = {3000 + t, 0};
    global[t] = 1000 + t;
    shared[t] = 2000 + t;
    int *targets[] = {global + t, shared + t, local};
    const int *source = t % 4 == 3 ? &squares[t % 6] : targets[t % 4];
    add_through(targets[t % 3], source);
    out[t] = t % 3 == 0 ? global[t] : t % 3 == 1 ? shared[t] : local[0];
    spaces[t] = __isGlobal(source) | __isShared(source) << 1 | __isLocal(source) << 2 |
                __isConstant(source) << 3;
}

CASE(generic_pointers)
{
    Buffer<int> global(64), out(64), spaces(64);
    mix_spaces<<<1, 64>>>(global, out, spaces);
    finish();
    EXPECT_EACH(64, out[i],
                (i % 3 + 1) * 1000 + i + (i % 4 == 3 ? i % 6 * (i % 6) : (i % 4 + 1) * 1000 + i));
    EXPECT_EACH(64, spaces[i], 1 << i % 4);
}

template <class... Vectors> __global__ void reverse_each(const char *__restrict__ in, char *out)
{
    __shared__ __align__(16) char staged[40 * 32];
    auto reverse = [&](auto vector) {
        using Vector = decltype(vector);
        ((Vector *)staged)[threadIdx.x] = ((const Vector *)in)[threadIdx.x];
        __syncthreads();
        ((Vector *)out)[threadIdx.x] = ((Vector *)staged)[39 - threadIdx.x];
        __syncthreads();
        out += sizeof staged;
    };
    (reverse(Vectors()), ...);
}

template <class... Vectors> void check_reversals()
{
    Buffer<char> in(40 * 32), out(40 * 32 * sizeof...(Vectors));
    for (int i = 0; i < 40 * 32; i++) {
        in[i] = scramble(i) % 64;
    }
    reverse_each<Vectors...><<<1, 40>>>(in, out);
    finish();
    const char *part = out;
    for (int size : {sizeof(Vectors)...}) {
        EXPECT_EACH(40 * 32, part[i], i < 40 * size ? in[(39 - i / size) * size + i % size] : 0);
        part += 40 * 32;
    }
}

CASE(vectors_and_read_only_loads)
{
    check_reversals<char, short, int, long, float, double, uchar2, char3, uchar4, short2, ushort4,
                    int2, float2, float3, int4, float4, double2, ulonglong2>();
}

extern __shared__ int dynamic_words[];
extern __shared__ unsigned char dynamic_bytes[];

__global__ void use_dynamic_shared(int *out, int words)
{
    __shared__ char fixed[5];
    for (int i = threadIdx.x; i < words; i += blockDim.x) {
        dynamic_words[i] = i + blockIdx.x;
    }
    if (threadIdx.x < 5) {
        fixed[threadIdx.x] = 100;
    }
    __syncthreads();
    unsigned size;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    /* Every dynamic array starts at the same address. */
    out[thread_in_grid()] = dynamic_words[words - 1 - threadIdx.x] +
                            dynamic_bytes[4 * threadIdx.x] + fixed[threadIdx.x % 5] + size;
}

CASE(dynamic_shared_memory)
{
    Buffer<int> out(4 * 50);
    REQUIRE_SUCCESS(cudaFuncSetAttribute(use_dynamic_shared,
                                         cudaFuncAttributeMaxDynamicSharedMemorySize, 96000));
    for (int words : {50, 24000, 1001}) {
        use_dynamic_shared<<<4, 50, words * 4>>>(out, words);
        finish();
        EXPECT_EACH(200, out[i], words - 1 + 2 * (i / 50) + 100 + words * 4);
    }
}

HOST_DEVICE uint32_t use_local_arrays(uint32_t seed)
{
    uint32_t words[300];
    uint8_t counts[13] = {};
    union {
        double wide[2];
        uint16_t narrow[8];
    } both = {{seed * 0.37, 1.0 / (seed + 1)}};
    for (int i = 0; i < 300; i++) {
        words[i] = scramble(seed + i);
        counts[words[i] % 13]++;
    }
    uint32_t hash = seed;
    for (int i = 0; i < 20; i++) {
        uint16_t piece;
        memcpy(&piece, (char *)&both + hash % 15, sizeof piece);
        words[hash % 300] ^= piece;
        hash = scramble(hash + words[(hash >> 8) % 300] + counts[hash % 13]);
    }
    return hash;
}

CASE(local_arrays)
{
    expect_same_as_host<use_local_arrays>();
}

/* The lanes' indexes look consecutive, but jump where the type wraps. */
template <class Index>
__global__ void copy_wrapping(const uint8_t *in, uint8_t *out, unsigned start)
{
    Index index = Index(start + threadIdx.x);
    out[threadIdx.x] = in[index];
}

template <class Index> __global__ void fill_wrapping(uint8_t *out, unsigned start)
{
    out[Index(start + threadIdx.x)] = threadIdx.x + 1;
}

template <class Index> void check_wrapping(uint8_t *memory)
{
    constexpr uint64_t range = 1ull << 8 * sizeof(Index);
    constexpr unsigned start = (std::is_signed_v<Index> ? range / 2 : range) - 13;
    uint8_t *origin = memory + (std::is_signed_v<Index> ? range / 2 : 0), ends[64];
    REQUIRE_SUCCESS(cudaMemset(memory, 0, 64));
    REQUIRE_SUCCESS(cudaMemset(memory + range - 13, 0, 64));
    Buffer<uint8_t> out(64);
    fill_wrapping<Index><<<1, 64>>>(origin, start);
    copy_wrapping<Index><<<1, 64>>>(origin, out, start);
    finish();
    EXPECT_EACH(64, out[i], i + 1);
    REQUIRE_SUCCESS(cudaMemcpy(ends, memory + range - 13, 64, cudaMemcpyDeviceToHost));
    EXPECT_EACH(64, ends[i], i < 13 ? i + 1 : 0);
    REQUIRE_SUCCESS(cudaMemcpy(ends, memory, 64, cudaMemcpyDeviceToHost));
    EXPECT_EACH(64, ends[i], i < 51 ? i + 14 : 0);
}

template <class... Indexes> void check_wrapping_in(size_t size)
{
    uint8_t *memory;
    REQUIRE_SUCCESS(cudaMalloc(&memory, size + 64));
    (check_wrapping<Indexes>(memory), ...);
}

CASE(narrow_indexes_wrap_inside_a_warp)
{
    check_wrapping_in<uint8_t, int8_t, uint16_t, int16_t>(1 << 16);
}

CASE(word_indexes_wrap_inside_a_warp)
{
    check_wrapping_in<uint32_t, int32_t>(1ull << 32);
}

/* Lanes that are switched off hold addresses that nobody may touch. */
__global__ void guard_accesses(int *const *pointers, const int *absent, int *bytes, int count)
{
    int t = threadIdx.x;
    if (pointers[t]) {
        *pointers[t] += t;
    }
    if (t > count + 100) {
        *pointers[0] = *absent;
    }
    if (t < count && t % 3 != 1) {
        ((char *)bytes)[t] = t + 1;
    }
}

CASE(inactive_lanes_touch_nothing)
{
    Buffer<int *> pointers(64);
    Buffer<int> values(64), bytes(16);
    for (int i = 1; i < 64; i += 5) {
        pointers[i] = &values[63 - i];
    }
    guard_accesses<<<1, 64>>>(pointers, nullptr, bytes, 37);
    finish();
    EXPECT_EACH(64, values[63 - i], i % 5 == 1 ? i : 0);
    EXPECT_EACH(64, ((char *)&bytes[0])[i], i < 37 && i % 3 != 1 ? i + 1 : 0);
}

/* Both pointers name the same array, so no load may move above a store. */
__global__ void update_aliases(int *one, int *other)
{
    int t = threadIdx.x;
    for (int i = 0; i < 5; i++) {
        one[t] += other[t] + 1;
    }
}

CASE(aliased_parameters)
{
    Buffer<int> values(40);
    update_aliases<<<1, 40>>>(values, values);
    finish();
    EXPECT_EACH(40, values[i], 31);
}

__global__ void round_both_ways(float *values)
{
    values[2] = values[0] + values[1];
    values[3] = __fadd_rd(values[0], -values[1]);
}

CASE(host_rounding_mode_is_separate)
{
    Buffer<float> values(4);
    values[0] = 1;
    values[1] = 0x1p-30;
    fesetround(FE_UPWARD);
    round_both_ways<<<1, 1>>>(values);
    finish();
    volatile float host_sum = values[0] + values[1];
    EXPECT_EQUAL(fegetround(), FE_UPWARD);
    EXPECT_EQUAL(host_sum, 1 + 0x1p-23);
    EXPECT_EQUAL(values[2], 1);
    EXPECT_EQUAL(values[3], 1 - 0x1p-24);
}
