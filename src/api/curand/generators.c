/* cuRAND's host API. Types and numbers are those of its documented interface. */
#include <stdlib.h>

#include "api/curand/batches.h"

typedef enum {
    CURAND_STATUS_SUCCESS = 0,
    CURAND_STATUS_NOT_INITIALIZED = 101,
    CURAND_STATUS_ALLOCATION_FAILED = 102,
    CURAND_STATUS_TYPE_ERROR = 103,
    CURAND_STATUS_OUT_OF_RANGE = 104,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_INITIALIZATION_FAILED = 203,
    CURAND_STATUS_INTERNAL_ERROR = 999,
} curandStatus_t;

enum {
    DEFAULT = 100,
    XORWOW,
    MRG32K3A = 121,
    MTGP32 = 141,
    MT19937,
    PHILOX = 161,
    SOBOL = 200,
    LAST_SOBOL = 204
};
enum { ORDER_BEST = 100, ORDER_DEFAULT, ORDER_SEEDED, ORDER_LEGACY, ORDER_DYNAMIC };
enum {
    MAJOR = 10,
    MINOR = 4,
    LEGACY_LANES = 4096,
    MRG_LANES = 81920,
    PHILOX_LANES = 65536,
    GREATEST_MEAN = 400000
};

typedef struct {
    const cw_engine *engine;
    bool is_for_host;
    bool is_legacy;
    cw_stream stream;
    uint64_t seed;
    uint64_t offset;
    /* Where the next call begins. With no `drawn`, that is at the offset. */
    uint64_t *drawn; /* by lane */
    uint32_t next_lane;
    uint32_t taken; /* results of that lane's turn */
    uint32_t turn_draws;
} *curandGenerator_t;

/* For a function that is not implemented. */
CW_EXPORT(int cw_front_end_fail(int error))
{
    (void)error;
    return CURAND_STATUS_INTERNAL_ERROR;
}

static curandStatus_t refuse_type(int type)
{
    static _Atomic bool said[3];
    if (type == MTGP32 || type == MT19937) {
        cw_unsupported(type == MTGP32 ? "CURAND_RNG_PSEUDO_MTGP32" : "CURAND_RNG_PSEUDO_MT19937",
                       &said[type - MTGP32]);
    } else if (type >= SOBOL && type <= LAST_SOBOL) {
        cw_unsupported("CURAND_RNG_QUASI_SOBOL32, like its relatives,", &said[2]);
    }
    return CURAND_STATUS_TYPE_ERROR;
}

CW_EXPORT(curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, int type))
{
    const cw_engine *engine = NULL;
    switch (type) {
    case DEFAULT:
    case XORWOW: engine = &cw_xorwow; break;
    case MRG32K3A: engine = &cw_mrg32k3a; break;
    case PHILOX: engine = &cw_philox; break;
    default: return refuse_type(type);
    }
    if (!generator) {
        return CURAND_STATUS_NOT_INITIALIZED;
    }
    *generator = calloc(1, sizeof **generator);
    if (!*generator) {
        return CURAND_STATUS_ALLOCATION_FAILED;
    }
    (*generator)->engine = engine;
    (*generator)->is_for_host = true;
    return CURAND_STATUS_SUCCESS;
}

CW_EXPORT(curandStatus_t curandCreateGenerator(curandGenerator_t *generator, int type))
{
    if (cw_library_check("cuRAND on a device other than cpu or vm") != CW_SUCCESS) {
        return CURAND_STATUS_INITIALIZATION_FAILED;
    }
    curandStatus_t status = curandCreateGeneratorHost(generator, type);
    if (status == CURAND_STATUS_SUCCESS) {
        (*generator)->is_for_host = false;
    }
    return status;
}

CW_EXPORT(curandStatus_t curandGenerateSeeds(curandGenerator_t generator))
{
    return generator ? CURAND_STATUS_SUCCESS : CURAND_STATUS_NOT_INITIALIZED;
}

CW_EXPORT(curandStatus_t curandGetVersion(int *version))
{
    if (version) {
        *version = (1000 * MAJOR) + (100 * MINOR);
    }
    return version ? CURAND_STATUS_SUCCESS : CURAND_STATUS_OUT_OF_RANGE;
}

CW_EXPORT(curandStatus_t curandGetProperty(int part, int *value))
{
    return cw_version_part(MAJOR, MINOR, 0, part, value) ? CURAND_STATUS_SUCCESS
                                                         : CURAND_STATUS_OUT_OF_RANGE;
}

/* Settings */

CW_EXPORT(curandStatus_t curandSetStream(curandGenerator_t generator, cw_stream stream))
{
    if (generator) {
        generator->stream = stream;
    }
    return curandGenerateSeeds(generator);
}

CW_EXPORT(curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, uint64_t offset))
{
    if (generator) {
        generator->offset = offset;
        free(generator->drawn);
        generator->drawn = NULL;
    }
    return curandGenerateSeeds(generator);
}

CW_EXPORT(curandStatus_t curandDestroyGenerator(curandGenerator_t generator))
{
    curandStatus_t status = curandSetGeneratorOffset(generator, 0);
    free(generator);
    return status;
}

CW_EXPORT(curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                            uint64_t seed))
{
    if (!generator) {
        return CURAND_STATUS_NOT_INITIALIZED;
    }
    generator->seed = seed;
    return curandSetGeneratorOffset(generator, generator->offset);
}

CW_EXPORT(curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, int order))
{
    if (!generator) {
        return CURAND_STATUS_NOT_INITIALIZED;
    }
    if (order < ORDER_BEST || order > ORDER_DYNAMIC) {
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    generator->is_legacy = order == ORDER_LEGACY;
    return curandSetGeneratorOffset(generator, generator->offset);
}

/* These two are only for quasirandom generators. */

CW_EXPORT(curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                                 unsigned count))
{
    (void)count;
    return generator ? CURAND_STATUS_TYPE_ERROR : CURAND_STATUS_NOT_INITIALIZED;
}

CW_EXPORT(curandStatus_t curandGenerateLongLong(curandGenerator_t generator, const void *output,
                                                size_t count))
{
    (void)output, (void)count;
    return generator ? CURAND_STATUS_TYPE_ERROR : CURAND_STATUS_NOT_INITIALIZED;
}

/* Generating */

static uint32_t lane_count_of(curandGenerator_t generator)
{
    if (generator->engine == &cw_philox) {
        return PHILOX_LANES;
    }
    return generator->engine == &cw_mrg32k3a && !generator->is_legacy ? MRG_LANES : LEGACY_LANES;
}

static void pass_turns(curandGenerator_t generator, uint64_t turns, uint32_t draws)
{
    uint32_t count = lane_count_of(generator);
    for (uint32_t i = 0; i < CW_MIN(turns, count); i++) {
        generator->drawn[(generator->next_lane + i) % count] +=
            ((turns / count) + (i < turns % count)) * draws;
    }
    generator->next_lane = (uint32_t)((generator->next_lane + turns % count) % count);
}

/* The offset counts as that many results of curandGenerate(). */
static bool go_to_offset(curandGenerator_t generator)
{
    cw_turn turn = cw_turn_of(&(cw_batch){.engine = generator->engine});
    generator->drawn = calloc(lane_count_of(generator), sizeof *generator->drawn);
    generator->next_lane = 0;
    generator->taken = (uint32_t)(generator->offset % turn.results);
    generator->turn_draws = 0;
    if (generator->drawn) {
        pass_turns(generator, generator->offset / turn.results, turn.draws);
    }
    return generator->drawn != NULL;
}

/* Completes a copy of the batch, in memory from malloc, and moves the generator past it. */
static cw_batch *take_batch(curandGenerator_t generator, cw_batch wanted, size_t *size)
{
    if (!generator->drawn && !go_to_offset(generator)) {
        return NULL;
    }
    cw_turn turn = cw_turn_of(&wanted);
    /* No draw may serve twice. */
    if (generator->taken && turn.draws < generator->turn_draws) {
        pass_turns(generator, 1, generator->turn_draws);
        generator->taken = 0;
    }
    uint64_t end = generator->taken + wanted.count;
    wanted.first_lane = generator->next_lane;
    wanted.skipped = generator->taken;
    wanted.lanes_used =
        (uint32_t)CW_MIN((end + turn.results - 1) / turn.results, wanted.lane_count);
    *size = sizeof wanted + (wanted.lanes_used * sizeof(uint64_t));
    cw_batch *batch = malloc(*size);
    if (batch) {
        *batch = wanted;
        for (uint32_t i = 0; i < wanted.lanes_used; i++) {
            batch->drawn[i] = generator->drawn[(wanted.first_lane + i) % wanted.lane_count];
        }
        pass_turns(generator, end / turn.results, turn.draws);
        generator->taken = (uint32_t)(end % turn.results);
        generator->turn_draws = turn.draws;
    }
    return batch;
}

static void fill_on_device(void *context)
{
    const cw_batch *batch = context;
    cw_extent extent = {batch->count * (batch->is_double ? sizeof(double) : sizeof(float)), 1, 1};
    if (cw_routine_uses(batch->title, (cw_layout){.address = (uintptr_t)batch->output}, extent,
                        true)) {
        cw_batch_fill(batch);
    }
}

static curandStatus_t generate(curandGenerator_t generator, void *output, size_t count,
                               cw_batch batch)
{
    if (!generator) {
        return CURAND_STATUS_NOT_INITIALIZED;
    }
    if (count % 2 && (batch.distribution == CW_NORMAL || batch.distribution == CW_LOG_NORMAL)) {
        return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    }
    if ((count && !output) || count > INT64_MAX / sizeof(double)) {
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    batch.engine = generator->engine;
    batch.lane_count = lane_count_of(generator);
    batch.seed = generator->seed;
    batch.output = output;
    batch.count = count;
    size_t size = 0;
    cw_batch *whole = take_batch(generator, batch, &size);
    if (!whole) {
        return CURAND_STATUS_ALLOCATION_FAILED;
    }
    cw_error error = CW_SUCCESS;
    if (generator->is_for_host) {
        cw_batch_fill(whole);
    } else {
        cw_operation operation = {CW_OPERATION_HOST,
                                  .host = {fill_on_device, whole, batch.title, size}};
        error = cw_operation_submit(&operation, cw_stream_or_default(generator->stream));
    }
    free(whole);
    return error == CW_SUCCESS ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
}

#define PLAIN(name, kind, doubles)                                                          \
    CW_EXPORT(curandStatus_t name(curandGenerator_t generator, void *output, size_t count)) \
    {                                                                                       \
        return generate(generator, output, count,                                           \
                        (cw_batch){#name, .distribution = (kind), .is_double = (doubles)}); \
    }
#define SHAPED(name, kind, type)                                                             \
    CW_EXPORT(curandStatus_t name(curandGenerator_t generator, void *output, size_t count,   \
                                  type mean, type deviation))                                \
    {                                                                                        \
        return generate(generator, output, count,                                            \
                        (cw_batch){#name, .distribution = (kind),                            \
                                   .is_double = sizeof mean == sizeof(double), .mean = mean, \
                                   .deviation = deviation});                                 \
    }

PLAIN(curandGenerate, CW_BITS, false)
PLAIN(curandGenerateUniform, CW_UNIFORM, false)
PLAIN(curandGenerateUniformDouble, CW_UNIFORM, true)
SHAPED(curandGenerateNormal, CW_NORMAL, float)
SHAPED(curandGenerateNormalDouble, CW_NORMAL, double)
SHAPED(curandGenerateLogNormal, CW_LOG_NORMAL, float)
SHAPED(curandGenerateLogNormalDouble, CW_LOG_NORMAL, double)

CW_EXPORT(curandStatus_t curandGeneratePoisson(curandGenerator_t generator, void *output,
                                               size_t count, double mean))
{
    if (generator && !(mean > 0 && mean <= GREATEST_MEAN)) {
        return CURAND_STATUS_OUT_OF_RANGE;
    }
    return generate(generator, output, count,
                    (cw_batch){"curandGeneratePoisson", .distribution = CW_POISSON, .mean = mean});
}
