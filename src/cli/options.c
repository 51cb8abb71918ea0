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

/* The list runs to the next option. */
static void take_categories(option_parser *parser, const char *first)
{
    cw_words *categories = &parser->options->corpus.categories;
    CW_PUSH(parser->arena, *categories, first);
    while (parser->next < parser->words.count && parser->words.items[parser->next][0] != '-') {
        CW_PUSH(parser->arena, *categories, parser->words.items[parser->next++]);
    }
}

static cw_status take_option(option_parser *parser, const char *word, cw_diagnostic *diagnostic)
{
    cw_options *options = parser->options;
    const char *architecture = NULL;
    const char *block = NULL;
    const char *category = NULL;
    const struct {
        const char *name;
        unsigned needs;
        const char **value;
        bool *flag;
    } known[] = {
        {"--help", 0, NULL, &options->help},
        {"-h", 0, NULL, &options->help},
        {"--json", CW_TAKES_JSON, NULL, &options->json},
        {"--device", CW_TAKES_DEVICE, &options->device, NULL},
        {"--to", CW_TAKES_TARGET, &options->target, NULL},
        {"--arch", CW_TAKES_TARGET, &architecture, NULL},
        {"--embed", CW_TAKES_TARGET, &options->embed, NULL},
        {"--fast-math", CW_TAKES_TARGET, NULL, &options->fast_math},
        {"--block", CW_TAKES_TARGET, &block, NULL},
        {"--exact-floats", CW_TAKES_TARGET, NULL, &options->exact_floats},
        {"--crate", CW_TAKES_TARGET, NULL, &options->makes_crate},
        {"--force", CW_TAKES_TARGET, NULL, &options->force},
        {"-o", CW_TAKES_OUTPUT, &options->output, NULL},
        {"-n", CW_TAKES_CORPUS, &options->corpus.count, NULL},
        {"-d", CW_TAKES_CORPUS, &options->device, NULL},
        {"-c", CW_TAKES_CORPUS, &category, NULL},
        {"-s", CW_TAKES_CORPUS, &options->corpus.seed, NULL},
        {"--format", CW_TAKES_CORPUS, &options->corpus.format, NULL},
        {"--codegen", CW_TAKES_CORPUS, &options->corpus.codegen, NULL},
        {"--shard", CW_TAKES_CORPUS, &options->corpus.shard, NULL},
        {"--from", CW_TAKES_CORPUS, &options->corpus.from, NULL},
        {"--verify", CW_TAKES_CORPUS, NULL, &options->corpus.verify},
    };
    for (size_t i = 0; i < CW_COUNT_OF(known); i++) {
        size_t length = known[i].value ? strcspn(word, "=") : strlen(word);
        if (length != strlen(known[i].name) || memcmp(word, known[i].name, length) != 0) {
            continue;
        }
        if (known[i].needs == CW_TAKES_CORPUS && word[1] != '-' &&
            (parser->takes & CW_TAKES_FILE)) {
            break;
        }
        if (known[i].needs & ~parser->takes) {
            return CW_MISUSE(diagnostic, "this command has no option %s", known[i].name);
        }
        if (known[i].flag) {
            *known[i].flag = true;
            return CW_OK;
        }
        CW_TRY(take_value(parser, word, known[i].value, diagnostic));
        if (architecture) {
            CW_PUSH(parser->arena, options->architectures, architecture);
        }
        if (block) {
            CW_PUSH(parser->arena, options->blocks, block);
        }
        if (category) {
            take_categories(parser, category);
        }
        return CW_OK;
    }
    if (word[1] != '-' && (parser->takes & CW_TAKES_FILE)) {
        return take_nvcc_flag(parser, word, diagnostic);
    }
    return CW_MISUSE(diagnostic, "unknown option '%s'", word);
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

cw_status cw_parse_options(cw_arena *arena, unsigned takes, cw_words words, cw_options *options,
                           cw_diagnostic *diagnostic)
{
    *options = (cw_options){0};
    if (takes & CW_TAKES_NVCC_ARGUMENTS) {
        const char *first = words.count ? words.items[0] : "";
        options->help = strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
        options->nvcc_flags = words;
        return CW_OK;
    }
    option_parser parser = {.arena = arena, .takes = takes, .words = words, .options = options};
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
