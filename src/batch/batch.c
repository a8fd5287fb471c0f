#include "batch/batch.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/path.h"
#include "batch/loop.h"
#include "batch/manifest.h"

enum { MOST_NOTICES = 8 };

/* What is wrong with a file that an option names is wrong with the command line. */
static enum imgpre_status as_usage_error(enum imgpre_status status)
{
    return status == IMGPRE_OK || status == IMGPRE_ERR_MEMORY ? status : IMGPRE_ERR_ARGUMENT;
}

static enum imgpre_status settle_labels(struct batch *batch, struct imgpre_error *error)
{
    for (size_t i = 0; i < batch->list.count; i++)
        TRY(labels_note(batch->labels, item_list_at(&batch->list, i)->name, error));
    return labels_settle(batch->labels, error);
}

static enum imgpre_status report_list(const struct batch *batch, struct imgpre_error *error)
{
    size_t others = batch->list.passed_over;
    struct imgpre_error note;

    error_set(&note, "passed over %zu other file%s, with no image's extension", others,
              others == 1 ? "" : "s");
    if (batch->list.count == 0)
        return fail(error, IMGPRE_ERR_DATA, "found no images%s%s", others ? "; " : "",
                    others ? note.message : " in the inputs");
    if (others)
        batch->observer->warn(batch->observer->context, NULL, note.message);
    return IMGPRE_OK;
}

enum imgpre_status batch_open(struct batch *batch, struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;

    if (options->root && !is_folder(options->root))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--root: %s is not a folder", options->root);
    if (options->labels)
        TRY(as_usage_error(labels_open(&batch->labels, options->labels, options->classes, error)));
    TRY(item_list_find(&batch->list, options, batch->observer, error));
    TRY(report_list(batch, error));
    if (batch->labels)
        TRY(as_usage_error(settle_labels(batch, error)));
    TRY(selection_make(&batch->selection, &batch->list, options, error));
    batch->tally.total = batch->selection.count;
    return IMGPRE_OK;
}

void batch_close(struct batch *batch)
{
    output_discard(&batch->manifest);
    guard_free(&batch->guard);
    selection_free(&batch->selection);
    labels_free(batch->labels);
    batch->labels = NULL;
    item_list_free(&batch->list);
}

static void fill_guard(struct batch *batch)
{
    const struct batch_options *options = batch->options;

    for (size_t i = 0; i < batch->list.count; i++) {
        const char *path = item_list_at(&batch->list, i)->path;

        guard_add(&batch->guard, path ? path : "-");
    }
    for (const struct chain_file *file = batch->chain->files; file; file = file->next)
        guard_add(&batch->guard, file->path);
    guard_add(&batch->guard, options->files_from);
    guard_add(&batch->guard, options->labels);
    guard_add(&batch->guard, options->classes);
    batch->guard_is_filled = true;
}

enum imgpre_status batch_protect(struct batch *batch, const char *path, struct imgpre_error *error)
{
    /* Most runs replace nothing, and so need not look at every input twice. */
    if (file_id_at(path).inode == 0)
        return IMGPRE_OK;
    if (!batch->guard_is_filled)
        fill_guard(batch);
    return guard_check(&batch->guard, path, error);
}

void batch_tell_plan(const struct batch *batch, const char *output)
{
    for (size_t i = 0; i < batch->selection.count; i++)
        batch->observer->planned(batch->observer->context,
                                 batch_item(batch, batch->selection.first + i)->name, output);
}

unsigned batch_output_flags(const struct batch *batch)
{
    return batch->options->sync || batch->options->in_place ? OUTPUT_SYNC : 0;
}

uint64_t batch_inputs_hash(const struct batch *batch)
{
    uint64_t hash = 0;

    for (size_t position = 0; position < batch->selection.whole_count; position++) {
        const char *name = batch_item(batch, position)->name;
        int64_t label = -1;

        if (batch->labels && labels_find(batch->labels, name, &label, NULL) != IMGPRE_OK)
            label = -2;
        hash = hash_text(hash + (uint64_t)label, name);
    }
    return hash;
}

enum imgpre_status batch_open_bytes(const struct batch *batch, struct task *task)
{
    return item_open(&batch->list, &task->item, &task->worker->source, &task->error);
}

enum imgpre_status batch_open_image(const struct batch *batch, struct task *task)
{
    struct imgpre_worker *worker = task->worker;

    TRY(batch_open_bytes(batch, task));
    TRY(worker_open(worker, batch->chain, &task->error));
    task->source_size = worker->upright;
    task->transform = worker->plan.transform;
    task->notices[0] = worker->plan.warning;
    return IMGPRE_OK;
}

/* Wraps a command's job in what all have in common. */
struct runner {
    struct batch *batch;
    const struct job *job;
    const char *notices[MOST_NOTICES]; /* those already shown */
    struct buffer line;
};

static enum imgpre_status process(void *context, struct task *task)
{
    const struct runner *runner = context;
    const struct batch *batch = runner->batch;

    task->position += batch->selection.first;
    task->item = *batch_item(batch, task->position);
    if (batch->labels)
        TRY(labels_find(batch->labels, task->item.name, &task->label, &task->error));
    TRY(runner->job->process(runner->job->context, task));

    const struct reader *reader = &task->worker->reader;

    if (task->worker->chain && (reader->warning[0] || reader->info.has_more_pages))
        snprintf(task->warning, sizeof task->warning, "%s",
                 reader->info.has_more_pages ? "it has several pages, and only the first is read"
                                             : reader->warning);
    return IMGPRE_OK;
}

static void show_once(struct runner *runner, const char *notice)
{
    const struct observer *observer = runner->batch->observer;

    for (size_t i = 0; notice && i < MOST_NOTICES && runner->notices[i] != notice; i++) {
        if (!runner->notices[i]) {
            runner->notices[i] = notice;
            observer->warn(observer->context, NULL, notice);
            return;
        }
    }
}

static enum imgpre_status add_to_manifests(struct runner *runner, struct task *task)
{
    struct output *manifests[] = { &runner->batch->manifest, runner->batch->own_manifest };
    struct buffer *line = &runner->line;

    buffer_clear(line);
    for (size_t i = 0; i < COUNT_OF(manifests); i++) {
        if (!manifests[i] || !manifests[i]->is_open)
            continue;
        if (line->size == 0)
            manifest_format_line(line, task);
        TRY(buffer_status(line, &task->error));
        TRY(output_write(manifests[i], line->data, line->size, &task->error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct runner *runner = context;
    struct batch *batch = runner->batch;

    if (task->status != IMGPRE_OK && task->stops_run)
        return task->status;
    if (runner->job->commit)
        TRY(runner->job->commit(runner->job->context, task));

    if (task->status != IMGPRE_OK)
        batch->tally.failed++;
    else if (task->skipped)
        batch->tally.skipped++;
    else
        batch->tally.done++;
    for (int i = 0; i < TASK_NOTICES && task->status == IMGPRE_OK; i++)
        show_once(runner, task->notices[i]);
    batch->observer->finished(batch->observer->context, task, &batch->tally);

    if (task->status != IMGPRE_OK && batch->options->strict)
        return fail(&task->error, IMGPRE_ERR_DATA, "--strict stops at the first bad item");
    return add_to_manifests(runner, task);
}

static enum imgpre_status store(void *context, struct task *task)
{
    const struct job *job = ((const struct runner *)context)->job;

    return job->store ? job->store(job->context, task) : IMGPRE_OK;
}

static enum imgpre_status open_manifest(struct batch *batch, struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;
    struct buffer path = { 0 };

    part_path(&path, options->manifest,
              output_is_stream(options->manifest) ? (struct part){ 0 } : options->part);

    enum imgpre_status status = buffer_status(&path, error);

    if (status == IMGPRE_OK)
        status = batch_protect(batch, buffer_text(&path), error);
    if (status == IMGPRE_OK)
        status =
            output_open(&batch->manifest, buffer_text(&path), batch_output_flags(batch), error);
    buffer_free(&path);
    return status;
}

enum imgpre_status batch_run(struct batch *batch, const struct job *job, struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;
    struct runner runner = { .batch = batch, .job = job };
    const struct loop loop = { .job = { &runner, job->result_size, process, commit, store },
                               .count = batch->selection.count,
                               .threads = options->jobs };

    if (options->manifest)
        TRY(open_manifest(batch, error));

    enum imgpre_status status = loop_run(&loop, error);

    buffer_free(&runner.line);
    TRY(status);
    TRY(output_publish(&batch->manifest, error));
    if (batch->tally.done + batch->tally.skipped > 0 || options->part.count)
        return IMGPRE_OK;
    /* A lone item's own message has said it all. */
    return fail(error, IMGPRE_ERR_DATA, "%s",
                batch->tally.failed == 1 ? "" : "none of the inputs could be used");
}
