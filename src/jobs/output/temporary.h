/*
 * The hidden files that outputs grow in. Each stays locked while its run lives, so a later run can
 * tell the leftovers of a killed run from the work of a live one.
 */
#ifndef JOBS_OUTPUT_TEMPORARY_H
#define JOBS_OUTPUT_TEMPORARY_H

#include "base/buffer.h"
#include "base/name_set.h"

#define TEMPORARY_PREFIX ".imgpre-tmp-"
#define LOCK_PREFIX TEMPORARY_PREFIX "lock-"

/* It must not move while it is open. */
struct temporary {
    struct buffer path;
    bool is_listed;
    struct temporary *previous, *next;
};

/* Creates and locks a file beside `path`. Returns its descriptor, or -1 and errno. */
int temporary_create(struct temporary *temporary, const char *path);

/* In place of that, for a locked file that the caller has made, and named with LOCK_PREFIX. */
void temporary_adopt(struct temporary *temporary);

/* Call this once the file is renamed or removed. */
void temporary_forget(struct temporary *temporary);

/* For a process about to die by a signal: removes every temporary, and lets no more be made. */
void temporaries_abandon(void);

/* Removes what killed runs left in the folder of `path`, among its first `most_entries`. */
void temporaries_sweep(const char *path, size_t most_entries);

/* Sweeps that whole folder, unless it is among `swept`, which it joins. Threads may share a set. */
enum imgpre_status temporaries_sweep_once(struct name_set *swept, const char *path,
                                          struct imgpre_error *error);

#endif
