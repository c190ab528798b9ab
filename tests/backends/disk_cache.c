/* The entries of the disk cache, under damage, limits and other processes. */
#include "exec/disk_cache.h"
#include "support/harness.h"
#include "support/processes.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BINARY_BYTES = 1000 };

static char folder[PATH_MAX / 2];

static void use_new_folder(void)
{
    snprintf(folder, sizeof folder, "%s/parent/cache", test_folder());
    assert_ok(lz_set_option("cache_dir", folder));
}

static lz_digest key_of(int number)
{
    char source[32];
    snprintf(source, sizeof source, "kernel %d", number);
    return lz_disk_cache_key("compiler", false, source);
}

static void store(int number)
{
    char data[BINARY_BYTES];
    memset(data, number, sizeof data);
    lz_disk_cache_write(key_of(number), &(lz_binary){data, sizeof data});
}

/* Aborts if it is given other bytes than were stored, so that child processes can use it. */
static bool holds(int number)
{
    lz_binary binary;
    if (!lz_disk_cache_read(key_of(number), &binary))
        return false;
    char expected[BINARY_BYTES];
    memset(expected, number, sizeof expected);
    if (binary.size != sizeof expected || memcmp(binary.data, expected, sizeof expected) != 0)
        abort();
    free(binary.data);
    return true;
}

static char *entry_path(int number)
{
    char name[64];
    lz_digest key = key_of(number);
    snprintf(name, sizeof name, "%016jx%016jx.kernel", (uintmax_t)key.high, (uintmax_t)key.low);
    return path_in(folder, name);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status;
}

static int64_t bytes_in_files(const char *pattern)
{
    glob_t found;
    int64_t bytes = 0;
    if (glob(path_in(folder, pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            bytes += status_of(found.gl_pathv[i]).st_size;
    globfree(&found);
    return bytes;
}

static void set_age(const char *path, int seconds)
{
    struct timespec then = {time(NULL) - seconds, 0};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static const char *make_file(const char *name, int age)
{
    const char *path = path_in(folder, name);
    write_file(path, "", 0);
    set_age(path, age);
    return path;
}

HOST_TEST(an_entry_is_read_back_and_is_private)
{
    use_new_folder();
    ck_assert(!holds(1));
    store(1);
    ck_assert(holds(1) && !holds(2));
    ck_assert_int_eq(status_of(folder).st_mode & 0777, 0700);
    ck_assert_int_eq(status_of(entry_path(1)).st_mode & 0777, 0600);
}

HOST_TEST(the_key_covers_the_compiler_the_math_and_the_source)
{
    lz_digest keys[] = {
        lz_disk_cache_key("NVRTC 13.0 sm_90", false, "text"),
        lz_disk_cache_key("NVRTC 13.1 sm_90", false, "text"),
        lz_disk_cache_key("NVRTC 13.0 sm_80", false, "text"),
        lz_disk_cache_key("NVRTC 13.0 sm_90", true, "text"),
        lz_disk_cache_key("NVRTC 13.0 sm_90", false, "next"),
        lz_disk_cache_key("NVRTC 13.0 sm_90t", false, "ext"),
    };
    for (int i = 1; i < COUNT_OF(keys); i++)
        for (int earlier = 0; earlier < i; earlier++)
            ck_assert_mem_ne(&keys[earlier], &keys[i], sizeof *keys);
}

HOST_TEST(an_entry_cut_short_or_with_any_byte_flipped_is_a_miss)
{
    use_new_folder();
    store(1);
    off_t size = status_of(entry_path(1)).st_size;
    int file = open(entry_path(1), O_RDWR);
    for (off_t at = 0; at < size; at++) {
        char byte = 0;
        bool flipped =
            pread(file, &byte, 1, at) == 1 && pwrite(file, &(char){byte ^ 4}, 1, at) == 1;
        ck_assert(flipped && !holds(1) && pwrite(file, &byte, 1, at) == 1);
    }
    ck_assert(holds(1));
    while (size-- > 0)
        ck_assert(ftruncate(file, size) == 0 && !holds(1));
    close(file);
    store(1);
    ck_assert(holds(1));
}

HOST_TEST(only_a_plain_file_under_its_own_name_is_an_entry)
{
    use_new_folder();
    store(1);
    ck_assert_int_eq(rename(entry_path(1), entry_path(2)), 0);
    ck_assert_int_eq(symlink(entry_path(2), entry_path(1)), 0);
    ck_assert_int_eq(mkfifo(entry_path(3), 0600), 0);
    ck_assert_int_eq(mkdir(entry_path(4), 0700), 0);
    store(4);
    ck_assert(!holds(1) && !holds(2) && !holds(3) && !holds(4));
    ck_assert_int_eq(bytes_in_files("*.partial*"), 0);
}

HOST_TEST(what_others_can_write_is_not_loaded)
{
    use_new_folder();
    store(1);
    for (mode_t others = S_IWOTH; others <= S_IWGRP; others <<= 3) {
        ck_assert(chmod(folder, 0700 | others) == 0 && !holds(1));
        store(2);
        ck_assert(chmod(folder, 0755) == 0 && holds(1) && !holds(2));
        ck_assert(chmod(entry_path(1), 0600 | others) == 0 && !holds(1));
        ck_assert(chmod(entry_path(1), 0600) == 0);
    }
    if (geteuid() == 0)
        ck_assert(chown(folder, 1, 1) == 0 && !holds(1));
}

HOST_TEST(a_folder_that_cannot_be_made_only_misses)
{
    use_new_folder();
    store(1);
    const char *unusable[] = {"", entry_path(1), "/dev/null/cache"};
    for (int i = 0; i < COUNT_OF(unusable); i++) {
        assert_ok(lz_set_option("cache_dir", unusable[i]));
        store(2);
        ck_assert(!holds(2));
    }
}

HOST_TEST(a_read_only_folder_is_still_read)
{
    use_new_folder();
    store(1);
    ck_assert_int_eq(chmod(folder, 0500), 0);
    store(2);
    ck_assert(holds(1));
    ck_assert(holds(2) == (geteuid() == 0));
    ck_assert_int_eq(chmod(folder, 0700), 0);
}

HOST_TEST(the_cache_stays_under_its_cap_and_keeps_what_is_used)
{
    use_new_folder();
    assert_ok(lz_set_option("cache_limit", "20000"));
    store(0);
    const char *foreign = make_file("notes.kernel", 100000);
    for (int number = 1; number < 100; number++) {
        ck_assert(holds(0));
        store(number);
        set_age(entry_path(number), 1000 - number);
        ck_assert_int_le(bytes_in_files("*"), 20000);
    }
    ck_assert(holds(99) && holds(90) && !holds(1));
    ck_assert_int_eq(access(foreign, F_OK), 0);
    assert_ok(lz_set_option("cache_limit", "500"));
    store(100);
    ck_assert_int_ne(access(entry_path(100), F_OK), 0);
}

HOST_TEST(an_abandoned_temporary_file_is_removed_and_a_live_one_is_not)
{
    use_new_folder();
    store(1);
    const char *abandoned = make_file("0123456789abcdef0123456789abcdef.partial.1.0", 100000);
    const char *live = make_file("0123456789abcdef0123456789abcdef.partial.2.0", 0);
    assert_ok(lz_set_option("cache_limit", "1M"));
    store(2);
    ck_assert(access(abandoned, F_OK) != 0 && access(live, F_OK) == 0);
}

/* ---- Other processes ---- */

static int store_and_read_fifty(void *unused)
{
    (void)unused;
    bool found = true;
    for (int number = 0; number < 50; number++) {
        store(number);
        found &= holds(number);
    }
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

FRESH_HOST_TEST(sixteen_processes_share_an_empty_folder)
{
    use_new_folder();
    pid_t children[16];
    for (int i = 0; i < 16; i++)
        children[i] = start_child(store_and_read_fifty, NULL);
    for (int i = 0; i < 16; i++)
        ck_assert_int_eq(wait_for_child(children[i]), 0);
    ck_assert_int_eq(bytes_in_files("*"), 50 * status_of(entry_path(0)).st_size);
}

static int store_until_killed(void *unused)
{
    while (store_and_read_fifty(unused) == EXIT_SUCCESS)
        continue;
    return EXIT_FAILURE;
}

FRESH_HOST_TEST(a_killed_writer_spoils_no_entry)
{
    use_new_folder();
    ck_assert_int_eq(store_and_read_fifty(NULL), EXIT_SUCCESS);
    for (int round = 0; round < 20; round++) {
        pid_t child = start_child(store_until_killed, NULL);
        usleep(1000 + (137 * round));
        kill(child, SIGKILL);
        int status;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        for (int number = 0; number < 50; number++)
            ck_assert(holds(number));
    }
}

static int store_with_no_room(void *unused)
{
    (void)unused;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){BINARY_BYTES / 2, BINARY_BYTES / 2});
    store(2);
    return holds(1) && !holds(2) && lz_error_code() == LZ_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

FRESH_HOST_TEST(a_write_that_finds_no_room_leaves_nothing)
{
    use_new_folder();
    store(1);
    ck_assert_int_eq(run_child(store_with_no_room, NULL), 0);
    ck_assert_int_eq(bytes_in_files("*"), status_of(entry_path(1)).st_size);
}
