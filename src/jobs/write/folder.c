#include "jobs/write/folder.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/path.h"
#include "batch/stamps.h"
#include "io/file_id.h"
#include "items/names.h"
#include "jobs/write/folder_record.h"
#include "jobs/write/in_place.h"
#include "jobs/write/output_tree.h"
#include "jobs/write/paged_file.h"
#include "jobs/write/piece_files.h"

struct folder_job {
    struct folder folder;
    struct batch *batch;
    struct placement placement;
    struct output_tree tree;
    struct buffer output; /* the folder, with its slash */
    struct folder_record record;
    struct stamps stamps;
    struct paged_file paged; /* the one whose pages are being committed */
    bool lacks_pages;
    struct name_set swept;
};

static bool has_visible_entry(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry = folder ? readdir(folder) : NULL;

    while (entry && is_hidden_name(entry->d_name))
        entry = readdir(folder);

    bool is_found = entry != NULL;

    if (folder)
        closedir(folder);
    return is_found;
}

/* Protects the inputs, and finds whether any of this run's outputs is already there. */
static enum imgpre_status survey_outputs(struct folder_job *job, struct buffer *path,
                                         bool *any_exist, struct imgpre_error *error)
{
    struct batch *batch = job->batch;
    const struct batch_options *options = batch->options;
    bool can_clash = !options->in_place && is_folder(options->output);

    /* Nothing tells which files a stream will replace. */
    *any_exist = can_clash && batch_is_stream(batch) && has_visible_entry(options->output);
    /* Nor are the names of cutouts known yet. */
    if (batch->chain->cut_count)
        return IMGPRE_OK;
    for (size_t i = 0; i < batch->selection.count && (can_clash || options->manifest); i++) {
        const struct item *item = batch_item(batch, batch->selection.first + i);

        if (placement_path(&job->placement, item, path, error) != IMGPRE_OK) {
            TRY(buffer_status(path, error));
            continue;
        }
        TRY(runner_protect_manifest(job->folder.runner, buffer_text(path), error));
        if (can_clash && file_id_at(buffer_text(path)).inode != 0) {
            *any_exist = true;
            TRY(runner_protect_inputs(job->folder.runner, buffer_text(path), error));
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status open_record(struct folder_job *job, struct buffer *path, bool any_exist,
                                      struct imgpre_error *error)
{
    const struct batch *batch = job->batch;

    if (batch->options->in_place && batch->options->dry_run)
        return IMGPRE_OK;
    if (batch->options->in_place)
        return in_place_open(&job->record.record, batch, sidecar_hash_recipe(&job->folder.sidecar),
                             error);

    placement_start(&job->placement, &job->output);
    placement_start(&job->placement, path);
    buffer_add_text(path, FOLDER_SIDECAR);
    TRY(buffer_status(&job->output, error));
    TRY(buffer_status(path, error));
    TRY(runner_protect_manifest(job->folder.runner, buffer_text(path), error));
    job->record =
        (struct folder_record){ job->folder.runner, job->output.data, job->folder.sidecar };
    if (job->folder.restores)
        return folder_record_retire(&job->record, error);
    TRY(stamps_take(&job->stamps, batch, STAMP_OWN_PART, error));
    return folder_record_open(&job->record, any_exist, error);
}

static bool keeps_record(const struct folder_job *job)
{
    return !job->folder.restores && !job->batch->options->in_place;
}

static enum imgpre_status prepare(struct folder_job *job, struct buffer *path,
                                  struct imgpre_error *error)
{
    const struct batch_options *options = job->batch->options;
    bool any_exist = false;

    TRY(placement_check(&job->placement, error));
    if (!batch_is_stream(job->batch))
        TRY(output_tree_plan(&job->tree, &job->placement, error));
    TRY(survey_outputs(job, path, &any_exist, error));
    if (options->manifest)
        TRY(runner_protect_inputs(job->folder.runner, options->manifest, error));
    TRY(open_record(job, path, any_exist, error));
    return options->dry_run ? placement_tell_plan(&job->placement, error) : IMGPRE_OK;
}

/* Looks at each folder of `path` after its first `start` bytes. */
static enum imgpre_status refuse_links(char *path, size_t start, struct imgpre_error *error)
{
    for (char *slash = strchr(path + start, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat file;

        *slash = '\0';
        if (lstat(path, &file) == 0 && S_ISLNK(file.st_mode))
            return fail(error, IMGPRE_ERR_DATA,
                        "%.400s is a symbolic link, which could lead out of the output folder",
                        path);
        *slash = '/';
    }
    return IMGPRE_OK;
}

static enum imgpre_status place_item(struct folder_job *job, struct task *task, struct buffer *path)
{
    const struct batch_options *options = job->batch->options;
    size_t prefix = placement_start(&job->placement, path);
    uint64_t *stamp = task->state;

    TRY(placement_path(&job->placement, &task->item, path, &task->error));
    if (job->folder.restores)
        TRY(refuse_links(path->data, prefix, &task->error));
    if (options->in_place) {
        task->skipped = in_place_has_changed(&job->record.record, buffer_text(path));
    } else if (keeps_record(job)) {
        *stamp = stamp_of_task(&job->stamps, job->batch, task);
        task->skipped =
            options->resume && folder_record_holds(&job->record, *stamp, buffer_text(path));
    }
    return temporaries_sweep_once(&job->swept, buffer_text(path), &task->error);
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct folder_job *job = context;
    struct buffer path = { 0 };
    enum imgpre_status status = place_item(job, task, &path);

    buffer_free(&path);
    TRY(status);
    /* A skipped item's lines in the manifest are the same as if it had been made now. */
    if (!task->skipped || batch_describes_all(job->batch))
        TRY(job->folder.make(job->folder.context, task));
    TRY(piece_files_list(task, &job->placement, job->folder.tensor));
    /* Copies need no record: their bytes tell. */
    if (job->folder.restores && job->batch->options->resume)
        return piece_files_compare(task, &task->skipped);
    return IMGPRE_OK;
}

/* Only the plain names of listed items were known, and checked, before the run. */
static enum imgpre_status check_names(struct folder_job *job, struct task *task)
{
    for (size_t i = 0; task->status == IMGPRE_OK && i < piece_file_count(task); i++) {
        const struct piece_file *file = piece_file_at(task, i);
        bool was_checked =
            !batch_is_stream(job->batch) && file->piece == 0 && !*file->result->suffix;

        if (!was_checked)
            TRY(runner_protect(job->folder.runner, file->path, &task->error));
        task->status = output_tree_add(&job->tree, file->path, &task->error);
        if (task->status == IMGPRE_ERR_MEMORY)
            return task->status;
    }
    return placement_claim(&job->placement, task);
}

static unsigned output_flags(const struct folder_job *job)
{
    return runner_output_flags(job->folder.runner) | OUTPUT_ITEM;
}

static enum imgpre_status publish(const struct folder_job *job, struct output *output,
                                  struct imgpre_error *error)
{
    if (job->batch->options->in_place)
        TRY(in_place_note(&job->record.record, output, error));
    return output_publish(output, error);
}

static enum imgpre_status note_files(const struct folder_job *job, struct task *task,
                                     uint64_t stamp)
{
    return keeps_record(job) ? folder_record_note(&job->record, task, stamp) : IMGPRE_OK;
}

static bool is_page(const struct folder_job *job, const struct task *task)
{
    return job->batch->options->joins_pages && task->item.frame;
}

/* The last page's task answers for the file. One that lacks a page is not recorded as done. */
static enum imgpre_status publish_pages(struct folder_job *job, struct task *task)
{
    struct output *output = &job->paged.output;
    const uint64_t *stamp = task->state;

    TRY(paged_file_finish(&job->paged, &task->error));

    const struct piece_file file = { .path = sample_keep_text(&task->sample, output->path.data),
                                     .size = output->sink.size };

    buffer_clear(&task->data);
    buffer_add(&task->data, &file, sizeof file);
    TRY(file.path ? buffer_status(&task->data, &task->error) : fail_memory(&task->error));
    TRY(note_files(job, task, BEING_REPLACED));
    TRY(publish(job, output, &task->error));
    return job->lacks_pages ? IMGPRE_OK : note_files(job, task, *stamp);
}

static enum imgpre_status join_page(struct folder_job *job, struct task *task)
{
    const struct batch_options *options = job->batch->options;
    const struct observer *observer = job->batch->observer;
    const struct item_frame *frame = task->item.frame;
    struct paged_file *paged = &job->paged;
    bool is_made = task->status == IMGPRE_OK && !task->skipped;
    bool is_lost = task->status != IMGPRE_OK && (!task->is_passed_over || options->in_place);

    job->lacks_pages = is_lost || (job->lacks_pages && !frame->is_first);
    if (is_made && !paged->output.is_open)
        TRY(paged_file_open(paged, piece_file_at(task, 0)->path, output_flags(job),
                            frame->list->count, &task->error));
    if (is_made)
        TRY(paged_file_add(paged, task));
    if (!frame->is_last || !paged->output.is_open)
        return IMGPRE_OK;
    if (!job->lacks_pages || !(options->in_place || options->strict))
        return publish_pages(job, task);
    if (options->in_place)
        observer->warn(observer->context, frame->file_name,
                       "it is left as it was, since --in-place would lose a page");
    output_discard(&paged->output);
    return IMGPRE_OK;
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct folder_job *job = context;

    TRY(check_names(job, task));
    return is_page(job, task) ? join_page(job, task) : IMGPRE_OK;
}

static enum imgpre_status write_file(const struct folder_job *job, struct task *task,
                                     struct piece_file *file)
{
    struct output output;

    TRY(output_open(&output, file->path, output_flags(job), &task->error));

    enum imgpre_status status = piece_file_write(task, file, job->folder.tensor, &output);

    file->size = output.sink.size;
    if (status == IMGPRE_OK)
        status = publish(job, &output, &task->error);
    output_discard(&output);
    return status;
}

/* After the commit, so that nothing later than a --strict failure appears. */
static enum imgpre_status write_files(void *context, struct task *task)
{
    const struct folder_job *job = context;
    const uint64_t *stamp = task->state;

    if (task->skipped || piece_file_count(task) == 0 || is_page(job, task))
        return IMGPRE_OK;
    TRY(note_files(job, task, BEING_REPLACED));
    for (size_t i = 0; i < piece_file_count(task); i++)
        TRY(write_file(job, task, piece_file_at(task, i)));
    return note_files(job, task, *stamp);
}

static enum imgpre_status run(struct folder_job *job, const struct job *steps,
                              struct imgpre_error *error)
{
    enum imgpre_status status = runner_run(job->folder.runner, steps, error);

    if (job->batch->options->in_place)
        in_place_finish(&job->record.record, status == IMGPRE_OK);
    TRY(status);
    return keeps_record(job) ? folder_record_finish(&job->record, error) : IMGPRE_OK;
}

enum imgpre_status folder_write(const struct folder *folder, struct imgpre_error *error)
{
    struct batch *batch = folder->runner->batch;
    struct folder_job job = { .folder = *folder,
                              .batch = batch,
                              .placement = { batch, batch->options->output, folder->extension } };
    const struct job steps = { .context = &job,
                               .state_size = sizeof(uint64_t),
                               .process = process,
                               .commit = commit,
                               .store = write_files };
    struct buffer path = { 0 };
    enum imgpre_status status = prepare(&job, &path, error);

    buffer_free(&path);
    if (status == IMGPRE_OK && !batch->options->dry_run)
        status = run(&job, &steps, error);
    output_discard(&job.paged.output);
    record_close(&job.record.record);
    stamps_free(&job.stamps);
    buffer_free(&job.output);
    name_set_free(&job.swept);
    placement_free(&job.placement);
    output_tree_free(&job.tree);
    return status;
}
