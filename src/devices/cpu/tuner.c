#include "devices/cpu/tuner.h"

enum {
    TRIAL_COST = 40000000, /* nanoseconds of running before each trial */
    COMPILE_SHARE = 8,     /* and this many times what a compile would take */
    SAMPLES = 4,           /* of each side */
    MOST_SKIPPED = 64,
};

/* A rival must be this much of the best's time to win, and is dropped at once beyond the other. */
static const double clear_gain = 0.95;
static const double clear_loss = 1.5;

static uint32_t with_rival(const cw_cpu_tuner *tuner)
{
    uint32_t replaced = tuner->rival & CW_ANY_WIDTH ? CW_ANY_WIDTH : 0;
    return (tuner->findings.best.changes & ~replaced) | tuner->rival;
}

static void start_trial(cw_cpu_tuner *tuner, uint32_t rival, uint64_t blocks)
{
    *tuner = (cw_cpu_tuner){.findings = tuner->findings,
                            .rival = rival,
                            .blocks = blocks,
                            .least = {UINT64_MAX, UINT64_MAX}};
}

uint32_t cw_cpu_tuner_choose(cw_cpu_tuner *tuner, uint64_t blocks, uint64_t compile_time)
{
    uint32_t next = tuner->findings.doubts & (0 - tuner->findings.doubts);
    uint64_t cost = TRIAL_COST + (next & CW_FREE_CHANGES ? 0 : COMPILE_SHARE * compile_time);
    if (tuner->rival ? tuner->skipped >= MOST_SKIPPED : next && tuner->savings >= cost) {
        start_trial(tuner, next, blocks);
    }
    /* In the order A B B A B A A B, neither side gets every second launch, or all the early ones.
     */
    bool is_rivals_turn = __builtin_parity(tuner->counts[0] + tuner->counts[1]);
    return tuner->rival && blocks == tuner->blocks && is_rivals_turn ? with_rival(tuner)
                                                                     : tuner->findings.best.changes;
}

bool cw_cpu_tuner_record(cw_cpu_tuner *tuner, uint32_t changes, uint64_t blocks, uint64_t time)
{
    if (!tuner->rival) {
        tuner->savings += time == UINT64_MAX ? 0 : time;
        return false;
    }
    bool is_rival = changes == with_rival(tuner);
    /* Another thread's launch may have been chosen before this trial began. */
    if (blocks != tuner->blocks || (!is_rival && changes != tuner->findings.best.changes)) {
        tuner->skipped++;
        return false;
    }
    tuner->skipped = 0;
    tuner->counts[is_rival]++;
    tuner->least[is_rival] = CW_MIN(tuner->least[is_rival], time);
    double ratio = (double)tuner->least[1] / (double)tuner->least[0];
    /* A rival's first launch finds its code and data cold. */
    bool has_lost =
        is_rival && (time == UINT64_MAX || (tuner->counts[1] > 1 && ratio > clear_loss));
    if (!has_lost && CW_MIN(tuner->counts[0], tuner->counts[1]) < SAMPLES) {
        return false;
    }
    if (!has_lost && ratio < clear_gain) {
        tuner->findings.best.changes = with_rival(tuner);
    }
    tuner->findings.doubts &= ~tuner->rival;
    *tuner = (cw_cpu_tuner){.findings = tuner->findings};
    return true;
}
