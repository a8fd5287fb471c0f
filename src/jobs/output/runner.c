#include "jobs/output/runner.h"

#include <stdlib.h>

#include "base/path.h"
#include "io/file_id.h"
#include "jobs/output/manifest.h"
#include "jobs/output/own_outputs.h"
#include "jobs/output/side_outputs.h"
#include "jobs/output/stale.h"

static void guard_companions(struct runner *runner, const char *image_path)
{
    const struct companion_rules *rules = &runner->batch->list.rules;
    char path[PATH_MAX];

    for (int i = 0; i < rules->count; i++) {
        if (companion_find_beside(image_path, rules->endings[i], path))
            guard_add(&runner->guard, path);
    }
}

static void fill_guard(struct runner *runner)
{
    const struct batch *batch = runner->batch;
    const struct batch_options *options = batch->options;
    const struct annotation_set *annotations = &batch->annotator.set;
    const char *const *archives = batch->list.archives.data;

    for (size_t i = 0; i < batch->list.count; i++) {
        const struct item *item = item_list_at(&batch->list, i);

        if (!item->member)
            guard_add(&runner->guard, item->path ? item->path : "-");
        if (item->path)
            guard_companions(runner, item->path);
    }
    for (size_t i = 0; i < batch->list.archives.size / sizeof *archives; i++)
        guard_add(&runner->guard, archives[i]);
    if (batch_is_stream(batch))
        guard_add(&runner->guard, "-");
    for (const struct chain_file *file = batch->chain->files; file; file = file->next)
        guard_add(&runner->guard, file->path);
    guard_add(&runner->guard, options->files_from);
    guard_add(&runner->guard, options->labels);
    guard_add(&runner->guard, options->classes);
    guard_add(&runner->guard, options->companions.mask_map);
    guard_add(&runner->guard, options->companions.masks);
    for (size_t i = 0; i < batch->masks.partners.files.count; i++)
        guard_add(&runner->guard, item_list_at(&batch->masks.partners.files, i)->path);
    guard_add(&runner->guard, options->annotations.input);
    guard_add(&runner->guard, annotations->archive);
    guard_add(&runner->guard, annotations->classes.path);
    for (size_t i = 0; i < annotations->folder.partners.files.count; i++)
        guard_add(&runner->guard, item_list_at(&annotations->folder.partners.files, i)->path);
    runner->guard_is_filled = true;
}

enum imgpre_status runner_open(struct runner *runner, uint64_t folder_recipe,
                               struct imgpre_error *error)
{
    TRY(batch_find(runner->batch, error));
    TRY(own_outputs_sift(runner->batch, folder_recipe, error));
    return batch_select(runner->batch, error);
}

void runner_close(struct runner *runner)
{
    output_discard(&runner->manifest);
    guard_free(&runner->guard);
}

enum imgpre_status runner_protect_inputs(struct runner *runner, const char *path,
                                         struct imgpre_error *error)
{
    /* Most runs replace nothing, and so need not look at every input twice. */
    if (file_id_at(path).inode == 0)
        return IMGPRE_OK;
    if (!runner->guard_is_filled)
        fill_guard(runner);
    return guard_check(&runner->guard, path, error);
}

static enum imgpre_status path_for_part(const struct runner *runner, const char *typed,
                                        struct buffer *path, struct imgpre_error *error)
{
    part_path(path, typed,
              output_is_stream(typed) ? (struct part){ 0 } : runner->batch->options->part);
    return buffer_status(path, error);
}

enum imgpre_status runner_protect_manifest(const struct runner *runner, const char *path,
                                           struct imgpre_error *error)
{
    const struct batch_options *options = runner->batch->options;
    struct buffer manifest = { 0 };

    /* This spares the file system a question for each of a million images. */
    if (!options->manifest || strcmp(path_extension(path), path_extension(options->manifest)) != 0)
        return IMGPRE_OK;

    enum imgpre_status status = runner_manifest_path(runner, &manifest, error);

    if (status == IMGPRE_OK && is_same_place(path, buffer_text(&manifest)))
        status = fail(error, IMGPRE_ERR_ARGUMENT,
                      "%s: --manifest and an output would go to the same place; name another file",
                      path);
    buffer_free(&manifest);
    return status;
}

enum imgpre_status runner_protect(struct runner *runner, const char *path,
                                  struct imgpre_error *error)
{
    TRY(runner_protect_manifest(runner, path, error));
    return runner_protect_inputs(runner, path, error);
}

enum imgpre_status runner_output_path(const struct runner *runner, struct buffer *path,
                                      struct imgpre_error *error)
{
    return path_for_part(
        runner, runner->batch->options->output ? runner->batch->options->output : "-", path, error);
}

enum imgpre_status runner_manifest_path(const struct runner *runner, struct buffer *path,
                                        struct imgpre_error *error)
{
    return path_for_part(runner, runner->batch->options->manifest, path, error);
}

unsigned runner_output_flags(const struct runner *runner)
{
    return runner->batch->options->sync || runner->batch->options->in_place ? OUTPUT_SYNC : 0;
}

/* Wraps a job, to follow each of its commits with the item's lines and side outputs. */
struct listing {
    struct runner *runner;
    const struct job *job;
    struct buffer lines;
    struct side_outputs sides;
    struct stale_watch stale;
};

static enum imgpre_status process(void *context, struct task *task)
{
    const struct job *job = ((const struct listing *)context)->job;

    return job->process(job->context, task);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct listing *listing = context;
    struct runner *runner = listing->runner;
    struct output *manifests[] = { &runner->manifest, runner->own_manifest };
    struct buffer *lines = &listing->lines;

    TRY(side_outputs_claim(&listing->sides, task));
    if (listing->job->commit)
        TRY(listing->job->commit(listing->job->context, task));
    TRY(side_outputs_commit(&listing->sides, task));
    stale_watch_item(&listing->stale, runner->batch, task);
    runner->manifest_lines += manifest_line_count(task);
    buffer_clear(lines);
    for (size_t i = 0; i < COUNT_OF(manifests); i++) {
        if (!manifests[i] || !manifests[i]->is_open)
            continue;
        if (lines->size == 0)
            manifest_format_lines(lines, task);
        TRY(buffer_status(lines, &task->error));
        TRY(output_write(manifests[i], lines->data, lines->size, &task->error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status store(void *context, struct task *task)
{
    const struct listing *listing = context;
    const struct job *job = listing->job;

    TRY(side_outputs_store(&listing->sides, task));
    return job->store ? job->store(job->context, task) : IMGPRE_OK;
}

static enum imgpre_status protect(void *context, const char *path, struct imgpre_error *error)
{
    return runner_protect(context, path, error);
}

static enum imgpre_status open_manifest(struct runner *runner, struct imgpre_error *error)
{
    struct buffer path = { 0 };
    enum imgpre_status status = runner_manifest_path(runner, &path, error);

    if (status == IMGPRE_OK)
        status = runner_protect_inputs(runner, buffer_text(&path), error);
    if (status == IMGPRE_OK)
        status =
            output_open(&runner->manifest, buffer_text(&path), runner_output_flags(runner), error);
    buffer_free(&path);
    return status;
}

/* The output's own disk has the room for its bytes, and /tmp may be small, or memory. */
static void find_spool_folder(const struct batch *batch, struct buffer *folder)
{
    const struct batch_options *options = batch->options;
    const char *near = options->in_place ? item_list_at(&batch->list, 0)->path : options->output;

    if (!near || output_is_stream(near)) {
        buffer_add_text(folder, temporary_folder());
        return;
    }
    buffer_printf(folder, "%s%s", *near == '/' ? "" : "./", near);
    while (folder->size > 1 && !is_folder(buffer_text(folder)))
        buffer_truncate(folder,
                        max_size((size_t)(path_base(folder->data) - buffer_text(folder)), 2) - 1);
}

enum imgpre_status runner_run(struct runner *runner, const struct job *job,
                              struct imgpre_error *error)
{
    struct batch *batch = runner->batch;
    struct listing listing = { .runner = runner,
                               .job = job,
                               .sides = { batch, runner_output_flags(runner), protect, runner } };
    struct buffer spool_folder = { 0 };

    if (batch->options->manifest)
        TRY(open_manifest(runner, error));
    find_spool_folder(batch, &spool_folder);
    batch->spool_folder = spool_folder.data;

    enum imgpre_status status = buffer_status(&spool_folder, error);

    if (status == IMGPRE_OK)
        status = side_outputs_open(&listing.sides, error);
    if (status == IMGPRE_OK)
        status = batch_run(
            batch, &(struct job){ &listing, job->state_size, process, commit, store }, error);

    bool is_used = batch->tally.done + batch->tally.skipped > 0 || batch->options->part.count;

    if (status == IMGPRE_OK && is_used)
        status = side_outputs_publish(&listing.sides, error);
    side_outputs_close(&listing.sides);
    batch->spool_folder = NULL;
    buffer_free(&spool_folder);
    buffer_free(&listing.lines);
    TRY(status);
    TRY(output_publish(&runner->manifest, error));
    if (is_used)
        return IMGPRE_OK;
    if (batch->tally.passed_over > 0) {
        batch->observer->warn(batch->observer->context, NULL, "select has taken no image");
        return IMGPRE_OK;
    }
    /* A lone item's own message has said it all. */
    return fail(error, IMGPRE_ERR_DATA, "%s",
                batch->tally.failed == 1 ? "" : "none of the inputs could be used");
}
