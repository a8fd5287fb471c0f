/* The name that each item's output gets, in a folder or in a tar. No two may get the same. */
#ifndef JOBS_OUTPUT_PLACEMENT_H
#define JOBS_OUTPUT_PLACEMENT_H

#include "base/name_set.h"
#include "batch/batch.h"

/* Set the first three, and zero the rest. */
struct placement {
    struct batch *batch;
    const char *folder;    /* NULL for bare names */
    const char *extension; /* replaces each name's own, if it is set */

    struct name_set claimed;   /* by a stream's items so far */
    struct name_set displaced; /* items whose stand-in would be another item's output */
};

/* Replaces `path` with what comes before an output's name, and returns its length. */
size_t placement_start(const struct placement *placement, struct buffer *path);

/* Replaces `path` with the item's output. */
enum imgpre_status placement_path(const struct placement *placement, const struct item *item,
                                  struct buffer *path, struct imgpre_error *error);

/* The same for one of its results; or, given an ending such as "txt", for a file beside that. */
enum imgpre_status placement_piece_path(const struct placement *placement, const struct item *item,
                                        const char *suffix, const char *ending, struct buffer *path,
                                        struct imgpre_error *error);

/*
 * Fails if two items of the list would share an output. If that is only because one's format is
 * not written, as for a.gif beside a.png, then just that item fails, in its turn.
 */
enum imgpre_status placement_check(struct placement *placement, struct imgpre_error *error);

/* For `commit`: the same for a stream, whose results have their outputs' names. */
enum imgpre_status placement_claim(struct placement *placement, struct task *task);

/* --dry-run: tells the observer where each item would go. */
enum imgpre_status placement_tell_plan(struct placement *placement, struct imgpre_error *error);

void placement_free(struct placement *placement);

#endif
