/* One call's numbers. They depend only on this, so lanes can be shared among the cores. */
#ifndef CW_API_CURAND_BATCHES_H
#define CW_API_CURAND_BATCHES_H

#include "api/curand/engines.h"
#include "api/library.h"

typedef enum { CW_BITS, CW_UNIFORM, CW_NORMAL, CW_LOG_NORMAL, CW_POISSON } cw_distribution;

typedef struct {
    const char *title;
    const cw_engine *engine;
    uint32_t lane_count;
    uint64_t seed;
    cw_distribution distribution;
    bool is_double;
    double mean;
    double deviation;
    uint64_t count;
    void *output;
    uint32_t first_lane;
    uint32_t skipped; /* results of its turn that the last call took */
    uint32_t lanes_used;
    uint64_t drawn[]; /* so far, by each of those in turn */
} cw_batch;

/* Lanes take turns. In each, a lane makes so many draws and gives so many neighbouring results. */
typedef struct {
    uint32_t draws;
    uint32_t results;
} cw_turn;

cw_turn cw_turn_of(const cw_batch *batch); /* it needs only the engine and the distribution */
void cw_batch_fill(const cw_batch *batch);

#endif
