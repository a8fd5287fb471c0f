#include "jobs/write/one_file.h"

#include <sys/stat.h>

struct one_file {
    struct runner *runner;
    const struct file_format *format;
    const char *path;
    bool is_kept;
    struct output output;
};

static struct encoding choose_encoding(const struct one_file *job, struct task *task)
{
    struct encoding encoding = job->format->image;
    bool is_float = worker_plan(task->worker)->shape.type == SAMPLE_F32;

    if (!encoding.format)
        encoding.format = image_format_by_extension(is_float ? "npy" : "png", &encoding.extension);
    return encoding;
}

static enum imgpre_status write_image(void *context, struct task *task)
{
    struct one_file *job = context;
    struct output *output = &job->output;
    struct encoding encoding = choose_encoding(job, task);

    TRY(encode_plan(task->worker, &encoding));

    enum imgpre_status status =
        output_open(output, job->path, runner_output_flags(job->runner), &task->error);

    task->stops_run = status != IMGPRE_OK;
    TRY(status);
    status = encode_run(task->worker, &encoding, &output->sink);
    task->stops_run = output->sink.write_errno != 0;
    return task->stops_run ? output_fail(output, output->sink.write_errno, &task->error) : status;
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct one_file *job = context;
    const struct batch *batch = job->runner->batch;

    task->skipped = job->is_kept;
    if (task->skipped && !batch->options->manifest)
        return IMGPRE_OK;
    TRY(task_make_results(task, batch, write_image, job));
    if (task->sample.result_count > 0)
        sample_result(&task->sample, 0)->output = job->path;
    return IMGPRE_OK;
}

static enum imgpre_status publish(void *context, struct task *task)
{
    return output_publish(&((struct one_file *)context)->output, &task->error);
}

/* No output is empty; a power loss without --sync can leave one that is. */
static bool has_contents(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && file.st_size > 0;
}

enum imgpre_status write_one_file(struct runner *runner, const struct file_format *format,
                                  struct imgpre_error *error)
{
    struct batch *batch = runner->batch;
    const struct batch_options *options = batch->options;
    struct one_file job = { .runner = runner,
                            .format = format,
                            .path = options->output ? options->output : "-" };

    TRY(runner_protect(runner, job.path, error));
    job.is_kept = options->resume && has_contents(job.path);
    if (job.is_kept)
        batch->observer->warn(batch->observer->context, job.path,
                              "it is kept, although a lone file records no recipe; drop --resume "
                              "to replace it");
    if (options->dry_run)
        return batch_tell_plan(batch, job.path, error);

    enum imgpre_status status = runner_run(
        runner, &(struct job){ .context = &job, .process = process, .store = publish }, error);

    output_discard(&job.output);
    return status;
}
