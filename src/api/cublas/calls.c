#include "api/cublas/calls.h"

#include <assert.h>
#include <stdlib.h>

/* Elements of a batch's arguments that are worth another core. */
enum { LEAST_SHARED_WORK = 1 << 14 };

/* Building */

void cw_require(cw_blas_call *call, bool condition)
{
    if (!condition && call->status == CUBLAS_STATUS_SUCCESS) {
        call->status = CUBLAS_STATUS_INVALID_VALUE;
    }
}

static cw_blas_argument *add(cw_blas_call *call, cw_blas_argument argument)
{
    assert(call->count < CW_MAX_BLAS_ARGUMENTS);
    call->arguments[call->count] = argument;
    return &call->arguments[call->count++];
}

static void add_value(cw_blas_call *call, cudaDataType type, const void *value)
{
    memcpy(add(call, (cw_blas_argument){.type = type})->value, value, cw_element_size(type));
}

static void add_letter(cw_blas_call *call, const char *letters, int choice)
{
    bool is_valid = (size_t)choice < strlen(letters);
    cw_require(call, is_valid);
    add_value(call, CUDA_R_8I, &letters[is_valid ? choice : 0]);
}

void cw_add_operation(cw_blas_call *call, int operation)
{
    add_letter(call, cw_real_type(call->type) == call->type ? "NTT" : "NTC", operation);
}

void cw_add_fill_mode(cw_blas_call *call, int mode)
{
    add_letter(call, "LU", mode);
}

void cw_add_side(cw_blas_call *call, int side)
{
    add_letter(call, "LR", side);
}

void cw_add_diagonal(cw_blas_call *call, int diagonal)
{
    add_letter(call, "NU", diagonal);
}

void cw_add_integer(cw_blas_call *call, int value)
{
    add_value(call, CUDA_R_32I, &value);
}

void cw_add_size(cw_blas_call *call, int size)
{
    cw_require(call, size >= 0);
    cw_add_integer(call, size);
}

cw_blas_argument *cw_add_array(cw_blas_call *call, const void *array, int64_t count, cw_use use)
{
    return add(call, (cw_blas_argument){.address = array,
                                        .type = call->type,
                                        .rows = CW_MAX(count, 0),
                                        .columns = 1,
                                        .is_memory = true,
                                        .use = use});
}

void cw_add_scalar(cw_blas_call *call, cudaDataType type, const void *scalar)
{
    cw_require(call, scalar);
    if (scalar && call->handle->pointer_mode == CUBLAS_POINTER_MODE_HOST) {
        add_value(call, type, scalar);
    } else {
        cw_add_array(call, scalar, 1, CW_READ)->type = type;
    }
}

void cw_add_result(cw_blas_call *call, cudaDataType type, void *result)
{
    cw_require(call, result);
    cw_blas_argument *argument = cw_add_array(call, result, 1, CW_WRITTEN);
    argument->type = type;
    argument->is_on_host = call->must_wait = call->handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
}

cw_blas_argument *cw_add_vector(cw_blas_call *call, const void *vector, int step, int count,
                                cw_use use)
{
    cw_blas_argument *argument = cw_add_array(call, vector, count, use);
    if (step != 1 && count > 0) {
        argument->rows = 1;
        argument->columns = step ? count : 1;
        argument->pitch = llabs(step);
    }
    cw_add_integer(call, step);
    return argument;
}

cw_blas_argument *cw_add_matrix(cw_blas_call *call, const void *matrix, int pitch, int rows,
                                int columns, cw_use use)
{
    cw_require(call, pitch >= CW_MAX(rows, 1));
    cw_blas_argument *argument = cw_add_array(call, matrix, rows, use);
    argument->columns = CW_MAX(columns, 0);
    argument->pitch = pitch;
    cw_add_integer(call, pitch);
    return argument;
}

cw_blas_argument *cw_add_operand(cw_blas_call *call, int operation, const void *matrix, int pitch,
                                 int rows, int columns)
{
    bool is_plain = operation == CUBLAS_OP_N;
    return cw_add_matrix(call, matrix, pitch, is_plain ? rows : columns, is_plain ? columns : rows,
                         CW_READ);
}

/* Running */

void cw_copy_matrix(const cw_blas_argument *target, void *to, const cw_blas_argument *source,
                    const void *from)
{
    int64_t size = (int64_t)cw_element_size(target->type);
    for (int64_t column = 0; target->rows && column < target->columns; column++) {
        memmove((char *)to + (column * target->pitch * size),
                (const char *)from + (column * source->pitch * size),
                (size_t)(target->rows * size));
    }
}

static void *address_of(const cw_blas_argument *argument, int member)
{
    if (!argument->is_memory) {
        return (void *)argument->value;
    }
    if (argument->is_listed) {
        return ((void *const *)argument->address)[member];
    }
    return cw_pointer_to((uintptr_t)argument->address +
                         (uint64_t)(member * argument->stride) * cw_element_size(argument->type));
}

static bool can_use(const cw_blas_call *call, const cw_blas_argument *argument)
{
    cw_extent pointers = {(uint64_t)call->batch * sizeof(void *), 1, 1};
    if (argument->is_listed &&
        !cw_routine_uses(call->title, (cw_layout){.address = (uintptr_t)argument->address},
                         pointers, false)) {
        return false;
    }
    uint64_t size = cw_element_size(argument->type);
    cw_extent extent = {(uint64_t)argument->rows * size, (uint64_t)argument->columns, 1};
    int count = argument->is_listed || argument->stride ? call->batch : 1;
    for (int member = 0; member < count; member++) {
        cw_layout layout = {(uintptr_t)address_of(argument, member),
                            (uint64_t)argument->pitch * size, 0};
        if (!cw_routine_uses(call->title, layout, extent, argument->use == CW_WRITTEN)) {
            return false;
        }
    }
    return true;
}

static void run_member(void *context, uint64_t member)
{
    const cw_blas_call *call = context;
    void *addresses[CW_MAX_BLAS_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < call->count; i++) {
        addresses[i] = address_of(&call->arguments[i], (int)member);
    }
    if (!call->body) {
        cw_openblas_call(call->routine, addresses);
    } else if (!call->body(call, addresses)) {
        cw_routine_run_out(call->title);
    }
}

static void run(void *context)
{
    const cw_blas_call *call = context;
    int64_t work = 0;
    for (const cw_blas_argument *each = call->arguments; each < call->arguments + call->count;
         each++) {
        if (each->is_memory && !each->is_on_host && !can_use(call, each)) {
            return;
        }
        work += each->rows * each->columns;
    }
    if (work >= LEAST_SHARED_WORK / call->batch) {
        cw_routine_for_each((uint64_t)call->batch, run_member, context);
        return;
    }
    for (int member = 0; member < call->batch; member++) {
        run_member(context, (uint64_t)member);
    }
}

cublasStatus_t cw_submit(cw_blas_call *call, const char *routine, cw_blas_body *body)
{
    cw_require(call, call->batch >= 0);
    if (call->status != CUBLAS_STATUS_SUCCESS || call->batch == 0) {
        return call->status;
    }
    call->body = body;
    call->routine = routine ? cw_openblas_find(call->type, routine) : NULL;
    if (routine && !call->routine) {
        (void)fprintf(stderr, "crosswarp: error: %s needs an OpenBLAS that includes LAPACK\n",
                      call->title);
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    cw_stream stream = cw_stream_or_default(call->handle->stream);
    /* A graph would write to the host's variable long after the call. */
    cw_capture_description capture;
    if (call->must_wait && cw_capture_describe(stream, &capture) == CW_SUCCESS &&
        capture.status != CW_CAPTURE_NONE) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    cw_operation operation = {CW_OPERATION_HOST, .host = {run, call, call->title, sizeof *call}};
    cw_error error = cw_operation_submit(&operation, stream);
    return cw_cublas_status(error == CW_SUCCESS && call->must_wait ? cw_stream_synchronise(stream)
                                                                   : error);
}
