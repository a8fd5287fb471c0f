/* An item's mask and other companions, as pieces of its results, for a job's `process`. */
#ifndef BATCH_COMPANION_PIECES_H
#define BATCH_COMPANION_PIECES_H

#include "batch/batch.h"

/* Fills task->companions. A failure of any of these sets task->blames_companion. */
enum imgpre_status task_read_companions(struct task *task, const struct batch *batch);

struct mask_file {
    const char *extension; /* NULL if the item has no mask */
    const char *path;      /* NULL unless it is a file of its own */
};

/* Then opens any mask's bytes, as task->mask->source. */
enum imgpre_status task_open_mask_bytes(struct task *task, const struct batch *batch,
                                        struct mask_file *found);

/* Once the image is open: does both, and plans the first result of any mask, in task->mask. */
enum imgpre_status task_open_companions(struct task *task, const struct batch *batch);

/* In place of task_open_companions, for a job that copies the mask: only its size must fit. */
enum imgpre_status task_check_companions(struct task *task, const struct batch *batch);

/* Moves any mask on with the image. */
enum imgpre_status task_next_mask(struct task *task);

/* For running a plan only to see whether it fails. */
extern const struct target discarding_target;

/* Decodes any mask to its end, for a verdict. */
enum imgpre_status task_try_mask(struct task *task);

/* Adds what the run writes of them to the last result. `is_copy` if its image is unchanged. */
enum imgpre_status task_add_companions(struct task *task, const struct batch *batch, bool is_copy);

/* Reads and adds them for an item that is not decoded: each file's own bytes, the mask's too. */
enum imgpre_status task_copy_companions(struct task *task, const struct batch *batch);

/* False if results have no such array. It has one row of `size`. */
bool describe_mask_array(const struct batch *batch, struct extent size, struct named_array *array);

#endif
