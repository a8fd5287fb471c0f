#include "jobs/write/one_file.h"

#include "base/hash.h"
#include "base/path.h"
#include "batch/stamps.h"
#include "jobs/output/record.h"
#include "jobs/write/paged_file.h"

struct one_file {
    struct runner *runner;
    const struct file_format *format;
    const char *path;
    bool is_kept;
    bool has_pages;
    struct paged_file file; /* without pages, only its output is used */
    struct record record;
    struct record_entry entry;
};

static struct encoding choose_encoding(const struct one_file *job, struct task *task)
{
    struct encoding encoding = job->format->image;
    struct shape shape = worker_plan(task->worker)->shape;
    bool is_array = shape.type == SAMPLE_F32 || (shape_has_bands(shape) && !shape.picture_channels);

    if (!encoding.format)
        encoding.format = image_format_by_extension(is_array ? "npy" : "png", &encoding.extension);
    return encoding;
}

static enum imgpre_status write_image(void *context, struct task *task)
{
    struct one_file *job = context;
    struct output *output = &job->file.output;
    struct encoding encoding = choose_encoding(job, task);

    TRY(encode_plan(task->worker, &encoding));

    enum imgpre_status status =
        output_open(output, job->path, runner_output_flags(job->runner), &task->error);

    task->stops_run = status != IMGPRE_OK;
    TRY(status);
    status = encode_run(task->worker, &encoding, &output->sink);
    task->stops_run = output->sink.write_errno != 0;
    return output_blame(output, status, &task->error);
}

static enum imgpre_status make_page(void *context, struct task *task)
{
    const struct one_file *job = context;
    struct encoding encoding = job->format->image;

    return make_encoded(&encoding, task);
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct one_file *job = context;
    const struct batch *batch = job->runner->batch;

    task->skipped = job->is_kept;
    if (task->skipped && !batch_describes_all(batch))
        return IMGPRE_OK;
    TRY(task_make_results(task, batch, job->has_pages ? make_page : write_image, job));
    if (task->sample.result_count > 0)
        sample_result(&task->sample, 0)->output = job->path;
    return IMGPRE_OK;
}

static enum imgpre_status publish(struct one_file *job, struct imgpre_error *error)
{
    const struct batch *batch = job->runner->batch;
    struct output *output = &job->file.output;
    struct record *record = &job->record;

    /* Only --resume is worth a hidden file beside a lone one. An old one must stay true. */
    if (job->is_kept || !(batch->options->resume || record_exists(record)))
        return output_publish(output, error);

    job->entry.size = output->sink.size;
    TRY(record_open(record, error));
    TRY(record_add(
        record, &(struct record_entry){ .stamp = BEING_REPLACED, .name = job->entry.name }, error));
    TRY(output_publish(output, error));
    if (batch->tally.failed == 0)
        TRY(record_add(record, &job->entry, error));
    return record_tidy(record, 1, error);
}

static enum imgpre_status store_image(void *context, struct task *task)
{
    return publish(context, &task->error);
}

static enum imgpre_status commit_page(void *context, struct task *task)
{
    struct one_file *job = context;
    const struct batch *batch = job->runner->batch;

    if (task->status != IMGPRE_OK || task->skipped)
        return IMGPRE_OK;
    if (!job->file.output.is_open)
        TRY(paged_file_open(&job->file, job->path, runner_output_flags(job->runner),
                            batch->selection.count, &task->error));
    return paged_file_add(&job->file, task);
}

static enum imgpre_status write_pages(struct one_file *job, struct imgpre_error *error)
{
    TRY(runner_run(job->runner,
                   &(struct job){ .context = job, .process = process, .commit = commit_page },
                   error));
    if (!job->file.output.is_open)
        return IMGPRE_OK;
    TRY(paged_file_finish(&job->file, error));
    return publish(job, error);
}

static enum imgpre_status describe_origin(struct one_file *job, struct imgpre_error *error)
{
    const struct batch *batch = job->runner->batch;
    struct buffer recipe = { 0 };
    struct stamps stamps;
    enum imgpre_status status = stamps_take(&stamps, batch, STAMP_OWN_PART, error);

    file_format_recipe(&recipe, batch, job->format);
    job->entry = (struct record_entry){
        .recipe = hash_text(batch->chain->fingerprint, buffer_text(&recipe)),
        .stamp = stamps.all,
        .count = 1,
        .name = path_base(job->path),
    };
    if (status == IMGPRE_OK)
        status = buffer_status(&recipe, error);
    buffer_free(&recipe);
    stamps_free(&stamps);
    return status;
}

static enum imgpre_status run(struct one_file *job, struct imgpre_error *error)
{
    struct batch *batch = job->runner->batch;

    TRY(runner_protect(job->runner, job->path, error));
    if (batch->options->dry_run)
        return batch_tell_plan(batch, job->path, error);
    if (!output_is_stream(job->path)) {
        TRY(record_name(&job->record, job->path, error));
        TRY(describe_origin(job, error));
    }
    if (batch->options->resume) {
        TRY(record_read(&job->record, error));
        job->is_kept = record_holds(&job->record, job->entry.recipe, job->entry.stamp);
    }
    if (job->has_pages)
        return write_pages(job, error);
    return runner_run(job->runner,
                      &(struct job){ .context = job, .process = process, .store = store_image },
                      error);
}

enum imgpre_status write_one_file(struct runner *runner, const struct file_format *format,
                                  bool has_pages, struct imgpre_error *error)
{
    const char *output = runner->batch->options->output;
    struct one_file job = {
        .runner = runner, .format = format, .path = output ? output : "-", .has_pages = has_pages
    };

    if (!output_is_stream(job.path) && !has_pages)
        runner->batch->lone_name = path_base(job.path);

    enum imgpre_status status = run(&job, error);

    output_discard(&job.file.output);
    record_close(&job.record);
    return status;
}
