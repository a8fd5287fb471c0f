#include "jobs/write/folder_record.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jobs/write/piece_files.h"

/* The sidecar that stands in the folder. */
struct earlier {
    struct buffer path;
    struct arena arena;
    struct sidecar sidecar;
    bool exists;
    enum imgpre_status mismatch; /* with this run's; the message is in `reason` */
    struct imgpre_error reason;
    bool has_other_classes;
};

static enum imgpre_status read_earlier(const struct folder_record *folder, struct earlier *earlier,
                                       struct imgpre_error *error)
{
    struct sidecar *old = &earlier->sidecar;

    buffer_clear(&earlier->path);
    buffer_printf(&earlier->path, "%s" FOLDER_SIDECAR, folder->folder);
    TRY(buffer_status(&earlier->path, error));

    const char *path = buffer_text(&earlier->path);

    earlier->mismatch = sidecar_read(old, path, &earlier->arena, &earlier->reason);
    if (earlier->mismatch == IMGPRE_ERR_MEMORY)
        return fail_memory(error);
    earlier->exists = earlier->mismatch != IMGPRE_OK || old->recipe;
    if (earlier->mismatch == IMGPRE_OK && old->recipe)
        earlier->mismatch = sidecar_check_recipe(old, &folder->sidecar, path, &earlier->reason);
    earlier->has_other_classes = earlier->exists && earlier->mismatch == IMGPRE_OK &&
                                 !sidecars_share_classes(old, &folder->sidecar);
    return IMGPRE_OK;
}

static bool is_same(const struct earlier *earlier)
{
    return earlier->exists && earlier->mismatch == IMGPRE_OK && !earlier->has_other_classes;
}

static void free_earlier(struct earlier *earlier)
{
    buffer_free(&earlier->path);
    arena_free(&earlier->arena);
}

static enum imgpre_status check_resuming(const struct folder_record *folder,
                                         const struct earlier *earlier, bool any_exist,
                                         struct imgpre_error *error)
{
    const char *path = buffer_text(&earlier->path);

    if (earlier->mismatch != IMGPRE_OK)
        return fail(error, earlier->mismatch, "%s", earlier->reason.message);
    /* Classes that follow from the labels change with them, and the files are then made again. */
    if (earlier->has_other_classes &&
        (folder->runner->batch->options->classes || !earlier->sidecar.has_record))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: the outputs were made with other classes; drop --resume to replace "
                    "them, or choose another -o",
                    path);
    if (any_exist && !earlier->exists)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s is missing, so the recipe of the files there is unknown; drop --resume to "
                    "replace them",
                    path);
    return IMGPRE_OK;
}

static enum imgpre_status write_sidecar(const struct folder_record *folder, const char *path,
                                        struct imgpre_error *error)
{
    struct buffer text = { 0 };

    sidecar_format(&text, &folder->sidecar);

    enum imgpre_status status = output_put(path, &text, runner_output_flags(folder->runner), error);

    buffer_free(&text);
    return status;
}

static void adopt_unrecorded(struct folder_record *folder, const struct earlier *earlier)
{
    const struct observer *observer = folder->runner->batch->observer;
    struct stat file;

    folder->is_unrecorded = true;
    if (earlier->sidecar.replaces_other && stat(buffer_text(&earlier->path), &file) == 0)
        folder->since = file.st_mtim;
    observer->warn(observer->context, folder->folder, UNRECORDED_WARNING);
}

/* Runs of one recipe share the record's lock. Only a run that is alone may change the recipe. */
static enum imgpre_status join_runs(struct folder_record *folder, struct earlier *earlier,
                                    struct imgpre_error *error)
{
    TRY(record_open_alone(&folder->record, error));
    if (folder->record.is_open) {
        TRY(read_earlier(folder, earlier, error));
        if (!is_same(earlier) || (!earlier->sidecar.has_record && !folder->is_unrecorded))
            TRY(write_sidecar(folder, buffer_text(&earlier->path), error));
    }
    TRY(record_open(&folder->record, error));
    TRY(read_earlier(folder, earlier, error));
    if (!is_same(earlier))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: another run is writing there, with another recipe or other classes; "
                    "wait for that, or choose another -o",
                    folder->folder);
    temporaries_sweep(buffer_text(&earlier->path), SIZE_MAX);
    return IMGPRE_OK;
}

static enum imgpre_status open_record(struct folder_record *folder, struct earlier *earlier,
                                      bool any_exist, struct imgpre_error *error)
{
    const struct batch_options *options = folder->runner->batch->options;

    TRY(record_name(&folder->record, folder->folder, error));
    TRY(read_earlier(folder, earlier, error));
    if (options->resume)
        TRY(check_resuming(folder, earlier, any_exist, error));
    if (options->dry_run)
        return IMGPRE_OK;
    if (options->resume && earlier->exists && !earlier->sidecar.has_record)
        adopt_unrecorded(folder, earlier);
    TRY(join_runs(folder, earlier, error));
    return options->resume ? record_read(&folder->record, error) : IMGPRE_OK;
}

enum imgpre_status folder_record_open(struct folder_record *folder, bool any_exist,
                                      struct imgpre_error *error)
{
    struct earlier earlier = { 0 };

    folder->sidecar.has_record = true;
    folder->recipe = sidecar_hash_recipe(&folder->sidecar);

    enum imgpre_status status = open_record(folder, &earlier, any_exist, error);

    free_earlier(&earlier);
    return status;
}

static enum imgpre_status retire(struct folder_record *folder, struct earlier *earlier,
                                 struct imgpre_error *error)
{
    const struct batch_options *options = folder->runner->batch->options;

    TRY(record_name(&folder->record, folder->folder, error));
    TRY(read_earlier(folder, earlier, error));
    if (options->resume)
        TRY(check_resuming(folder, earlier, false, error));
    if (options->dry_run || !earlier->exists || is_same(earlier))
        return IMGPRE_OK;
    TRY(join_runs(folder, earlier, error));
    unlink(buffer_text(&folder->record.path));
    return IMGPRE_OK;
}

enum imgpre_status folder_record_retire(struct folder_record *folder, struct imgpre_error *error)
{
    struct earlier earlier = { 0 };
    enum imgpre_status status = retire(folder, &earlier, error);

    free_earlier(&earlier);
    return status;
}

bool folder_record_holds(const struct folder_record *folder, uint64_t stamp, const char *path)
{
    struct timespec since = folder->since;
    struct stat file;

    if (!folder->is_unrecorded)
        return record_holds(&folder->record, folder->recipe, stamp);
    /* No output is empty; a power loss without --sync can leave one that is. */
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0)
        return false;
    return file.st_mtim.tv_sec != since.tv_sec ? file.st_mtim.tv_sec > since.tv_sec
                                               : file.st_mtim.tv_nsec >= since.tv_nsec;
}

enum imgpre_status folder_record_note(const struct folder_record *folder, struct task *task,
                                      uint64_t stamp)
{
    size_t count = piece_file_count(task);
    struct buffer lines = { 0 };

    for (size_t i = 0; i < count; i++) {
        const struct piece_file *file = piece_file_at(task, i);

        record_format(&lines, &(struct record_entry){ folder->recipe, stamp, count, file->size,
                                                      file->path + strlen(folder->folder) });
    }

    enum imgpre_status status = record_append(&folder->record, &lines, &task->error);

    buffer_free(&lines);
    return status;
}

enum imgpre_status folder_record_finish(struct folder_record *folder, struct imgpre_error *error)
{
    const struct batch *batch = folder->runner->batch;
    const struct record_entry *example = NULL;
    struct imgpre_error note;

    TRY(record_tidy(&folder->record, batch->tally.done + batch->tally.skipped, error));

    size_t count = record_count_leftovers(&folder->record, &example);

    if (count == 0)
        return IMGPRE_OK;
    error_set(&note,
              "%zu of its files, such as %.400s, %s left from before an item was made again; "
              "for a clean set, choose a new -o",
              count, example->name, count == 1 ? "is" : "are");
    batch->observer->warn(batch->observer->context, folder->folder, note.message);
    return IMGPRE_OK;
}
