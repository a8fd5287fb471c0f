#include "batch/task.h"

#include <stdlib.h>
#include <string.h>

void held_file_release(struct held_file *file)
{
    if (!file || --file->users > 0)
        return;
    buffer_free(&file->bytes);
    arena_free(&file->texts);
    free(file);
}

struct task *task_new(size_t state_size)
{
    struct task *task = calloc(1, sizeof *task);

    if (task)
        task->state = calloc(1, max_size(state_size, 1));
    if (task && !task->state) {
        free(task);
        return NULL;
    }
    return task;
}

void task_free(struct task *task)
{
    held_file_release(task->held);
    sample_free(&task->sample);
    buffer_free(&task->data);
    arena_free(&task->texts);
    free(task->state);
    free(task);
}

void task_undo(struct task *task, size_t state_size)
{
    task->status = IMGPRE_OK;
    task->stops_run = task->skipped = false;
    task->blames_companion = task->is_passed_over = false;
    task->warning[0] = '\0';
    memset(&task->notices, 0, sizeof task->notices);
    task->dropped = (struct dropped){ 0 };
    task->source_size = (struct extent){ 0 };
    sample_close(&task->sample);
    buffer_clear(&task->data);
    memset(task->state, 0, state_size);
}

void task_reset(struct task *task, size_t state_size)
{
    task_undo(task, state_size);
    held_file_release(task->held);
    /* Companions may be large, and a spare task should not be. */
    if (task->member.companions)
        arena_free(&task->texts);
    arena_reset(&task->texts);
    *task = (struct task){ .label = UNLABELLED,
                           .sample = task->sample,
                           .data = task->data,
                           .state = task->state,
                           .texts = task->texts };
}
