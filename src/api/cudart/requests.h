/* From a call's arguments to an operation, which a stream or a graph may then take. */
#ifndef CW_API_CUDART_REQUESTS_H
#define CW_API_CUDART_REQUESTS_H

#include "api/cudart/cudart.h"

/* An operation, or what is wrong with the arguments. */
typedef struct {
    cw_error error;
    cw_operation operation;
} cw_request;

static inline cw_request refusal(cw_error error)
{
    return (cw_request){.error = error};
}

static inline cw_request request_for(cw_operation operation)
{
    return (cw_request){CW_SUCCESS, operation};
}

static inline cw_region rows_at(const void *pointer, size_t pitch)
{
    return (cw_region){.address = (uintptr_t)pointer, .row_pitch = pitch};
}

/* `x` is in bytes. */
static inline cw_region array_at(cudaArray_const_t array, size_t x, size_t y)
{
    return (cw_region){.array = (uintptr_t)array, .x = x, .y = y};
}

/* requests.c */

/* `extra` is the driver API's list of options, which may hold the packed arguments. */
cw_request cw_request_kernel(const void *kernel, cw_configuration configuration, void **arguments,
                             void **extra);
cw_request cw_request_copy(cw_region target, cw_region source, cw_extent extent,
                           enum cudaMemcpyKind kind);
cw_request cw_request_copy_bytes(void *target, const void *source, size_t size,
                                 enum cudaMemcpyKind kind);
/* Here a position in an array and the width count texels, if there is an array. */
cw_request cw_request_copy_texels(cw_region target, cw_region source, cw_extent extent,
                                  enum cudaMemcpyKind kind);
cw_request cw_request_copy_volume(const struct cudaMemcpy3DParms *job);
cw_request cw_request_copy_to_symbol(const void *symbol, const void *source, size_t size,
                                     size_t offset, enum cudaMemcpyKind kind);
cw_request cw_request_copy_from_symbol(void *target, const void *symbol, size_t size, size_t offset,
                                       enum cudaMemcpyKind kind);
/* The width counts values. */
cw_request cw_request_fill(cw_region target, uint32_t value, uint32_t value_size, cw_extent extent);

cudaError_t cw_request_transfer(cw_request request, cw_ordering ordering);
/* For a kernel. `attributes` are those of an extended launch. */
cudaError_t cw_request_launch(cw_request request, cw_stream stream,
                              const cudaLaunchAttribute *attributes, unsigned count);

/* nodes.c */

cw_request cw_request_node(const struct cudaGraphNodeParams *parameters);
/* Fills in the request's results. */
cudaError_t cw_request_add(cudaGraphNode_t *node, cudaGraph_t graph, cw_dependencies inputs,
                           cw_request *request);
cudaError_t cw_request_change(cudaGraphNode_t node, cw_request request);
cudaError_t cw_request_change_copy(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   cw_request request);

/* node_queries.c */

/* Fails unless `result` is somewhere to put it, and the node is of that kind. */
cw_error cw_cudart_read_node(cudaGraphNode_t node, cw_operation_kind kind, const void *result,
                             cw_operation *operation);

#endif
