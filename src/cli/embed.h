/* Source files that hold code objects. */
#ifndef CW_CLI_EMBED_H
#define CW_CLI_EMBED_H

#include "base/base.h"
#include "base/file.h"

typedef struct {
    const char *module;
    const char *architecture;
    cw_file object;
} cw_embedded;

typedef struct {
    const char *name;
    const char *suffix;
    /* `stem` is the file's name without that suffix. */
    void (*write)(cw_text *out, const char *stem, const cw_embedded *objects, size_t count);
} cw_embedding;

/* Returns NULL if there is none for that language. */
const cw_embedding *cw_find_embedding(const char *language);

#endif
