#include "base/cores.h"

#include "base/rounding.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first two numbers of a file; 0 for one that is not there, as where it says "max". */
static void read_numbers(const char *folder, const char *name, int64_t numbers[2])
{
    char path[PATH_MAX], text[64] = "", *rest = text;
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (file && !fgets(text, sizeof text, file))
        text[0] = '\0';
    if (file)
        fclose(file);
    for (int i = 0; i < 2; i++)
        numbers[i] = strtoll(rest, &rest, 10);
}

static int64_t quota_in(const char *folder)
{
    int64_t limit[2], period[2];
    read_numbers(folder, "cpu.max", limit);
    if (limit[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", limit);
        read_numbers(folder, "cpu.cfs_period_us", period);
        limit[1] = period[0];
    }
    return limit[0] > 0 && limit[1] > 0 ? lz_divide_up(limit[0], limit[1]) : INT_MAX;
}

/* Each group above this one limits it too. In a container the mount may be the group itself. */
static int64_t quota_along(const char *mount, const char *controllers, const char *group)
{
    char folder[PATH_MAX];
    int top = snprintf(folder, sizeof folder, "%s/%s", mount, controllers);
    if (snprintf(folder, sizeof folder, "%s/%s%s/", mount, controllers, group) >= PATH_MAX)
        return INT_MAX;
    int64_t least = INT_MAX;
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        least = lz_lesser(least, quota_in(folder));
    }
    return least;
}

/* A line is "number:controllers:group", with no controllers in the second version. */
int lz_cpu_quota(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    int64_t least = INT_MAX;
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group && (!controllers[0] || strstr(controllers, "cpu")))
            least = lz_lesser(least, quota_along(mount, controllers, group));
    }
    if (file)
        fclose(file);
    return (int)least;
}

int lz_usable_cores(void)
{
    static atomic_int quota;
    if (quota == 0)
        quota = lz_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)lz_lesser(lz_larger(cores, 1), quota);
}
