/*
 * Products that are built once. That takes two cache entries, because only a build tells which
 * headers and libraries it reads: the command's key leads to the list of those files, and the
 * command's key with the state of each of them leads to the product.
 */
#ifndef CW_SOURCE_RECIPES_H
#define CW_SOURCE_RECIPES_H

#include <time.h>

#include "base/cache.h"
#include "source/source.h"

typedef struct {
    cw_cache_key command;
    cw_text files;         /* their paths, each ended by a NUL */
    struct timespec start; /* of the build */
    /* Where the product is, once it has been found or stored. */
    cw_cache_key key;
    char path[PATH_MAX];
} cw_recipe;

/* The current folder and the variables that compilers read are part of the command. */
cw_recipe cw_recipe_begin(cw_arena *arena, const char *compiler, cw_words arguments);
/* False if there is no product, or one of its files has changed. */
bool cw_recipe_find(cw_recipe *recipe);

void cw_recipe_add_file(cw_recipe *recipe, const char *path);
/* Adds the prerequisites of a rule for make, but for those that go with the scratch folder. */
cw_status cw_recipe_add_rule(cw_recipe *recipe, const char *rule_path, const char *scratch,
                             cw_diagnostic *diagnostic);
cw_status cw_recipe_store(cw_recipe *recipe, const char *built, cw_diagnostic *diagnostic);
cw_status cw_recipe_read(const cw_recipe *recipe, cw_file *product, cw_diagnostic *diagnostic);

#endif
