/*
 * The on-disk cache: files named by a hash of all that went into them.
 *
 * It lives in CROSSWARP_CACHE, else in $XDG_CACHE_HOME/crosswarp, else in ~/.cache/crosswarp. If
 * that folder is unusable, entries go to a temporary one that lasts until the process exits. Any
 * number of threads and processes may share the cache, and any entry may vanish at any time.
 */
#ifndef CW_BASE_CACHE_H
#define CW_BASE_CACHE_H

#include "base/file.h"

/* Start with a zeroed key, and add each input. Where one input ends and the next begins counts. */
typedef struct {
    uint64_t low;
    uint64_t high;
} cw_cache_key;

void cw_cache_key_add(cw_cache_key *key, const void *data, size_t size);
void cw_cache_key_add_string(cw_cache_key *key, const char *string);
/* Adds a file's path, size and times, or its absence: for files too large to read at every start.
 */
void cw_cache_key_add_file_state(cw_cache_key *key, const char *path);

/*
 * Gives the path of an entry that is whole and undamaged. The file has a checksum after the stored
 * bytes, which dlopen and exec ignore.
 */
bool cw_cache_find(cw_cache_key key, char *path);
/* Gives exactly the stored bytes, with a NUL after them. */
bool cw_cache_read(cw_cache_key key, cw_file *contents);

/* Adds or replaces an entry, and gives its path. */
cw_status cw_cache_store(cw_cache_key key, const void *data, size_t size, char *path,
                         cw_diagnostic *diagnostic);

/* Creates the lasting folder and gives its path, or says why it is unusable. */
cw_status cw_cache_folder(char *path, cw_diagnostic *diagnostic);

/* Removes the entries used longest ago until the rest fit. Storing calls it now and then. */
void cw_cache_trim(uint64_t size_limit);

/* Removes the temporary folder, if there is one. Exit does this by itself, but exec does not. */
void cw_cache_drop_temporary(void);

#endif
