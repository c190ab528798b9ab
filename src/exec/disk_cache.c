/* One file for each binary, named by its key. A file appears whole, by a rename, and is checked
 * when it is read, so processes share the folder with no locks and a crash does no harm. */
#include "exec/disk_cache.h"

#include "base/error.h"
#include "base/file.h"
#include "base/options.h"
#include "lazulite/setup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Seeds every key, so entries of another layout are never opened. */
    FORMAT_VERSION = 1,
    KEY_DIGITS = 32,
    NAME_SIZE = 80,
    /* Listing a full folder costs as much as a compile. A process does it at its first write, then
     * each time that it has written this fraction of the cap; and leaves that much room. */
    PRUNE_FRACTION = 8,
    /* A write takes milliseconds, so a temporary file of this age has lost its writer. */
    ABANDONED_SECONDS = 3600,
};

static const char entry_suffix[] = ".kernel";
static const char temporary_suffix[] = ".partial";

lz_digest lz_disk_cache_key(const char *compiler, bool fast_math, const char *source)
{
    lz_digest parts[] = {
        lz_hash(compiler, strlen(compiler), 0),
        lz_hash(source, strlen(source), 0),
        {fast_math, FORMAT_VERSION},
    };
    return lz_hash(parts, sizeof parts, 0);
}

/* An entry is this checksum, then the binary. It covers the key, so a renamed file fails it too. */
static lz_digest checksum(lz_digest key, const lz_binary *binary)
{
    lz_digest parts[] = {lz_hash(binary->data, binary->size, 0), key};
    return lz_hash(parts, sizeof parts, 0);
}

static void name_entry(char name[NAME_SIZE], lz_digest key, const char *suffix)
{
    snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 "%s", key.high, key.low, suffix);
}

/* ---- The folder ---- */

/* We run what the cache holds, so nobody else may be able to put it there. */
static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Files are reached through this descriptor, so the folder that was checked is the one used. */
static int open_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || !is_private(&status))) {
        close(folder);
        errno = EPERM;
        return -1;
    }
    return folder;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    (void)mkdir(path, S_IRWXU);
}

/* ---- Reading ---- */

static bool read_all(int file, void *data, size_t size)
{
    return lz_file_read(file, data, size) == (ssize_t)size;
}

static bool read_entry(int file, lz_digest key, lz_binary *binary)
{
    struct stat status;
    lz_digest stored;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
        status.st_size <= (off_t)sizeof stored ||
        status.st_size > lz_option_number(LZ_OPTION_CACHE_LIMIT))
        return false;
    size_t size = (size_t)status.st_size - sizeof stored;
    lz_binary found = {malloc(size), size};
    if (!found.data || !read_all(file, &stored, sizeof stored) ||
        !read_all(file, found.data, size) || !lz_digest_equal(stored, checksum(key, &found))) {
        free(found.data);
        return false;
    }
    /* Pruning takes the entries that were used longest ago. */
    (void)futimens(file, NULL);
    *binary = found;
    return true;
}

bool lz_disk_cache_read(lz_digest key, lz_binary *binary)
{
    char path[LZ_OPTION_TEXT_SIZE];
    lz_option_text(LZ_OPTION_CACHE_DIR, path);
    int folder = open_folder(path);
    if (folder < 0)
        return false;
    char name[NAME_SIZE];
    name_entry(name, key, entry_suffix);
    /* Without O_NONBLOCK, opening a pipe of that name would wait for ever. */
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return false;
    bool found = read_entry(file, key, binary);
    close(file);
    return found;
}

/* ---- Pruning ---- */

typedef struct entry {
    struct timespec used;
    int64_t bytes;
    char name[KEY_DIGITS + sizeof entry_suffix];
} entry;

typedef struct entry_list {
    entry *entries;
    size_t count, capacity;
    int64_t bytes;
} entry_list;

static void list_entry(entry_list *list, const char *name, const struct stat *status)
{
    if (list->count == list->capacity) {
        size_t capacity = (2 * list->capacity) + 64;
        entry *entries = realloc(list->entries, capacity * sizeof *entries);
        if (!entries)
            return;
        list->entries = entries;
        list->capacity = capacity;
    }
    entry *added = &list->entries[list->count++];
    *added = (entry){status->st_mtim, status->st_size};
    memcpy(added->name, name, sizeof added->name);
    list->bytes += added->bytes;
}

/* The user may have named a folder that holds other things: only our own names are touched. */
static void visit_file(int folder, const char *name, entry_list *list)
{
    struct stat status;
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const char *suffix = name + KEY_DIGITS;
    if (strcmp(suffix, entry_suffix) == 0)
        list_entry(list, name, &status);
    else if (strncmp(suffix, temporary_suffix, strlen(temporary_suffix)) == 0 &&
             status.st_mtime < time(NULL) - ABANDONED_SECONDS)
        (void)unlinkat(folder, name, 0);
}

static int compare_use(const void *left, const void *right)
{
    const struct timespec *a = &((const entry *)left)->used;
    const struct timespec *b = &((const entry *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* Empty if the folder cannot be listed. */
static entry_list list_folder(int folder)
{
    entry_list list = {0};
    int copy = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return list;
    DIR *listing = fdopendir(copy);
    if (!listing) {
        close(copy);
        return list;
    }
    for (const struct dirent *file = readdir(listing); file; file = readdir(listing))
        visit_file(folder, file->d_name, &list);
    closedir(listing);
    return list;
}

static void prune(int folder, int64_t most_bytes)
{
    entry_list list = list_folder(folder);
    if (!list.entries)
        return;
    if (list.bytes > most_bytes)
        qsort(list.entries, list.count, sizeof *list.entries, compare_use);
    for (size_t i = 0; i < list.count && list.bytes > most_bytes; i++) {
        (void)unlinkat(folder, list.entries[i].name, 0);
        list.bytes -= list.entries[i].bytes;
    }
    free(list.entries);
}

/* Makes room for an entry of `bytes`, which is at most `limit`. */
static void make_room(int folder, const char *path, int64_t bytes, int64_t limit)
{
    static _Atomic uint64_t pruned_settings;
    static _Atomic int64_t room;

    uint64_t settings = lz_hash(path, strlen(path), (uint64_t)limit).low;
    bool same_settings = atomic_exchange(&pruned_settings, settings) == settings;
    if (same_settings && atomic_fetch_sub(&room, bytes) >= bytes)
        return;
    int64_t share = limit / PRUNE_FRACTION;
    int64_t cleared = bytes > share ? bytes : share;
    prune(folder, limit - cleared);
    room = cleared - bytes;
}

/* ---- Writing ---- */

static void write_entry(int folder, lz_digest key, const lz_binary *binary)
{
    static atomic_uint serial;
    char suffix[NAME_SIZE - KEY_DIGITS];
    snprintf(suffix, sizeof suffix, "%s.%ld.%u", temporary_suffix, (long)getpid(), serial++);
    char temporary[NAME_SIZE];
    name_entry(temporary, key, suffix);
    int file =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    lz_digest sum = checksum(key, binary);
    bool whole =
        lz_file_write(file, &sum, sizeof sum) && lz_file_write(file, binary->data, binary->size);
    char name[NAME_SIZE];
    name_entry(name, key, entry_suffix);
    if (close(file) != 0 || !whole || renameat(folder, temporary, folder, name) != 0)
        (void)unlinkat(folder, temporary, 0);
}

/* Makes the folder if need be. Below 0 if there is none to write in. */
static int open_for_writing(char path[LZ_OPTION_TEXT_SIZE])
{
    lz_option_text(LZ_OPTION_CACHE_DIR, path);
    int folder = open_folder(path);
    if (folder >= 0 || !path[0])
        return folder;
    make_folders(path);
    return open_folder(path);
}

void lz_disk_cache_write(lz_digest key, const lz_binary *binary)
{
    int64_t limit = lz_option_number(LZ_OPTION_CACHE_LIMIT);
    int64_t bytes = (int64_t)(sizeof(lz_digest) + binary->size);
    if (binary->size == 0 || bytes > limit || !lz_file_may_hold((size_t)bytes))
        return;
    char path[LZ_OPTION_TEXT_SIZE];
    int folder = open_for_writing(path);
    if (folder < 0)
        return;
    make_room(folder, path, bytes, limit);
    write_entry(folder, key, binary);
    close(folder);
}

bool lz_disk_cache_keeps(void)
{
    char path[LZ_OPTION_TEXT_SIZE];
    int folder = lz_option_number(LZ_OPTION_CACHE_LIMIT) > 0 ? open_for_writing(path) : -1;
    if (folder >= 0)
        close(folder);
    return folder >= 0 && access(path, W_OK) == 0;
}

/* ---- The public functions ---- */

static lz_status fail_folder(const char *path)
{
    if (errno == EPERM)
        return lz_fail(LZ_ERROR_IO,
                       "the cache in \"%s\" is not used, since another user could put code there; "
                       "own the folder and run chmod go-w on it, or set LAZULITE_CACHE_DIR",
                       path);
    return lz_fail(LZ_ERROR_IO, "the cache in \"%s\": %m", path);
}

/* Whether the folder can be written, or else made in the nearest one above it that exists. */
static bool can_write(const char *path)
{
    char copy[LZ_OPTION_TEXT_SIZE];
    snprintf(copy, sizeof copy, "%s", path);
    for (char *nearest = copy; access(nearest, W_OK) != 0; nearest = dirname(nearest))
        if (errno != ENOENT || strcmp(nearest, ".") == 0)
            return false;
    return true;
}

static lz_status survey(bool clear, int64_t *kernels, int64_t *bytes)
{
    char path[LZ_OPTION_TEXT_SIZE];
    lz_option_text(LZ_OPTION_CACHE_DIR, path);
    int folder = open_folder(path);
    if (folder < 0 && path[0] && (errno != ENOENT || !can_write(path)))
        return fail_folder(path);
    entry_list list = list_folder(folder);
    lz_status status = LZ_OK;
    for (size_t i = 0; clear && i < list.count; i++)
        if (unlinkat(folder, list.entries[i].name, 0) != 0 && errno != ENOENT)
            status = lz_fail(LZ_ERROR_IO, "\"%s/%s\": %m", path, list.entries[i].name);
    if (kernels)
        *kernels = (int64_t)list.count;
    if (bytes)
        *bytes = list.bytes;
    free(list.entries);
    if (folder >= 0)
        close(folder);
    return status;
}

lz_status lz_cache_usage(int64_t *kernels, int64_t *bytes)
{
    lz_enter(__func__);
    return lz_leave_status(survey(false, kernels, bytes));
}

lz_status lz_cache_clear(void)
{
    lz_enter(__func__);
    return lz_leave_status(survey(true, NULL, NULL));
}
