#include "jobs/write/in_place.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "batch/stamps.h"
#include "io/file_id.h"

static uint64_t hash_real_path(uint64_t hash, const char *path)
{
    char real[PATH_MAX];

    return hash_text(hash, path && realpath(path, real) ? real : "");
}

/* Runs on other inputs, as from xargs, may share a folder, and each needs a record of its own. */
static uint64_t hash_command(const struct batch *batch, uint64_t recipe)
{
    const struct batch_options *options = batch->options;
    uint64_t hash =
        hash_next(recipe + (uint64_t)options->part.count, (uint64_t)options->part.index);

    for (size_t i = 0; i < options->input_count; i++)
        hash = hash_real_path(hash, options->inputs[i]);
    for (size_t i = 0; options->files_from && i < batch->list.count; i++)
        hash = hash_real_path(hash, item_list_at(&batch->list, i)->path);
    return hash;
}

/* The first input, or else the first folder of an item, that takes a file. */
static void find_folder(const struct batch *batch, char folder[static PATH_MAX])
{
    const struct batch_options *options = batch->options;

    snprintf(folder, PATH_MAX, "%s/", options->input_count ? options->inputs[0] : "");
    if (options->input_count && is_folder(folder) && access(folder, W_OK) == 0)
        return;
    for (size_t i = 0; i < batch->list.count; i++) {
        const char *path = item_list_at(&batch->list, i)->path;

        if (!path || !realpath(path, folder))
            continue;
        folder[path_base(folder) - folder] = '\0';
        if (access(folder, W_OK) == 0)
            return;
    }
    *folder = '\0';
}

enum imgpre_status in_place_open(struct record *record, const struct batch *batch, uint64_t recipe,
                                 struct imgpre_error *error)
{
    const struct observer *observer = batch->observer;
    char folder[PATH_MAX];
    char name[2 * PATH_MAX];

    find_folder(batch, folder);
    snprintf(name, sizeof name, "%sin-place-%016" PRIx64, folder, hash_command(batch, recipe));
    TRY(record_name(record, name, error));
    TRY(record_open(record, error));
    if (!record_lock_alone(record))
        return fail(error, IMGPRE_ERR_ARGUMENT, "another run is changing these files in place");
    TRY(record_read(record, error));
    if (record->count > 0)
        observer->warn(observer->context, NULL,
                       "an earlier run of this command did not finish; the files that it changed "
                       "are skipped");
    observer->changing(observer->context, buffer_text(&record->path));
    return IMGPRE_OK;
}

bool in_place_has_changed(const struct record *record, const char *path)
{
    struct stat file;

    return record->count > 0 && stat(path, &file) == 0 &&
           record_find(record, stamp_of_file(path, &file));
}

/* A file keeps its size and time when it is renamed, so they tell later whether that happened. */
enum imgpre_status in_place_note(const struct record *record, struct output *output,
                                 struct imgpre_error *error)
{
    const char *path = buffer_text(&output->path);
    struct stat file;

    TRY(output_flush(output, error));
    if (fstat(output->sink.fd, &file) != 0)
        return output_fail(output, errno, error);

    const struct record_entry entry = { .stamp = stamp_of_file(path, &file),
                                        .count = 1,
                                        .size = (uint64_t)file.st_size,
                                        .name = path };

    TRY(record_add(record, &entry, error));
    return fdatasync(record->fd) == 0 ? IMGPRE_OK
                                      : fail_errno(error, errno, buffer_text(&record->path));
}

void in_place_finish(const struct record *record, bool has_reached_end)
{
    if (has_reached_end || lseek(record->fd, 0, SEEK_END) == 0)
        unlink(buffer_text(&record->path));
}

enum imgpre_status in_place_list(const char *path, changed_file_visitor *visit, void *context,
                                 struct imgpre_error *error)
{
    struct record record = { 0 };

    buffer_add_text(&record.path, path);

    enum imgpre_status status = buffer_status(&record.path, error);

    if (status == IMGPRE_OK)
        status = record_read(&record, error);
    for (size_t i = 0; status == IMGPRE_OK && i < record.count; i++) {
        if (in_place_has_changed(&record, record.entries[i].name))
            visit(context, record.entries[i].name);
    }
    record_close(&record);
    return status;
}
