#include "jobs/write/folder.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/path.h"
#include "io/file_id.h"
#include "items/names.h"
#include "jobs/write/output_tree.h"
#include "jobs/write/piece_files.h"

struct folder_job {
    struct folder folder;
    struct batch *batch;
    struct placement placement;
    struct output_tree tree;
    struct timespec recipe_since; /* outputs older than this are another recipe's */
    pthread_mutex_t lock;         /* guards `swept` */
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

static enum imgpre_status write_recipe(const struct folder_job *job, const char *path,
                                       struct imgpre_error *error)
{
    struct buffer text = { 0 };

    sidecar_format(&text, &job->folder.sidecar);

    enum imgpre_status status =
        output_put(path, &text, runner_output_flags(job->folder.runner), error);

    buffer_free(&text);
    return status;
}

static enum imgpre_status settle_recipe(struct folder_job *job, const char *path, bool any_exist,
                                        struct arena *arena, struct imgpre_error *error)
{
    const struct batch_options *options = job->batch->options;
    struct sidecar old;
    struct stat file;
    enum imgpre_status status = sidecar_read(&old, path, arena, error);
    bool had_recipe = status != IMGPRE_OK || old.recipe;

    if (job->folder.restores && !had_recipe)
        return IMGPRE_OK;
    if (status == IMGPRE_OK && old.recipe)
        status = sidecar_check_recipe(&old, &job->folder.sidecar, path, error);
    if (status == IMGPRE_OK && old.recipe && !sidecars_share_classes(&old, &job->folder.sidecar))
        status = fail(error, IMGPRE_ERR_ARGUMENT,
                      "%.400s: the outputs were made with other classes; drop --resume to replace "
                      "them, or choose another -o",
                      path);
    if (status == IMGPRE_ERR_MEMORY || (status != IMGPRE_OK && options->resume))
        return status;
    if (options->resume && any_exist && !had_recipe)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s is missing, so the recipe of the files there is unknown; drop --resume to "
                    "replace them",
                    path);
    if (options->dry_run)
        return IMGPRE_OK;

    if (status == IMGPRE_OK && had_recipe) {
        if (old.replaces_other && stat(path, &file) == 0)
            job->recipe_since = file.st_mtim;
        temporaries_sweep(path, SIZE_MAX);
        return IMGPRE_OK;
    }
    /* If this run is killed, a resumed one must not take the files that it left for its own. */
    job->folder.sidecar.replaces_other = had_recipe || any_exist;
    return write_recipe(job, path, error);
}

static enum imgpre_status prepare(struct folder_job *job, struct buffer *path, struct arena *arena,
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
    if (!options->in_place) {
        placement_start(&job->placement, path);
        buffer_add_text(path, FOLDER_SIDECAR);
        TRY(buffer_status(path, error));
        TRY(runner_protect_manifest(job->folder.runner, buffer_text(path), error));
        TRY(settle_recipe(job, buffer_text(path), any_exist, arena, error));
    }
    return options->dry_run ? placement_tell_plan(&job->placement, error) : IMGPRE_OK;
}

static enum imgpre_status sweep_once(struct folder_job *job, const char *path,
                                     struct imgpre_error *error)
{
    size_t number;

    pthread_mutex_lock(&job->lock);

    size_t known = job->swept.count;
    enum imgpre_status status =
        name_set_add(&job->swept, path, (size_t)(path_base(path) - path), &number, error);

    pthread_mutex_unlock(&job->lock);
    if (status == IMGPRE_OK && number == known)
        temporaries_sweep(path, SIZE_MAX);
    return status;
}

static bool is_complete(const struct folder_job *job, const struct item *item, const char *path)
{
    struct timespec since = job->recipe_since;
    struct stat file;

    /* No output is empty; a power loss without --sync can leave one that is. */
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0)
        return false;
    if (job->folder.restores && (!item->member || item->member->size != (uint64_t)file.st_size))
        return false;
    return file.st_ctim.tv_sec != since.tv_sec ? file.st_ctim.tv_sec > since.tv_sec
                                               : file.st_ctim.tv_nsec >= since.tv_nsec;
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
    size_t prefix = placement_start(&job->placement, path);

    TRY(placement_path(&job->placement, &task->item, path, &task->error));
    if (job->folder.restores)
        TRY(refuse_links(path->data, prefix, &task->error));
    task->skipped = job->batch->options->resume && is_complete(job, &task->item, buffer_text(path));
    return sweep_once(job, buffer_text(path), &task->error);
}

static enum imgpre_status process(void *context, struct task *task)
{
    struct folder_job *job = context;
    struct buffer path = { 0 };
    enum imgpre_status status = place_item(job, task, &path);

    buffer_free(&path);
    TRY(status);
    /* A skipped item's lines in the manifest are the same as if it had been made now. */
    if (!task->skipped || job->batch->options->manifest)
        TRY(job->folder.make(job->folder.context, task));
    return piece_files_list(task, &job->placement, job->folder.tensor);
}

/* Only the plain names of listed items were known, and checked, before the run. */
static enum imgpre_status check_names(void *context, struct task *task)
{
    struct folder_job *job = context;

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

static enum imgpre_status write_file(const struct folder_job *job, struct task *task,
                                     const struct piece_file *file)
{
    unsigned flags = runner_output_flags(job->folder.runner) | OUTPUT_ITEM;
    struct output output;

    TRY(output_open(&output, file->path, flags, &task->error));

    enum imgpre_status status = piece_file_write(task, file, job->folder.tensor, &output);

    if (status == IMGPRE_OK)
        status = output_publish(&output, &task->error);
    output_discard(&output);
    return status;
}

/* After the commit, so that nothing later than a --strict failure appears. */
static enum imgpre_status write_files(void *context, struct task *task)
{
    for (size_t i = 0; !task->skipped && i < piece_file_count(task); i++)
        TRY(write_file(context, task, piece_file_at(task, i)));
    return IMGPRE_OK;
}

enum imgpre_status folder_write(const struct folder *folder, struct imgpre_error *error)
{
    struct batch *batch = folder->runner->batch;
    struct folder_job job = { .folder = *folder,
                              .batch = batch,
                              .placement = { batch, batch->options->output, folder->extension },
                              .lock = PTHREAD_MUTEX_INITIALIZER };
    const struct job steps = {
        .context = &job, .process = process, .commit = check_names, .store = write_files
    };
    struct buffer path = { 0 };
    struct arena arena = { 0 };
    enum imgpre_status status = prepare(&job, &path, &arena, error);

    buffer_free(&path);
    arena_free(&arena);
    if (status == IMGPRE_OK && !batch->options->dry_run)
        status = runner_run(folder->runner, &steps, error);
    pthread_mutex_destroy(&job.lock);
    name_set_free(&job.swept);
    placement_free(&job.placement);
    output_tree_free(&job.tree);
    return status;
}
