/* Ten rounds of a cipher, on a counter whose high half is the lane. */
#include <string.h>

#include "api/curand/engines.h"

enum { BLOCK = 4, KEY = BLOCK, ROUNDS = 10 };

static void encipher(cw_lane *lane)
{
    uint32_t *block = memcpy(lane->block, lane->words, sizeof lane->block);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint64_t left = UINT64_C(0xd2511f53) * block[0];
        uint64_t right = UINT64_C(0xcd9e8d57) * block[2];
        block[0] = (uint32_t)(right >> 32) ^ block[1] ^ (lane->words[KEY] + (round * 0x9e3779b9));
        block[1] = (uint32_t)right;
        block[2] =
            (uint32_t)(left >> 32) ^ block[3] ^ (lane->words[KEY + 1] + (round * 0xbb67ae85));
        block[3] = (uint32_t)left;
    }
    lane->words[1] += ++lane->words[0] == 0;
}

static void seek(cw_lane *lanes, uint32_t count, uint64_t seed, uint32_t first_lane,
                 uint64_t skipped)
{
    uint64_t counter = skipped / BLOCK;
    for (uint32_t i = 0; i < count; i++) {
        lanes[i] = (cw_lane){.words = {(uint32_t)counter, (uint32_t)(counter >> 32), first_lane + i,
                                       0, (uint32_t)seed, (uint32_t)(seed >> 32)},
                             .used = skipped % BLOCK};
        encipher(&lanes[i]);
    }
}

static uint32_t draw(cw_lane *lane)
{
    if (lane->used == BLOCK) {
        encipher(lane);
        lane->used = 0;
    }
    return lane->block[lane->used++];
}

const cw_engine cw_philox = {seek, draw};
