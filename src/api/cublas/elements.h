/* Numbers of any of cuBLAS's types. */
#ifndef CW_API_CUBLAS_ELEMENTS_H
#define CW_API_CUBLAS_ELEMENTS_H

#include "api/cublas/cublas.h"

/* It holds any of them exactly. */
typedef double _Complex cw_number;

/* 0 for a type that is not implemented. */
size_t cw_element_size(cudaDataType type);
/* The type of a complex number's parts. */
cudaDataType cw_real_type(cudaDataType type);

cw_number cw_element_read(cudaDataType type, const void *elements, int64_t index);
/* It rounds to nearest, and an integer saturates. */
void cw_element_write(cudaDataType type, void *elements, int64_t index, cw_number value);

/* From halves or bfloats to floats, or from bytes to doubles. */
void cw_elements_widen(cudaDataType type, const void *from, void *to, int count);

#endif
