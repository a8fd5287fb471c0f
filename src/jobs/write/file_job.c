#include "jobs/write/file_job.h"

#include "base/number.h"
#include "batch/companion_pieces.h"
#include "chain/losses.h"
#include "jobs/write/folder.h"
#include "jobs/write/paged_file.h"

struct file_job {
    const struct batch *batch;
    struct file_format format;
};

static enum imgpre_status replace_original(const struct file_format *format, struct task *task)
{
    struct encoding encoding = task_own_encoding(task, format->image.options);
    const char *loss = find_loss(task->worker, &encoding);

    if (loss)
        return fail(&task->error, IMGPRE_ERR_UNSUPPORTED,
                    "--in-place would lose %s; write to a folder", loss);
    if (worker_info(task->worker)->is_palette && !task->worker->chain->options.plan.mask)
        warnings_add(&task->notices, "--in-place replaced a palette's indices with their colours; "
                                     "label images need --mask");
    encoding.is_in_place = true;
    if (!format->has_typed_quality && !worker_info(task->worker)->is_lossy &&
        encoding.format->lossless_quality)
        encoding.options.quality = encoding.format->lossless_quality;
    return make_encoded(&encoding, task);
}

static enum imgpre_status make_image(void *context, struct task *task)
{
    struct file_job *job = context;
    const struct batch_options *options = job->batch->options;
    const struct image_format *typed = job->format.image.format;

    if (options->joins_pages && task->item.frame &&
        !format_has_pages(typed ? typed : worker_format(task->worker)))
        return fail(&task->error, IMGPRE_ERR_UNSUPPORTED, "only a TIFF is written with pages; %s",
                    options->in_place ? "write to a folder" : "add -f tiff");
    if (options->in_place)
        return replace_original(&job->format, task);
    return make_encoded(&job->format.image, task);
}

/* The bytes need not be an image's. */
static enum imgpre_status restore_member(const struct batch *batch, struct task *task)
{
    TRY(sample_add_result(&task->sample, "", matrix_identity(), &task->error));
    TRY(task_open_bytes(task, batch));
    if (!task->item.member)
        return fail(&task->error, IMGPRE_ERR_UNSUPPORTED, "it is not a tar or zip archive");
    TRY(sample_copy_file(&task->sample, "", task->source, &task->error));
    return task_copy_companions(task, batch);
}

static enum imgpre_status make(void *context, struct task *task)
{
    struct file_job *job = context;
    const struct batch *batch = job->batch;

    if (job->format.copies)
        return restore_member(batch, task);
    if (job->format.keeps_bytes)
        return task_make_results(task, batch, make_copy, NULL);
    return task_make_results(task, batch, batch->chain->ending ? make_arrays : make_image, job);
}

void file_format_recipe(struct buffer *out, const struct batch *batch,
                        const struct file_format *format)
{
    const struct write_options *options = &format->image.options;

    buffer_add_text(out, buffer_text(&batch->chain->recipe));
    if (format->extension)
        buffer_printf(out, " --format %s", format->extension);
    if (!batch->chain->ending && !format->keeps_bytes)
        buffer_printf(out, " --quality %d --compress %s", options->quality,
                      options->compression == COMPRESS_FAST ? "fast" : "small");
    if (options->subsampling != SUBSAMPLE_420)
        buffer_printf(out, " --subsampling %s", subsampling_names[options->subsampling]);
    if (options->is_progressive)
        buffer_add_text(out, " --progressive");
    if (options->dpi > 0)
        buffer_printf(out, " --dpi %s", number_format(options->dpi).text);
    if (batch->options->keep_metadata)
        buffer_add_text(out, " --keep-metadata");
}

enum imgpre_status open_for_images(struct runner *runner, const struct file_format *format,
                                   struct imgpre_error *error)
{
    struct sidecar sidecar = sidecar_of_chain(runner->batch->chain);
    struct buffer recipe = { 0 };

    file_format_recipe(&recipe, runner->batch, format);
    sidecar.recipe = buffer_text(&recipe);

    enum imgpre_status status = buffer_status(&recipe, error);

    if (status == IMGPRE_OK)
        status = runner_open(runner, sidecar_hash_recipe(&sidecar), error);
    buffer_free(&recipe);
    return status;
}

enum imgpre_status write_folder(struct runner *runner, const struct file_format *format,
                                struct imgpre_error *error)
{
    const struct batch *batch = runner->batch;
    struct file_job job = { batch, *format };
    struct folder folder = { .runner = runner,
                             .extension = format->extension,
                             .tensor = format->tensor,
                             .sidecar = sidecar_of_chain(batch->chain),
                             .restores = format->copies,
                             .make = make,
                             .context = &job };
    struct buffer recipe = { 0 };
    struct buffer classes = { 0 };

    file_format_recipe(&recipe, batch, format);
    folder.sidecar.recipe = format->copies ? "unpack" : buffer_text(&recipe);

    enum imgpre_status status = buffer_status(&recipe, error);

    if (status == IMGPRE_OK)
        status = sidecar_take_labels(&folder.sidecar, batch->labels, &classes, error);
    if (status == IMGPRE_OK)
        status = folder_write(&folder, error);
    buffer_free(&recipe);
    buffer_free(&classes);
    return status;
}
