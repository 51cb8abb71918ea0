/* The many forms of the general product. */
#include <limits.h>

#include "api/cublas/products.h"

typedef struct {
    const void *address;
    cudaDataType type;
    int pitch;
    int64_t stride;
} matrix;

typedef struct {
    int op_a, op_b, m, n, k;
    const void *alpha;
    matrix a, b;
    const void *beta;
    matrix c;
    cudaDataType scalar_type;
    bool is_listed;
} request;

/* The type that holds the sums, which is exact for integers. Gives false for a mixture that cuBLAS
 * lacks. */
static bool choose_sums(const request *self, cudaDataType *sums)
{
    cudaDataType input = self->a.type;
    cudaDataType output = self->c.type;
    cudaDataType scalars = self->scalar_type;
    *sums = input == CUDA_R_16F || input == CUDA_R_16BF ? CUDA_R_32F : input;
    if (input != self->b.type || !cw_element_size(input) || input == CUDA_R_32I) {
        return false;
    }
    if (input == CUDA_R_8I) {
        *sums = CUDA_R_64F;
        return output == scalars && (output == CUDA_R_32I || output == CUDA_R_32F);
    }
    return (scalars == *sums && (output == input || output == *sums)) ||
           (input == CUDA_R_16F && scalars == input && output == input);
}

static void describe(cw_blas_argument *argument, const request *self, const matrix *source)
{
    argument->type = source->type;
    argument->stride = source->stride;
    argument->is_listed = self->is_listed;
}

static void build(cw_blas_call *call, const request *self)
{
    if (!choose_sums(self, &call->type)) {
        call->status = CUBLAS_STATUS_NOT_SUPPORTED;
        return;
    }
    cw_add_operation(call, self->op_a);
    cw_add_operation(call, self->op_b);
    cw_add_size(call, self->m);
    cw_add_size(call, self->n);
    cw_add_size(call, self->k);
    cw_add_scalar(call, self->scalar_type, self->alpha);
    describe(cw_add_operand(call, self->op_a, self->a.address, self->a.pitch, self->m, self->k),
             self, &self->a);
    describe(cw_add_operand(call, self->op_b, self->b.address, self->b.pitch, self->k, self->n),
             self, &self->b);
    cw_add_scalar(call, self->scalar_type, self->beta);
    describe(cw_add_matrix(call, self->c.address, self->c.pitch, self->m, self->n, CW_WRITTEN),
             self, &self->c);
}

static cublasStatus_t submit(cw_blas_call *call, int batch, request self)
{
    build(call, &self);
    call->batch = self.m && self.n ? batch : CW_MIN(batch, 0);
    return cw_submit(call, "?gemm", cw_multiply);
}

#define SHAPE int op_a, int op_b, int m, int n, int k, const void *alpha
#define SHAPE_NAMES op_a, op_b, m, n, k, alpha
#define WITH_HALVES(stem, suffix, ...) \
    CW_ALL(stem, suffix, __VA_ARGS__) CW_MEMBER(cublasH##stem, CUDA_R_16F, stem, __VA_ARGS__)

CW_FAMILY(WITH_HALVES, gemm, _v2,
          (SHAPE, const void *a, int lda, const void *b, int ldb, const void *beta, void *c,
           int ldc),
          (SHAPE_NAMES, a, lda, b, ldb, beta, c, ldc))
{
    cudaDataType type = call->type;
    return submit(call, 1,
                  (request){SHAPE_NAMES,
                            {a, type, lda, 0},
                            {b, type, ldb, 0},
                            beta,
                            {c, type, ldc, 0},
                            type,
                            false});
}

CW_FAMILY(WITH_HALVES, gemmBatched, ,
          (SHAPE, const void *a, int lda, const void *b, int ldb, const void *beta, void *c,
           int ldc, int batch),
          (SHAPE_NAMES, a, lda, b, ldb, beta, c, ldc, batch))
{
    cudaDataType type = call->type;
    return submit(call, batch,
                  (request){SHAPE_NAMES,
                            {a, type, lda, 0},
                            {b, type, ldb, 0},
                            beta,
                            {c, type, ldc, 0},
                            type,
                            true});
}

CW_FAMILY(WITH_HALVES, gemmStridedBatched, ,
          (SHAPE, const void *a, int lda, int64_t stride_a, const void *b, int ldb,
           int64_t stride_b, const void *beta, void *c, int ldc, int64_t stride_c, int batch),
          (SHAPE_NAMES, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch))
{
    cudaDataType type = call->type;
    return submit(call, batch,
                  (request){SHAPE_NAMES,
                            {a, type, lda, stride_a},
                            {b, type, ldb, stride_b},
                            beta,
                            {c, type, ldc, stride_c},
                            type,
                            false});
}

/* Old programs pass a cudaDataType for the cublasComputeType_t. We always compute at least as
 * exactly. */
static cudaDataType scalar_type_for(int compute, cudaDataType output)
{
    enum {
        FIRST = 64,
        HALF_PEDANTIC,
        DOUBLE = 70,
        DOUBLE_PEDANTIC,
        INTEGER,
        INTEGER_PEDANTIC,
        DOUBLE_EMULATED = 79
    };
    bool is_complex = cw_real_type(output) != output;
    switch (compute) {
    case FIRST:
    case HALF_PEDANTIC: return CUDA_R_16F;
    case DOUBLE:
    case DOUBLE_PEDANTIC:
    case DOUBLE_EMULATED: return is_complex ? CUDA_C_64F : CUDA_R_64F;
    case INTEGER:
    case INTEGER_PEDANTIC: return CUDA_R_32I;
    default: break;
    }
    if (compute < FIRST) {
        return (cudaDataType)compute;
    }
    return is_complex ? CUDA_C_32F : CUDA_R_32F;
}

#define TYPED(name) const void *name, cudaDataType name##_type, int ld##name
#define TYPED_NAMES(name) name, name##_type, ld##name

CW_FAMILY(CW_MIXED, SgemmEx, , (SHAPE, TYPED(a), TYPED(b), const void *beta, TYPED(c)),
          (SHAPE_NAMES, TYPED_NAMES(a), TYPED_NAMES(b), beta, TYPED_NAMES(c)))
{
    return submit(call, 1,
                  (request){SHAPE_NAMES,
                            {TYPED_NAMES(a), 0},
                            {TYPED_NAMES(b), 0},
                            beta,
                            {TYPED_NAMES(c), 0},
                            CUDA_R_32F,
                            false});
}

CW_FAMILY(CW_MIXED, GemmEx, ,
          (SHAPE, TYPED(a), TYPED(b), const void *beta, TYPED(c), int compute, int algorithm),
          (SHAPE_NAMES, TYPED_NAMES(a), TYPED_NAMES(b), beta, TYPED_NAMES(c), compute, algorithm))
{
    (void)algorithm;
    return submit(call, 1,
                  (request){SHAPE_NAMES,
                            {TYPED_NAMES(a), 0},
                            {TYPED_NAMES(b), 0},
                            beta,
                            {TYPED_NAMES(c), 0},
                            scalar_type_for(compute, c_type),
                            false});
}

CW_FAMILY(CW_MIXED, GemmBatchedEx, ,
          (SHAPE, TYPED(a), TYPED(b), const void *beta, TYPED(c), int batch, int compute,
           int algorithm),
          (SHAPE_NAMES, TYPED_NAMES(a), TYPED_NAMES(b), beta, TYPED_NAMES(c), batch, compute,
           algorithm))
{
    (void)algorithm;
    return submit(call, batch,
                  (request){SHAPE_NAMES,
                            {TYPED_NAMES(a), 0},
                            {TYPED_NAMES(b), 0},
                            beta,
                            {TYPED_NAMES(c), 0},
                            scalar_type_for(compute, c_type),
                            true});
}

CW_FAMILY(CW_MIXED, GemmStridedBatchedEx, ,
          (SHAPE, TYPED(a), int64_t stride_a, TYPED(b), int64_t stride_b, const void *beta,
           TYPED(c), int64_t stride_c, int batch, int compute, int algorithm),
          (SHAPE_NAMES, TYPED_NAMES(a), stride_a, TYPED_NAMES(b), stride_b, beta, TYPED_NAMES(c),
           stride_c, batch, compute, algorithm))
{
    (void)algorithm;
    return submit(call, batch,
                  (request){SHAPE_NAMES,
                            {TYPED_NAMES(a), stride_a},
                            {TYPED_NAMES(b), stride_b},
                            beta,
                            {TYPED_NAMES(c), stride_c},
                            scalar_type_for(compute, c_type),
                            false});
}

/* cuBLASXt takes memory of either kind, and waits. Its handles are cuBLAS's. */

CW_EXPORT(cublasStatus_t cublasXtDeviceSelect(cublasHandle_t handle, int count, const int *devices))
{
    bool is_valid = handle && count > 0 && devices;
    for (int i = 0; is_valid && i < count; i++) {
        is_valid = cw_runtime_check_device(devices[i]) == CW_SUCCESS;
    }
    return is_valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

CW_EXPORT(cublasStatus_t cublasXtSetBlockDim(cublasHandle_t handle, int size))
{
    return handle && size > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

#define XT(stem, suffix, ...)                               \
    CW_MEMBER(cublasXtSgemm, CUDA_R_32F, stem, __VA_ARGS__) \
    CW_MEMBER(cublasXtDgemm, CUDA_R_64F, stem, __VA_ARGS__)

CW_FAMILY(XT, gemm_anywhere, ,
          (int op_a, int op_b, size_t m, size_t n, size_t k, const void *alpha, const void *a,
           size_t lda, const void *b, size_t ldb, const void *beta, void *c, size_t ldc),
          (SHAPE_NAMES, a, lda, b, ldb, beta, c, ldc))
{
    if ((m | n | k | lda | ldb | ldc) > INT_MAX) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    cudaDataType type = call->type;
    build(call, &(request){op_a,
                           op_b,
                           (int)m,
                           (int)n,
                           (int)k,
                           alpha,
                           {a, type, (int)lda, 0},
                           {b, type, (int)ldb, 0},
                           beta,
                           {c, type, (int)ldc, 0},
                           type,
                           false});
    for (uint32_t i = 0; i < call->count; i++) {
        cw_allocation allocation;
        const void *address = call->arguments[i].address;
        call->arguments[i].is_on_host = address && !cw_memory_find((uintptr_t)address, &allocation);
    }
    call->must_wait = true;
    return cw_submit(call, "?gemm", cw_multiply);
}
