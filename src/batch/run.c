/* batch_run: a job in the loop, with the labels, verdicts and reports that all jobs share. */
#include <stdio.h>

#include "batch/batch.h"
#include "batch/frame_feed.h"
#include "batch/loop.h"
#include "batch/notice_log.h"
#include "items/frames.h"

/* Up to this many items go one at a time, each split between all the threads, if there are more. */
enum { FEW_ITEMS = 3 };

struct pass {
    struct batch *batch;
    const struct job *job;
    struct notice_log notices;
    struct member_cursor cursor;
    struct frame_feed feed;
    struct arena scratch;
};

static enum imgpre_status fetch(void *context, size_t index, struct task *task,
                                struct buffer *bytes)
{
    struct pass *pass = context;
    struct batch *batch = pass->batch;

    task->position = batch->selection.first + index;
    if (pass->job->fetch)
        return pass->job->fetch(pass->job->context, task, bytes);
    if (!batch_is_stream(batch)) {
        task->item = *batch_item(batch, task->position);
        frame_feed_from_cursor(&pass->feed, &pass->cursor, task, bytes);
        return IMGPRE_OK;
    }
    TRY(frame_feed_from_stream(&pass->feed, &batch->list, task, bytes));
    if (task->item.name)
        batch->stream_hash =
            batch_hash_item(batch, batch->stream_hash, &task->item, &pass->scratch);
    return IMGPRE_OK;
}

static void note_blemish(struct task *task)
{
    /* Of bands, the reader's own warning gives the number. */
    bool lacks_images = task->dropped.pages || task->dropped.frames;
    const char *blemish = worker_blemish(task->worker);

    if (lacks_images)
        snprintf(task->warning, sizeof task->warning, "%s%s", dropped_text(task->dropped),
                 advice_on_dropped(task->dropped, worker_format(task->worker)));
    else if (blemish[0])
        snprintf(task->warning, sizeof task->warning, "%s", blemish);
}

enum imgpre_status batch_process(const struct batch *batch, const struct job *job,
                                 struct task *task)
{
    struct spool *spool = &task->sample.spool;

    TRY(batch_find_label(batch, &task->item, &task->texts, &task->label, &task->error));
    sample_open(&task->sample, batch->spool_folder);

    enum imgpre_status status = job->process(job->context, task);

    task->is_passed_over = status != IMGPRE_OK && worker_plan(task->worker)->is_passed_over;
    worker_plan(task->worker)->is_passed_over = false;
    if (status == IMGPRE_OK)
        status = spool_finish(spool, &task->error);
    if (status == IMGPRE_OK && worker_is_open(task->worker))
        note_blemish(task);
    if (!spool->sink.write_errno)
        return status;
    task->stops_run = true;
    return fail_errno(&task->error, spool->sink.write_errno, batch->spool_folder);
}

static enum imgpre_status process(void *context, struct task *task)
{
    const struct pass *pass = context;

    return batch_process(pass->batch, pass->job, task);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct pass *pass = context;
    struct batch *batch = pass->batch;

    /* Neither is a verdict on the file, so it must not be left out as if it were bad. */
    if (task->status == IMGPRE_ERR_MEMORY)
        return fail(&task->error, IMGPRE_ERR_MEMORY,
                    "%.700s: out of memory; allow more, or leave such images out with --max-pixels",
                    task->item.name);
    if (task->status != IMGPRE_OK && task->item.member)
        TRY(member_check_archive(task->item.member, &task->error));
    if (task->status != IMGPRE_OK && task->stops_run)
        return task->status;
    if (pass->job->commit)
        TRY(pass->job->commit(pass->job->context, task));

    if (task->is_passed_over)
        batch->tally.passed_over++;
    else if (task->status != IMGPRE_OK)
        batch->tally.failed++;
    else if (task->skipped)
        batch->tally.skipped++;
    else
        batch->tally.done++;
    annotator_count(&batch->annotator, task);
    for (int i = 0; i < MAX_WARNINGS && task->status == IMGPRE_OK; i++) {
        if (notice_log_add(&pass->notices, task->notices.texts[i]))
            batch->observer->warn(batch->observer->context, NULL, task->notices.texts[i]);
    }
    batch->observer->finished(batch->observer->context, task, &batch->tally);

    if (task->status != IMGPRE_OK && !task->is_passed_over && batch->options->strict)
        return fail(&task->error, IMGPRE_ERR_DATA, "--strict stops at the first bad item");
    return IMGPRE_OK;
}

static enum imgpre_status store(void *context, struct task *task)
{
    const struct job *job = ((const struct pass *)context)->job;

    return job->store ? job->store(job->context, task) : IMGPRE_OK;
}

static bool splits_items(const struct batch *batch)
{
    size_t count = batch->tally.total;
    /* Cutouts come one after another, and are mostly too small to share. */
    size_t few = batch->chain->cut_count ? 1 : FEW_ITEMS;

    return count <= few && count < (size_t)batch->options->jobs;
}

enum imgpre_status batch_run(struct batch *batch, const struct job *job, struct imgpre_error *error)
{
    struct pass pass = { .batch = batch, .job = job };
    const struct loop loop = { .job = { &pass, job->state_size, process, commit, store },
                               .count = batch->tally.total,
                               .threads = batch->options->jobs,
                               .splits_items = splits_items(batch),
                               .fetch = fetch,
                               .in_turn =
                                   job->fetch || batch_is_stream(batch) || batch->list.compressed };
    enum imgpre_status status = loop_run(&loop, error);

    member_cursor_close(&pass.cursor);
    frame_feed_close(&pass.feed);
    arena_free(&pass.scratch);
    TRY(status);
    return batch_report(batch, error);
}
