#include "batch/retry.h"

#include <stdlib.h>

struct retry {
    const struct batch *batch;
    image_maker *make;
    void *context;
    size_t *positions;
    size_t kept;
};

static enum imgpre_status process(void *context, struct task *task)
{
    const struct retry *retry = context;

    return task_make_results(task, retry->batch, retry->make, retry->context);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct retry *retry = context;

    if (task->status == IMGPRE_OK && task->sample.result_count > 0)
        retry->positions[retry->kept++] = retry->positions[task->position];
    return IMGPRE_OK;
}

enum imgpre_status batch_keep_mended(const struct batch *batch, struct buffer *positions,
                                     image_maker *make, void *context, struct imgpre_error *error)
{
    size_t count = positions->size / sizeof(size_t);
    struct batch_options options = *batch->options;
    struct batch few = *batch; /* a shallow copy, which owns only its order */
    struct retry retry = { &few, make, context, positions->data };

    TRY(buffer_status(positions, error));
    if (count == 0)
        return IMGPRE_OK;
    options.strict = false;
    few.options = &options;
    few.observer = &silent_observer;
    few.tally = (struct tally){ .total = count };
    few.selection = (struct selection){ .order = calloc(count, sizeof(size_t)), .count = count };
    if (!few.selection.order)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        few.selection.order[i] = batch->selection.order[retry.positions[i]];

    enum imgpre_status status = batch_run(
        &few, &(struct job){ .context = &retry, .process = process, .commit = commit }, error);

    free(few.selection.order);
    buffer_truncate(positions, retry.kept * sizeof(size_t));
    return status;
}
