// Accesses whose cost on a GPU is known from the programming guide. Each kernel has two warps.
__global__ void copy_rows(float *out, const float *in, int stride)
{
    float value = in[threadIdx.x * stride]; // strided
    out[threadIdx.x] = value;               // in order
}

template <int width> __global__ void transpose(float *x)
{
    __shared__ float tile[64][width];
    tile[threadIdx.x][0] = x[threadIdx.x]; // a column
    __syncthreads();
    x[threadIdx.x] = tile[blockIdx.x][0]; // one word
}

__global__ void choose(int *x)
{
    if (threadIdx.x < 40) { // splits one warp
        atomicAdd(&x[threadIdx.x], 1);
    }
}

int main()
{
    float *x, *y;
    cudaMalloc(&x, 1 << 16);
    cudaMalloc(&y, 1 << 16);
    cudaMemset(x, 0, 1 << 16);
    cudaMemcpy(y, x, 1000, cudaMemcpyDeviceToDevice);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int i = 0; i < 3; i++) {
        copy_rows<<<1, 64, 0, stream>>>(y, x, 4);
    }
    transpose<32><<<1, 64>>>(x);
    transpose<33><<<1, 64>>>(x);
    choose<<<1, 64>>>((int *)x);
    return cudaDeviceSynchronize();
}
