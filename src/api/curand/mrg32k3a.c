/* Two recurrences of order three, each with its own modulus. Powers of their matrices make the
 * jumps. */
#include <pthread.h>
#include <string.h>

#include "api/curand/engines.h"

enum { ORDER = 3, LANE_POWER = 76, LANE_BITS = 17, DEFAULT_WORD = 12345 };

#define FIRST_MODULUS ((uint64_t)CW_MRG_MODULUS)
#define SECOND_MODULUS UINT64_C(4294944443)

/* Both recurrences, as the images of their three words. */
typedef struct {
    uint32_t rows[ORDER][2 * ORDER];
} map;

static map powers[LANE_POWER + LANE_BITS];

static void step(uint32_t *words)
{
    uint64_t first =
        ((UINT64_C(1403580) * words[1]) + (810728 * (FIRST_MODULUS - words[0]))) % FIRST_MODULUS;
    uint64_t second =
        ((UINT64_C(527612) * words[5]) + (1370589 * (SECOND_MODULUS - words[3]))) % SECOND_MODULUS;
    const uint32_t next[] = {words[1], words[2], (uint32_t)first,
                             words[4], words[5], (uint32_t)second};
    memcpy(words, next, sizeof next);
}

static void apply(const map *self, uint32_t *words)
{
    uint64_t sums[2 * ORDER] = {0};
    for (int row = 0; row < ORDER; row++) {
        for (int i = 0; i < ORDER; i++) {
            sums[i] += (uint64_t)words[row] * self->rows[row][i] % FIRST_MODULUS;
            sums[ORDER + i] +=
                (uint64_t)words[ORDER + row] * self->rows[row][ORDER + i] % SECOND_MODULUS;
        }
    }
    for (int i = 0; i < ORDER; i++) {
        words[i] = (uint32_t)(sums[i] % FIRST_MODULUS);
        words[ORDER + i] = (uint32_t)(sums[ORDER + i] % SECOND_MODULUS);
    }
}

static void make_powers(void)
{
    for (int row = 0; row < ORDER; row++) {
        powers[0].rows[row][row] = powers[0].rows[row][ORDER + row] = 1;
        step(powers[0].rows[row]);
    }
    for (int power = 1; power < LANE_POWER + LANE_BITS; power++) {
        powers[power] = powers[power - 1];
        for (int row = 0; row < ORDER; row++) {
            apply(&powers[power - 1], powers[power].rows[row]);
        }
    }
}

static void jump(uint32_t *words, uint64_t count, int power)
{
    for (; count; count &= count - 1) {
        apply(&powers[power + __builtin_ctzll(count)], words);
    }
}

static void seek(cw_lane *lanes, uint32_t count, uint64_t seed, uint32_t first_lane,
                 uint64_t skipped)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_powers);
    const uint64_t halves[] = {(uint32_t)seed ^ 0x55555555, (seed >> 32) ^ 0xaaaaaaaa};
    for (int i = 0; i < 2 * ORDER; i++) {
        lanes[0].words[i] = (uint32_t)(DEFAULT_WORD * (seed ? halves[i % 2] : 1) %
                                       (i < ORDER ? FIRST_MODULUS : SECOND_MODULUS));
    }
    jump(lanes[0].words, skipped, 0);
    jump(lanes[0].words, first_lane, LANE_POWER);
    for (uint32_t i = 1; i < count; i++) {
        lanes[i] = lanes[i - 1];
        jump(lanes[i].words, 1, LANE_POWER);
    }
}

static uint32_t draw(cw_lane *lane)
{
    step(lane->words);
    uint32_t first = lane->words[ORDER - 1];
    uint32_t second = lane->words[(2 * ORDER) - 1];
    return first - second + (first <= second ? CW_MRG_MODULUS : 0);
}

const cw_engine cw_mrg32k3a = {seek, draw};
