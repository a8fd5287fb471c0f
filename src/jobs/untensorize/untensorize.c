#include "jobs/untensorize/untensorize.h"

#include <string.h>

#include "base/dtype.h"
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
    struct folder *folder; /* NULL for one file */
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
    size_t size = size_mul(tensor_shape_count(&file.shape, 1), dtype_size(file.shape.dtype));
    void *sample = buffer_extend(&task->data, size);

    if (!sample)
        return fail_memory(&task->error);
    file.source = &task->worker->source;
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

static enum imgpre_status write_sample(struct untensorize_job *job, struct task *task,
                                       struct buffer *path, struct arena *arena)
{
    const struct batch *batch = job->list->batch;
    size_t item = batch->selection.order[task->position];
    const struct listed_tensor *tensor = tensor_list_find(job->list, item);
    struct image image;
    bool is_clipped;

    if (tensor->problem)
        return fail(&task->error, IMGPRE_ERR_DATA, "%s", tensor->problem);
    if (tensor->is_mask && !tensor->how.stretches && job->encoding->format->is_lossy)
        return fail(&task->error, IMGPRE_ERR_SHAPE, "%s would mix the labels of a mask; write png",
                    job->encoding->format->title);
    if (job->folder)
        TRY(folder_place(job->folder, task, path));
    if (task->skipped)
        return IMGPRE_OK;
    TRY(read_sample(job, task, tensor, (int64_t)(item - tensor->first_item)));
    TRY(restore_sample(&tensor->how, task->data.data, arena, &image, &is_clipped, &task->error));

    if (tensor->how.stretches && !job->list->options->stretch)
        task->notices[0] = "group norm cannot be undone, so each image is stretched from its "
                           "lowest value to its highest";
    else if (is_clipped)
        task->notices[0] = "many values lie outside black to white and are clipped; type the "
                           "tensor's --preset, --mean and --std, or --divide; or add --stretch";

    enum imgpre_status status = write_image_file(
        job->folder ? buffer_text(path) : only_path(batch), &image, batch->chain, job->encoding,
        batch_output_flags(batch) | (job->folder ? OUTPUT_ITEM : 0), &task->error);

    task->stops_run = status == IMGPRE_ERR_IO;
    return status;
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct buffer path = { 0 };
    struct arena arena = { 0 };
    enum imgpre_status status = write_sample(context, task, &path, &arena);

    buffer_free(&path);
    arena_free(&arena);
    return status;
}

static enum imgpre_status open_folder(struct folder *folder, struct imgpre_error *error)
{
    struct buffer recipe_path = { 0 };

    /* A folder of tensors needs its own recipe, to be read again. */
    buffer_printf(&recipe_path, "%s/" FOLDER_SIDECAR, folder->batch->options->output);

    enum imgpre_status status = buffer_status(&recipe_path, error);

    if (status == IMGPRE_OK)
        status = batch_protect(folder->batch, buffer_text(&recipe_path), error);
    buffer_free(&recipe_path);
    return status == IMGPRE_OK ? folder_open(folder, error) : status;
}

enum imgpre_status untensorize(const struct tensor_list *list, const struct encoding *encoding,
                               bool into_folder, struct imgpre_error *error)
{
    struct batch *batch = list->batch;
    uint64_t fingerprint = hash_mix(list->fingerprint + (uint64_t)encoding->options.quality) +
                           (uint64_t)encoding->options.compression;
    struct folder folder = { .batch = batch,
                             .extension = encoding->extension,
                             .sidecar = { .recipe = "untensorize", .fingerprint = fingerprint } };
    struct untensorize_job job = { .list = list,
                                   .encoding = encoding,
                                   .folder = into_folder ? &folder : NULL,
                                   .shared.lock = PTHREAD_MUTEX_INITIALIZER };
    enum imgpre_status status =
        into_folder ? open_folder(&folder, error) : batch_protect(batch, only_path(batch), error);

    if (status == IMGPRE_OK && !batch->options->dry_run)
        status = batch_run(batch, &(struct job){ .context = &job, .process = process }, error);
    else if (status == IMGPRE_OK && !into_folder)
        status = batch_tell_plan(batch, only_path(batch), error);
    folder_close(&folder);
    pthread_mutex_destroy(&job.shared.lock);
    buffer_free(&job.shared.data);
    return status;
}
