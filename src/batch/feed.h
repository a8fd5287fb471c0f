/* Giving tasks the bytes that can only be read in order: those of a stream or a compressed tar. */
#ifndef BATCH_FEED_H
#define BATCH_FEED_H

#include "batch/task.h"

/*
 * Both read into the buffer of the task's worker. If only the item is at fault, they leave that in
 * task->status, and succeed.
 */

/* Makes the stream's next image the task's item. At the end, the item's name is NULL. */
enum imgpre_status feed_from_stream(struct piped_input *stream, struct task *task);

/* Does nothing unless the task's item is a member that must wait its turn. */
void feed_from_cursor(struct member_cursor *cursor, struct task *task);

#endif
