/* Keeping a second live run away from one output. */
#ifndef JOBS_OUTPUT_LOCK_H
#define JOBS_OUTPUT_LOCK_H

#include "jobs/output/temporary.h"

/* A hidden file beside the output, for as long as the run lives. A zeroed one is not held. */
struct lock {
    struct temporary file;
    int fd;
};

/* Creates missing folders. The lock must not move while it is held. */
enum imgpre_status lock_take(struct lock *lock, const char *output, struct imgpre_error *error);
void lock_release(struct lock *lock);

/*
 * Opens a file to read and append, creating it and its folders, and calls flock() with `operation`.
 * Returns a descriptor, or -1 and errno. Where there are no locks, runs cannot see each other.
 */
int open_locked(char *path, int operation);

#endif
