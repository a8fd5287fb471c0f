#include "batch/feed.h"

#include <string.h>

static enum imgpre_status keep_text(struct task *task, const char **text)
{
    if (!*text)
        return IMGPRE_OK;
    *text = arena_text(&task->texts, *text, strlen(*text));
    return *text ? IMGPRE_OK : fail_memory(&task->error);
}

enum imgpre_status feed_from_stream(struct piped_input *stream, struct task *task)
{
    TRY(piped_input_next(stream, &task->error));
    task->member = stream->scan.member;
    task->item = (struct item){ .name = stream->scan.name, .member = &task->member };
    if (!task->item.name)
        return IMGPRE_OK;

    arena_reset(&task->texts);
    TRY(keep_text(task, &task->item.name));
    TRY(keep_text(task, &task->member.problem));
    TRY(keep_text(task, &task->member.class_name));
    task->is_fed = task->member.access != MEMBER_LOST;
    if (task->is_fed)
        task->status = tar_read(&stream->scan.tar, &task->worker->source.buffer, &task->error);
    return IMGPRE_OK;
}

void feed_from_cursor(struct member_cursor *cursor, struct task *task)
{
    const struct member *member = task->item.member;

    task->is_fed = member && member->access == MEMBER_IN_TURN;
    if (task->is_fed)
        task->status =
            member_cursor_read(cursor, member, &task->worker->source.buffer, &task->error);
}
