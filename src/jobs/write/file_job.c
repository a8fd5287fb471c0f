#include "jobs/write/file_job.h"

#include "base/path.h"
#include "jobs/stack/stack.h"
#include "jobs/write/folder.h"

struct file_job {
    struct batch *batch;
    const struct file_format *format;
    struct folder *folder; /* NULL for one file */
    const char *path;      /* of that file */
};

struct encoding encoding_for_item(const struct task *task, const struct encoding *typed)
{
    struct encoding encoding = *typed;
    const char *extension = path_extension(task->item.name);

    if (encoding.format)
        return encoding;
    encoding.format = task->worker->reader.format;
    if (!*extension ||
        image_format_by_extension(extension + 1, &encoding.extension) != encoding.format)
        encoding.extension = encoding.format->extensions[0];
    return encoding;
}

enum imgpre_status encode_into_task(struct task *task, const struct encoding *encoding)
{
    struct sink sink = sink_to_memory(&task->data);

    TRY(encode_plan(task->worker, encoding, &task->notices[1]));
    return encode_run(task->worker, encoding, &sink);
}

static struct encoding choose_encoding(const struct file_job *job, const struct task *task)
{
    struct encoding encoding = job->format->image;

    if (job->folder || encoding.format)
        return encoding_for_item(task, &encoding);
    encoding.format = image_format_by_extension(
        task->worker->plan.shape.type == SAMPLE_F32 ? "npy" : "png", &encoding.extension);
    return encoding;
}

static enum imgpre_status open_output(const struct file_job *job, struct task *task,
                                      const char *path)
{
    unsigned flags = batch_output_flags(job->batch) | (job->folder ? OUTPUT_ITEM : 0);
    enum imgpre_status status = output_open(&task->output, path, flags, &task->error);

    task->stops_run = status != IMGPRE_OK;
    return status;
}

static enum imgpre_status write_image(const struct file_job *job, struct task *task,
                                      const char *path)
{
    struct encoding encoding = choose_encoding(job, task);

    if (job->batch->options->in_place && task->worker->reader.info.has_more_frames)
        return fail(&task->error, IMGPRE_ERR_UNSUPPORTED,
                    "--in-place would lose all its frames but the first; write to a folder");
    TRY(encode_plan(task->worker, &encoding, &task->notices[1]));
    TRY(open_output(job, task, path));
    return encode_run(task->worker, &encoding, &task->output.sink);
}

static enum imgpre_status write_tensor(const struct file_job *job, struct task *task,
                                       const char *path)
{
    struct imgpre_result result = worker_result(task->worker);
    struct tensor_header header = {
        .format = job->format->tensor,
        .shape = stack_shape(&result, 1),
        .has_labels = job->batch->labels && job->format->tensor == TENSOR_SAFETENSORS,
    };

    TRY(tensor_header_format(&task->data, &header, &task->error));

    void *sample = buffer_extend(&task->data, result.size);

    if (!sample)
        return fail_memory(&task->error);
    TRY(worker_run_packed(task->worker, sample));
    TRY(open_output(job, task, path));
    TRY(output_write(&task->output, task->data.data, task->data.size, &task->error));
    if (header.has_labels)
        TRY(output_write(&task->output, &task->label, sizeof task->label, &task->error));
    return sink_flush(&task->output.sink, &task->error);
}

static enum imgpre_status write_copy(const struct file_job *job, struct task *task,
                                     const char *path)
{
    struct source *source = &task->worker->source;
    struct span bytes;

    TRY(batch_open_bytes(job->batch, task));
    if (!task->item.member)
        return fail(&task->error, IMGPRE_ERR_UNSUPPORTED, "it is not a tar or zip archive");
    TRY(open_output(job, task, path));
    for (uint64_t done = 0; done < source->size; done += bytes.size) {
        TRY(source_peek(source, done, 1, &bytes, &task->error));
        TRY(output_write(&task->output, bytes.data, bytes.size, &task->error));
    }
    return sink_flush(&task->output.sink, &task->error);
}

/* No output is empty; a power loss without --sync can leave one that is. */
static bool has_contents(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && file.st_size > 0;
}

static enum imgpre_status make_file(const struct file_job *job, struct task *task,
                                    struct buffer *path)
{
    if (job->folder) {
        TRY(folder_place(job->folder, task, path));
    } else {
        buffer_add_text(path, job->path);
        buffer_add_text(&task->stored, job->path);
        TRY(buffer_status(path, &task->error));
        task->skipped = job->batch->options->resume && has_contents(job->path);
    }

    if (job->format->copies)
        return task->skipped ? IMGPRE_OK : write_copy(job, task, buffer_text(path));

    /* A skipped item's line in the manifest is the same as if it had been made now. */
    if (task->skipped && !job->batch->options->manifest)
        return IMGPRE_OK;
    TRY(batch_open_image(job->batch, task));
    if (task->skipped)
        return IMGPRE_OK;
    if (job->batch->chain->tensorize)
        return write_tensor(job, task, buffer_text(path));
    return write_image(job, task, buffer_text(path));
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct buffer path = { 0 };
    enum imgpre_status status = make_file(context, task, &path);

    buffer_free(&path);
    if (task->output.is_open && task->output.sink.write_errno) {
        task->stops_run = true;
        return output_fail(&task->output, task->output.sink.write_errno, &task->error);
    }
    buffer_free(&task->output.pending); /* is empty by now, and tasks may wait in numbers */
    return status;
}

static enum imgpre_status claim_name(void *context, struct task *task)
{
    const struct file_job *job = context;

    return job->folder ? placement_claim(&job->folder->placement, task) : IMGPRE_OK;
}

/* After the commit, so that nothing later than a --strict failure appears. */
static enum imgpre_status publish(void *context, struct task *task)
{
    (void)context;
    return output_publish(&task->output, &task->error);
}

static enum imgpre_status run(struct file_job *job, struct imgpre_error *error)
{
    return batch_run(
        job->batch,
        &(struct job){ .context = job, .process = process, .commit = claim_name, .store = publish },
        error);
}

void file_format_recipe(struct buffer *out, const struct batch *batch,
                        const struct file_format *format)
{
    const struct write_options *options = &format->image.options;

    buffer_add_text(out, buffer_text(&batch->chain->recipe));
    if (format->extension)
        buffer_printf(out, " --format %s", format->extension);
    if (!batch->chain->tensorize)
        buffer_printf(out, " --quality %d --compress %s", options->quality,
                      options->compression == COMPRESS_FAST ? "fast" : "small");
}

enum imgpre_status write_folder(struct batch *batch, const struct file_format *format,
                                struct imgpre_error *error)
{
    struct folder folder = { .batch = batch,
                             .extension = format->extension,
                             .sidecar = sidecar_of_chain(batch->chain),
                             .restores = format->copies };
    struct file_job job = { .batch = batch, .format = format, .folder = &folder };
    struct buffer recipe = { 0 };
    struct buffer classes = { 0 };

    file_format_recipe(&recipe, batch, format);
    folder.sidecar.recipe = format->copies ? "unpack" : buffer_text(&recipe);

    enum imgpre_status status = buffer_status(&recipe, error);

    if (status == IMGPRE_OK)
        status = sidecar_take_labels(&folder.sidecar, batch->labels, &classes, error);
    if (status == IMGPRE_OK)
        status = folder_open(&folder, error);
    if (status == IMGPRE_OK && !batch->options->dry_run)
        status = run(&job, error);
    folder_close(&folder);
    buffer_free(&recipe);
    buffer_free(&classes);
    return status;
}

enum imgpre_status write_one_file(struct batch *batch, const struct file_format *format,
                                  struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;
    struct file_job job = { .batch = batch,
                            .format = format,
                            .path = options->output ? options->output : "-" };

    TRY(batch_protect(batch, job.path, error));
    if (options->resume && has_contents(job.path))
        batch->observer->warn(batch->observer->context, job.path,
                              "it is kept, although a lone file records no recipe; drop --resume "
                              "to replace it");
    if (!options->dry_run)
        return run(&job, error);
    return batch_tell_plan(batch, job.path, error);
}
