/* Giving tasks the bytes that can only be read in order: those of a stream or a compressed tar. */
#ifndef BATCH_FETCH_H
#define BATCH_FETCH_H

#include "batch/task.h"
#include "items/piped_input.h"

/*
 * Both read the image into `bytes`, and its companions into the task. If only the item is at
 * fault, they leave that in task->status, and succeed.
 */

/* Makes the stream's next image the task's item. At the end, the item's name is NULL. */
enum imgpre_status fetch_from_stream(struct piped_input *stream, struct task *task,
                                     struct buffer *bytes);

/* Does nothing unless the task's item is a member that must wait its turn. */
void fetch_from_cursor(struct member_cursor *cursor, struct task *task, struct buffer *bytes);

#endif
