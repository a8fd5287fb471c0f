#include "jobs/write/tar_job.h"

#include "jobs/output/tar_output.h"
#include "jobs/write/piece_files.h"

struct tar_job {
    struct runner *runner;
    image_maker *make;
    struct encoding encoding;
    struct placement placement;
    struct buffer path;
    struct tar_output tar;
};

static enum imgpre_status process(void *context, struct task *task)
{
    struct tar_job *job = context;

    TRY(task_make_results(task, job->runner->batch, job->make, &job->encoding));
    return piece_files_list(task, &job->placement, TENSOR_NPY);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct tar_job *job = context;

    TRY(placement_claim(&job->placement, task));
    for (size_t i = 0; task->status == IMGPRE_OK && i < piece_file_count(task); i++) {
        const struct piece_file *file = piece_file_at(task, i);
        const struct piece *piece = sample_piece(&task->sample, file->result, file->piece);
        struct span bytes;

        TRY(sample_read(&task->sample, piece, &bytes, &task->error));
        TRY(tar_output_add(&job->tar, file->path, bytes, file->piece > 0, &task->error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status run(struct tar_job *job, struct imgpre_error *error)
{
    struct runner *runner = job->runner;
    struct batch *batch = runner->batch;

    TRY(runner_output_path(runner, &job->path, error));
    TRY(placement_check(&job->placement, error));
    TRY(runner_protect(runner, buffer_text(&job->path), error));
    if (batch->options->dry_run)
        return batch_tell_plan(batch, buffer_text(&job->path), error);

    TRY(tar_output_open(&job->tar, buffer_text(&job->path), runner_output_flags(runner), error));
    TRY(runner_run(runner, &(struct job){ .context = job, .process = process, .commit = commit },
                   error));
    return tar_output_publish(&job->tar, error);
}

enum imgpre_status write_tar(struct runner *runner, const struct file_format *format,
                             struct imgpre_error *error)
{
    struct tar_job job = { .runner = runner,
                           .make = format->keeps_bytes ? make_copy : make_encoded,
                           .encoding = format->image,
                           .placement = { .batch = runner->batch,
                                          .extension = format->extension } };
    enum imgpre_status status = run(&job, error);

    tar_output_discard(&job.tar);
    placement_free(&job.placement);
    buffer_free(&job.path);
    return status;
}
