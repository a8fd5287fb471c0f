#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "base/thread_count.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/size.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

enum { LINE_SIZE = 1024 };

static bool read_line(const char *folder, const char *name, char line[LINE_SIZE])
{
    char path[2 * LINE_SIZE];

    snprintf(path, sizeof path, "%s/%s", folder, name);

    FILE *file = fopen(path, "r");
    bool has_line = file && fgets(line, LINE_SIZE, file);

    if (file)
        fclose(file);
    return has_line;
}

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. INT_MAX if none. */
static int quota_in(const char *folder)
{
    char quota_line[LINE_SIZE];
    char period_line[LINE_SIZE];
    const char *quota_text = quota_line;
    const char *period_text = period_line;
    uint64_t quota;
    uint64_t period;

    if (read_line(folder, "cpu.max", quota_line) && strchr(quota_line, ' '))
        period_text = strchr(quota_line, ' ') + 1;
    else if (!read_line(folder, "cpu.cfs_quota_us", quota_line) ||
             !read_line(folder, "cpu.cfs_period_us", period_line))
        return INT_MAX;
    if (!number_scan_unsigned(&quota_text, &quota) ||
        !number_scan_unsigned(&period_text, &period) || quota == 0 || period == 0)
        return INT_MAX;
    return (int)min_size((quota + period - 1) / period, INT_MAX);
}

/* A quota may be set on any group above ours, and in a container only the root may be visible. */
static int quota_above(const char *mount, const char *group)
{
    char folder[LINE_SIZE + 32];
    int cpus = INT_MAX;
    size_t length = strcspn(group, "\n");

    snprintf(folder, sizeof folder, "%s%.*s", mount, length > 1 ? (int)length : 0, group);
    for (;;) {
        char *slash = strrchr(folder + strlen(mount), '/');

        cpus = min_int(cpus, quota_in(folder));
        if (!slash)
            return cpus;
        *slash = '\0';
    }
}

static int cgroup_cpus(void)
{
    FILE *groups = fopen("/proc/self/cgroup", "r");
    char line[LINE_SIZE];
    int cpus = INT_MAX;

    while (groups && fgets(line, sizeof line, groups)) {
        const char *group = strchr(line, '/');

        if (group && strncmp(line, "0::", 3) == 0)
            cpus = min_int(cpus, quota_above(CGROUP_ROOT, group));
        else if (group && (strstr(line, ":cpu,") || strstr(line, ":cpu:") || strstr(line, ",cpu:")))
            cpus = min_int(cpus, quota_above(CGROUP_ROOT "/cpu", group));
    }
    if (groups)
        fclose(groups);
    return cpus;
}

static int allowed_cpus(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

/* Schedulers set OpenMP's variables for every program. Of a list, the first number counts. */
static int limit_in(const char *variable)
{
    const char *text = getenv(variable);
    uint64_t limit;

    if (!text)
        return INT_MAX;
    text += strspn(text, " \t");
    return number_scan_unsigned(&text, &limit) && limit > 0 && limit < INT_MAX ? (int)limit
                                                                               : INT_MAX;
}

int default_jobs(void)
{
    int limit = min_int(limit_in("OMP_NUM_THREADS"), limit_in("OMP_THREAD_LIMIT"));
    int cpus = min_int(allowed_cpus(), limit);

    return cpus > 1 ? min_int(cpus, cgroup_cpus()) : 1;
}
