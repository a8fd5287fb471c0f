#include "jobs/untensorize/untensorize.h"

#include <pthread.h>
#include <string.h>

#include "base/hash.h"
#include "jobs/output/image_file.h"
#include "jobs/write/folder.h"

/* Each read of a file in Fortran order crosses all of it, so the threads share large ones. */
struct shared_samples {
    pthread_mutex_t lock;
    const struct listed_tensor *tensor;
    int64_t first, count;
    struct buffer data;
};

struct untensorize_job {
    const struct tensor_list *list;
    const struct encoding *encoding;
    bool into_folder;
    struct shared_samples shared;
};

static enum imgpre_status hold_sample(struct shared_samples *shared,
                                      const struct listed_tensor *tensor,
                                      const struct tensor_file *file, int64_t row, size_t size,
                                      struct imgpre_error *error)
{
    int64_t batch = tensor_file_batch(file, 0);

    if (shared->tensor == tensor && row >= shared->first && row < shared->first + shared->count)
        return IMGPRE_OK;
    shared->tensor = NULL;
    shared->first = row - row % batch;
    shared->count = (int64_t)min_size(batch, file->shape.sizes[0] - shared->first);
    buffer_clear(&shared->data);
    if (!buffer_extend(&shared->data, (size_t)shared->count * size))
        return fail_memory(error);
    TRY(tensor_file_read(file, shared->first, shared->count, shared->data.data, error));
    shared->tensor = tensor;
    return IMGPRE_OK;
}

/* Into task->data. */
static enum imgpre_status read_sample(struct untensorize_job *job, struct task *task,
                                      const struct listed_tensor *tensor, int64_t row)
{
    struct shared_samples *shared = &job->shared;
    struct tensor_file file = tensor->file;
    size_t size = tensor_shape_bytes(&file.shape, 1);
    void *sample = buffer_extend(&task->data, size);

    if (!sample)
        return fail_memory(&task->error);
    file.source = task->source;
    if (tensor->piped.data)
        source_open_memory(file.source, tensor->piped.data, tensor->piped.size);
    else
        TRY(source_open_path(file.source,
                             strcmp(tensor->path, "-") == 0 ? "/dev/stdin" : tensor->path,
                             &task->error));
    if (!file.is_fortran_order)
        return tensor_file_read(&file, row, 1, sample, &task->error);

    pthread_mutex_lock(&shared->lock);

    enum imgpre_status status = hold_sample(shared, tensor, &file, row, size, &task->error);

    if (status == IMGPRE_OK)
        memcpy(sample, (const char *)shared->data.data + (size_t)(row - shared->first) * size,
               size);
    pthread_mutex_unlock(&shared->lock);
    return status;
}

static const char *only_path(const struct batch *batch)
{
    return batch->options->output ? batch->options->output : "-";
}

static enum imgpre_status encode_image(const struct untensorize_job *job, struct task *task,
                                       const struct image *image)
{
    struct runner *runner = job->list->runner;
    const struct imgpre_chain *chain = runner->batch->chain;
    struct encoding encoding = *job->encoding;

    if (job->into_folder) {
        TRY(worker_open_image(task->worker, chain, image, &task->error));
        return make_encoded(&encoding, task);
    }

    enum imgpre_status status = write_image_file(only_path(runner->batch), image, chain, &encoding,
                                                 runner_output_flags(runner), &task->error);

    task->stops_run = status == IMGPRE_ERR_IO;
    return status;
}

static enum imgpre_status restore_row(struct untensorize_job *job, struct task *task,
                                      struct arena *arena)
{
    size_t item = job->list->runner->batch->selection.order[task->position];
    const struct listed_tensor *tensor = tensor_list_find(job->list, item);
    struct image image;
    bool is_clipped;

    if (tensor->problem)
        return fail(&task->error, IMGPRE_ERR_DATA, "%s", tensor->problem);
    if (tensor->is_mask && !tensor->how.stretches && job->encoding->format->is_lossy)
        return fail(&task->error, IMGPRE_ERR_SHAPE, "%s would mix the labels of a mask; write png",
                    job->encoding->format->title);
    TRY(sample_add_result(&task->sample, "", matrix_identity(), &task->error));
    if (task->skipped)
        return IMGPRE_OK;
    TRY(read_sample(job, task, tensor, (int64_t)(item - tensor->first_item)));
    TRY(restore_sample(&tensor->how, task->data.data, arena, &image, &is_clipped, &task->error));

    if (tensor->how.stretches && !job->list->options->stretch)
        warnings_add(&task->notices,
                     "group norm cannot be undone, so each image is stretched from its "
                     "lowest value to its highest");
    else if (is_clipped)
        warnings_add(&task->notices,
                     "many values lie outside black to white and are clipped; type the "
                     "tensor's --preset, --mean and --std, or --divide; or add --stretch");
    if (image.shape.picture_channels && strcmp(job->encoding->format->name, "tiff") == 0)
        warnings_add(&task->notices,
                     "the last channel is written as a band; if it is alpha, -f png says so");
    return encode_image(job, task, &image);
}

static enum imgpre_status make(void *context, struct task *task)
{
    struct arena arena = { 0 };
    enum imgpre_status status = restore_row(context, task, &arena);

    arena_free(&arena);
    return status;
}

static enum imgpre_status write_into_folder(struct untensorize_job *job, struct imgpre_error *error)
{
    const struct tensor_list *list = job->list;
    const struct write_options *options = &job->encoding->options;
    uint64_t choices = (uint64_t)options->compression | (uint64_t)options->subsampling << 8 |
                       (uint64_t)options->is_progressive << 16;
    uint64_t fingerprint = hash_mix(list->fingerprint + (uint64_t)options->quality) + choices;
    const struct folder folder = { .runner = list->runner,
                                   .extension = job->encoding->extension,
                                   .sidecar = { .recipe = "untensorize",
                                                .fingerprint = fingerprint },
                                   .make = make,
                                   .context = job };
    struct buffer recipe_path = { 0 };

    /* A folder of tensors needs its own recipe, to be read again. */
    buffer_printf(&recipe_path, "%s/" FOLDER_SIDECAR, list->runner->batch->options->output);

    enum imgpre_status status = buffer_status(&recipe_path, error);

    if (status == IMGPRE_OK)
        status = runner_protect(list->runner, buffer_text(&recipe_path), error);
    buffer_free(&recipe_path);
    return status == IMGPRE_OK ? folder_write(&folder, error) : status;
}

static enum imgpre_status write_only_image(struct untensorize_job *job, struct imgpre_error *error)
{
    struct runner *runner = job->list->runner;
    struct batch *batch = runner->batch;

    TRY(runner_protect(runner, only_path(batch), error));
    if (batch->options->dry_run)
        return batch_tell_plan(batch, only_path(batch), error);
    return runner_run(runner, &(struct job){ .context = job, .process = make }, error);
}

enum imgpre_status untensorize(const struct tensor_list *list, const struct encoding *encoding,
                               bool into_folder, struct imgpre_error *error)
{
    struct untensorize_job job = { .list = list,
                                   .encoding = encoding,
                                   .into_folder = into_folder,
                                   .shared.lock = PTHREAD_MUTEX_INITIALIZER };
    enum imgpre_status status =
        into_folder ? write_into_folder(&job, error) : write_only_image(&job, error);

    pthread_mutex_destroy(&job.shared.lock);
    buffer_free(&job.shared.data);
    return status;
}
