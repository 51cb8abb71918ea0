// Times a product of half-precision matrices by wmma, with a 32×32 tile for each warp.
#include "cuda_only.cuh"

#include <mma.h>
#include <numeric>

using namespace nvcuda::wmma;

constexpr int SIZE = 960, TILE = 16;

__global__ void multiply(const half *a, const half *b, float *c)
{
    int row = (blockIdx.y * blockDim.y + threadIdx.y) * 2 * TILE, column = blockIdx.x * 2 * TILE;
    fragment<matrix_a, TILE, TILE, TILE, half, row_major> left[2];
    fragment<matrix_b, TILE, TILE, TILE, half, col_major> right[2];
    fragment<accumulator, TILE, TILE, TILE, float> sums[4];
    for (auto &sum : sums) {
        fill_fragment(sum, 0);
    }
    for (int k = 0; k < SIZE; k += TILE) {
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(left[i], a + (row + i * TILE) * SIZE + k, SIZE);
            load_matrix_sync(right[i], b + (column + i * TILE) * SIZE + k, SIZE);
        }
        for (int i = 0; i < 4; i++) {
            mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
        }
    }
    for (int i = 0; i < 4; i++) {
        store_matrix_sync(c + (row + i / 2 * TILE) * SIZE + column + i % 2 * TILE, sums[i], SIZE,
                          mem_row_major);
    }
}

static Times run(double seconds)
{
    auto small = [] { return int(random_word() % 9) - 4; };
    auto a = generate(SIZE * SIZE, small), b = generate(SIZE * SIZE, small);
    half *left = upload(std::vector<half>(a.begin(), a.end())),
         *right = upload(std::vector<half>(b.begin(), b.end()));
    float *product = upload(std::vector<float>(SIZE * SIZE));
    Times times = measure(seconds, [=] {
        multiply<<<dim3(SIZE / 32, SIZE / 64), dim3(32, 2)>>>(left, right, product);
    });
    auto found = download(product, SIZE * SIZE);
    for (int i = 0; i < SIZE * SIZE; i++) {
        expect(i, found[i],
               std::inner_product(&a[i / SIZE * SIZE], &a[i / SIZE * SIZE] + SIZE,
                                  &b[i % SIZE * SIZE], 0),
               0);
    }
    return times;
}

int main(int argc, char **argv)
{
    run_case({{"wmma", run}}, argc, argv);
}
