/*
 * --frames for files that can be read only in their turn, from a stream or a compressed tar. Each
 * is read once, and the tasks of its frames share its bytes.
 */
#ifndef BATCH_FRAME_FEED_H
#define BATCH_FRAME_FEED_H

#include "batch/task.h"

/* Starts zeroed. */
struct frame_feed {
    struct held_file *file;      /* the latest with frames, or NULL */
    const struct member *listed; /* what a compressed tar's list has for it */
    size_t next, end;            /* of a stream's frames */
};

/* As fetch_from_stream. */
enum imgpre_status frame_feed_from_stream(struct frame_feed *feed, struct item_list *list,
                                          struct task *task, struct buffer *bytes);

/* As fetch_from_cursor. */
void frame_feed_from_cursor(struct frame_feed *feed, struct member_cursor *cursor,
                            struct task *task, struct buffer *bytes);

void frame_feed_close(struct frame_feed *feed);

#endif
