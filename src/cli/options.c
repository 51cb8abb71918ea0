/* Options with two dashes are ours. Those with one are nvcc's, which has that form for each. */
#include <string.h>

#include "base/walk.h"
#include "cli/cli.h"

typedef struct {
    cw_arena *arena;
    unsigned takes;
    cw_words words;
    uint32_t next;
    cw_options *options;
} option_parser;

static cw_status take_value(option_parser *parser, const char *option, const char **value,
                            cw_diagnostic *diagnostic)
{
    const char *equals = strchr(option, '=');
    if (equals) {
        *value = equals + 1;
    } else {
        *value = parser->next < parser->words.count ? parser->words.items[parser->next++] : "";
    }
    return **value ? CW_OK : CW_MISUSE(diagnostic, "%s needs a value", option);
}

static cw_status take_nvcc_flag(option_parser *parser, const char *flag, cw_diagnostic *diagnostic)
{
    CW_PUSH(parser->arena, parser->options->nvcc_flags, flag);
    if (cw_nvcc_flag_takes_value(flag)) {
        const char *value = NULL;
        CW_TRY(take_value(parser, flag, &value, diagnostic));
        CW_PUSH(parser->arena, parser->options->nvcc_flags, value);
    }
    return CW_OK;
}

/* It has one of a value, a flag and a list, to which each use adds. */
typedef struct {
    const char *name;
    unsigned needs;
    const char **value;
    bool *flag;
    cw_words *list;
} known_option;

static cw_status take_known(option_parser *parser, const known_option *known, const char *word,
                            cw_diagnostic *diagnostic)
{
    if (known->needs & ~parser->takes) {
        return CW_MISUSE(diagnostic, "this command has no option %s", known->name);
    }
    if (known->flag) {
        *known->flag = true;
        return CW_OK;
    }
    if (known->value) {
        return take_value(parser, word, known->value, diagnostic);
    }
    const char *item = NULL;
    CW_TRY(take_value(parser, word, &item, diagnostic));
    CW_PUSH(parser->arena, *known->list, item);
    /* Categories run to the next option. */
    while (known->needs == CW_TAKES_CORPUS && parser->next < parser->words.count &&
           parser->words.items[parser->next][0] != '-') {
        CW_PUSH(parser->arena, *known->list, parser->words.items[parser->next++]);
    }
    return CW_OK;
}

static cw_status take_option(option_parser *parser, const char *word, cw_diagnostic *diagnostic)
{
    cw_options *options = parser->options;
    const known_option known[] = {
        {"--help", 0, .flag = &options->help},
        {"-h", 0, .flag = &options->help},
        {"--json", CW_TAKES_JSON, .flag = &options->json},
        {"--device", CW_TAKES_DEVICE, .value = &options->device},
        {"--compiler", CW_TAKES_FILE, .value = &options->compiler},
        {"--to", CW_TAKES_TARGET, .value = &options->target},
        {"--arch", CW_TAKES_TARGET, .list = &options->architectures},
        {"--embed", CW_TAKES_TARGET, .value = &options->embed},
        {"--fast-math", CW_TAKES_TARGET, .flag = &options->fast_math},
        {"--block", CW_TAKES_TARGET, .list = &options->blocks},
        {"--exact-floats", CW_TAKES_TARGET, .flag = &options->exact_floats},
        {"--crate", CW_TAKES_TARGET, .flag = &options->makes_crate},
        {"--force", CW_TAKES_TARGET, .flag = &options->force},
        {"-o", CW_TAKES_OUTPUT, .value = &options->output},
        {"-n", CW_TAKES_CORPUS, .value = &options->corpus.count},
        {"-d", CW_TAKES_CORPUS, .value = &options->device},
        {"-c", CW_TAKES_CORPUS, .list = &options->corpus.categories},
        {"-s", CW_TAKES_CORPUS, .value = &options->corpus.seed},
        {"--format", CW_TAKES_CORPUS, .value = &options->corpus.format},
        {"--codegen", CW_TAKES_CORPUS, .value = &options->corpus.codegen},
        {"--shard", CW_TAKES_CORPUS, .value = &options->corpus.shard},
        {"--from", CW_TAKES_CORPUS, .value = &options->corpus.from},
        {"--verify", CW_TAKES_CORPUS, .flag = &options->corpus.verify},
        {"--only", CW_TAKES_CHECKS, .list = &options->check.only},
        {"--skip", CW_TAKES_CHECKS, .list = &options->check.skipped},
        {"--suppress", CW_TAKES_CHECKS, .list = &options->check.suppressions},
        {"--sarif", CW_TAKES_CHECKS, .flag = &options->check.sarif},
        {"--memory", CW_TAKES_PROFILE, .flag = &options->profile.memory},
        {"--trace", CW_TAKES_PROFILE, .value = &options->profile.trace},
    };
    bool may_be_nvccs = word[1] != '-' && (parser->takes & CW_TAKES_FILE);
    for (const known_option *each = known; each < known + CW_COUNT_OF(known); each++) {
        size_t length = each->flag ? strlen(word) : strcspn(word, "=");
        if (length == strlen(each->name) && memcmp(word, each->name, length) == 0 &&
            !(may_be_nvccs && each->needs == CW_TAKES_CORPUS)) {
            return take_known(parser, each, word, diagnostic);
        }
    }
    return may_be_nvccs ? take_nvcc_flag(parser, word, diagnostic)
                        : CW_MISUSE(diagnostic, "unknown option '%s'%s", word,
                                    parser->takes & CW_TAKES_FILE
                                        ? "; write nvcc's flags in their form with one dash"
                                        : "");
}

static cw_status take_operand(option_parser *parser, const char *word, cw_diagnostic *diagnostic)
{
    if (parser->options->file || !(parser->takes & CW_TAKES_FILE)) {
        return CW_MISUSE(diagnostic, "unexpected argument '%s'", word);
    }
    parser->options->file = word;
    while ((parser->takes & CW_TAKES_PROGRAM_ARGUMENTS) && parser->next < parser->words.count) {
        CW_PUSH(parser->arena, parser->options->program_arguments,
                parser->words.items[parser->next++]);
    }
    return CW_OK;
}

static cw_status check_file(const cw_options *options, cw_diagnostic *diagnostic)
{
    if (!options->file) {
        return CW_MISUSE(diagnostic, "no file given");
    }
    bool is_source = cw_is_cuda_source(options->file) || cw_is_python_source(options->file) ||
                     (options->target &&
                      (cw_is_folder(options->file) || cw_path_has_suffix(options->file, ".hip") ||
                       strcmp(options->target, "hip") == 0));
    if (options->nvcc_flags.count && !is_source) {
        return CW_MISUSE(diagnostic, "unknown option '%s'; only a .cu file takes nvcc flags",
                         options->nvcc_flags.items[0]);
    }
    return CW_OK;
}

static cw_status take_nvcc_arguments(option_parser *parser, cw_diagnostic *diagnostic)
{
    cw_options *options = parser->options;
    const char *first = parser->words.count ? parser->words.items[0] : "";
    options->help = strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
    while (parser->next < parser->words.count) {
        const char *word = parser->words.items[parser->next++];
        if (strcmp(word, "--compiler") == 0 ||
            strncmp(word, "--compiler=", strlen("--compiler=")) == 0) {
            CW_TRY(take_value(parser, word, &options->compiler, diagnostic));
        } else {
            CW_PUSH(parser->arena, options->nvcc_flags, word);
        }
    }
    return CW_OK;
}

cw_status cw_parse_options(cw_arena *arena, unsigned takes, cw_words words, cw_options *options,
                           cw_diagnostic *diagnostic)
{
    *options = (cw_options){0};
    option_parser parser = {.arena = arena, .takes = takes, .words = words, .options = options};
    if (takes & CW_TAKES_NVCC_ARGUMENTS) {
        return take_nvcc_arguments(&parser, diagnostic);
    }
    bool options_ended = false;
    while (parser.next < words.count && !options->help) {
        const char *word = words.items[parser.next++];
        if (options_ended || word[0] != '-') {
            CW_TRY(take_operand(&parser, word, diagnostic));
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            CW_TRY(take_option(&parser, word, diagnostic));
        }
    }
    return (takes & CW_TAKES_FILE) && !options->help ? check_file(options, diagnostic) : CW_OK;
}
