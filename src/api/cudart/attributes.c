/* The attributes of streams and kernel nodes. They tune a GPU, so here they are only remembered. */
#include <assert.h>
#include <string.h>

#include "api/cudart/cudart.h"

typedef struct {
    struct cudaAccessPolicyWindow window;
    int policy;
    int priority;
    uint8_t domain_map[2];
    int domain;
    unsigned carveout;
} layout;

static_assert(sizeof(layout) <= sizeof(cw_hints), "the hints have room for the attributes");

typedef struct {
    size_t offset;
    size_t size; /* 0 for an attribute that is not kept */
} field;

#define FIELD(name) ((field){offsetof(layout, name), sizeof((layout *)0)->name})

static field field_for(cudaLaunchAttributeID attribute)
{
    switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow: return FIELD(window);
    case cudaLaunchAttributeSynchronizationPolicy: return FIELD(policy);
    case cudaLaunchAttributePriority: return FIELD(priority);
    case cudaLaunchAttributeMemSyncDomainMap: return FIELD(domain_map);
    case cudaLaunchAttributeMemSyncDomain: return FIELD(domain);
    case cudaLaunchAttributePreferredSharedMemoryCarveout: return FIELD(carveout);
    default: return (field){0};
    }
}

cw_error cw_cudart_get_hint(const cw_hints *hints, cudaLaunchAttributeID attribute,
                            cudaLaunchAttributeValue *value)
{
    field place = field_for(attribute);
    if (!value || place.size == 0) {
        return CW_ERROR_INVALID_VALUE;
    }
    memcpy(value, (const char *)hints + place.offset, place.size);
    return CW_SUCCESS;
}

cw_error cw_cudart_set_hint(cw_hints *hints, cudaLaunchAttributeID attribute,
                            const cudaLaunchAttributeValue *value)
{
    field place = field_for(attribute);
    if (!value || place.size == 0) {
        return CW_ERROR_INVALID_VALUE;
    }
    memcpy((char *)hints + place.offset, value, place.size);
    return CW_SUCCESS;
}

static cw_error describe_kernel_node(cudaGraphNode_t node, bool *is_cooperative, cw_hints *hints)
{
    cw_operation operation;
    CW_CHECK(cw_node_describe((uintptr_t)node, &operation, hints));
    *is_cooperative = operation.kind == CW_OPERATION_KERNEL && operation.kernel.is_cooperative;
    return operation.kind == CW_OPERATION_KERNEL ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            cudaLaunchAttributeValue *value)
{
    bool is_cooperative = false;
    cw_hints hints;
    TRY(describe_kernel_node(node, &is_cooperative, &hints));
    if (value && attribute == cudaLaunchAttributeCooperative) {
        value->cooperative = is_cooperative;
        return cudaSuccess;
    }
    return finish(cw_cudart_get_hint(&hints, attribute, value));
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            const cudaLaunchAttributeValue *value)
{
    bool is_cooperative = false;
    cw_hints hints;
    TRY(describe_kernel_node(node, &is_cooperative, &hints));
    if (value && attribute == cudaLaunchAttributeCooperative) {
        is_cooperative = value->cooperative;
    } else {
        TRY(cw_cudart_set_hint(&hints, attribute, value));
    }
    return finish(cw_node_set_attributes((uintptr_t)node, is_cooperative, &hints));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t target, cudaGraphNode_t source)
{
    bool is_cooperative = false;
    cw_hints hints;
    TRY(describe_kernel_node(source, &is_cooperative, &hints));
    return finish(cw_node_set_attributes((uintptr_t)target, is_cooperative, &hints));
}
