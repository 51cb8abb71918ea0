#include "source/recipes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

cw_recipe cw_recipe_begin(cw_arena *arena, const char *compiler, cw_words arguments)
{
    static const char *const variables[] = {
        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",   "CPATH",
        "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH",    "LIBRARY_PATH", "CCC_OVERRIDE_OPTIONS",
    };
    cw_recipe recipe = {.files = {.arena = arena}};
    cw_cache_key *key = &recipe.command;
    cw_cache_key_add_string(key, "recipe " CW_VERSION);
    cw_cache_key_add_file_state(key, compiler);
    char folder[PATH_MAX];
    cw_cache_key_add_string(key, getcwd(folder, sizeof folder) ? folder : "");
    for (size_t i = 0; i < CW_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        cw_cache_key_add_string(key, value ? value : "");
    }
    CW_EACH (word, arguments) {
        cw_cache_key_add_string(key, *word);
    }
    clock_gettime(CLOCK_REALTIME, &recipe.start);
    return recipe;
}

static cw_cache_key key_of_product(cw_cache_key key, const char *list, size_t size)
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

bool cw_recipe_find(cw_recipe *recipe)
{
    cw_file list;
    if (!cw_cache_read(recipe->command, &list)) {
        return false;
    }
    recipe->key = key_of_product(recipe->command, list.data, list.size);
    cw_file_release(&list);
    return cw_cache_find(recipe->key, recipe->path);
}

void cw_recipe_add_file(cw_recipe *recipe, const char *path)
{
    cw_text_append(&recipe->files, path, strlen(path) + 1);
}

/* Reads up to a line's end or, if asked, a space, and undoes the escapes. Returns what follows. */
static const char *read_rule_name(const char *at, bool ends_at_space, char *path)
{
    size_t count = 0;
    at += strspn(at, " ");
    for (; *at && *at != '\n' && !(*at == ' ' && ends_at_space) && count < PATH_MAX - 1; at++) {
        at += (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$');
        path[count++] = *at;
    }
    path[count >= 2 && memcmp(path + count - 2, " \\", 2) == 0 ? count - 2 : count] = '\0';
    return at + (*at == '\n');
}

/* Returns false for a rule's targets and a compiler's temporary files, which do not exist. */
static bool list_file(cw_recipe *recipe, const char *path, const char *scratch)
{
    /* A header reached through the scratch folder must be remembered by a path that outlasts it. */
    char resolved[PATH_MAX];
    if (strncmp(path, scratch, strlen(scratch)) == 0) {
        if (!realpath(path, resolved) || strncmp(resolved, scratch, strlen(scratch)) == 0) {
            return false;
        }
        path = resolved;
    }
    bool exists = access(path, F_OK) == 0;
    if (exists) {
        cw_recipe_add_file(recipe, path);
    }
    return exists;
}

/* The linker has a file to a line, and escapes no space. clang puts several on one line. */
cw_status cw_recipe_add_rule(cw_recipe *recipe, const char *rule_path, const char *scratch,
                             cw_diagnostic *diagnostic)
{
    cw_file rule;
    CW_TRY(cw_file_read(rule_path, &rule, diagnostic));
    for (const char *at = rule.data; *at;) {
        char path[PATH_MAX];
        const char *next = read_rule_name(at, false, path);
        if (!list_file(recipe, path, scratch)) {
            next = read_rule_name(at, true, path);
            list_file(recipe, path, scratch);
        }
        at = next;
    }
    cw_file_release(&rule);
    return CW_OK;
}

cw_status cw_recipe_store(cw_recipe *recipe, const char *built, cw_diagnostic *diagnostic)
{
    const cw_text *list = &recipe->files;
    CW_TRY(cw_cache_store(recipe->command, list->data, list->length, recipe->path, diagnostic));
    recipe->key = key_of_product(recipe->command, list->data, list->length);
    if (any_changed_since(list->data, list->length, recipe->start)) {
        /* The compiler may have read the file before the change, so no later run may find this. */
        cw_cache_key_add(&recipe->key, &recipe->start, sizeof recipe->start);
    }
    cw_file file;
    CW_TRY(cw_file_map(built, &file, diagnostic));
    cw_status status = cw_cache_store(recipe->key, file.data, file.size, recipe->path, diagnostic);
    cw_file_release(&file);
    return status;
}

cw_status cw_recipe_read(const cw_recipe *recipe, cw_file *product, cw_diagnostic *diagnostic)
{
    return cw_cache_read(recipe->key, product) ? CW_OK
                                               : cw_fail_errno(diagnostic, "read", recipe->path);
}
