#include "batch/frame_feed.h"

#include <stdlib.h>

#include "base/digest.h"
#include "batch/fetch.h"
#include "items/frames.h"

void frame_feed_close(struct frame_feed *feed)
{
    held_file_release(feed->file);
    *feed = (struct frame_feed){ 0 };
}

/* Takes over all that was fetched for the task. */
static enum imgpre_status hold_file(struct frame_feed *feed, struct task *task,
                                    struct buffer *bytes)
{
    struct held_file *file = malloc(sizeof *file);

    if (!file)
        return fail_memory(&task->error);
    *file = (struct held_file){ .users = 1,
                                .name = task->item.name,
                                .member = task->member,
                                .bytes = *bytes,
                                .texts = task->texts };
    *bytes = (struct buffer){ 0 };
    task->texts = (struct arena){ 0 };
    feed->file = file;
    return IMGPRE_OK;
}

static void lend_file(struct held_file *file, struct task *task)
{
    file->users++;
    task->held = file;
    task->item.member = &file->member;
    task->fetched = &file->bytes;
}

/* The task is left as it is, unless its file has frames. */
static enum imgpre_status look_for_frames(struct frame_feed *feed, struct frame_range range,
                                          struct task *task, struct buffer *bytes)
{
    struct source source = { 0 };
    struct frame_list frames;

    source_open_memory(&source, bytes->data, bytes->size);
    TRY(frames_list(&frames, range, &source, &task->error));
    if (frames.count == 0)
        return IMGPRE_OK;

    struct frame_list *kept = frame_list_keep(&frames, &task->texts);

    frame_list_free(&frames);
    if (!kept)
        return fail_memory(&task->error);
    TRY(hold_file(feed, task, bytes));
    kept->id = task->position + 1;
    feed->file->frames = kept;
    feed->file->hash = digest_hash(feed->file->bytes.data, feed->file->bytes.size);
    feed->next = range.first;
    feed->end = frames_end(kept, range);
    return IMGPRE_OK;
}

enum imgpre_status frame_feed_from_stream(struct frame_feed *feed, struct item_list *list,
                                          struct task *task, struct buffer *bytes)
{
    if (feed->next == feed->end) {
        frame_feed_close(feed);
        TRY(fetch_from_stream(&list->piped, task, bytes));
        if (list->range.is_set && task->fetched && task->status == IMGPRE_OK)
            TRY(look_for_frames(feed, list->range, task, bytes));
    }
    if (!feed->file)
        return IMGPRE_OK;
    task->item = (struct item){ .name = feed->file->name };
    lend_file(feed->file, task);
    return item_pick_frame(&task->item, feed->file->frames, feed->next++, list->range, &task->texts,
                           &task->error);
}

void frame_feed_from_cursor(struct frame_feed *feed, struct member_cursor *cursor,
                            struct task *task, struct buffer *bytes)
{
    const struct member *listed = task->item.member;

    if (!task->item.frame || !listed || listed->access != MEMBER_IN_TURN) {
        fetch_from_cursor(cursor, task, bytes);
        return;
    }
    if (listed != feed->listed) {
        frame_feed_close(feed);
        fetch_from_cursor(cursor, task, bytes);
        if (task->status == IMGPRE_OK)
            task->status = hold_file(feed, task, bytes);
        if (task->status != IMGPRE_OK)
            return;
        feed->listed = listed;
    }
    lend_file(feed->file, task);
}
