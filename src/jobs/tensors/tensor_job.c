#include "jobs/tensors/tensor_job.h"

#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "io/file_id.h"
#include "jobs/tensors/stack_copy.h"

/* Small enough to stay in the cache between the read, the operator and the write. */
enum { BYTES_PER_THREAD = 1 << 20 };

struct run {
    const struct tensor_job *job;
    struct imgpre_tensor x, outputs[MAX_OPERATOR_OUTPUTS];
    size_t x_row_size;
    struct stack stacks[MAX_OPERATOR_OUTPUTS];
    struct array_set arrays[MAX_OPERATOR_OUTPUTS]; /* of each stack */
    struct stack_place places[MAX_OPERATOR_OUTPUTS];
    struct guard guard;
    struct arena arena;
    struct buffer workspace, recipe;
};

static bool is_wanted(const struct run *run, int output)
{
    return run->job->outputs[output].path != NULL;
}

static size_t row_size(const struct run *run, int output)
{
    return tensor_shape_bytes(&run->arrays[output].at[0].shape, 1);
}

static enum imgpre_status describe_tensors(struct run *run, struct imgpre_error *error)
{
    const struct tensor_job *job = run->job;
    const struct tensor_shape *shape = &job->input->file.shape;

    TRY(imgpre_tensor_init(&run->x, NULL, shape->dtype,
                           job->layout == LAYOUT_NHWC ? IMGPRE_NHWC : IMGPRE_ND, shape->rank,
                           shape->sizes, error));
    run->x_row_size = tensor_shape_bytes(shape, 1);
    return job->operation.shape(job->operation.args, &run->x, run->outputs, error);
}

/* A tensor that was copied without its other files still has a layout, but no more to pass on. */
static bool has_all_files(const struct run *run)
{
    const struct tensor_input *input = run->job->input;
    const struct observer *observer = run->job->observer;

    if (!tensor_input_is_stack(input))
        return false;
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        if (tensor_input_has(input, file) && access(tensor_input_path(input, file), F_OK) != 0) {
            observer->warn(observer->context, tensor_input_path(input, file),
                           "it is missing, so the result gets no sidecar");
            return false;
        }
    }
    return true;
}

/* Where the pixels move, what describes their places no longer holds. Labels do. */
static void drop_stale_arrays(const struct run *run, struct array_set *arrays)
{
    const struct observer *observer = run->job->observer;
    int kept = 1;

    for (int i = 1; i < arrays->count; i++) {
        char text[200];

        if (strcmp(arrays->at[i].name, LABELS_ARRAY) == 0) {
            arrays->at[kept++] = arrays->at[i];
            continue;
        }
        snprintf(text, sizeof text, "the result leaves out its %.64s, which would not fit it",
                 arrays->at[i].name);
        observer->warn(observer->context, run->job->input->name, text);
    }
    arrays->count = kept;
}

static enum imgpre_status name_stack(struct run *run, int index, struct imgpre_error *error)
{
    const struct tensor_output *output = &run->job->outputs[index];
    const struct imgpre_tensor *tensor = &run->outputs[index];
    struct array_set *arrays = &run->arrays[index];
    struct stack *stack = &run->stacks[index];

    stack->is_bare = index > 0 || !has_all_files(run);
    arrays->count = 1;
    if (index == 0 && (!stack->is_bare || run->job->input->file.format == TENSOR_SAFETENSORS))
        TRY(tensor_input_arrays(run->job->input, arrays, error));
    if (run->job->move)
        drop_stale_arrays(run, arrays);
    arrays->at[0] = (struct named_array){ .name = output->key ? output->key : IMAGES_ARRAY,
                                          .shape = { tensor->dtype, tensor->rank } };
    memcpy(arrays->at[0].shape.sizes, tensor->shape, sizeof arrays->at[0].shape.sizes);
    if (!output->path)
        return IMGPRE_OK;

    TRY(stack_init(stack, output->path, output->format, error));
    for (int i = 0; i < arrays->count; i++)
        TRY(stack_declare(stack, &arrays->at[i], error));
    return IMGPRE_OK;
}

static enum imgpre_status check_path(struct run *run, int index, enum stack_file file,
                                     struct imgpre_error *error)
{
    const char *path = stack_path(&run->stacks[index], file);

    for (int later = index + 1; later < run->job->operation.output_count; later++) {
        if (is_wanted(run, later) && is_same_place(path, run->job->outputs[later].path))
            return fail(error, IMGPRE_ERR_ARGUMENT, "two outputs would both be written to %s",
                        path);
    }
    /* x.npy and x.raw share x.labels.npy and its like, which get what they have. */
    for (enum stack_file own = 0; own < STACK_MANIFEST && file != STACK_TENSOR; own++) {
        if (tensor_input_has(run->job->input, own) &&
            is_same_place(path, tensor_input_path(run->job->input, own)))
            return IMGPRE_OK;
    }
    return guard_check(&run->guard, path, error);
}

static enum imgpre_status name_outputs(struct run *run, struct imgpre_error *error)
{
    tensor_input_protect(run->job->input, &run->guard);
    for (const struct chain_file *file = run->job->chain->files; file; file = file->next)
        guard_add(&run->guard, file->path);

    for (int i = 0; i < run->job->operation.output_count; i++) {
        TRY(name_stack(run, i, error));
        for (enum stack_file file = 0; file < STACK_FILES && is_wanted(run, i); file++) {
            if (stack_has(&run->stacks[i], file))
                TRY(check_path(run, i, file, error));
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status process_samples(struct run *run, void *samples, int64_t first,
                                          int64_t count, struct imgpre_error *error)
{
    const struct file_operator *operation = &run->job->operation;
    struct imgpre_executor executor;

    run->x.data = samples;
    run->x.shape[0] = count;
    if (operation->works_in_place)
        run->outputs[0].data = samples;
    for (int i = 0; i < operation->output_count; i++)
        run->outputs[i].shape[0] = count;
    TRY(operation->prepare(operation->args, &run->x, run->outputs, run->job->options->jobs,
                           &executor, error));

    buffer_clear(&run->workspace);
    if (executor.workspace_size && !buffer_extend(&run->workspace, executor.workspace_size))
        return fail_memory(error);
    imgpre_execute(&executor, run->workspace.data);
    for (int i = 0; i < operation->output_count; i++) {
        if (is_wanted(run, i))
            TRY(stack_write(&run->stacks[i], &run->places[i], run->arrays[i].at[0].name, first,
                            count, run->outputs[i].data, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status process_file(struct run *run, struct imgpre_error *error)
{
    const struct tensor_job *job = run->job;
    size_t rows = (size_t)job->input->file.shape.sizes[0];
    size_t largest_row = max_size(run->x_row_size, 1);
    bool has_bytes_to_write = false;

    for (int i = 0; i < job->operation.output_count; i++) {
        largest_row = max_size(largest_row, row_size(run, i));
        has_bytes_to_write |= is_wanted(run, i) && row_size(run, i) > 0;
    }
    if (rows == 0 || !has_bytes_to_write)
        return IMGPRE_OK;

    /* A read may bring more samples than it is wise to enlarge at once. */
    size_t bytes = (size_t)job->options->jobs * BYTES_PER_THREAD;
    size_t per_call = min_size(max_size(bytes / largest_row, 1), rows);
    size_t per_read =
        min_size(tensor_file_batch(&job->input->file, per_call * run->x_row_size), rows);
    uint8_t *samples = arena_alloc(&run->arena, per_read, run->x_row_size);

    if (!samples)
        return fail_memory(error);
    for (int i = job->operation.works_in_place; i < job->operation.output_count; i++) {
        run->outputs[i].data = arena_alloc(&run->arena, per_call, row_size(run, i));
        if (!run->outputs[i].data)
            return fail_memory(error);
    }

    for (size_t first = 0; first < rows; first += per_read) {
        size_t count = min_size(per_read, rows - first);

        TRY(tensor_input_read(job->input, (int64_t)first, (int64_t)count, samples, error));
        for (size_t done = 0; done < count; done += per_call)
            TRY(process_samples(run, samples + done * run->x_row_size, (int64_t)(first + done),
                                (int64_t)min_size(per_call, count - done), error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status publish(struct run *run, struct imgpre_error *error)
{
    const struct tensor_job *job = run->job;
    struct sidecar sidecar = job->input->sidecar;

    buffer_printf(&run->recipe, "%s | %s", sidecar.recipe ? sidecar.recipe : "", job->recipe);
    TRY(buffer_status(&run->recipe, error));
    sidecar.recipe = buffer_text(&run->recipe);
    if (job->chain->files)
        sidecar.fingerprint = hash_mix(sidecar.fingerprint) ^ job->chain->fingerprint;
    if (job->groups)
        sidecar.groups = job->groups;

    /* The result comes last: where it is new, so are the others. */
    for (int i = job->operation.output_count; i-- > 0;) {
        if (is_wanted(run, i))
            TRY(stack_publish(&run->stacks[i], &sidecar, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status run_job(struct run *run, struct imgpre_error *error)
{
    const struct tensor_job *job = run->job;

    TRY(describe_tensors(run, error));
    TRY(name_outputs(run, error));
    for (int i = 0; i < job->operation.output_count; i++) {
        if (!is_wanted(run, i))
            continue;
        if (job->options->dry_run) {
            job->observer->planned(job->observer->context, job->input->name, job->outputs[i].path);
            continue;
        }
        TRY(stack_open(&run->stacks[i], job->options->sync ? OUTPUT_SYNC : 0, error));
        TRY(stack_adopt(&run->stacks[i], job->input, &run->arrays[i], job->move, &run->places[i],
                        error));
    }
    if (job->options->dry_run)
        return IMGPRE_OK;
    TRY(process_file(run, error));
    return publish(run, error);
}

enum imgpre_status tensor_job_run(const struct tensor_job *job, struct imgpre_error *error)
{
    struct run run = { .job = job };
    enum imgpre_status status = run_job(&run, error);

    for (int i = 0; i < MAX_OPERATOR_OUTPUTS; i++)
        stack_close(&run.stacks[i]);
    guard_free(&run.guard);
    arena_free(&run.arena);
    buffer_free(&run.workspace);
    buffer_free(&run.recipe);
    return status;
}
