/* Branches, loops and calls that differ from lane to lane, against the same code on the host. */
#include "../harness/cases.cuh"

#include <alloca.h>

SAME_AS_HOST(nested_divergence)
{
    uint32_t x = t;
    for (uint32_t outer = 0; outer < t % 7; outer++) {
        if (x % 3 == 0) {
            for (uint32_t inner = x % 5; inner < 9; inner++) {
                x = scramble(x);
                if (x % 4 == 0) {
                    continue;
                }
                if (x % 11 == 0) {
                    break;
                }
                if (x % 37 == 0) {
                    return x + inner;
                }
                x += outer;
            }
        } else if (x & 4) {
            do {
                x = x / 3 + outer;
            } while (x > 50);
        } else {
            x = x * 5 + 1;
        }
    }
    return x;
}

/* The counters are the same in all lanes inside the loops, and differ once lanes have left. */
SAME_AS_HOST(counters_outlive_divergent_loops)
{
    uint32_t row, column = 0, power = 1;
    for (row = 0; row < 12; row++) {
        for (column = 0; column < 9; column++) {
            power *= 3;
            if (scramble(t * 200 + row * 9 + column) % 50 == 0) {
                goto found;
            }
        }
    }
found:
    return power + row * 100 + column;
}

SAME_AS_HOST(values_swap_in_a_loop)
{
    uint32_t a = t, b = 1, c = 2;
#pragma unroll 1
    for (uint32_t trip = 0; trip < t % 10; trip++) {
        uint32_t old = a;
        a = b, b = c, c = old;
    }
    return a * 1000000 + b * 1000 + c;
}

SAME_AS_HOST(irreducible_loops)
{
    uint32_t x = t, fuel = t % 23;
    if (t % 3 == 1) {
        goto second;
    }
    if (t % 3 == 2) {
        goto third;
    }
first:
    x = scramble(x);
    if (x % 4 == 0) {
        goto third;
    }
second:
    x += fuel * 17;
    if (fuel-- == 0) {
        return x;
    }
    if (x & 8) {
        goto first;
    }
third:
    x ^= x >> 3;
    if (fuel-- == 0) {
        return ~x;
    }
    if (x & 2) {
        goto second;
    }
    goto first;
}

SAME_AS_HOST(switch_in_an_interpreter)
{
    uint32_t x = t;
    for (int step = 0; step < 30; step++) {
        switch (scramble(t + step * 300) % 12) {
        case 0: x += 7; break;
        case 1: x *= 3; [[fallthrough]];
        case 2: x ^= 0x55; break;
        case 3: x = x >> 1 | x << 31; continue;
        case 4: step += 2; break;
        case 5:
        case 6: x -= step; break;
        case 7: x = ~x; break;
        case 9: x /= step + 1; break;
        case 10:
            if (step > 20) {
                return x;
            }
            [[fallthrough]];
        default: x += t;
        }
        x++;
    }
    return x;
}

__global__ void branch_by_index(int *out)
{
    asm volatile("{ targets: .branchtargets ten, twenty, ten, again; .reg .u32 index;"
                 "mov.u32 index, %1; mov.u32 %0, 0;"
                 "top: brx.idx index, targets;"
                 "again: add.u32 %0, %0, 100; mov.u32 index, 1; bra top;"
                 "ten: add.u32 %0, %0, 10; bra done;"
                 "twenty: add.u32 %0, %0, 20;"
                 "done: }"
                 : "=r"(out[threadIdx.x])
                 : "r"(threadIdx.x % 4));
}

CASE(indexed_branch)
{
    Buffer<int> out(40);
    branch_by_index<<<1, 40>>>(out);
    finish();
    const int expected[] = {10, 20, 10, 120};
    EXPECT_EACH(40, out[i], expected[i % 4]);
}

__global__ void shadow_registers(int *out)
{
    asm volatile(
        "{ .reg .u32 x; mov.u32 x, %1; { .reg .u32 x; mov.u32 x, 5; bra skip; mov.u32 x, 6;"
        "skip: mov.u32 %0, x; } { bra skip; mov.u32 x, 0; skip: add.u32 x, x, x; }"
        ".pragma \"nounroll\"; add.u32 %0, %0, x; }"
        : "=r"(out[threadIdx.x])
        : "r"(threadIdx.x));
}

CASE(nested_scopes)
{
    Buffer<int> out(40);
    shadow_registers<<<1, 40>>>(out);
    finish();
    EXPECT_EACH(40, out[i], 5 + 2 * i);
}

HOST_DEVICE __noinline__ uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

HOST_DEVICE __noinline__ uint32_t descend(uint32_t *parent, int depth);

HOST_DEVICE __noinline__ uint32_t branch_out(uint32_t *parent, int depth)
{
    return *parent % 2 ? descend(parent, depth) * 3
                       : descend(parent, depth) + descend(parent, depth / 2);
}

/* Each level has an array of its own, and writes into its caller's. */
HOST_DEVICE __noinline__ uint32_t descend(uint32_t *parent, int depth)
{
    uint32_t own[3] = {*parent + 1, *parent * 2, 5};
    *parent = scramble(*parent);
    uint32_t below = depth == 0 ? 0 : branch_out(&own[*parent % 3], depth - 1);
    return below + own[0] + own[1] + own[2];
}

HOST_DEVICE uint32_t recurse(uint32_t t)
{
    uint32_t root = t, below = descend(&root, t % 5);
    return fibonacci(t % 11) + below + root;
}

CASE(recursion)
{
    REQUIRE_SUCCESS(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    expect_same_as_host<recurse>();
}

HOST_DEVICE __noinline__ uint32_t chain(uint32_t depth)
{
    return depth == 0 ? 1 : scramble(chain(depth - 1));
}

HOST_DEVICE uint32_t recurse_deeply(uint32_t t)
{
    return chain(t % 40 == 0 ? 500 : t % 4);
}

CASE(deep_recursion_with_a_larger_stack)
{
    REQUIRE_SUCCESS(cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10));
    expect_same_as_host<recurse_deeply>();
}

struct Record {
    int8_t small;
    double fraction;
    uint16_t list[5];
    uint64_t wide;
};

HOST_DEVICE __noinline__ Record advance(Record record, int8_t step, bool twice, float2 scale)
{
    record.small += step;
    record.fraction *= twice ? scale.x : scale.y;
    record.list[record.wide % 5] -= step;
    record.wide = record.wide << 20 | 3;
    return record;
}

HOST_DEVICE __noinline__ int8_t narrowed(int16_t value)
{
    return value / 3;
}

/* nvcc writes call.uni here, although the lanes do not agree. */
SAME_AS_HOST(structs_and_narrow_values_cross_calls)
{
    Record first = {int8_t(t), t + 0.5, {1, 2, 3, 4, 5}, t}, second = first;
    for (uint32_t trip = 0; trip < t % 4; trip++) {
        second = advance(second, -3 - int(trip), t & 4, {2, 4});
    }
    return first.list[t % 5] + second.small + uint32_t(second.fraction * 2) + second.list[t % 5] +
           (second.wide >> 25) + (t % 2 ? narrowed(-t * 99) : 0);
}

using Function = uint32_t (*)(uint32_t);

HOST_DEVICE __noinline__ uint32_t triple(uint32_t x)
{
    return 3 * x;
}

HOST_DEVICE __noinline__ uint32_t small_fibonacci(uint32_t x)
{
    return fibonacci(x % 6);
}

HOST_DEVICE __noinline__ uint32_t apply_twice(Function function, uint32_t x)
{
    return function ? function(function(x) + 1) : x;
}

SAME_AS_HOST(function_pointers)
{
    const Function table[] = {triple, scramble, nullptr, small_fibonacci};
    return apply_twice(table[scramble(t) % 4], t) + (table[t % 4] == triple);
}

__device__ Function stored_function = triple;

__global__ void apply_given(Function function, uint32_t *out)
{
    out[threadIdx.x] = function(threadIdx.x);
}

CASE(function_pointer_passes_through_the_host)
{
    Function function;
    REQUIRE_SUCCESS(cudaMemcpyFromSymbol(&function, stored_function, sizeof function));
    Buffer<uint32_t> out(40);
    apply_given<<<1, 40>>>(function, out);
    finish();
    EXPECT_EACH(40, out[i], 3 * i);
}

struct Shape {
    HOST_DEVICE virtual uint32_t area() const = 0;
    HOST_DEVICE virtual uint32_t corners() const
    {
        return 0;
    }
};

struct Named {
    uint32_t name = 1000;
    HOST_DEVICE virtual uint32_t label() const = 0;
};

struct Disc : Shape {
    uint32_t radius;
    HOST_DEVICE explicit Disc(uint32_t radius) : radius(radius)
    {
    }
    HOST_DEVICE uint32_t area() const override
    {
        return 3 * radius * radius;
    }
};

/* Shape is its second base, so calls through a Shape must adjust `this`. */
struct Square : Named, Shape {
    uint32_t side;
    HOST_DEVICE explicit Square(uint32_t side) : side(side)
    {
    }
    HOST_DEVICE uint32_t label() const override
    {
        return name + side;
    }
    HOST_DEVICE uint32_t area() const override
    {
        return side * side + label();
    }
    HOST_DEVICE uint32_t corners() const override
    {
        return 4;
    }
};

HOST_DEVICE __noinline__ uint32_t measure(const Shape &shape)
{
    return shape.area() * 10 + shape.corners();
}

SAME_AS_HOST(virtual_calls)
{
    Disc disc(t);
    Square square(t + 1);
    const Shape *shapes[] = {&disc, &square};
    return measure(*shapes[scramble(t) % 2]);
}

__global__ void build_shapes(Shape **shapes)
{
    int t = threadIdx.x;
    shapes[t] = t % 3 ? static_cast<Shape *>(new Disc(t)) : new Square(t);
}

__global__ void measure_shapes(Shape **shapes, uint32_t *out)
{
    out[threadIdx.x] = measure(*shapes[threadIdx.x]);
}

CASE(virtual_calls_on_objects_from_another_kernel)
{
    Buffer<Shape *> shapes(40);
    Buffer<uint32_t> out(40);
    build_shapes<<<1, 40>>>(shapes);
    measure_shapes<<<1, 40>>>(shapes, out);
    finish();
    EXPECT_EACH(40, out[i], i % 3 ? measure(Disc(i)) : measure(Square(i)));
}

HOST_DEVICE __noinline__ uint32_t use_stack(uint32_t count, uint32_t seed)
{
    uint32_t *words = (uint32_t *)alloca(count * sizeof(uint32_t));
    uint8_t *bytes = (uint8_t *)alloca(count);
    for (uint32_t i = 0; i < count; i++) {
        words[i] = scramble(seed + i);
        bytes[i] = i;
    }
    return fibonacci(count % 4) + words[seed % count] + bytes[words[0] % count];
}

/* The stack would run out if a return did not give the space back. */
SAME_AS_HOST(alloca_of_varying_size)
{
    uint32_t x = t;
    for (int trip = 0; trip < 100; trip++) {
        x = use_stack(1 + x % 20, x);
    }
    return x;
}

__device__ __noinline__ void exit_if(bool condition)
{
    if (condition) {
        asm volatile("exit;");
    }
}

__global__ void exit_from_callee(volatile int *out)
{
    for (int trip = 0; trip < 4; trip++) {
        exit_if(threadIdx.x % 6 == trip);
        out[threadIdx.x] += 1;
    }
}

CASE(exit_in_a_callee)
{
    Buffer<int> out(50);
    exit_from_callee<<<1, 50>>>(out);
    finish();
    EXPECT_EACH(50, out[i], min(i % 6, 4));
}

template <class T> __global__ void divide(const T *dividends, const T *divisors, T *out)
{
    int t = threadIdx.x;
    /* The first two values are unspecified in some lanes. The others are guarded. */
    out[t] = dividends[t] / divisors[t] + dividends[t] % divisors[t];
    out[32 + t] = dividends[1] / divisors[1] + dividends[0] % divisors[0];
    if (divisors[t] > 0) {
        out[64 + t] = dividends[t] / divisors[t];
    }
}

template <class T> void check_division(T lowest)
{
    Buffer<T> dividends(32), divisors(32), out(96);
    for (int i = 0; i < 32; i++) {
        dividends[i] = lowest;
        divisors[i] = i % 4 - 1;
    }
    divide<T><<<1, 32>>>(dividends, divisors, out);
    finish();
    EXPECT_EACH(32, out[64 + i], i % 4 > 1 ? lowest / (i % 4 - 1) : 0);
}

CASE(division_by_zero_and_overflow_do_not_trap)
{
    check_division<int32_t>(INT32_MIN);
    check_division<int64_t>(INT64_MIN);
}
