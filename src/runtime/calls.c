/* Launches that are being put together. They nest, since an argument's expression may launch. */
#include <stdlib.h>
#include <string.h>

#include "runtime/runtime.h"

typedef struct call {
    cw_configuration configuration;
    cw_stream stream;
    char *parameters;
    size_t size;
    struct call *outer;
} call;

static _Thread_local call *innermost;

cw_error cw_call_push(const cw_configuration *configuration, cw_stream stream)
{
    call *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *fresh = (call){.configuration = *configuration, .stream = stream, .outer = innermost};
    innermost = fresh;
    return CW_SUCCESS;
}

cw_error cw_call_pop(cw_configuration *configuration, cw_stream *stream)
{
    call *top = innermost;
    if (!top) {
        return CW_ERROR_MISSING_CONFIGURATION;
    }
    *configuration = top->configuration;
    *stream = top->stream;
    innermost = top->outer;
    free(top->parameters);
    free(top);
    return CW_SUCCESS;
}

cw_error cw_call_set_argument(const void *value, size_t size, size_t offset)
{
    call *top = innermost;
    if (!top) {
        return CW_ERROR_MISSING_CONFIGURATION;
    }
    if (!value || size > CW_MAX_PARAMETER_SIZE || offset > CW_MAX_PARAMETER_SIZE - size) {
        return CW_ERROR_INVALID_VALUE;
    }
    if (size == 0) {
        return CW_SUCCESS;
    }
    if (offset + size > top->size) {
        char *grown = realloc(top->parameters, offset + size);
        if (!grown) {
            return CW_ERROR_OUT_OF_MEMORY;
        }
        memset(grown + top->size, 0, offset + size - top->size);
        top->parameters = grown;
        top->size = offset + size;
    }
    memcpy(top->parameters + offset, value, size);
    return CW_SUCCESS;
}

cw_error cw_call_launch(const void *symbol, cw_stream default_stream)
{
    call *top = innermost;
    if (!top) {
        return CW_ERROR_MISSING_CONFIGURATION;
    }
    cw_operation launch = {CW_OPERATION_KERNEL,
                           .kernel = {symbol, top->configuration, .packed = top->parameters,
                                      .packed_size = top->size}};
    cw_stream stream = top->stream ? top->stream : default_stream;
    cw_error error = cw_operation_submit(&launch, stream);
    cw_call_pop(&launch.kernel.configuration, &stream);
    return error;
}
