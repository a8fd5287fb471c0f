/* How many threads to use when -j does not say. */
#ifndef BASE_THREAD_COUNT_H
#define BASE_THREAD_COUNT_H

/* The CPUs that affinity, the cgroup's quota and OMP_NUM_THREADS allow. */
int default_jobs(void);

#endif
