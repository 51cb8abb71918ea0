#include "base/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Inlined, so that a program linked to the static library needs no libxxhash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SIZE_LIMIT = 1 << 30,
    /* Trimming lists the whole folder, so only large stores and one in this many others do it. */
    TRIM_INTERVAL = 32,
    LARGE_ENTRY = SIZE_LIMIT / 256,
    PRIVATE_MODE = 0700,
};

/* Entries have a folder to themselves, so trimming never meets a file that is not ours. */
#define ENTRY_FOLDER "entries-v1"

void cw_cache_key_add(cw_cache_key *key, const void *data, size_t size)
{
    XXH128_hash_t input = XXH3_128bits(data, size);
    uint64_t chain[] = {key->low, key->high, input.low64, input.high64};
    XXH128_hash_t hash = XXH3_128bits(chain, sizeof chain);
    *key = (cw_cache_key){hash.low64, hash.high64};
}

void cw_cache_key_add_string(cw_cache_key *key, const char *string)
{
    cw_cache_key_add(key, string, strlen(string));
}

void cw_cache_key_add_file_state(cw_cache_key *key, const char *path)
{
    cw_cache_key_add_string(key, path);
    struct stat about;
    if (stat(path, &about) == 0) {
        int64_t state[] = {about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec,
                           about.st_ctim.tv_sec, about.st_ctim.tv_nsec};
        cw_cache_key_add(key, state, sizeof state);
    }
}

static bool choose_folder(char *path)
{
    const char *chosen = secure_getenv("CROSSWARP_CACHE");
    if (chosen && chosen[0]) {
        return cw_path_format(path, "%s/" ENTRY_FOLDER, chosen);
    }
    /* The XDG specification says to ignore a relative path. */
    const char *xdg = secure_getenv("XDG_CACHE_HOME");
    if (xdg && xdg[0] == '/') {
        return cw_path_format(path, "%s/crosswarp/" ENTRY_FOLDER, xdg);
    }
    const char *home = secure_getenv("HOME");
    return home && home[0] && cw_path_format(path, "%s/.cache/crosswarp/" ENTRY_FOLDER, home);
}

cw_status cw_cache_folder(char *path, cw_diagnostic *diagnostic)
{
    char chosen[PATH_MAX];
    if (!choose_folder(chosen)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "none of CROSSWARP_CACHE, XDG_CACHE_HOME and HOME names a folder");
    }
    CW_TRY(cw_folder_create(chosen, PRIVATE_MODE, diagnostic));
    struct stat about;
    struct statvfs volume;
    if (!realpath(chosen, path) || stat(path, &about) != 0 || statvfs(path, &volume) != 0) {
        return cw_fail_errno(diagnostic, "use the folder", chosen);
    }
    /* Entries are code that we run. */
    if (about.st_uid != geteuid() || (about.st_mode & (S_IWGRP | S_IWOTH))) {
        return cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE, "other users can write to '%s'",
                       path);
    }
    if (volume.f_flag & ST_NOEXEC) {
        return cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE, "'%s' is mounted noexec", path);
    }
    return CW_OK;
}

static struct {
    pthread_mutex_t lock;
    pid_t owner; /* 0 until the folder exists; a forked child makes its own */
    char path[PATH_MAX];
} fallback = {.lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((destructor)) void cw_cache_drop_temporary(void)
{
    if (fallback.owner == getpid()) {
        fallback.owner = 0;
        cw_folder_remove(fallback.path);
    }
}

static bool find_fallback_folder(char *path, bool create)
{
    pthread_mutex_lock(&fallback.lock);
    cw_diagnostic ignored;
    if (fallback.owner != getpid() && create &&
        cw_folder_create_temporary(fallback.path, &ignored) == CW_OK) {
        fallback.owner = getpid();
    }
    bool found = fallback.owner == getpid() && cw_path_format(path, "%s", fallback.path);
    pthread_mutex_unlock(&fallback.lock);
    return found;
}

static bool entry_path(const char *folder, cw_cache_key key, char *path)
{
    return cw_path_format(path, "%s/%016" PRIx64 "%016" PRIx64, folder, key.high, key.low);
}

/* The key is part of it, so an entry under another's name is damaged too. */
static cw_cache_key checksum(cw_cache_key key, const void *data, size_t size)
{
    cw_cache_key_add(&key, data, size);
    return key;
}

static bool strip_checksum(cw_cache_key key, cw_file *entry)
{
    if (entry->size < sizeof key) {
        return false;
    }
    entry->size -= sizeof key;
    cw_cache_key expected = checksum(key, entry->data, entry->size);
    char *end = (char *)entry->data + entry->size;
    bool matches = memcmp(end, &expected, sizeof expected) == 0;
    *end = '\0';
    return matches;
}

static bool read_from(const char *folder, cw_cache_key key, char *path, cw_file *contents)
{
    cw_diagnostic ignored;
    if (!entry_path(folder, key, path) || cw_file_read(path, contents, &ignored) != CW_OK) {
        return false;
    }
    if (!strip_checksum(key, contents)) {
        cw_file_release(contents);
        return false;
    }
    /* The time of modification serves as the time of last use. */
    utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

static bool read_entry(cw_cache_key key, char *path, cw_file *contents)
{
    char folder[PATH_MAX];
    cw_diagnostic ignored;
    *contents = (cw_file){0};
    return (cw_cache_folder(folder, &ignored) == CW_OK && read_from(folder, key, path, contents)) ||
           (find_fallback_folder(folder, false) && read_from(folder, key, path, contents));
}

bool cw_cache_find(cw_cache_key key, char *path)
{
    cw_file contents;
    bool found = read_entry(key, path, &contents);
    cw_file_release(&contents);
    return found;
}

bool cw_cache_read(cw_cache_key key, cw_file *contents)
{
    char path[PATH_MAX];
    return read_entry(key, path, contents);
}

static cw_status write_to(const char *folder, cw_cache_key key, const void *data, size_t size,
                          char *path, cw_diagnostic *diagnostic)
{
    char *entry = entry_path(folder, key, path) ? malloc(size + sizeof key) : NULL;
    if (!entry) {
        return cw_fail_errno(diagnostic, "write to", folder);
    }
    cw_cache_key sum = checksum(key, data, size);
    memcpy(mempcpy(entry, data, size), &sum, sizeof sum);
    cw_status status = cw_file_write(path, entry, size + sizeof sum, PRIVATE_MODE, diagnostic);
    free(entry);
    return status;
}

cw_status cw_cache_store(cw_cache_key key, const void *data, size_t size, char *path,
                         cw_diagnostic *diagnostic)
{
    /* Before the write, so that the new entry survives however large it is. */
    if (size >= LARGE_ENTRY || key.low % TRIM_INTERVAL == 0) {
        cw_cache_trim(SIZE_LIMIT);
    }
    char folder[PATH_MAX];
    cw_status status = cw_cache_folder(folder, diagnostic);
    if (status == CW_OK) {
        status = write_to(folder, key, data, size, path, diagnostic);
    }
    if (status != CW_OK && find_fallback_folder(folder, true)) {
        status = write_to(folder, key, data, size, path, diagnostic);
    }
    return status;
}

typedef struct {
    const char *name;
    uint64_t size;
    struct timespec used;
} listed_entry;

static int most_recent_first(const void *left, const void *right)
{
    struct timespec a = ((const listed_entry *)left)->used;
    struct timespec b = ((const listed_entry *)right)->used;
    if (a.tv_sec != b.tv_sec) {
        return a.tv_sec < b.tv_sec ? 1 : -1;
    }
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void trim_listed(int folder, struct dirent *const *names, size_t name_count,
                        uint64_t size_limit)
{
    listed_entry *entries = calloc(name_count, sizeof *entries);
    if (!entries) {
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < name_count; i++) {
        struct stat about;
        const char *name = names[i]->d_name;
        if (fstatat(folder, name, &about, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(about.st_mode)) {
            entries[count++] = (listed_entry){name, (uint64_t)about.st_size, about.st_mtim};
        }
    }
    qsort(entries, count, sizeof *entries, most_recent_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].size;
        if (total > size_limit) {
            unlinkat(folder, entries[i].name, 0);
        }
    }
    free(entries);
}

void cw_cache_trim(uint64_t size_limit)
{
    char path[PATH_MAX];
    cw_diagnostic ignored;
    if (cw_cache_folder(path, &ignored) != CW_OK) {
        return;
    }
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return;
    }
    struct dirent **names = NULL;
    int count = scandirat(folder, ".", &names, NULL, NULL);
    if (count > 0) {
        trim_listed(folder, names, (size_t)count, size_limit);
    }
    for (int i = 0; i < count; i++) {
        free(names[i]);
    }
    free((void *)names);
    close(folder);
}
