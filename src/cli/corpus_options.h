/* From the command line and the job's environment to what `crosswarp corpus` is to make. */
#ifndef CW_CLI_CORPUS_OPTIONS_H
#define CW_CLI_CORPUS_OPTIONS_H

#include "cli/cli.h"
#include "corpus/corpus.h"

/* This process makes the parts whose number leaves `index` when divided by `count`. */
typedef struct {
    uint32_t index;
    uint32_t count;
} cw_shard;

cw_status cw_read_corpus_options(cw_arena *arena, const cw_options *options, cw_corpus *corpus,
                                 cw_shard *shard, cw_diagnostic *diagnostic);

#endif
