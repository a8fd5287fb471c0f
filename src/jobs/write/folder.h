/* One output file for each item: their names, their folder's recipe, and --resume. */
#ifndef JOBS_WRITE_FOLDER_H
#define JOBS_WRITE_FOLDER_H

#include <pthread.h>

#include "jobs/output/placement.h"
#include "jobs/output/sidecar.h"

/* Set the first four, zero the rest, and call folder_open. */
struct folder {
    struct batch *batch;
    const char *extension;  /* replaces each name's own, if it is set */
    struct sidecar sidecar; /* how the outputs are made */
    /* For unpack: no link is followed, and a recipe is noted only in place of another. */
    bool restores;

    struct placement placement;
    struct timespec recipe_since; /* outputs older than this are another recipe's */
    bool is_open;
    pthread_mutex_t lock;
    struct name_set swept;
};

/*
 * Checks all the outputs' names before anything is written, and then notes the recipe.
 * With --dry-run it only tells the observer the plan. Call folder_close whatever the result.
 */
enum imgpre_status folder_open(struct folder *folder, struct imgpre_error *error);
void folder_close(struct folder *folder);

/*
 * For `process`: puts the output's name in task->stored, and its path in `path`. Sets
 * task->skipped if --resume finds it complete.
 */
enum imgpre_status folder_place(struct folder *folder, struct task *task, struct buffer *path);

#endif
