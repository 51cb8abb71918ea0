#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/cache.h"
#include "sandbox.h"

static cw_cache_key key_of(const char *first, const char *second)
{
    cw_cache_key key = {0};
    cw_cache_key_add_string(&key, first);
    cw_cache_key_add_string(&key, second);
    return key;
}

static void store(const char *text, char *path)
{
    assert_int_equal(cw_cache_store(key_of(text, ""), text, strlen(text), path, &last_failure),
                     CW_OK);
}

static bool holds(const char *text)
{
    cw_file file;
    bool found = cw_cache_read(key_of(text, ""), &file);
    if (found) {
        assert_int_equal(file.size, strlen(text));
        assert_string_equal(file.data, text);
    }
    cw_file_release(&file);
    return found;
}

static void keys_depend_on_order_boundaries_and_files(void **state)
{
    (void)state;
    cw_cache_key keys[7] = {key_of("ab", "c"), key_of("a", "bc"), key_of("c", "ab"),
                            key_of("", "")};
    cw_cache_key_add_file_state(&keys[4], "file");
    write_text("file", "1", 0600);
    cw_cache_key_add_file_state(&keys[5], "file");
    write_text("file", "22", 0600);
    cw_cache_key_add_file_state(&keys[6], "file");
    for (size_t i = 0; i < CW_COUNT_OF(keys); i++) {
        for (size_t j = 0; j < i; j++) {
            assert_true(keys[i].low != keys[j].low && keys[i].high != keys[j].high);
        }
    }
}

static void entries_are_private_and_read_back(void **state)
{
    (void)state;
    char stored[PATH_MAX];
    char found[PATH_MAX];
    assert_false(holds("text"));
    store("text", stored);
    store("", found);
    assert_true(holds("text") && holds(""));
    assert_true(cw_cache_find(key_of("text", ""), found));
    assert_string_equal(found, stored);
    assert_int_equal(found[0], '/');
    struct stat about;
    assert_int_equal(stat("cache", &about), 0);
    assert_int_equal(about.st_mode & 0777, 0700);
}

static void a_stored_library_loads(void **state)
{
    (void)state;
    Dl_info maths;
    assert_true(dladdr(dlsym(dlopen("libm.so.6", RTLD_NOW), "floor"), &maths));
    cw_file file;
    char path[PATH_MAX];
    assert_int_equal(cw_file_map(maths.dli_fname, &file, &last_failure), CW_OK);
    assert_int_equal(cw_cache_store(key_of("m", ""), file.data, file.size, path, &last_failure),
                     CW_OK);
    cw_file_release(&file);
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    double (*round_down)(double) = (double (*)(double))dlsym(library, "floor");
    assert_true(round_down(2.5) == 2);
}

static void every_truncation_and_changed_byte_is_a_miss(void **state)
{
    (void)state;
    char path[PATH_MAX];
    store("text", path);
    cw_file whole;
    assert_int_equal(cw_file_read(path, &whole, &last_failure), CW_OK);
    char *bytes = (char *)whole.data;
    for (size_t i = 0; i < whole.size; i++) {
        assert_int_equal(cw_file_write(path, bytes, i, 0700, &last_failure), CW_OK);
        assert_false(holds("text"));
        bytes[i] ^= 1;
        assert_int_equal(cw_file_write(path, bytes, whole.size, 0700, &last_failure), CW_OK);
        assert_false(holds("text"));
        bytes[i] ^= 1;
    }
    cw_file_release(&whole);
    store("text", path);
    assert_true(holds("text"));
}

static void trimming_drops_the_least_recently_used(void **state)
{
    (void)state;
    static const char *const texts[] = {"one", "two", "six"};
    char path[PATH_MAX];
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        store(texts[i], path);
        struct timespec times[2] = {{.tv_sec = (time_t)i}, {.tv_sec = (time_t)i}};
        assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
    }
    write_text("cache/the user's own", "file", 0600);
    assert_true(holds("one"));
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    cw_cache_trim(2 * (uint64_t)about.st_size);
    assert_true(holds("one") && !holds("two") && holds("six"));
    cw_cache_trim(0);
    assert_false(holds("one"));
    assert_file_holds("cache/the user's own", "file");
}

static void the_default_folder_follows_xdg(void **state)
{
    char path[PATH_MAX];
    unsetenv("CROSSWARP_CACHE");
    setenv("HOME", *state, true);
    setenv("XDG_CACHE_HOME", "relative", true);
    store("text", path);
    assert_int_equal(count_entries(".cache/crosswarp"), 1);
    setenv("XDG_CACHE_HOME", *state, true);
    store("text", path);
    assert_int_equal(count_entries("crosswarp"), 1);
}

static void expect_temporary_entry(void)
{
    char path[PATH_MAX];
    assert_int_equal(cw_cache_folder(path, &last_failure), CW_SYSTEM_ERROR);
    assert_false(holds("text"));
    store("text", path);
    assert_true(holds("text"));
    assert_int_equal(count_entries("."), 2);
    cw_cache_drop_temporary();
    assert_int_equal(count_entries("."), 1);
}

static void a_folder_that_cannot_be_made_gives_a_temporary_one(void **state)
{
    (void)state;
    write_text("cache", "not a folder", 0600);
    expect_temporary_entry();
}

static void a_folder_that_others_can_write_is_not_trusted(void **state)
{
    (void)state;
    char path[PATH_MAX];
    store("text", path);
    assert_int_equal(cw_cache_folder(path, &last_failure), CW_OK);
    assert_int_equal(chmod(path, 0777), 0);
    expect_temporary_entry();
}

static void *store_and_find(void *misses)
{
    static const char data[1 << 16];
    char path[PATH_MAX];
    cw_diagnostic diagnostic;
    cw_cache_key key = key_of("shared", "");
    for (int i = 0; i < 50; i++) {
        *(int *)misses += cw_cache_store(key, data, sizeof data, path, &diagnostic) != CW_OK ||
                          !cw_cache_find(key, path);
    }
    return NULL;
}

static void writers_of_one_entry_never_expose_a_part(void **state)
{
    (void)state;
    pthread_t threads[4];
    int misses[4] = {0};
    for (size_t i = 0; i < CW_COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, store_and_find, &misses[i]), 0);
    }
    for (size_t i = 0; i < CW_COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    assert_memory_equal(misses, (int[4]){0}, sizeof misses);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(keys_depend_on_order_boundaries_and_files),
        SANDBOXED(entries_are_private_and_read_back),
        SANDBOXED(a_stored_library_loads),
        SANDBOXED(every_truncation_and_changed_byte_is_a_miss),
        SANDBOXED(trimming_drops_the_least_recently_used),
        SANDBOXED(the_default_folder_follows_xdg),
        SANDBOXED(a_folder_that_cannot_be_made_gives_a_temporary_one),
        SANDBOXED(a_folder_that_others_can_write_is_not_trusted),
        SANDBOXED(writers_of_one_entry_never_expose_a_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
