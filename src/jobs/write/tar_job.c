#include "jobs/write/tar_job.h"

#include "jobs/output/placement.h"
#include "jobs/output/tar_output.h"

struct tar_job {
    struct batch *batch;
    const struct file_format *format;
    struct placement placement;
    struct buffer path;
    struct tar_output tar;
};

static enum imgpre_status process(void *context, struct task *task)
{
    const struct tar_job *job = context;

    TRY(placement_path(&job->placement, &task->item, &task->stored, &task->error));
    TRY(batch_open_image(job->batch, task));

    struct encoding encoding = encoding_for_item(task, &job->format->image);

    return encode_into_task(task, &encoding);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct tar_job *job = context;

    TRY(placement_claim(&job->placement, task));
    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    return tar_output_add(&job->tar, buffer_text(&task->stored), &task->data, &task->error);
}

static enum imgpre_status run(struct tar_job *job, struct imgpre_error *error)
{
    struct batch *batch = job->batch;

    TRY(batch_output_path(batch, &job->path, error));
    TRY(placement_check(&job->placement, error));
    TRY(batch_protect(batch, buffer_text(&job->path), error));
    if (batch->options->dry_run)
        return batch_tell_plan(batch, buffer_text(&job->path), error);

    TRY(tar_output_open(&job->tar, buffer_text(&job->path), batch_output_flags(batch), error));
    TRY(batch_run(batch, &(struct job){ .context = job, .process = process, .commit = commit },
                  error));
    return tar_output_publish(&job->tar, error);
}

enum imgpre_status write_tar(struct batch *batch, const struct file_format *format,
                             struct imgpre_error *error)
{
    struct tar_job job = { .batch = batch,
                           .format = format,
                           .placement = { .batch = batch, .extension = format->extension } };
    enum imgpre_status status = run(&job, error);

    tar_output_discard(&job.tar);
    placement_free(&job.placement);
    buffer_free(&job.path);
    return status;
}
