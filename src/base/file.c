#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40, /* as in Linux */
    READ_WRITE_FOR_ALL = 0666,
    PERMISSIONS = 0777,
};

ssize_t lz_file_read(int file, void *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(file, (char *)data + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            break;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

bool lz_file_write(int file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        errno = EIO; /* for a write of nothing, which sets none */
        ssize_t count = write(file, (const char *)data + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool lz_file_may_hold(size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

/* ---- Replacing ---- */

/* Puts `name` in place of the last part of `path`, or of all of it if the name is absolute. */
static bool rename_last_part(char path[PATH_MAX], const char *name)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    size_t kept = slash ? (size_t)(slash + 1 - path) : 0;
    if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) < PATH_MAX - kept)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    target[0] = '\0';
    if (!rename_last_part(target, path))
        return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char name[PATH_MAX];
        ssize_t length = readlink(target, name, sizeof name - 1);
        if (length < 0)
            return true;
        name[length] = '\0';
        if (!rename_last_part(target, name))
            return false;
    }
    errno = ELOOP;
    return false;
}

static int create_beside(const char *target, mode_t mode, char path[PATH_MAX])
{
    static atomic_uint serial;
    for (;;) {
        char name[64];
        snprintf(name, sizeof name, ".lazulite.%ld.%u.partial", (long)getpid(), serial++);
        memcpy(path, target, strlen(target) + 1);
        if (!rename_last_part(path, name))
            return -1;
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

/* Closes the file, keeping the reason for an earlier failure. */
static bool close_after(int file, bool succeeded)
{
    int reason = errno;
    if (close(file) != 0 && succeeded)
        return false;
    errno = reason;
    return succeeded;
}

/* Either may be refused, to a user who is not the owner or by a file system without them. */
static void inherit_access(int file, const struct stat *old)
{
    bool same_group =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(file, old->st_mode & (same_group ? PERMISSIONS : PERMISSIONS & ~S_IRWXG));
}

static bool write_and_rename(const char *target, const struct stat *old, const void *data,
                             size_t size)
{
    char temporary[PATH_MAX];
    int file = create_beside(target, old ? S_IRUSR | S_IWUSR : READ_WRITE_FOR_ALL, temporary);
    if (file < 0)
        return false;
    if (old)
        inherit_access(file, old);
    bool whole = lz_file_write(file, data, size) && (fsync(file) == 0 || errno == EINVAL);
    if (close_after(file, whole) && rename(temporary, target) == 0)
        return true;
    int reason = errno;
    (void)unlink(temporary);
    errno = reason;
    return false;
}

bool lz_file_replace(const char *path, const void *data, size_t size)
{
    /* Opening the old file asks the system whether we may write it, which a rename does not. */
    int file = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    struct stat old;
    if (file < 0 && errno != ENOENT)
        return false;
    if (file >= 0) {
        if (fstat(file, &old) != 0)
            return close_after(file, false);
        if (!S_ISREG(old.st_mode))
            return close_after(file, lz_file_write(file, data, size));
        close(file);
    }
    char target[PATH_MAX];
    return lz_file_may_hold(size) && follow_links(path, target) &&
           write_and_rename(target, file >= 0 ? &old : NULL, data, size);
}
