// Each thread writes a row of results of operations across its warp.
#pragma once

#include "../include/check.cuh"

constexpr int RESULTS = 18;

void run_warps(int threads, unsigned *results, cudaStream_t stream);
