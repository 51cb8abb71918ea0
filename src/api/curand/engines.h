/* The published generators, seeded as cuRAND seeds them. Each has many lanes, far apart in its
 * sequence. */
#ifndef CW_API_CURAND_ENGINES_H
#define CW_API_CURAND_ENGINES_H

#include <stdint.h>

typedef struct {
    uint32_t words[6];
    uint32_t block[4]; /* Philox makes four at a time */
    uint32_t used;
} cw_lane;

typedef struct {
    /* Sets `count` neighbouring lanes, each as it is after `skipped` draws. */
    void (*seek)(cw_lane *lanes, uint32_t count, uint64_t seed, uint32_t first_lane,
                 uint64_t skipped);
    uint32_t (*draw)(cw_lane *lane);
} cw_engine;

/* Marsaglia, "Xorshift RNGs", 2003. */
extern const cw_engine cw_xorwow;
/* L'Ecuyer, "Good parameters and implementations for combined multiple recursive random number
 * generators", 1999. It draws from 1 to CW_MRG_MODULUS. */
extern const cw_engine cw_mrg32k3a;
/* Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011. */
extern const cw_engine cw_philox;

#define CW_MRG_MODULUS UINT32_C(4294967087)

#endif
