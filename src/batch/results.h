/* Turning an item into the results of its task's sample. All of these are for a job's `process`. */
#ifndef BATCH_RESULTS_H
#define BATCH_RESULTS_H

#include "batch/batch.h"
#include "chain/encode.h"

/* What decides the item's draws. */
uint64_t task_key(const struct task *task, const struct batch *batch);

/* Opens the item's bytes as task->source. */
enum imgpre_status task_open_bytes(struct task *task, const struct batch *batch);

/* Plans the chain for those bytes, in task->worker, and begins the first result. */
enum imgpre_status task_plan_image(struct task *task, const struct batch *batch);

/* Both of those. */
enum imgpre_status task_open_image(struct task *task, const struct batch *batch);

/* Adds the image to the last result, from the worker's current one. */
typedef enum imgpre_status image_maker(void *context, struct task *task);

/*
 * Opens the image, and makes each of its results. If the task is skipped, they get their names and
 * transforms, and no pixel is decoded.
 */
enum imgpre_status task_make_results(struct task *task, const struct batch *batch,
                                     image_maker *make, void *context);

/* The arrays of the chain's ending, and the label. It needs no context. */
image_maker make_arrays;

/* The same. Unless `pixels` is NULL those go there, and their piece has no rows. */
enum imgpre_status task_make_arrays(struct task *task, void *pixels);

/* The open image's own format, with its own extension if that is one of the format's. */
struct encoding task_own_encoding(const struct task *task, struct write_options options);

/* An image file. The context is a struct encoding; without a format, the item keeps its own. */
image_maker make_encoded;

/* The item's own bytes. It needs no context. */
image_maker make_copy;

#endif
