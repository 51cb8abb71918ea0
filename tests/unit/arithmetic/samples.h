/* Seeded inputs, and a way to run a few IR instructions on each of them. */
#ifndef TESTS_ARITHMETIC_SAMPLES_H
#define TESTS_ARITHMETIC_SAMPLES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ir/ir.h"

enum { SOURCE_COUNT = 3, SAMPLE_COUNT = 1 << 14 };

/* Bits, zero-extended. */
typedef struct {
    uint64_t sources[SOURCE_COUNT];
    uint64_t result;
} sample;

typedef struct {
    cw_type source_type;
    cw_value *(*build)(cw_builder *builder, cw_value *const *sources, const void *context);
    const void *context;
    void (*pass)(cw_function *function); /* optional */
} computation;

/* Fills in the results of SAMPLE_COUNT samples, on the vm. */
void run_samples(computation work, sample *samples);
void fail_sample(const char *what, const sample *got, uint64_t expected);

uint64_t random_bits(void);
unsigned random_below(unsigned limit);
/* These favour zeros, extremes, and long runs of equal bits, which make ties and carries. */
uint64_t awkward_integer(unsigned bits);
uint64_t awkward_float(unsigned exponent_bits, unsigned fraction_bits);

/* For f32 and f64. */
uint64_t awkward_value(cw_type type);
double number_of(cw_type type, uint64_t bits);
uint64_t bits_of(cw_type type, double number);

#endif
