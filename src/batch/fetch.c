#include "batch/fetch.h"

#include <string.h>

static enum imgpre_status keep_text(struct task *task, const char **text)
{
    if (!*text)
        return IMGPRE_OK;
    *text = arena_text(&task->texts, *text, strlen(*text));
    return *text ? IMGPRE_OK : fail_memory(&task->error);
}

/* Makes a companion the task's own, so that it may be changed, and outlasts the stream's sample. */
static enum imgpre_status own_companion(struct task *task, struct companion **link)
{
    struct companion *copy = arena_copy(&task->texts, *link, sizeof *copy);
    struct member *member = arena_copy(&task->texts, (*link)->member, sizeof *member);

    if (!copy || !member)
        return fail_memory(&task->error);
    copy->member = member;
    *link = copy;
    TRY(keep_text(task, &copy->ending));
    TRY(keep_text(task, &member->problem));
    if (member->archive || member->access != MEMBER_HELD)
        return IMGPRE_OK;
    member->bytes = arena_text(&task->texts, member->bytes, (size_t)member->size);
    return member->bytes ? IMGPRE_OK : fail_memory(&task->error);
}

static enum imgpre_status own_companions(struct task *task)
{
    for (struct companion **link = &task->member.companions; *link; link = &(*link)->next)
        TRY(own_companion(task, link));
    return IMGPRE_OK;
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
    TRY(own_companions(task));
    task->fetched = task->member.access != MEMBER_LOST ? bytes : NULL;
    if (task->fetched)
        task->status = piped_input_read(stream, bytes, &task->error);
    return IMGPRE_OK;
}

static enum imgpre_status hold_companions_before(struct member_cursor *cursor, struct task *task,
                                                 uint64_t turn)
{
    enum imgpre_status status = IMGPRE_OK;
    struct buffer scratch = { 0 };

    for (struct companion *at = task->member.companions; at && status == IMGPRE_OK; at = at->next) {
        if (at->member->access == MEMBER_IN_TURN && at->member->offset < turn)
            status = member_cursor_hold(cursor, at->member, &scratch, &task->texts, &task->error);
    }
    buffer_free(&scratch);
    return status;
}

static enum imgpre_status read_in_turn(struct member_cursor *cursor, struct task *task,
                                       struct buffer *bytes)
{
    task->member = *task->item.member;
    TRY(own_companions(task));
    TRY(hold_companions_before(cursor, task, task->member.offset));
    TRY(member_cursor_read(cursor, &task->member, bytes, &task->error));
    task->item.member = &task->member;
    return hold_companions_before(cursor, task, UINT64_MAX);
}

void fetch_from_cursor(struct member_cursor *cursor, struct task *task, struct buffer *bytes)
{
    const struct member *member = task->item.member;

    task->fetched = member && member->access == MEMBER_IN_TURN ? bytes : NULL;
    if (task->fetched)
        task->status = read_in_turn(cursor, task, bytes);
}
