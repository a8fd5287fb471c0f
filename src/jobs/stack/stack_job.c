#include "jobs/stack/stack_job.h"

#include <string.h>

#include "base/dtype.h"
#include "jobs/stack/stack.h"

struct stack_job {
    struct batch *batch;
    struct stack stack;
    struct sidecar sidecar;
    struct buffer classes;
    struct arena arena;
    struct imgpre_result first; /* of the first good item, which the others must match */
    const char *first_name;
};

static enum imgpre_status process(void *context, struct task *task)
{
    const struct stack_job *job = context;
    struct imgpre_result *result = task->result;

    TRY(batch_open_image(job->batch, task));
    *result = worker_result(task->worker);

    void *row = buffer_extend(&task->data, result->size);

    return row ? worker_run_packed(task->worker, row) : fail_memory(&task->error);
}

static enum imgpre_status check_like_first(struct stack_job *job, struct task *task)
{
    const struct imgpre_result *result = task->result;
    const struct imgpre_result *first = &job->first;
    const char *name = task->item.name;

    if (!job->first_name) {
        struct tensor_shape shape = stack_shape(result, 0);

        job->first = *result;
        job->first_name = arena_text(&job->arena, name, strlen(name));
        return job->first_name ? stack_set_shape(&job->stack, &shape, &task->error)
                               : fail_memory(&task->error);
    }
    if (result->width != first->width || result->height != first->height)
        return fail(
            &task->error, IMGPRE_ERR_SHAPE,
            "%.300s is %dx%d but %.300s is %dx%d, and a tensor needs one size; add "
            "--preset, --size WxH, or steps such as 'resize --short 256 + crop --center 224'",
            job->first_name, first->width, first->height, name, result->width, result->height);
    if (result->dtype != first->dtype)
        return fail(&task->error, IMGPRE_ERR_SHAPE,
                    "%.300s has %s labels but %.300s has %s; add --dtype u16", job->first_name,
                    dtype_name(first->dtype), name, dtype_name(result->dtype));
    return IMGPRE_OK;
}

static enum imgpre_status write_row(void *context, struct task *task)
{
    struct stack_job *job = context;

    return stack_write_rows(&job->stack, task->row, 1, task->data.data, &task->error);
}

/* Only the row's number is given out in order. The threads then write their rows at once. */
static enum imgpre_status commit(void *context, struct task *task)
{
    struct stack_job *job = context;

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    TRY(check_like_first(job, task));
    task->row = stack_add_row(&job->stack, task->label);
    return stack_needs_order(&job->stack) ? write_row(job, task) : IMGPRE_OK;
}

/* A part may have no good item, and so no size. */
static enum imgpre_status set_empty_shape(struct stack_job *job, struct imgpre_error *error)
{
    const struct imgpre_result nothing = {
        .channels = job->sidecar.channels,
        .dtype = job->sidecar.shape.dtype,
        .format = job->sidecar.layout == LAYOUT_NCHW ? IMGPRE_NCHW : IMGPRE_NHWC,
    };
    struct tensor_shape shape = stack_shape(&nothing, 0);

    return stack_set_shape(&job->stack, &shape, error);
}

static enum imgpre_status fill_stack(struct stack_job *job, struct imgpre_error *error)
{
    struct batch *batch = job->batch;
    const struct job steps = { .context = job,
                               .result_size = sizeof(struct imgpre_result),
                               .process = process,
                               .commit = commit,
                               .store = stack_needs_order(&job->stack) ? NULL : write_row };

    TRY(stack_open(&job->stack, batch_output_flags(batch), error));
    batch->own_manifest = &job->stack.outputs[STACK_MANIFEST];
    TRY(batch_run(batch, &steps, error));
    if (!job->first_name)
        TRY(set_empty_shape(job, error));
    job->sidecar.items = batch->tally.done + batch->tally.failed;
    job->sidecar.failed = batch->tally.failed;
    job->sidecar.inputs = batch_inputs_hash(batch);
    return stack_publish(&job->stack, &job->sidecar, error);
}

/* --resume: if the tensor is there already, counts its items as skipped and sets *is_done. */
static enum imgpre_status find_earlier_run(struct stack_job *job, bool *is_done,
                                           struct imgpre_error *error)
{
    const char *path = stack_path(&job->stack, STACK_SIDECAR);
    const struct batch_options *options = job->batch->options;
    const struct observer *observer = job->batch->observer;
    struct sidecar old;

    TRY(sidecar_read(&old, path, &job->arena, error));
    if (!old.recipe)
        return IMGPRE_OK;
    TRY(sidecar_check_recipe(&old, &job->sidecar, path, error));
    /* Only a run can write a --manifest, or stop under --strict at an item that is still bad. */
    if (batch_lacks_manifest(job->batch) || (options->strict && old.failed))
        return IMGPRE_OK;
    *is_done = !batch_is_stream(job->batch) && old.inputs == batch_inputs_hash(job->batch) &&
               sidecars_share_classes(&old, &job->sidecar) && stack_is_complete(&job->stack, &old);
    if (!*is_done || options->dry_run)
        return IMGPRE_OK;

    job->batch->tally.skipped = old.items - old.failed;
    job->batch->tally.failed = old.failed;
    if (old.failed)
        observer->warn(observer->context, stack_path(&job->stack, STACK_MANIFEST),
                       "it lists the items that were left out; drop --resume to try them again");
    return IMGPRE_OK;
}

static enum imgpre_status run(struct stack_job *job, struct imgpre_error *error)
{
    struct batch *batch = job->batch;
    bool is_done = false;

    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        if (!stack_has(&job->stack, file))
            continue;
        /* The tensor's own manifest has the very lines of a --manifest. */
        if (file != STACK_MANIFEST)
            TRY(batch_protect_manifest(batch, stack_path(&job->stack, file), error));
        TRY(batch_protect_inputs(batch, stack_path(&job->stack, file), error));
    }
    if (stack_has(&job->stack, STACK_LABELS) && !batch_is_stream(batch))
        TRY(stack_protect_labels(&job->stack, batch_inputs_hash(batch), error));

    job->sidecar = sidecar_of_chain(batch->chain);
    job->sidecar.part = batch->options->part;
    TRY(sidecar_take_labels(&job->sidecar, batch->labels, &job->classes, error));
    if (batch->options->resume)
        TRY(find_earlier_run(job, &is_done, error));
    if (is_done)
        return IMGPRE_OK;
    if (batch->options->dry_run)
        return batch_tell_plan(batch, stack_path(&job->stack, STACK_TENSOR), error);
    return fill_stack(job, error);
}

enum imgpre_status write_stack(struct batch *batch, enum tensor_format format,
                               struct imgpre_error *error)
{
    struct stack_job job = { .batch = batch };
    struct buffer path = { 0 };
    enum imgpre_status status = batch_output_path(batch, &path, error);

    if (status == IMGPRE_OK)
        status = stack_name(&job.stack, buffer_text(&path), format, batch->labels != NULL, error);
    if (status == IMGPRE_OK)
        status = run(&job, error);
    batch->own_manifest = NULL;
    stack_close(&job.stack);
    buffer_free(&job.classes);
    arena_free(&job.arena);
    buffer_free(&path);
    return status;
}
