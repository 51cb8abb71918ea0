// What the tests of graphs share. A number records which kernels ran, and in what order.
#pragma once

#include "cases.h"

static __global__ void append(int *number, int digit)
{
    *number = *number * 10 + digit;
}

inline cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

inline int run(cudaGraphExec_t executable, int *number)
{
    OK(cudaMemset(number, 0, sizeof *number));
    OK(cudaGraphLaunch(executable, 0));
    return fetch(number);
}

inline int run(cudaGraph_t graph, int *number)
{
    return run(instantiate(graph), number);
}

template <class Work> cudaGraph_t capture(Work work)
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work(stream);
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}
