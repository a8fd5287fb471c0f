#include "jobs/write/folder.h"

#include <dirent.h>

#include "base/path.h"
#include "items/names.h"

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
static enum imgpre_status survey_outputs(struct folder *folder, struct buffer *path,
                                         bool *any_exist, struct imgpre_error *error)
{
    struct batch *batch = folder->batch;
    const struct batch_options *options = batch->options;
    bool can_clash = !options->in_place && is_folder(options->output);

    /* Nothing tells which files a stream will replace. */
    *any_exist = can_clash && batch_is_stream(batch) && has_visible_entry(options->output);
    for (size_t i = 0; i < batch->selection.count && (can_clash || options->manifest); i++) {
        const struct item *item = batch_item(batch, batch->selection.first + i);

        if (placement_path(&folder->placement, item, path, error) != IMGPRE_OK) {
            TRY(buffer_status(path, error));
            continue;
        }
        TRY(batch_protect_manifest(batch, buffer_text(path), error));
        if (can_clash && file_id_at(buffer_text(path)).inode != 0) {
            *any_exist = true;
            TRY(batch_protect_inputs(batch, buffer_text(path), error));
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status write_recipe(const struct folder *folder, const char *path,
                                       struct imgpre_error *error)
{
    struct buffer text = { 0 };

    sidecar_format(&text, &folder->sidecar);

    enum imgpre_status status = output_put(path, &text, batch_output_flags(folder->batch), error);

    buffer_free(&text);
    return status;
}

static enum imgpre_status settle_recipe(struct folder *folder, const char *path, bool any_exist,
                                        struct arena *arena, struct imgpre_error *error)
{
    const struct batch_options *options = folder->batch->options;
    struct sidecar old;
    struct stat file;
    enum imgpre_status status = sidecar_read(&old, path, arena, error);
    bool had_recipe = status != IMGPRE_OK || old.recipe;

    if (folder->restores && !had_recipe)
        return IMGPRE_OK;
    if (status == IMGPRE_OK && old.recipe)
        status = sidecar_check_recipe(&old, &folder->sidecar, path, error);
    if (status == IMGPRE_OK && old.recipe && !sidecars_share_classes(&old, &folder->sidecar))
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
            folder->recipe_since = file.st_mtim;
        temporaries_sweep(path, SIZE_MAX);
        return IMGPRE_OK;
    }
    /* If this run is killed, a resumed one must not take the files that it left for its own. */
    folder->sidecar.replaces_other = had_recipe || any_exist;
    return write_recipe(folder, path, error);
}

static enum imgpre_status prepare(struct folder *folder, struct buffer *path, struct arena *arena,
                                  struct imgpre_error *error)
{
    const struct batch_options *options = folder->batch->options;
    bool any_exist = false;

    TRY(placement_check(&folder->placement, error));
    TRY(survey_outputs(folder, path, &any_exist, error));
    if (options->manifest)
        TRY(batch_protect_inputs(folder->batch, options->manifest, error));
    if (!options->in_place) {
        placement_start(&folder->placement, path);
        buffer_add_text(path, FOLDER_SIDECAR);
        TRY(buffer_status(path, error));
        TRY(batch_protect_manifest(folder->batch, buffer_text(path), error));
        TRY(settle_recipe(folder, buffer_text(path), any_exist, arena, error));
    }
    return options->dry_run ? placement_tell_plan(&folder->placement, error) : IMGPRE_OK;
}

enum imgpre_status folder_open(struct folder *folder, struct imgpre_error *error)
{
    struct buffer path = { 0 };
    struct arena arena = { 0 };

    if (pthread_mutex_init(&folder->lock, NULL) != 0)
        return fail_memory(error);
    folder->is_open = true;
    folder->placement =
        (struct placement){ folder->batch, folder->batch->options->output, folder->extension };

    enum imgpre_status status = prepare(folder, &path, &arena, error);

    buffer_free(&path);
    arena_free(&arena);
    return status;
}

void folder_close(struct folder *folder)
{
    if (folder->is_open)
        pthread_mutex_destroy(&folder->lock);
    folder->is_open = false;
    name_set_free(&folder->swept);
    placement_free(&folder->placement);
}

static enum imgpre_status sweep_once(struct folder *folder, const char *path,
                                     struct imgpre_error *error)
{
    size_t number;

    pthread_mutex_lock(&folder->lock);

    size_t known = folder->swept.count;
    enum imgpre_status status =
        name_set_add(&folder->swept, path, (size_t)(path_base(path) - path), &number, error);

    pthread_mutex_unlock(&folder->lock);
    if (status == IMGPRE_OK && number == known)
        temporaries_sweep(path, SIZE_MAX);
    return status;
}

static bool is_complete(const struct folder *folder, const struct item *item, const char *path)
{
    struct timespec since = folder->recipe_since;
    struct stat file;

    /* No output is empty; a power loss without --sync can leave one that is. */
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0)
        return false;
    if (folder->restores && (!item->member || item->member->size != (uint64_t)file.st_size))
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

enum imgpre_status folder_place(struct folder *folder, struct task *task, struct buffer *path)
{
    size_t prefix = placement_start(&folder->placement, path);

    TRY(placement_path(&folder->placement, &task->item, path, &task->error));
    if (folder->restores)
        TRY(refuse_links(path->data, prefix, &task->error));
    buffer_add_text(&task->stored, prefix ? buffer_text(path) + prefix : task->item.name);
    TRY(buffer_status(&task->stored, &task->error));
    if (batch_is_stream(folder->batch)) {
        enum imgpre_status status = batch_protect(folder->batch, buffer_text(path), &task->error);

        task->stops_run = status != IMGPRE_OK;
        TRY(status);
    }
    task->skipped =
        folder->batch->options->resume && is_complete(folder, &task->item, buffer_text(path));
    return sweep_once(folder, buffer_text(path), &task->error);
}
