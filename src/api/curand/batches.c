#include "api/curand/batches.h"

#include <math.h>

enum { LANES_AT_ONCE = 256, MOST_RESULTS = 4 };

/* cuRAND's factors, to the unit interval and to 32 bits. */
#define MRG_TO_UNIT 2.3283065498378288e-10
#define MRG_TO_BITS 1.000000048662

static bool comes_in_pairs(const cw_batch *batch)
{
    return batch->distribution == CW_NORMAL || batch->distribution == CW_LOG_NORMAL;
}

cw_turn cw_turn_of(const cw_batch *batch)
{
    uint32_t each = batch->is_double && batch->engine != &cw_mrg32k3a ? 2 : 1;
    uint32_t results = batch->engine == &cw_philox ? MOST_RESULTS : 1 + comes_in_pairs(batch);
    return (cw_turn){each * results, results};
}

/* Above 0, and at most 1. */
static double draw_uniform(const cw_batch *batch, cw_lane *lane)
{
    uint32_t first = batch->engine->draw(lane);
    if (batch->engine == &cw_mrg32k3a) {
        return batch->is_double ? first * MRG_TO_UNIT : (float)(first * MRG_TO_UNIT);
    }
    if (!batch->is_double) {
        return ((float)first * 0x1p-32F) + 0x1p-33F;
    }
    return ((double)(first ^ (uint64_t)batch->engine->draw(lane) << 21) * 0x1p-53) + 0x1p-54;
}

/* By Box and Muller. */
static void draw_normal_pair(const cw_batch *batch, cw_lane *lane, double *pair)
{
    double radius = batch->deviation * sqrt(-2 * log(draw_uniform(batch, lane)));
    double angle = 2 * M_PI * draw_uniform(batch, lane);
    pair[0] = batch->mean + (radius * sin(angle));
    pair[1] = batch->mean + (radius * cos(angle));
    for (int i = 0; i < 2 && batch->distribution == CW_LOG_NORMAL; i++) {
        pair[i] = exp(pair[i]);
    }
}

/* Inversion, searching outwards from the mode. */
static double to_poisson(double mean, double uniform)
{
    double mode = floor(mean);
    int sign = 0;
    double up = exp((mode * log(mean)) - mean - lgamma_r(mode + 1, &sign));
    double down = up;
    uniform -= up;
    for (uint32_t distance = 1; uniform > 0 && up + down > 0x1p-60; distance++) {
        up *= mean / (mode + distance);
        down *= fmax(mode - distance + 1, 0) / mean;
        uniform -= up + down;
        if (uniform <= 0) {
            return uniform + down <= 0 ? mode + distance : mode - distance;
        }
    }
    return mode;
}

static void take_turn(const cw_batch *batch, cw_lane *lane, uint32_t count, double *results)
{
    for (uint32_t i = 0; i < count; i += 1 + comes_in_pairs(batch)) {
        switch (batch->distribution) {
        case CW_BITS:
            results[i] = floor(batch->engine->draw(lane) *
                               (batch->engine == &cw_mrg32k3a ? MRG_TO_BITS : 1));
            break;
        case CW_UNIFORM: results[i] = draw_uniform(batch, lane); break;
        case CW_POISSON: results[i] = to_poisson(batch->mean, draw_uniform(batch, lane)); break;
        default: draw_normal_pair(batch, lane, &results[i]); break;
        }
    }
}

static void store(const cw_batch *batch, uint64_t index, double value)
{
    if (batch->is_double) {
        ((double *)batch->output)[index] = value;
    } else if (batch->distribution == CW_BITS || batch->distribution == CW_POISSON) {
        ((uint32_t *)batch->output)[index] = (uint32_t)fmin(value, UINT32_MAX);
    } else {
        ((float *)batch->output)[index] = (float)value;
    }
}

/* Neighbours that have drawn as much are cheaper to find together. */
static void seek_lanes(const cw_batch *batch, uint32_t first, uint32_t count, cw_lane *lanes)
{
    const uint64_t *drawn = &batch->drawn[first];
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        uint32_t lane = (batch->first_lane + first + begin) % batch->lane_count;
        while (end < count && drawn[end] == drawn[begin] &&
               lane + (end - begin) < batch->lane_count) {
            end++;
        }
        batch->engine->seek(&lanes[begin], end - begin, batch->seed, lane, drawn[begin]);
    }
}

static void fill_group(void *context, uint64_t number)
{
    const cw_batch *batch = context;
    uint32_t size = cw_turn_of(batch).results;
    uint32_t first = (uint32_t)number * LANES_AT_ONCE;
    uint32_t count = CW_MIN(batch->lanes_used - first, LANES_AT_ONCE);
    cw_lane lanes[LANES_AT_ONCE];
    seek_lanes(batch, first, count, lanes);
    uint64_t end = batch->skipped + batch->count;
    for (uint64_t start = (uint64_t)first * size; start < end;
         start += (uint64_t)batch->lane_count * size) {
        for (uint64_t lane = 0, at = start; lane < count && at < end; lane++) {
            double results[MOST_RESULTS];
            take_turn(batch, &lanes[lane], size, results);
            for (uint32_t i = 0; i < size; i++, at++) {
                if (at >= batch->skipped && at < end) {
                    store(batch, at - batch->skipped, results[i]);
                }
            }
        }
    }
}

void cw_batch_fill(const cw_batch *batch)
{
    cw_routine_for_each((batch->lanes_used + LANES_AT_ONCE - 1) / LANES_AT_ONCE, fill_group,
                        (void *)batch);
}
