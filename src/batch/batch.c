#include "batch/batch.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/path.h"
#include "batch/feed.h"
#include "batch/loop.h"
#include "items/archives/list.h"
#include "jobs/output/manifest.h"

enum { MOST_NOTICES = 8 };

/* What is wrong with a file that an option names is wrong with the command line. */
static enum imgpre_status as_usage_error(enum imgpre_status status)
{
    return status == IMGPRE_OK || status == IMGPRE_ERR_MEMORY ? status : IMGPRE_ERR_ARGUMENT;
}

static bool has_packed_label(const struct labels *labels, const struct member *member)
{
    return member && member->label >= 0 && labels_take_packed(labels);
}

static enum imgpre_status settle_labels(struct batch *batch, struct imgpre_error *error)
{
    struct labels *labels = batch->labels;
    const struct member *first = &batch->list.piped.scan.member;

    if (batch_is_stream(batch) && has_packed_label(labels, first))
        TRY(labels_note_packed(labels, first->label, NULL, error));
    else if (batch_is_stream(batch) && labels_need_list(labels))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--labels dirs needs every class at the start, which a tar stream cannot "
                    "give; add --classes FILE, or name the archive as a file");

    for (size_t i = 0; i < batch->list.count; i++) {
        const struct item *item = item_list_at(&batch->list, i);

        if (has_packed_label(labels, item->member))
            TRY(labels_note_packed(labels, item->member->label, item->member->class_name, error));
        else if (!item->member || !item->member->is_damage)
            TRY(labels_note(labels, item->name, error));
    }
    return labels_settle(labels, error);
}

/* A lost member fails here, as its own cause says more than the lack of a label would. */
static enum imgpre_status find_label(const struct batch *batch, const struct item *item,
                                     int64_t *label, struct imgpre_error *error)
{
    const struct member *member = item->member;

    *label = -1;
    if (member && member->access == MEMBER_LOST)
        return fail(error, IMGPRE_ERR_DATA, "%s", member->problem);
    if (!batch->labels)
        return IMGPRE_OK;
    if (has_packed_label(batch->labels, member))
        return labels_find_packed(batch->labels, member->label, member->class_name, label, error);
    return labels_find(batch->labels, item->name, label, error);
}

static enum imgpre_status report_list(const struct batch *batch, bool is_empty,
                                      struct imgpre_error *error)
{
    size_t others = batch->list.passed_over + batch->list.piped.scan.passed_over;
    struct imgpre_error note;

    error_set(&note, "passed over %zu other file%s, with no image's extension%s", others,
              others == 1 ? "" : "s",
              batch->list.archives_passed_over ? "; an archive is read only if it is named" : "");
    if (is_empty)
        return fail(error, IMGPRE_ERR_DATA, "found no images%s%s", others ? "; " : "",
                    others ? note.message : " in the inputs");
    if (others)
        batch->observer->warn(batch->observer->context, NULL, note.message);
    return IMGPRE_OK;
}

/* An archive that gave nothing but damage must not pass for a mistake in the labels. */
static enum imgpre_status check_list(const struct batch *batch, struct imgpre_error *error)
{
    const struct item_list *list = &batch->list;
    const struct member_scan *stream = &list->piped.scan;
    struct item first = { stream->name, NULL, &stream->member };

    if (batch->options->in_place && (list->archives.size || batch_is_stream(batch)))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--in-place cannot change an archive; write to a folder, or a new --tar");
    if (!batch_is_stream(batch) || !stream->name)
        TRY(report_list(batch, list->count == 0, error));
    if (list->count > 0)
        first = *item_list_at(list, 0);
    if (batch->labels && list->count <= 1 && first.member && first.member->is_damage)
        return fail(error, IMGPRE_ERR_DATA, "%.300s: %s", first.name, first.member->problem);
    return IMGPRE_OK;
}

static void fill_guard(struct batch *batch)
{
    const struct batch_options *options = batch->options;
    const char *const *archives = batch->list.archives.data;

    for (size_t i = 0; i < batch->list.count; i++) {
        const struct item *item = item_list_at(&batch->list, i);

        if (!item->member)
            guard_add(&batch->guard, item->path ? item->path : "-");
    }
    for (size_t i = 0; i < batch->list.archives.size / sizeof *archives; i++)
        guard_add(&batch->guard, archives[i]);
    if (batch_is_stream(batch))
        guard_add(&batch->guard, "-");
    for (const struct chain_file *file = batch->chain->files; file; file = file->next)
        guard_add(&batch->guard, file->path);
    guard_add(&batch->guard, options->files_from);
    guard_add(&batch->guard, options->labels);
    guard_add(&batch->guard, options->classes);
    batch->guard_is_filled = true;
}

enum imgpre_status batch_open(struct batch *batch, struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;

    if (options->root && !is_folder(options->root))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--root: %s is not a folder%s", options->root,
                    archive_path_length(options->root)
                        ? "; to take one folder of an archive, give that path as the input"
                        : "");
    if (options->labels)
        TRY(as_usage_error(labels_open(&batch->labels, options->labels, options->classes, error)));
    TRY(item_list_find(&batch->list, options, batch->observer, error));
    TRY(check_list(batch, error));
    if (batch->labels)
        TRY(as_usage_error(settle_labels(batch, error)));
    TRY(selection_make(&batch->selection, &batch->list, options, error));
    batch->tally.total = batch_is_stream(batch) ? SIZE_MAX : batch->selection.count;
    if (!batch_is_stream(batch))
        return IMGPRE_OK;

    /* A stream's outputs are checked as they come, by all threads, so the guard must be ready. */
    fill_guard(batch);
    return guard_check(&batch->guard, NULL, error);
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

enum imgpre_status batch_protect_inputs(struct batch *batch, const char *path,
                                        struct imgpre_error *error)
{
    /* Most runs replace nothing, and so need not look at every input twice. */
    if (file_id_at(path).inode == 0)
        return IMGPRE_OK;
    if (!batch->guard_is_filled)
        fill_guard(batch);
    return guard_check(&batch->guard, path, error);
}

static enum imgpre_status path_for_part(const struct batch *batch, const char *typed,
                                        struct buffer *path, struct imgpre_error *error)
{
    part_path(path, typed, output_is_stream(typed) ? (struct part){ 0 } : batch->options->part);
    return buffer_status(path, error);
}

enum imgpre_status batch_protect_manifest(const struct batch *batch, const char *path,
                                          struct imgpre_error *error)
{
    const struct batch_options *options = batch->options;
    struct buffer manifest = { 0 };

    /* This spares the file system a question for each of a million images. */
    if (!options->manifest || strcmp(path_extension(path), path_extension(options->manifest)) != 0)
        return IMGPRE_OK;

    enum imgpre_status status = path_for_part(batch, options->manifest, &manifest, error);

    if (status == IMGPRE_OK && is_same_place(path, buffer_text(&manifest)))
        status = fail(error, IMGPRE_ERR_ARGUMENT,
                      "%s: --manifest and an output would go to the same place; name another file",
                      path);
    buffer_free(&manifest);
    return status;
}

enum imgpre_status batch_protect(struct batch *batch, const char *path, struct imgpre_error *error)
{
    TRY(batch_protect_manifest(batch, path, error));
    return batch_protect_inputs(batch, path, error);
}

enum imgpre_status batch_visit(struct batch *batch, item_visitor *visit, void *context,
                               struct imgpre_error *error)
{
    struct piped_input *piped = &batch->list.piped;

    for (size_t i = 0; i < batch->selection.count; i++)
        TRY(visit(context, batch_item(batch, batch->selection.first + i), error));
    while (piped->is_stream) {
        TRY(piped_input_next(piped, error));
        if (!piped->scan.name)
            break;
        TRY(visit(context, &(struct item){ piped->scan.name, NULL, &piped->scan.member }, error));
    }
    return IMGPRE_OK;
}

struct plan_teller {
    const struct observer *observer;
    const char *output;
};

static enum imgpre_status tell_item(void *context, const struct item *item,
                                    struct imgpre_error *error)
{
    const struct plan_teller *teller = context;

    (void)error;
    teller->observer->planned(teller->observer->context, item->name, teller->output);
    return IMGPRE_OK;
}

enum imgpre_status batch_tell_plan(struct batch *batch, const char *output,
                                   struct imgpre_error *error)
{
    return batch_visit(batch, tell_item, &(struct plan_teller){ batch->observer, output }, error);
}

enum imgpre_status batch_output_path(const struct batch *batch, struct buffer *path,
                                     struct imgpre_error *error)
{
    return path_for_part(batch, batch->options->output ? batch->options->output : "-", path, error);
}

bool batch_lacks_manifest(const struct batch *batch)
{
    const char *typed = batch->options->manifest;
    struct buffer path = { 0 };
    bool lacks = typed && (output_is_stream(typed) ||
                           path_for_part(batch, typed, &path, NULL) != IMGPRE_OK ||
                           !is_regular_file(buffer_text(&path)));

    buffer_free(&path);
    return lacks;
}

unsigned batch_output_flags(const struct batch *batch)
{
    return batch->options->sync || batch->options->in_place ? OUTPUT_SYNC : 0;
}

static uint64_t hash_item(const struct batch *batch, uint64_t hash, const struct item *item)
{
    int64_t label = -1;

    if (batch->labels && find_label(batch, item, &label, NULL) != IMGPRE_OK)
        label = -2;
    return hash_text(hash + (uint64_t)label, item->name);
}

uint64_t batch_inputs_hash(const struct batch *batch)
{
    uint64_t hash = batch->stream_hash;

    for (size_t position = 0; position < batch->selection.whole_count; position++)
        hash = hash_item(batch, hash, batch_item(batch, position));
    return hash;
}

enum imgpre_status batch_open_bytes(const struct batch *batch, struct task *task)
{
    struct source *source = &task->worker->source;

    if (!task->is_fed)
        return item_open(&batch->list, &task->item, source, &task->error);
    source_open_memory(source, source->buffer.data, source->buffer.size);
    return IMGPRE_OK;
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
    struct member_cursor cursor;
};

static void take_item(const struct batch *batch, struct task *task)
{
    task->position += batch->selection.first;
    task->item = *batch_item(batch, task->position);
}

static bool needs_fetching(const struct batch *batch)
{
    return batch_is_stream(batch) || batch->list.compressed;
}

static enum imgpre_status fetch(void *context, struct task *task, bool *exists)
{
    struct runner *runner = context;
    struct batch *batch = runner->batch;

    if (!batch_is_stream(batch)) {
        take_item(batch, task);
        feed_from_cursor(&runner->cursor, task);
        return IMGPRE_OK;
    }
    TRY(feed_from_stream(&batch->list.piped, task));
    *exists = task->item.name != NULL;
    if (*exists)
        batch->stream_hash = hash_item(batch, batch->stream_hash, &task->item);
    return IMGPRE_OK;
}

static enum imgpre_status process(void *context, struct task *task)
{
    const struct runner *runner = context;
    const struct batch *batch = runner->batch;

    if (!needs_fetching(batch))
        take_item(batch, task);
    TRY(find_label(batch, &task->item, &task->label, &task->error));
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
    struct buffer path = { 0 };
    enum imgpre_status status = path_for_part(batch, batch->options->manifest, &path, error);

    if (status == IMGPRE_OK)
        status = batch_protect_inputs(batch, buffer_text(&path), error);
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
                               .count = batch->tally.total,
                               .threads = options->jobs,
                               .fetch = needs_fetching(batch) ? fetch : NULL };

    if (options->manifest)
        TRY(open_manifest(batch, error));

    enum imgpre_status status = loop_run(&loop, error);

    buffer_free(&runner.line);
    member_cursor_close(&runner.cursor);
    TRY(status);
    if (batch_is_stream(batch))
        TRY(report_list(batch, false, error));
    TRY(output_publish(&batch->manifest, error));
    if (batch->tally.done + batch->tally.skipped > 0 || options->part.count)
        return IMGPRE_OK;
    /* A lone item's own message has said it all. */
    return fail(error, IMGPRE_ERR_DATA, "%s",
                batch->tally.failed == 1 ? "" : "none of the inputs could be used");
}
