#include "batch/fetch.h"

#include <string.h>

static enum imgpre_status keep_text(struct task *task, const char **text)
{
    if (!*text)
        return IMGPRE_OK;
    *text = arena_text(&task->texts, *text, strlen(*text));
    return *text ? IMGPRE_OK : fail_memory(&task->error);
}

enum imgpre_status fetch_from_stream(struct piped_input *stream, struct task *task,
                                     struct buffer *bytes)
{
    TRY(piped_input_next(stream, &task->error));
    task->member = stream->member;
    task->item = (struct item){ .name = stream->name, .member = &task->member };
    if (!task->item.name)
        return IMGPRE_OK;

    TRY(keep_text(task, &task->item.name));
    TRY(keep_text(task, &task->member.problem));
    TRY(label_keep(&task->member.label, &task->texts, &task->error));
    task->fetched = task->member.access != MEMBER_LOST ? bytes : NULL;
    if (task->fetched)
        task->status = piped_input_read(stream, bytes, &task->error);
    return IMGPRE_OK;
}

void fetch_from_cursor(struct member_cursor *cursor, struct task *task, struct buffer *bytes)
{
    const struct member *member = task->item.member;

    task->fetched = member && member->access == MEMBER_IN_TURN ? bytes : NULL;
    if (task->fetched)
        task->status = member_cursor_read(cursor, member, bytes, &task->error);
}
