/* Five words that a linear map over GF(2) advances, and a counter. Powers of the map make the
 * jumps. */
#include <pthread.h>
#include <string.h>

#include "api/curand/engines.h"

enum {
    WORDS = 5,
    BITS = 32 * WORDS,
    COUNTER = WORDS,
    INCREMENT = 362437,
    LANE_POWER = 67,
    LANE_BITS = 12
};

/* The image of each bit. */
typedef struct {
    uint32_t rows[BITS][WORDS];
} map;

static map powers[LANE_POWER + LANE_BITS];

static void step(uint32_t *words)
{
    uint32_t oldest = words[0] ^ words[0] >> 2;
    uint32_t newest = words[WORDS - 1];
    for (int i = 1; i < WORDS; i++) {
        words[i - 1] = words[i];
    }
    words[WORDS - 1] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

static void apply(const map *self, uint32_t *words)
{
    uint32_t image[WORDS] = {0};
    for (int word = 0; word < WORDS; word++) {
        for (uint32_t rest = words[word]; rest; rest &= rest - 1) {
            const uint32_t *row = self->rows[(32 * word) + __builtin_ctz(rest)];
            for (int i = 0; i < WORDS; i++) {
                image[i] ^= row[i];
            }
        }
    }
    memcpy(words, image, sizeof image);
}

static void make_powers(void)
{
    for (int bit = 0; bit < BITS; bit++) {
        powers[0].rows[bit][bit / 32] = UINT32_C(1) << bit % 32;
        step(powers[0].rows[bit]);
    }
    for (int power = 1; power < LANE_POWER + LANE_BITS; power++) {
        powers[power] = powers[power - 1];
        for (int bit = 0; bit < BITS; bit++) {
            apply(&powers[power - 1], powers[power].rows[bit]);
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
    uint32_t low = ((uint32_t)seed ^ 0xaad26b49) * 1099087573;
    uint32_t high = ((uint32_t)(seed >> 32) ^ 0xf7dcefdd) * 2591861531U;
    lanes[0] =
        (cw_lane){.words = {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high,
                            5783321 + low, 6615241 + low + high + ((uint32_t)skipped * INCREMENT)}};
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
    lane->words[COUNTER] += INCREMENT;
    return lane->words[WORDS - 1] + lane->words[COUNTER];
}

const cw_engine cw_xorwow = {seek, draw};
