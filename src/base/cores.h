/* How many threads the process can keep busy. */
#ifndef LZ_BASE_CORES_H
#define LZ_BASE_CORES_H

/* The cores that it may run on, or its control group's quota of CPU time if that is less. */
int lz_usable_cores(void);

/* That quota in cores, rounded up; INT_MAX with none. `membership` is /proc/self/cgroup, and
 * `mount` is /sys/fs/cgroup. */
int lz_cpu_quota(const char *membership, const char *mount);

#endif
