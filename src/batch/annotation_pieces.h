/* A result's annotations as pieces: arrays for a tensor, and a file for an image. */
#ifndef BATCH_ANNOTATION_PIECES_H
#define BATCH_ANNOTATION_PIECES_H

#include "batch/batch.h"

/* The arrays of a result that has this many objects. */
struct array_set box_arrays(size_t count);

/* Once the image and its companions are open. */
enum imgpre_status task_read_annotations(struct task *task, const struct batch *batch);

/* For `process`, once the last result has its image. Does nothing for an item with none. */
enum imgpre_status task_add_annotations(struct task *task, const struct batch *batch);

#endif
