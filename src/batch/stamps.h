/*
 * Telling whether items are the same as in another run. An item's stamp stands for its name, its
 * label, and the real paths, sizes and modification times of its files. No file is opened for it.
 */
#ifndef BATCH_STAMPS_H
#define BATCH_STAMPS_H

#include <sys/stat.h>

#include "batch/batch.h"

/* A zeroed one is empty. */
struct stamps {
    uint64_t *at; /* by position, less `first` */
    size_t first, count;
    uint64_t all;   /* of those items in their order */
    uint64_t sizes; /* the same of their sizes alone, which copies share */
};

enum stamp_scope { STAMP_OWN_PART, STAMP_WHOLE_JOB };

/* Take them before the items are read, so that a change during the run shows in the next. */
enum imgpre_status stamps_take(struct stamps *stamps, const struct batch *batch,
                               enum stamp_scope scope, struct imgpre_error *error);
void stamps_free(struct stamps *stamps);

static inline uint64_t stamp_at(const struct stamps *stamps, size_t position)
{
    return stamps->at[position - stamps->first];
}

/* For `process`. A stream's item has no files, so its bytes stand in for them. */
uint64_t stamp_of_task(const struct stamps *stamps, const struct batch *batch,
                       const struct task *task);

/* Of one file, by its real path. */
uint64_t stamp_of_file(const char *path, const struct stat *file);

/*
 * What the parts of one job have in common, even if each has its own copy of the inputs: the sizes
 * of all items, and some bytes of a few. The stamps are those of the whole job.
 */
uint64_t stamps_hash_contents(const struct stamps *stamps, const struct batch *batch);

#endif
