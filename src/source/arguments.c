#include "source/arguments.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    ROLE_PASSED,
    ROLE_DROPPED,
    ROLE_OUTPUT,
    ROLE_LIBRARY,
    ROLE_ARCHITECTURE,
} flag_role;

typedef struct {
    const char *short_name;
    const char *long_name;
    bool takes_value;
    flag_role role;
} flag_info;

/* The flags that we act on, and those whose value could otherwise be taken for an input file. */
static const flag_info flags[] = {
    {"-o", "--output-file", true, ROLE_OUTPUT},
    {"-l", "--library", true, ROLE_LIBRARY},
    {"-arch", "--gpu-architecture", true, ROLE_ARCHITECTURE},
    {"-gencode", "--generate-code", true, ROLE_ARCHITECTURE},
    {"-code", "--gpu-code", true, ROLE_DROPPED},
    {"-cudart", "--cudart", true, ROLE_DROPPED},
    /* Link-time optimisation would leave no PTX. */
    {"-dlto", "--dlink-time-opt", false, ROLE_DROPPED},
    {"-lto", "--lto", false, ROLE_DROPPED},
    {"-c", "--compile", false, ROLE_PASSED},
    {"-dc", "--device-c", false, ROLE_PASSED},
    {"-g", "--debug", false, ROLE_PASSED},
    {"-G", "--device-debug", false, ROLE_PASSED},
    {"-lineinfo", "--generate-line-info", false, ROLE_PASSED},
    {"-w", "--disable-warnings", false, ROLE_PASSED},
#define WITH_VALUE(short_name, long_name) {short_name, long_name, true, ROLE_PASSED}
    WITH_VALUE("-D", "--define-macro"),
    WITH_VALUE("-I", "--include-path"),
    WITH_VALUE("-L", "--library-path"),
    WITH_VALUE("-MF", "--dependency-output"),
    WITH_VALUE("-MT", "--dependency-target-name"),
    WITH_VALUE("-O", "--optimize"),
    WITH_VALUE("-U", "--undefine-macro"),
    WITH_VALUE("-Werror", "--Werror"),
    WITH_VALUE("-Xarchive", "--archive-options"),
    WITH_VALUE("-Xcicc", "--cicc-options"),
    WITH_VALUE("-Xcompiler", "--compiler-options"),
    WITH_VALUE("-Xcudafe", "--cudafe-options"),
    WITH_VALUE("-Xfatbin", "--fatbin-options"),
    WITH_VALUE("-Xlinker", "--linker-options"),
    WITH_VALUE("-Xnvlink", "--nvlink-options"),
    WITH_VALUE("-Xptxas", "--ptxas-options"),
    WITH_VALUE("-ccbin", "--compiler-bindir"),
    WITH_VALUE("-compress-mode", "--compress-mode"),
    WITH_VALUE("-cudadevrt", "--cudadevrt"),
    WITH_VALUE("-default-stream", "--default-stream"),
    WITH_VALUE("-diag-error", "--diag-error"),
    WITH_VALUE("-diag-suppress", "--diag-suppress"),
    WITH_VALUE("-diag-warn", "--diag-warn"),
    WITH_VALUE("-dopt", "--dopt"),
    WITH_VALUE("-fmad", "--fmad"),
    WITH_VALUE("-ftz", "--ftz"),
    WITH_VALUE("-include", "--pre-include"),
    WITH_VALUE("-isystem", "--system-include"),
    WITH_VALUE("-keep-dir", "--keep-dir"),
    WITH_VALUE("-m", "--machine"),
    WITH_VALUE("-maxrregcount", "--maxrregcount"),
    WITH_VALUE("-odir", "--output-directory"),
    WITH_VALUE("-optf", "--options-file"),
    WITH_VALUE("-prec-div", "--prec-div"),
    WITH_VALUE("-prec-sqrt", "--prec-sqrt"),
    WITH_VALUE("-rdc", "--relocatable-device-code"),
    WITH_VALUE("-run-args", "--run-args"),
    WITH_VALUE("-std", "--std"),
    WITH_VALUE("-t", "--threads"),
    WITH_VALUE("-x", "--x"),
#undef WITH_VALUE
};

static bool has_name(const char *word, const char *name)
{
    size_t length = strcspn(word, "=");
    return length == strlen(name) && memcmp(word, name, length) == 0;
}

/* Accepts both FLAG and FLAG=VALUE. Returns NULL for a flag that is not in the table. */
static const flag_info *find_flag(const char *word)
{
    for (size_t i = 0; i < CW_COUNT_OF(flags); i++) {
        if (has_name(word, flags[i].short_name) || has_name(word, flags[i].long_name)) {
            return &flags[i];
        }
    }
    return NULL;
}

bool cw_nvcc_flag_takes_value(const char *flag)
{
    const flag_info *info = find_flag(flag);
    return info && info->takes_value && !strchr(flag, '=');
}

const char *cw_nvcc_short_name(const char *flag)
{
    const flag_info *info = find_flag(flag);
    return info ? info->short_name : flag + (flag[1] == '-');
}

typedef struct {
    cw_arena *arena;
    cw_nvcc_arguments *arguments;
    unsigned reported;          /* by our devices */
    unsigned long architecture; /* the best so far, or 0 */
    const char *variant;        /* the "a" of sm_90a */
} flag_parser;

/* Best is the newest that our devices claim to be, and failing that the oldest. */
static bool suits_better(const flag_parser *parser, unsigned long candidate)
{
    unsigned long best = parser->architecture;
    if (best == 0 || best > parser->reported) {
        return best == 0 || candidate < best;
    }
    return best < candidate && candidate <= parser->reported;
}

/* `value` is like sm_80, compute_90a, arch=compute_80,code=sm_80 or native. */
static cw_status consider_architecture(flag_parser *parser, const char *value,
                                       cw_diagnostic *diagnostic)
{
    if (strcmp(value, "native") == 0 || strcmp(value, "all") == 0 ||
        strcmp(value, "all-major") == 0) {
        return CW_OK;
    }
    const char *named = strstr(value, "arch=");
    const char *underscore = strchr(named ? named : value, '_');
    char *end = NULL;
    unsigned long number = underscore ? strtoul(underscore + 1, &end, 10) : 0;
    if (number == 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "'%s' names no architecture; try sm_80", value);
    }
    if (number >= CW_OLDEST_ARCHITECTURE && suits_better(parser, number)) {
        parser->architecture = number;
        parser->variant = cw_arena_copy(parser->arena, end, strspn(end, "af"));
    }
    return CW_OK;
}

static bool is_nvidia_runtime(const char *library)
{
    return strcmp(library, "cudart") == 0 || strcmp(library, "cudart_static") == 0;
}

/* `next` is the following word if that is the flag's value, else NULL. */
static cw_status take_flag(flag_parser *parser, const char *word, const char *next,
                           cw_diagnostic *diagnostic)
{
    const flag_info *info = find_flag(word);
    const char *equals = strchr(word, '=');
    const char *value = next ? next : equals ? equals + 1 : "";
    flag_role role = info ? info->role : ROLE_PASSED;
    if (!info && strncmp(word, "-l", 2) == 0) {
        role = ROLE_LIBRARY;
        value = word + 2;
    }
    switch (role) {
    case ROLE_OUTPUT: parser->arguments->output = value; return CW_OK;
    case ROLE_ARCHITECTURE: return consider_architecture(parser, value, diagnostic);
    case ROLE_DROPPED: return CW_OK;
    case ROLE_LIBRARY:
        if (is_nvidia_runtime(value)) {
            return CW_OK;
        }
        break;
    case ROLE_PASSED: break;
    }
    CW_PUSH(parser->arena, parser->arguments->words, word);
    if (next) {
        CW_PUSH(parser->arena, parser->arguments->words, next);
    }
    return CW_OK;
}

cw_status cw_nvcc_parse(cw_arena *arena, cw_words given, cw_nvcc_arguments *arguments,
                        cw_diagnostic *diagnostic)
{
    *arguments = (cw_nvcc_arguments){0};
    const cw_architecture *reported = NULL;
    CW_TRY(cw_chosen_architecture(&reported, diagnostic));
    flag_parser parser = {
        .arena = arena, .arguments = arguments, .reported = reported->number, .variant = ""};
    for (uint32_t i = 0; i < given.count; i++) {
        const char *word = given.items[i];
        if (word[0] != '-') {
            CW_PUSH(arena, arguments->inputs, arguments->words.count);
            CW_PUSH(arena, arguments->words, word);
        } else if (!cw_nvcc_flag_takes_value(word)) {
            CW_TRY(take_flag(&parser, word, NULL, diagnostic));
        } else if (++i < given.count) {
            CW_TRY(take_flag(&parser, word, given.items[i], diagnostic));
        } else {
            return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE, "%s needs a value", word);
        }
    }
    /*
     * We run the PTX of one architecture, so compiling for more would waste time. The sm_ form also
     * makes machine code, and so reports undefined device symbols as a build for a GPU would.
     */
    unsigned long architecture =
        parser.architecture ? parser.architecture : CW_MAX(parser.reported, CW_OLDEST_ARCHITECTURE);
    arguments->architecture =
        cw_arena_format(arena, "-arch=sm_%lu%s", architecture, parser.variant);
    return CW_OK;
}
