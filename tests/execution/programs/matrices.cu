/*
 * wmma, mma, ldmatrix and movmatrix (PTX ISA 9.7.14). The elements are small integers, so that the
 * order of a sum, which the ISA leaves open, does not matter.
 */
#include "../harness/cases.cuh"

#include <climits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <initializer_list>
#include <mma.h>

using namespace nvcuda;

HOST_DEVICE int pick(int matrix, int row, int column, int least, int count)
{
    return least + int(scramble((matrix * 256 + row) * 256 + column) % count);
}

constexpr int PADDING = 16, MAX_ELEMENTS = 32 * (32 + PADDING);

template <bool BY_ROWS>
using Layout = std::conditional_t<BY_ROWS, wmma::row_major, wmma::col_major>;

HOST_DEVICE constexpr int stride_of(bool by_rows, int rows, int columns)
{
    return ((by_rows ? columns : rows) + PADDING) / PADDING * PADDING;
}

int place(bool by_rows, int rows, int columns, int row, int column)
{
    int stride = stride_of(by_rows, rows, columns);
    return by_rows ? row * stride + column : column * stride + row;
}

/* A comes through shared memory. The result is a × b + 2c. */
template <class Factor, class Stored, class Sum, int M, int N, int K, bool A_ROWS, bool B_ROWS>
__global__ void multiply(const Stored *a, const Stored *b, const Sum *c, Sum *d)
{
    __shared__ __align__(32) Stored copy[MAX_ELEMENTS];
    for (int i = threadIdx.x; i < MAX_ELEMENTS; i += blockDim.x) {
        copy[i] = a[i];
    }
    __syncthreads();
    wmma::fragment<wmma::matrix_a, M, N, K, Factor, Layout<A_ROWS>> left;
    wmma::fragment<wmma::matrix_b, M, N, K, Factor, Layout<B_ROWS>> right;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
    wmma::load_matrix_sync(left, copy, stride_of(A_ROWS, M, K));
    wmma::load_matrix_sync(right, b, stride_of(B_ROWS, K, N));
    wmma::load_matrix_sync(sum, c, stride_of(A_ROWS, M, N),
                           A_ROWS ? wmma::mem_row_major : wmma::mem_col_major);
    for (int i = 0; i < sum.num_elements; i++) {
        sum.x[i] = sum.x[i] + sum.x[i];
    }
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(d + threadIdx.x / 32 * MAX_ELEMENTS, sum, stride_of(B_ROWS, M, N),
                            B_ROWS ? wmma::mem_row_major : wmma::mem_col_major);
}

template <class Factor, class Sum, int M, int N, int K, bool A_ROWS, bool B_ROWS,
          class Stored = Factor>
void check_wmma(int least = -4, int count = 9)
{
    Buffer<Stored> a(MAX_ELEMENTS), b(MAX_ELEMENTS);
    Buffer<Sum> c(MAX_ELEMENTS), d(2 * MAX_ELEMENTS);
    int expected[MAX_ELEMENTS] = {};
    for (int row = 0; row < M; row++) {
        for (int column = 0; column < N; column++) {
            int addend = pick(2, row, column, -50, 100), sum = 2 * addend;
            c[place(A_ROWS, M, N, row, column)] = Sum(addend);
            for (int k = 0; k < K; k++) {
                int x = pick(0, row, k, least, count), y = pick(1, k, column, least, count);
                a[place(A_ROWS, M, K, row, k)] = Stored(x);
                b[place(B_ROWS, K, N, k, column)] = Stored(y);
                sum += x * y;
            }
            expected[place(B_ROWS, M, N, row, column)] = sum;
        }
    }
    multiply<Factor, Stored, Sum, M, N, K, A_ROWS, B_ROWS><<<1, 64>>>(a, b, c, d);
    finish();
    EXPECT_EACH(2 * MAX_ELEMENTS, float(d[i]), float(expected[i % MAX_ELEMENTS]));
}

CASE(wmma_of_halves)
{
    check_wmma<half, float, 16, 16, 16, true, false>();
    check_wmma<half, half, 8, 32, 16, false, true>();
    check_wmma<half, half, 32, 8, 16, false, false>();
}

CASE(wmma_of_other_floats)
{
    check_wmma<nv_bfloat16, float, 32, 8, 16, true, true>();
    check_wmma<wmma::precision::tf32, float, 16, 16, 8, false, true, float>();
    check_wmma<double, double, 8, 8, 4, true, false>();
}

CASE(wmma_of_bytes)
{
    check_wmma<signed char, int, 16, 16, 16, false, true>(-128, 256);
    check_wmma<unsigned char, int, 8, 32, 16, true, false>(0, 256);
}

__global__ void multiply_nibbles(const uint32_t *a, const uint32_t *b, int *d)
{
    using Nibble = wmma::experimental::precision::s4;
    wmma::fragment<wmma::matrix_a, 8, 8, 32, Nibble, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 8, 8, 32, Nibble, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 8, 8, 32, int> sum;
    wmma::load_matrix_sync(left, a, 64);
    wmma::load_matrix_sync(right, b, 32);
    wmma::fill_fragment(sum, 7);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(d, sum, 8, wmma::mem_row_major);
}

CASE(wmma_of_nibbles)
{
    Buffer<uint32_t> a(64), b(64);
    Buffer<int> d(64);
    for (int i = 0; i < 64; i++) {
        a[i] = scramble(i);
        b[i] = scramble(~i);
    }
    multiply_nibbles<<<1, 32>>>(a, b, d);
    finish();
    auto nibble = [](const uint32_t *words, int i) {
        return int(words[i / 8] << (28 - i % 8 * 4)) >> 28;
    };
    auto expected = [&](int row, int column) {
        int sum = 7;
        for (int k = 0; k < 32; k++) {
            sum += nibble(a, row * 64 + k) * nibble(b, column * 32 + k);
        }
        return sum;
    };
    EXPECT_EACH(64, d[i], expected(i / 8, i % 8));
}

struct Registers {
    uint32_t a[4], b[2], c[4];
};

#define MMA(name, form)                                                                 \
    __global__ void name(Registers *lanes)                                              \
    {                                                                                   \
        Registers &r = lanes[threadIdx.x];                                              \
        asm volatile("mma.sync.aligned." form                                           \
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                     : "+r"(r.c[0]), "+r"(r.c[1]), "+r"(r.c[2]), "+r"(r.c[3])           \
                     : "r"(r.a[0]), "r"(r.a[1]), "r"(r.a[2]), "r"(r.a[3]), "r"(r.b[0]), \
                       "r"(r.b[1]));                                                    \
    }

MMA(mma_f16, "m16n8k16.row.col.f32.f16.f16.f32")
MMA(mma_bf16, "m16n8k16.row.col.f32.bf16.bf16.f32")
MMA(mma_tf32, "m16n8k8.row.col.f32.tf32.tf32.f32")
MMA(mma_s8_u8, "m16n8k32.row.col.s32.s8.u8.s32")
MMA(mma_saturating, "m16n8k32.row.col.satfinite.s32.s8.s8.s32")
MMA(mma_u4_s4, "m16n8k64.row.col.s32.u4.s4.s32")
MMA(mma_and, "m16n8k256.row.col.s32.b1.b1.s32.and.popc")
MMA(mma_xor, "m16n8k256.row.col.s32.b1.b1.s32.xor.popc")

struct Elements {
    int least, count;
    uint32_t (*encode)(int);
};

uint32_t as_integer(int value)
{
    return value;
}

uint32_t as_float(int value)
{
    float number = float(value);
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

uint32_t as_half(int value)
{
    return __half_raw(half(value)).x;
}

uint32_t as_bfloat(int value)
{
    return as_float(value) >> 16;
}

/*
 * In each of these shapes, the ISA puts rows `lane / 4` and that plus 8 of A in alternate
 * registers, and the second half of k in the second half of the registers.
 */
void check_mma(
    void (*kernel)(Registers *), int bits, Elements a, Elements b, Elements c,
    int (*term)(int, int) = [](int x, int y) { return x * y; })
{
    Buffer<Registers> lanes(32);
    int run = 32 / bits;
    uint32_t mask = UINT32_MAX >> (32 - bits);
    auto a_at = [&](int row, int k) { return pick(0, row, k, a.least, a.count); };
    auto b_at = [&](int k, int column) { return pick(1, k, column, b.least, b.count); };
    uint32_t expected[128];
    for (int lane = 0; lane < 32; lane++) {
        int group = lane / 4, member = lane % 4;
        for (int r = 0; r < 4; r++) {
            for (int i = 0; i < run; i++) {
                int k = member * run + i + r / 2 * 4 * run;
                lanes[lane].a[r] |= (a.encode(a_at(group + r % 2 * 8, k)) & mask) << i * bits;
                lanes[lane].b[r / 2] |= (b.encode(b_at(k, group)) & mask) << i * bits;
            }
            int row = group + r / 2 * 8, column = member * 2 + r % 2;
            int64_t sum = pick(2, row, column, c.least, c.count);
            lanes[lane].c[r] = c.encode(int(sum));
            for (int k = 0; k < 8 * run; k++) {
                sum += term(a_at(row, k), b_at(k, column));
            }
            expected[lane * 4 + r] = c.encode(sum > INT_MAX   ? INT_MAX
                                              : sum < INT_MIN ? INT_MIN
                                                              : sum);
        }
    }
    kernel<<<1, 32>>>(lanes);
    finish();
    EXPECT_EACH(128, lanes[i / 4].c[i % 4], expected[i]);
}

CASE(mma_of_floats)
{
    Elements halves = {-20, 41, as_half}, bfloats = {-20, 41, as_bfloat},
             floats = {-99, 199, as_float};
    check_mma(mma_f16, 16, halves, halves, floats);
    check_mma(mma_bf16, 16, bfloats, bfloats, floats);
    check_mma(mma_tf32, 32, floats, floats, floats);
}

CASE(mma_of_integers)
{
    Elements bytes = {-128, 256, as_integer}, bits = {0, 2, as_integer};
    check_mma(mma_s8_u8, 8, bytes, {0, 256, as_integer}, bytes);
    check_mma(mma_saturating, 8, bytes, bytes, {INT_MAX - 9999, 9999, as_integer});
    check_mma(mma_saturating, 8, bytes, bytes, {INT_MIN, 9999, as_integer});
    check_mma(mma_u4_s4, 4, {0, 16, as_integer}, {-8, 16, as_integer}, bytes);
    check_mma(mma_and, 1, bits, bits, bytes);
    check_mma(mma_xor, 1, bits, bits, bytes, [](int x, int y) { return x ^ y; });
}

HOST_DEVICE int row_given_by(int lane)
{
    return lane * 7 % 32;
}

__global__ void load_tiles(uint32_t *out)
{
    __shared__ __align__(16) uint16_t rows[32][8];
    for (int i = 0; i < 8; i++) {
        rows[threadIdx.x][i] = threadIdx.x * 8 + i;
    }
    __syncwarp();
    void *row = rows[row_given_by(threadIdx.x)];
    out += threadIdx.x * 8;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
                 : "r"(uint32_t(__cvta_generic_to_shared(row)))
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];"
                 : "=r"(out[4]), "=r"(out[5])
                 : "l"(row)
                 : "memory");
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[6]) : "r"(out[2]));
    /* With one tile, the other lanes' addresses are not used. */
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];"
                 : "=r"(out[7])
                 : "l"(threadIdx.x < 8 ? row : nullptr)
                 : "memory");
}

CASE(tiles_of_16_bit_elements)
{
    Buffer<uint32_t> out(32 * 8);
    load_tiles<<<1, 32>>>(out);
    finish();
    auto expected = [](int lane, int result) {
        int tile = result % 7 % 4;
        bool is_transposed = result >= 4 && result < 7;
        auto at = [&](int row, int column) {
            return row_given_by(tile * 8 + (is_transposed ? column : row)) * 8 +
                   (is_transposed ? row : column);
        };
        return uint32_t(at(lane / 4, lane % 4 * 2) | at(lane / 4, lane % 4 * 2 + 1) << 16);
    };
    EXPECT_EACH(32 * 8, out[i], expected(i / 8, i % 8));
}

struct SparseRegisters {
    uint32_t a[4], b[4], c[4], metadata;
};

#define SPARSE_MMA(name, form, a_list, b_list, selector)                                        \
    __global__ void name(SparseRegisters *lanes)                                                \
    {                                                                                           \
        SparseRegisters &r = lanes[threadIdx.x];                                                \
        asm volatile("mma.sp::ordered_metadata.sync.aligned." form " {%0, %1, %2, %3}, " a_list \
                     ", " b_list ", {%0, %1, %2, %3}, %12, " selector ";"                       \
                     : "+r"(r.c[0]), "+r"(r.c[1]), "+r"(r.c[2]), "+r"(r.c[3])                   \
                     : "r"(r.a[0]), "r"(r.a[1]), "r"(r.a[2]), "r"(r.a[3]), "r"(r.b[0]),         \
                       "r"(r.b[1]), "r"(r.b[2]), "r"(r.b[3]), "r"(r.metadata));                 \
    }

SPARSE_MMA(sparse_f16, "m16n8k16.row.col.f32.f16.f16.f32", "{%4, %5}", "{%8, %9}", "3")
SPARSE_MMA(sparse_bf16, "m16n8k32.row.col.f32.bf16.bf16.f32", "{%4, %5, %6, %7}",
           "{%8, %9, %10, %11}", "1")
SPARSE_MMA(sparse_s8, "m16n8k32.row.col.s32.s8.s8.s32", "{%4, %5}", "{%8, %9}", "1")
SPARSE_MMA(sparse_long_s8, "m16n8k64.row.col.s32.s8.s8.s32", "{%4, %5, %6, %7}",
           "{%8, %9, %10, %11}", "0")

/* Each chunk of four columns keeps two elements. `first_holder` is the first lane with metadata. */
void check_sparse(void (*kernel)(SparseRegisters *), int bits, int depth, int first_holder,
                  uint32_t (*encode)(int), uint32_t (*encode_sum)(int))
{
    const int patterns[] = {0x4, 0x8, 0x9, 0xc, 0xd, 0xe};
    Buffer<SparseRegisters> lanes(32);
    int run = 32 / bits, sums[16][8] = {};
    auto put = [&](uint32_t &word, int index, int value) {
        word |= (encode(value) & UINT32_MAX >> (32 - bits)) << index % run * bits;
    };
    for (int k = 0; k < depth; k++) {
        for (int column = 0; column < 8; column++) {
            put(lanes[column * 4 + k / run % 4].b[k / run / 4], k, pick(1, k, column, -9, 19));
        }
    }
    for (int row = 0; row < 16; row++) {
        for (int stored = 0; stored < depth / 2; stored++) {
            int chunk = stored / 2, pattern = patterns[pick(3, row, chunk, 0, 6)];
            int k = chunk * 4 + (pattern >> stored % 2 * 2 & 3), value = pick(0, row, k, -9, 19);
            put(lanes[row % 8 * 4 + stored / run % 4].a[stored / run / 4 * 2 + row / 8], stored,
                value);
            int holder = bits == 16 ? chunk / 4 : chunk / 8 * 2 + row / 8;
            int nibble = bits == 16 ? row / 8 * 4 + chunk % 4 : chunk % 8;
            lanes[row % 8 * 4 + first_holder + holder].metadata |= uint32_t(pattern) << nibble * 4;
            for (int column = 0; column < 8; column++) {
                sums[row][column] += value * pick(1, k, column, -9, 19);
            }
        }
    }
    kernel<<<1, 32>>>(lanes);
    finish();
    EXPECT_EACH(128, lanes[i / 4].c[i % 4],
                encode_sum(sums[i / 16 + i % 4 / 2 * 8][i / 4 % 4 * 2 + i % 2]));
}

CASE(sparse_products)
{
    check_sparse(sparse_f16, 16, 16, 3, as_half, as_float);
    check_sparse(sparse_bf16, 16, 32, 2, as_bfloat, as_float);
    check_sparse(sparse_s8, 8, 32, 2, as_integer, as_integer);
    check_sparse(sparse_long_s8, 8, 64, 0, as_integer, as_integer);
}

struct QuadRegisters {
    uint32_t a[2], b[2], c[4];
    float d[8];
};

#define QUAD_MMA(name, layouts)                                                                  \
    __global__ void name(QuadRegisters *lanes)                                                   \
    {                                                                                            \
        QuadRegisters &r = lanes[threadIdx.x];                                                   \
        asm volatile("mma.sync.aligned.m8n8k4." layouts                                          \
                     ".f32.f16.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9}, {%10, %11}, " \
                     "{%12, %13, %14, %15};"                                                     \
                     : "=f"(r.d[0]), "=f"(r.d[1]), "=f"(r.d[2]), "=f"(r.d[3]), "=f"(r.d[4]),     \
                       "=f"(r.d[5]), "=f"(r.d[6]), "=f"(r.d[7])                                  \
                     : "r"(r.a[0]), "r"(r.a[1]), "r"(r.b[0]), "r"(r.b[1]), "r"(r.c[0]),          \
                       "r"(r.c[1]), "r"(r.c[2]), "r"(r.c[3]));                                   \
    }

QUAD_MMA(quads_by_lines, "row.col")
QUAD_MMA(quads_by_depth, "col.row")

CASE(four_products_of_halves)
{
    for (bool by_lines : {true, false}) {
        Buffer<QuadRegisters> lanes(32);
        auto element = [](int matrix, int lane, int line, int other) {
            return pick(matrix * 4 + lane / 4 % 4, line, other, -9, 19);
        };
        for (int lane = 0; lane < 32; lane++) {
            int own = lane % 4 + lane / 16 * 4;
            for (int i = 0; i < 8; i++) {
                lanes[lane].c[i / 2] |= as_half(element(2, lane, own, i)) << i % 2 * 16;
            }
            for (int i = 0; i < 4; i++) {
                int line = by_lines ? own : i + lane / 16 * 4, k = by_lines ? i : lane % 4;
                lanes[lane].a[i / 2] |= as_half(element(0, lane, line, k)) << i % 2 * 16;
                lanes[lane].b[i / 2] |= as_half(element(1, lane, line, k)) << i % 2 * 16;
            }
        }
        (by_lines ? quads_by_lines : quads_by_depth)<<<1, 32>>>(lanes);
        finish();
        auto expected = [&](int lane, int i) {
            int row = (lane & 1) + (i & 2) + lane / 16 * 4, column = (i & 4) + (lane & 2) + (i & 1);
            int sum = element(2, lane, row, column);
            for (int k = 0; k < 4; k++) {
                sum += element(0, lane, row, k) * element(1, lane, column, k);
            }
            return sum;
        };
        EXPECT_EACH(256, lanes[i / 8].d[i % 8], expected(i / 8, i % 8));
    }
}
