/* What the commands of `crosswarp` share. */
#ifndef CW_CLI_H
#define CW_CLI_H

#include "source/source.h"

/* What a command accepts. */
enum {
    CW_TAKES_FILE = 1 << 0, /* exactly one, and a compiler's flags if it is source or a folder */
    CW_TAKES_PROGRAM_ARGUMENTS = 1 << 1, /* all that follows the file */
    CW_TAKES_NVCC_ARGUMENTS = 1 << 2,    /* everything but --compiler, unparsed */
    CW_TAKES_DEVICE = 1 << 3,
    CW_TAKES_JSON = 1 << 4,
    CW_TAKES_TARGET = 1 << 5, /* --to and the options of the targets */
    CW_TAKES_OUTPUT = 1 << 6,
    CW_TAKES_CORPUS = 1 << 7,
    CW_TAKES_CHECKS = 1 << 8,
    CW_TAKES_PROFILE = 1 << 9,
};

/* A parsed command line. An option that was not given is NULL or false. */
typedef struct {
    const char *file;
    cw_words nvcc_flags;
    cw_words program_arguments;
    const char *device;
    const char *compiler;
    const char *target;
    cw_words architectures;
    cw_words blocks;
    const char *output;
    const char *embed;
    bool fast_math;
    bool exact_floats;
    bool force;
    bool makes_crate;
    struct {
        const char *count;
        cw_words categories;
        const char *seed;
        const char *format;
        const char *codegen;
        const char *shard;
        const char *from;
        bool verify;
    } corpus;
    struct {
        cw_words only;
        cw_words skipped;
        cw_words suppressions;
        bool sarif;
    } check;
    struct {
        const char *trace;
        bool memory;
    } profile;
    bool json;
    bool help;
} cw_options;

/* CW_INVALID_ARGUMENT means misuse. The arena is guarded. */
typedef cw_status cw_cli_action(cw_arena *arena, const cw_options *options,
                                cw_diagnostic *diagnostic);

typedef struct {
    const char *name;
    const char *summary;
    const char *help;
    unsigned takes;
    cw_cli_action *run;
} cw_cli_command;

extern const cw_cli_command cw_run_command;
extern const cw_cli_command cw_check_command;
extern const cw_cli_command cw_profile_command;
extern const cw_cli_command cw_cc_command;
extern const cw_cli_command cw_inspect_command;
extern const cw_cli_command cw_translate_command;
extern const cw_cli_command cw_corpus_command;
extern const cw_cli_command cw_doctor_command;

/* What the process exits with if the command gives CW_OK. It starts as 0. */
void cw_set_exit_status(int status);
int cw_exit_status(void);

/* `words` are those after the command's name. */
cw_status cw_parse_options(cw_arena *arena, unsigned takes, cw_words words, cw_options *options,
                           cw_diagnostic *diagnostic);

/* Under lib/: our runtime by the name of NVIDIA's, in a folder where it shadows nothing. */
#define CW_DROP_IN_RUNTIME "crosswarp/libcudart.so.13"

#define CW_COMPILER_HELP                                                           \
    "A .cu file is compiled by nvcc if it is there, and otherwise by clang with\n" \
    "Crosswarp's own headers. --compiler nvcc|clang chooses.\n"

#define CW_MISUSE(diagnostic, ...) cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE, __VA_ARGS__)

static inline bool cw_is_cuda_source(const char *path)
{
    return cw_path_has_suffix(path, ".cu");
}

static inline bool cw_is_python_source(const char *path)
{
    return cw_path_has_suffix(path, ".py");
}

#endif
