/*
 * A call is built one argument at a time, in the order of the Fortran routine, and is checked on
 * the way. It then runs in the handle's stream, once for each member of its batch.
 */
#ifndef CW_API_CUBLAS_CALLS_H
#define CW_API_CUBLAS_CALLS_H

#include "api/cublas/elements.h"
#include "api/cublas/openblas.h"

typedef enum { CW_READ, CW_WRITTEN } cw_use;

typedef struct {
    _Alignas(cw_number) char value[sizeof(cw_number)];
    const void *address;
    cudaDataType type;
    int64_t rows;
    int64_t columns;
    int64_t pitch;
    int64_t stride;  /* between members of the batch, in elements */
    bool is_memory;  /* and not the value above */
    bool is_listed;  /* the address is that of a pointer for each member */
    bool is_on_host; /* the program's own, which is not checked */
    cw_use use;
} cw_blas_argument;

typedef struct cw_blas_call cw_blas_call;

/* Does one member's work, given the address of each argument. It gives false for lack of memory. */
typedef bool cw_blas_body(const cw_blas_call *call, void *const *arguments);

struct cw_blas_call {
    const char *title;
    cudaDataType type;
    cublasHandle_t handle; /* until it is submitted */
    cublasStatus_t status;
    void *routine;
    cw_blas_body *body; /* NULL if it is just the routine */
    int batch;
    bool must_wait; /* it has a result for the host */
    uint32_t count;
    cw_blas_argument arguments[CW_MAX_BLAS_ARGUMENTS];
};

/* These four give letters. */
void cw_add_operation(cw_blas_call *call, int operation);
void cw_add_fill_mode(cw_blas_call *call, int mode);
void cw_add_side(cw_blas_call *call, int side);
void cw_add_diagonal(cw_blas_call *call, int diagonal);

void cw_add_integer(cw_blas_call *call, int value);
void cw_add_size(cw_blas_call *call, int size);
/* These two follow the handle's pointer mode. */
void cw_add_scalar(cw_blas_call *call, cudaDataType type, const void *scalar);
void cw_add_result(cw_blas_call *call, cudaDataType type, void *result);

/* Each has the call's type, and gives the argument, for the caller to change. */
cw_blas_argument *cw_add_array(cw_blas_call *call, const void *array, int64_t count, cw_use use);
/* These two also add the step or the pitch. */
cw_blas_argument *cw_add_vector(cw_blas_call *call, const void *vector, int step, int count,
                                cw_use use);
cw_blas_argument *cw_add_matrix(cw_blas_call *call, const void *matrix, int pitch, int rows,
                                int columns, cw_use use);
/* `rows` and `columns` are those after the operation. */
cw_blas_argument *cw_add_operand(cw_blas_call *call, int operation, const void *matrix, int pitch,
                                 int rows, int columns);

void cw_require(cw_blas_call *call, bool condition);
/* `routine` is as for cw_openblas_find(). Either it or the body may be NULL. */
cublasStatus_t cw_submit(cw_blas_call *call, const char *routine, cw_blas_body *body);

/* For a body. The two arguments have one shape and type, and may be the same memory. */
void cw_copy_matrix(const cw_blas_argument *target, void *to, const cw_blas_argument *source,
                    const void *from);

static inline int cw_integer_at(void *const *arguments, int index)
{
    return *(const int *)arguments[index];
}

static inline char cw_letter_at(void *const *arguments, int index)
{
    return *(const char *)arguments[index];
}

/*
 * CW_FAMILY(types, stem, suffix, (parameters), (their names)) { ... } defines a function for each
 * type. The parameters follow the handle, and the body gets a `call` that has no arguments yet.
 */
#define CW_FAMILY(types, stem, suffix, parameters, names)                                 \
    static cublasStatus_t stem(cw_blas_call *call, CW_LIST parameters);                   \
    types(stem, suffix, parameters, names) static cublasStatus_t stem(cw_blas_call *call, \
                                                                      CW_LIST parameters)

#define CW_LIST(...) __VA_ARGS__
#define CW_MEMBER(name, element, body, parameters, names)                           \
    CW_EXPORT(cublasStatus_t name(cublasHandle_t handle, CW_LIST parameters))       \
    {                                                                               \
        cw_blas_call call = {#name, element, handle, .batch = 1};                   \
        return handle ? body(&call, CW_LIST names) : CUBLAS_STATUS_NOT_INITIALIZED; \
    }
#define CW_REAL(stem, suffix, ...)                                  \
    CW_MEMBER(cublasS##stem##suffix, CUDA_R_32F, stem, __VA_ARGS__) \
    CW_MEMBER(cublasD##stem##suffix, CUDA_R_64F, stem, __VA_ARGS__)
#define CW_COMPLEX(stem, suffix, ...)                               \
    CW_MEMBER(cublasC##stem##suffix, CUDA_C_32F, stem, __VA_ARGS__) \
    CW_MEMBER(cublasZ##stem##suffix, CUDA_C_64F, stem, __VA_ARGS__)
#define CW_ALL(...) CW_REAL(__VA_ARGS__) CW_COMPLEX(__VA_ARGS__)
/* For one whose types are among its parameters. */
#define CW_MIXED(stem, suffix, ...) CW_MEMBER(cublas##stem##suffix, CUDA_R_32F, stem, __VA_ARGS__)

#endif
