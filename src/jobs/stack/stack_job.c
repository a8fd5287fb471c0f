#include "jobs/stack/stack_job.h"

#include <string.h>

#include "base/dtype.h"
#include "batch/annotation_pieces.h"
#include "batch/companion_pieces.h"
#include "batch/stamps.h"
#include "jobs/stack/resume.h"

struct stack_job {
    struct runner *runner;
    struct batch *batch;
    struct stack stack;
    struct sidecar sidecar;
    struct stamps stamps;
    struct buffer classes;
    struct arena arena;
    struct tensor_shape first; /* the pixels of the first result, which the others must match */
    const char *first_name;
};

/* task->data holds a place for each result. */
static enum imgpre_status process(void *context, struct task *task)
{
    const struct stack_job *job = context;

    TRY(task_make_results(task, job->batch, make_arrays, NULL));
    buffer_extend(&task->data, task->sample.result_count * sizeof(struct stack_place));
    return buffer_status(&task->data, &task->error);
}

static struct extent size_of_image(const struct tensor_shape *shape, enum layout layout)
{
    int rows_axis = shape->rank - (layout == LAYOUT_NCHW ? 2 : 3);

    return (struct extent){ (int)shape->sizes[rows_axis + 1], (int)shape->sizes[rows_axis] };
}

static const char *remedy_for_sizes(const struct imgpre_chain *chain)
{
    if (chain_has_tiles(chain))
        return "'pad --size' after the tiling, for images smaller than a tile";
    if (chain_tensorize(chain)->side_array_count)
        return "--pad-to WxH, or write a file for each image to a folder";
    return "--preset, --size WxH, --pad-to WxH, or steps such as 'resize --short 256 + crop "
           "--center 224'";
}

/* The stack would refuse these too, but could not name the remedy. */
static enum imgpre_status check_like_first(struct stack_job *job, struct task *task,
                                           const struct tensor_shape *pixels)
{
    const char *name = task->item.name;

    if (!job->first_name) {
        job->first = *pixels;
        job->first_name = arena_text(&job->arena, name, strlen(name));
        return job->first_name ? IMGPRE_OK : fail_memory(&task->error);
    }
    if (pixels->dtype != job->first.dtype)
        return fail(&task->error, IMGPRE_ERR_SHAPE,
                    "%.300s has %s labels but %.300s has %s; add --dtype u16", job->first_name,
                    dtype_name(job->first.dtype), name, dtype_name(pixels->dtype));
    if (pixels->rank < 4)
        return IMGPRE_OK;

    struct extent first = size_of_image(&job->first, job->sidecar.layout);
    struct extent size = size_of_image(pixels, job->sidecar.layout);

    if (size.width == first.width && size.height == first.height)
        return IMGPRE_OK;
    return fail(&task->error, IMGPRE_ERR_SHAPE,
                "%.300s is %dx%d but %.300s is %dx%d, and a tensor needs one size; add %s",
                job->first_name, first.width, first.height, name, size.width, size.height,
                remedy_for_sizes(job->batch->chain));
}

static enum imgpre_status write_rows(void *context, struct task *task)
{
    struct stack_job *job = context;
    struct sample *sample = &task->sample;
    const struct stack_place *places = task->data.data;

    for (size_t index = 0; index < sample->result_count; index++) {
        const struct result *result = sample_result(sample, index);

        for (size_t i = 0; i < result->piece_count; i++) {
            const struct piece *piece = sample_piece(sample, result, i);
            struct span bytes;

            if (piece->ending)
                continue;
            TRY(sample_read(sample, piece, &bytes, &task->error));
            TRY(stack_write(&job->stack, &places[index], piece->array.name, 0,
                            piece->array.shape.sizes[0], bytes.data, &task->error));
        }
    }
    return IMGPRE_OK;
}

/* Only the rows' numbers are given out in order. The threads then write their rows at once. */
static enum imgpre_status commit(void *context, struct task *task)
{
    struct stack_job *job = context;
    struct stack_place *places = task->data.data;

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    for (size_t index = 0; index < task->sample.result_count; index++) {
        struct result *result = sample_result(&task->sample, index);
        const struct piece *pieces[MAX_ARRAYS];
        struct array_set arrays;

        TRY(sample_list_arrays(&task->sample, result, &arrays, pieces, &task->error));
        TRY(check_like_first(job, task, &arrays.at[0].shape));

        enum imgpre_status status =
            stack_add(&job->stack, &arrays, 1, &places[index], &task->error);

        if (status == IMGPRE_ERR_SHAPE)
            error_prefix(&task->error, "%s", task->item.name);
        TRY(status);
        result->row = places[index].result;
    }
    return stack_needs_order(&job->stack) ? write_rows(job, task) : IMGPRE_OK;
}

static enum imgpre_status fill_stack(struct stack_job *job, struct imgpre_error *error)
{
    struct runner *runner = job->runner;
    const struct batch *batch = job->batch;
    const struct job steps = { .context = job,
                               .process = process,
                               .commit = commit,
                               .store = stack_needs_order(&job->stack) ? NULL : write_rows };

    if (job->sidecar.has_record && job->sidecar.part.count)
        job->sidecar.contents = stamps_hash_contents(&job->stamps, batch);
    job->stack.expected_results = (int64_t)batch->selection.count * batch->chain->options.copies;
    TRY(stack_open(&job->stack, runner_output_flags(runner), error));
    runner->own_manifest = &job->stack.outputs[STACK_MANIFEST];
    TRY(runner_run(runner, &steps, error));
    job->sidecar.items = runner->manifest_lines;
    job->sidecar.failed = batch->tally.failed;
    if (batch_is_stream(batch))
        job->sidecar.inputs = batch_inputs_hash(batch);
    return stack_publish(&job->stack, &job->sidecar, error);
}

/* Their shapes stand only in a part that has no good item, and so no size. */
static enum imgpre_status declare_arrays(struct stack_job *job, struct imgpre_error *error)
{
    const struct labels *labels = job->batch->labels;
    const struct sidecar *sidecar = &job->sidecar;
    struct result_arrays pixels =
        arrays_of_image((struct shape){ .channels = sidecar->channels }, sidecar->shape.dtype,
                        sidecar->layout == LAYOUT_NCHW ? IMGPRE_NCHW : IMGPRE_NHWC);

    array_set_empty(&pixels.set);
    TRY(stack_declare(&job->stack, &pixels.set.at[0], error));
    if (!labels)
        return IMGPRE_OK;

    const struct named_array array = labels_array(labels_type(labels), labels_width(labels), 0);

    return stack_declare(&job->stack, &array, error);
}

static enum imgpre_status declare_boxes(struct stack_job *job, struct imgpre_error *error)
{
    struct array_set boxes = box_arrays(0);

    array_set_empty(&boxes);
    for (int i = 0; job->batch->options->annotations.input && i < boxes.count; i++)
        TRY(stack_declare(&job->stack, &boxes.at[i], error));
    return IMGPRE_OK;
}

static enum imgpre_status declare_masks(struct stack_job *job, struct imgpre_error *error)
{
    struct named_array masks;

    if (!describe_mask_array(job->batch, (struct extent){ 0 }, &masks))
        return IMGPRE_OK;
    masks.shape.sizes[0] = 0;
    return stack_declare(&job->stack, &masks, error);
}

/* A part stands for the whole job's inputs, so that merge can tell whether they were the same. */
static enum imgpre_status take_stamps(struct stack_job *job, struct imgpre_error *error)
{
    job->sidecar.inputs = batch_inputs_hash(job->batch);
    if (!stack_has(&job->stack, STACK_SIDECAR))
        return IMGPRE_OK;
    TRY(stamps_take(&job->stamps, job->batch, STAMP_WHOLE_JOB, error));
    job->sidecar.has_record = true;
    job->sidecar.stamp = job->stamps.all;
    return IMGPRE_OK;
}

static enum imgpre_status run(struct stack_job *job, struct imgpre_error *error)
{
    struct batch *batch = job->batch;
    struct runner *runner = job->runner;
    bool is_done = false;

    job->sidecar = sidecar_of_chain(batch->chain);
    job->sidecar.part = batch->options->part;
    TRY(sidecar_take_labels(&job->sidecar, batch->labels, &job->classes, error));
    TRY(declare_arrays(job, error));
    TRY(declare_masks(job, error));
    TRY(declare_boxes(job, error));
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        if (!stack_has(&job->stack, file))
            continue;
        /* The tensor's own manifest has the very lines of a --manifest. */
        if (file != STACK_MANIFEST)
            TRY(runner_protect_manifest(runner, stack_path(&job->stack, file), error));
        TRY(runner_protect_inputs(runner, stack_path(&job->stack, file), error));
    }
    TRY(take_stamps(job, error));
    if (!batch_is_stream(batch))
        TRY(stack_protect_namesakes(&job->stack, &job->sidecar, error));
    if (batch->options->resume)
        TRY(stack_find_earlier_run(&job->stack, &job->sidecar, runner, &is_done, error));
    if (is_done)
        return IMGPRE_OK;
    if (batch->options->dry_run)
        return batch_tell_plan(batch, stack_path(&job->stack, STACK_TENSOR), error);
    return fill_stack(job, error);
}

enum imgpre_status write_stack(struct runner *runner, enum tensor_format format,
                               struct imgpre_error *error)
{
    struct stack_job job = { .runner = runner, .batch = runner->batch };
    struct buffer path = { 0 };
    enum imgpre_status status = runner_output_path(runner, &path, error);

    if (status == IMGPRE_OK)
        status = stack_init(&job.stack, buffer_text(&path), format, error);
    if (status == IMGPRE_OK)
        status = run(&job, error);
    runner->own_manifest = NULL;
    stack_close(&job.stack);
    stamps_free(&job.stamps);
    buffer_free(&job.classes);
    arena_free(&job.arena);
    buffer_free(&path);
    return status;
}
