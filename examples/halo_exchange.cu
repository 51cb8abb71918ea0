// Heat spreads over a plate that MPI's ranks share by rows. After each step, neighbours exchange
// their edge rows, straight from device memory.
//
//     crosswarp cc halo_exchange.cu $(pkg-config --cflags-only-I --libs ompi-c) -o halo
//     mpirun -n 2 ./halo
#define OMPI_SKIP_MPICXX
#include <cstdio>
#include <initializer_list>
#include <mpi.h>
#include <utility>

constexpr int WIDTH = 256, HEIGHT = 240, STEPS = 300;

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

// A rank's own rows are numbered from 1, between two rows of halo. The plate's left edge is hot in
// its upper half, and the other edges are cold.
__global__ void relax(const float *before, float *after, int first_row)
{
    int column = threadIdx.x, row = blockIdx.x + 1, at = row * WIDTH + column;
    float left = column > 0 ? before[at - 1] : 100.0f * (first_row + blockIdx.x < HEIGHT / 2);
    float right = column < WIDTH - 1 ? before[at + 1] : 0;
    after[at] = 0.25f * (left + right + before[at - WIDTH] + before[at + WIDTH]);
}

// Integers add up alike in any order.
__global__ void add_bits(const float *plate, unsigned long long *sum)
{
    atomicAdd(sum, __float_as_uint(plate[(blockIdx.x + 1) * WIDTH + threadIdx.x]));
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int first_row = HEIGHT * rank / ranks, rows = HEIGHT * (rank + 1) / ranks - first_row;
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

    float *plate, *next;
    unsigned long long *sum, total;
    for (float **each : {&plate, &next}) {
        check(cudaMalloc(each, (rows + 2) * WIDTH * sizeof(float)));
        check(cudaMemset(*each, 0, (rows + 2) * WIDTH * sizeof(float)));
    }
    for (int step = 0; step < STEPS; step++) {
        relax<<<rows, WIDTH>>>(plate, next, first_row);
        // MPI knows nothing of streams.
        check(cudaDeviceSynchronize());
        std::swap(plate, next);
        MPI_Sendrecv(plate + WIDTH, WIDTH, MPI_FLOAT, above, 0, plate + (rows + 1) * WIDTH, WIDTH,
                     MPI_FLOAT, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(plate + rows * WIDTH, WIDTH, MPI_FLOAT, below, 0, plate, WIDTH, MPI_FLOAT,
                     above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    check(cudaMalloc(&sum, sizeof *sum));
    check(cudaMemset(sum, 0, sizeof *sum));
    add_bits<<<rows, WIDTH>>>(plate, sum);
    check(cudaDeviceSynchronize());
    MPI_Reduce(sum, &total, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        int processors;
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
        fprintf(stderr, "%d ranks, each with %d multiprocessors\n", ranks, processors);
        printf("checksum %llu\n", total);
    }
    check(cudaFree(plate));
    check(cudaFree(next));
    check(cudaFree(sum));
    return MPI_Finalize();
}
