#include "batch/folder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/path.h"
#include "batch/names.h"

/* The length of what comes before an output's name in its path. */
static size_t start_path(const struct folder *folder, struct buffer *path)
{
    const char *output = folder->batch->options->output;

    buffer_clear(path);
    if (!folder->batch->options->in_place)
        buffer_printf(path, "%s%s", output, path_ends_with(output, "/") ? "" : "/");
    return path->size;
}

static enum imgpre_status output_path(const struct folder *folder, const struct item *item,
                                      struct buffer *path, struct imgpre_error *error)
{
    char real[PATH_MAX];

    start_path(folder, path);
    if (folder->batch->options->in_place) {
        if (!item->path)
            return fail(error, IMGPRE_ERR_DATA, "--in-place can only change plain files");
        if (!realpath(item->path, real))
            return fail_errno(error, errno, NULL);
        buffer_add_text(path, real);
        return buffer_status(path, error);
    }

    if (!name_inside_folder(path, item->name) && !path->failed)
        return fail(error, IMGPRE_ERR_DATA,
                    "its name would lead out of the output folder; give a --root above it");
    if (folder->extension) {
        const char *text = buffer_text(path);

        /* The ".2" of "scan.v1.2" is part of the name. */
        if (has_image_extension(text) || path_ends_with(text, ".npy"))
            buffer_truncate(path, (size_t)(path_extension(text) - text));
        buffer_printf(path, ".%s", folder->extension);
    }
    return buffer_status(path, error);
}

struct claim {
    uint64_t hash; /* of the output's path */
    size_t index;
};

static int compare_claims(const void *a, const void *b)
{
    const struct claim *left = a;
    const struct claim *right = b;

    if (left->hash != right->hash)
        return left->hash < right->hash ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static enum imgpre_status check_pair(const struct folder *folder, const struct claim pair[2],
                                     struct buffer paths[2], struct imgpre_error *error)
{
    const struct item *first = item_list_at(&folder->batch->list, pair[0].index);
    const struct item *second = item_list_at(&folder->batch->list, pair[1].index);

    TRY(output_path(folder, first, &paths[0], error));
    TRY(output_path(folder, second, &paths[1], error));
    if (strcmp(buffer_text(&paths[0]), buffer_text(&paths[1])) != 0)
        return IMGPRE_OK;

    const char *advice = "rename one, or run them apart";

    if (folder->batch->options->in_place)
        advice = "list each file once";
    else if (strcmp(first->name, second->name) == 0)
        advice = "--root keeps their folders in their names";
    return fail(error, IMGPRE_ERR_ARGUMENT, "%.300s and %.300s would both be written to %.300s; %s",
                first->path ? first->path : first->name, second->path ? second->path : second->name,
                buffer_text(&paths[0]), advice);
}

/* Hashes stand for the paths, so that this costs 16 bytes an item. */
static enum imgpre_status find_collision(const struct folder *folder, struct claim *claims,
                                         struct buffer paths[2], struct imgpre_error *error)
{
    const struct item_list *list = &folder->batch->list;
    size_t count = 0;

    for (size_t i = 0; i < list->count; i++) {
        /* An item with no place fails later, in its turn. */
        if (output_path(folder, item_list_at(list, i), &paths[0], error) == IMGPRE_OK)
            claims[count++] = (struct claim){ hash_text(0, buffer_text(&paths[0])), i };
        TRY(buffer_status(&paths[0], error));
    }
    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t i = 1; i < count; i++) {
        if (claims[i - 1].hash == claims[i].hash)
            TRY(check_pair(folder, &claims[i - 1], paths, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status check_collisions(const struct folder *folder, struct imgpre_error *error)
{
    struct claim *claims = calloc(folder->batch->list.count, sizeof *claims);
    struct buffer paths[2] = { 0 };
    enum imgpre_status status =
        claims ? find_collision(folder, claims, paths, error) : fail_memory(error);

    buffer_free(&paths[0]);
    buffer_free(&paths[1]);
    free(claims);
    return status;
}

/* Protects the inputs, and finds whether any of this run's outputs is already there. */
static enum imgpre_status survey_outputs(struct folder *folder, struct buffer *path,
                                         bool *any_exist, struct imgpre_error *error)
{
    struct batch *batch = folder->batch;
    const struct batch_options *options = batch->options;
    bool can_clash = !options->in_place && is_folder(options->output);

    for (size_t i = 0; i < batch->selection.count && can_clash; i++) {
        const struct item *item = batch_item(batch, batch->selection.first + i);

        if (output_path(folder, item, path, error) == IMGPRE_OK &&
            file_id_at(buffer_text(path)).inode != 0) {
            *any_exist = true;
            TRY(batch_protect(batch, buffer_text(path), error));
        }
        TRY(buffer_status(path, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status tell_plan(const struct folder *folder, struct buffer *path,
                                    struct imgpre_error *error)
{
    const struct batch *batch = folder->batch;
    const struct observer *observer = batch->observer;

    for (size_t i = 0; i < batch->selection.count; i++) {
        const struct item *item = batch_item(batch, batch->selection.first + i);

        if (output_path(folder, item, path, error) == IMGPRE_OK)
            observer->planned(observer->context, item->name, buffer_text(path));
        else
            observer->warn(observer->context, item->name, error->message);
        TRY(buffer_status(path, error));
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

    if (status == IMGPRE_OK && old.recipe)
        status = sidecar_check_recipe(&old, &folder->sidecar, path, error);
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

    TRY(check_collisions(folder, error));
    TRY(survey_outputs(folder, path, &any_exist, error));
    if (options->manifest)
        TRY(batch_protect(folder->batch, options->manifest, error));
    if (!options->in_place) {
        start_path(folder, path);
        buffer_add_text(path, FOLDER_SIDECAR);
        TRY(buffer_status(path, error));
        TRY(settle_recipe(folder, buffer_text(path), any_exist, arena, error));
    }
    return options->dry_run ? tell_plan(folder, path, error) : IMGPRE_OK;
}

enum imgpre_status folder_open(struct folder *folder, struct imgpre_error *error)
{
    struct buffer path = { 0 };
    struct arena arena = { 0 };

    if (pthread_mutex_init(&folder->lock, NULL) != 0)
        return fail_memory(error);
    folder->is_open = true;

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

static bool is_complete(const struct folder *folder, const char *path)
{
    struct timespec since = folder->recipe_since;
    struct stat file;

    /* No output is empty; a power loss without --sync can leave one that is. */
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0)
        return false;
    return file.st_ctim.tv_sec != since.tv_sec ? file.st_ctim.tv_sec > since.tv_sec
                                               : file.st_ctim.tv_nsec >= since.tv_nsec;
}

enum imgpre_status folder_place(struct folder *folder, struct task *task, struct buffer *path)
{
    size_t prefix = start_path(folder, path);

    TRY(output_path(folder, &task->item, path, &task->error));
    buffer_add_text(&task->stored, prefix ? buffer_text(path) + prefix : task->item.name);
    TRY(buffer_status(&task->stored, &task->error));
    task->skipped = folder->batch->options->resume && is_complete(folder, buffer_text(path));
    return sweep_once(folder, buffer_text(path), &task->error);
}
