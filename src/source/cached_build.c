/*
 * Builds a program once. That takes two cache entries, because only a build tells which headers and
 * libraries it reads: the command's key leads to the list of those files, and the command's key
 * with the state of each of them leads to the program.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/cache.h"
#include "source/nvcc.h"

typedef struct {
    const char *source;
    cw_cache_key command_key;
    char *program;
} build_request;

static cw_cache_key key_of_command(const cw_nvcc_job *job)
{
    static const char *const variables[] = {
        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",   "CPATH",
        "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH",    "LIBRARY_PATH",
    };
    cw_cache_key key = {0};
    cw_cache_key_add_string(&key, "program " CW_VERSION);
    cw_cache_key_add_file_state(&key, job->nvcc);
    char folder[PATH_MAX];
    cw_cache_key_add_string(&key, getcwd(folder, sizeof folder) ? folder : "");
    for (size_t i = 0; i < CW_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        cw_cache_key_add_string(&key, value ? value : "");
    }
    CW_EACH (word, job->arguments.words) {
        cw_cache_key_add_string(&key, *word);
    }
    return key;
}

/* A list of files is their paths, each ended by a NUL. */
static cw_cache_key key_of_program(cw_cache_key key, const char *list, size_t size)
{
    for (const char *path = list; path < list + size; path += strlen(path) + 1) {
        cw_cache_key_add_file_state(&key, path);
    }
    return key;
}

static bool any_changed_since(const char *list, size_t size, struct timespec time)
{
    for (const char *path = list; path < list + size; path += strlen(path) + 1) {
        struct stat about;
        if (stat(path, &about) != 0 || about.st_ctim.tv_sec > time.tv_sec ||
            (about.st_ctim.tv_sec == time.tv_sec && about.st_ctim.tv_nsec > time.tv_nsec)) {
            return true;
        }
    }
    return false;
}

/* Undoes the layout and escapes of one line of a make rule that has one file a line. */
static void read_rule_line(const char *line, size_t length, char *path)
{
    const char *end = line + length;
    if (length >= 2 && memcmp(end - 2, " \\", 2) == 0) {
        end -= 2;
    }
    size_t count = 0;
    for (const char *at = line + strspn(line, " "); at < end && count < PATH_MAX - 1; at++) {
        if (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) {
            at++;
        }
        path[count++] = *at;
    }
    path[count] = '\0';
}

static void list_file(const cw_nvcc_job *job, const char *path, cw_text *list)
{
    /* A header reached through the scratch folder must be remembered by a path that outlasts it. */
    char resolved[PATH_MAX];
    size_t scratch_length = strlen(job->scratch);
    if (strncmp(path, job->scratch, scratch_length) == 0) {
        if (!realpath(path, resolved) || strncmp(resolved, job->scratch, scratch_length) == 0) {
            return;
        }
        path = resolved;
    }
    /* This leaves out the rule's targets and nvcc's temporary files. */
    if (access(path, F_OK) == 0) {
        cw_text_append(list, path, strlen(path) + 1);
    }
}

static cw_status list_prerequisites(const cw_nvcc_job *job, const char *rule_path, cw_text *list,
                                    cw_diagnostic *diagnostic)
{
    cw_file rule;
    CW_TRY(cw_file_read(rule_path, &rule, diagnostic));
    for (const char *line = rule.data; *line;) {
        size_t length = strcspn(line, "\n");
        char path[PATH_MAX];
        read_rule_line(line, length, path);
        list_file(job, path, list);
        line += length + (line[length] == '\n');
    }
    cw_file_release(&rule);
    return CW_OK;
}

static cw_status store_program(const char *built, cw_cache_key key, char *program,
                               cw_diagnostic *diagnostic)
{
    cw_file file;
    CW_TRY(cw_file_map(built, &file, diagnostic));
    cw_status status = cw_cache_store(key, file.data, file.size, program, diagnostic);
    cw_file_release(&file);
    return status;
}

static cw_status build_and_store(cw_nvcc_job *job, void *context, cw_diagnostic *diagnostic)
{
    const build_request *build = context;
    const char *headers = cw_nvcc_scratch_file(job, "headers.d");
    const char *libraries = cw_nvcc_scratch_file(job, "libraries.d");
    job->arguments.output = cw_nvcc_scratch_file(job, "program");
    cw_nvcc_add(job, "-MD");
    cw_nvcc_add(job, "-MF");
    cw_nvcc_add(job, headers);
    cw_nvcc_add_linker_flag(job, "--dependency-file", libraries);

    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    CW_TRY(cw_nvcc_run(job, diagnostic));
    if (access(libraries, F_OK) != 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "with these flags nvcc links no program; use 'crosswarp cc'");
    }

    cw_text list = {.arena = job->arena};
    cw_text_append(&list, build->source, strlen(build->source) + 1);
    CW_TRY(list_prerequisites(job, headers, &list, diagnostic));
    CW_TRY(list_prerequisites(job, libraries, &list, diagnostic));
    CW_TRY(cw_cache_store(build->command_key, list.data, list.length, build->program, diagnostic));

    cw_cache_key key = key_of_program(build->command_key, list.data, list.length);
    if (any_changed_since(list.data, list.length, start)) {
        /* nvcc may have read the file before the change, so no later run may find this program. */
        cw_cache_key_add(&key, &start, sizeof start);
    }
    return store_program(job->arguments.output, key, build->program, diagnostic);
}

static bool find_program(cw_cache_key command_key, char *program)
{
    cw_file list;
    bool found = cw_cache_read(command_key, &list) &&
                 cw_cache_find(key_of_program(command_key, list.data, list.size), program);
    cw_file_release(&list);
    return found;
}

cw_status cw_source_build_cached(cw_arena *arena, const char *source, cw_words flags, char *program,
                                 cw_diagnostic *diagnostic)
{
    cw_nvcc_job job;
    CW_TRY(cw_nvcc_prepare(&job, arena, source, flags, diagnostic));
    CW_TRY(cw_nvcc_add_runtime(&job, diagnostic));
    build_request build = {
        .source = source, .command_key = key_of_command(&job), .program = program};
    if (find_program(build.command_key, program)) {
        return CW_OK;
    }
    return cw_nvcc_with_scratch(&job, build_and_store, &build, diagnostic);
}
