/* The background's threads: their order of work, and their number. */
#include "base/background.h"
#include "base/cores.h"
#include "support/harness.h"

#include <limits.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool stalled;
static atomic_int begun;
static int64_t order[8];

static void note_job(lz_background_job *job)
{
    order[begun++] = job->priority;
    while (stalled)
        usleep(1000);
}

FRESH_HOST_TEST(on_one_core_jobs_run_one_by_one_and_the_most_valuable_first)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    lz_background_job jobs[] = {{note_job, 0}, {note_job, 1}, {note_job, 3}, {note_job, 2}};
    stalled = true;
    for (int i = 0; i < COUNT_OF(jobs); i++) {
        ck_assert(lz_start_job(&jobs[i]));
        while (begun == 0)
            usleep(1000);
    }
    jobs[1].priority = 4;
    ck_assert_int_eq(begun, 1);
    stalled = false;
    lz_finish_jobs();
    ck_assert_mem_eq(order, ((int64_t[]){0, 4, 3, 2}), COUNT_OF(jobs) * sizeof *order);
}

static const char *put(const char *folder, const char *name, const char *text)
{
    const char *path = path_in(folder, name);
    write_file(path, text, strlen(text));
    return path;
}

static const char *folder_in(const char *parent, const char *name)
{
    const char *path = path_in(parent, name);
    ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
    return path;
}

HOST_TEST(the_quota_is_the_least_of_a_control_group_and_those_above_it)
{
    const char *mount = test_folder(), *outer = folder_in(mount, "outer");
    const char *membership = put(mount, "membership", "0::/outer/inner\n");
    put(folder_in(outer, "inner"), "cpu.max", "max 100000\n");
    ck_assert_int_eq(lz_cpu_quota(membership, mount), INT_MAX);
    put(outer, "cpu.max", "250000 100000\n");
    ck_assert_int_eq(lz_cpu_quota(membership, mount), 3);
    put(mount, "cpu.max", "20000 100000\n");
    ck_assert_int_eq(lz_cpu_quota(membership, mount), 1);
    ck_assert_int_eq(lz_cpu_quota(path_in(mount, "missing"), mount), INT_MAX);
}

HOST_TEST(the_first_version_of_control_groups_has_a_quota_too)
{
    const char *mount = test_folder(), *group = folder_in(mount, "cpu,cpuacct");
    const char *membership = put(mount, "membership", "5:memory:/a\n4:cpu,cpuacct:/docker/b\n");
    put(group, "cpu.cfs_period_us", "100000\n");
    put(group, "cpu.cfs_quota_us", "-1\n");
    ck_assert_int_eq(lz_cpu_quota(membership, mount), INT_MAX);
    put(group, "cpu.cfs_quota_us", "400000\n");
    ck_assert_int_eq(lz_cpu_quota(membership, mount), 4);
}
