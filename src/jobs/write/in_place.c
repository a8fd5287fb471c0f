#include "jobs/write/in_place.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/name_set.h"
#include "base/path.h"
#include "batch/stamps.h"
#include "io/file_id.h"

static uint64_t hash_real_path(uint64_t hash, const char *path)
{
    char real[PATH_MAX];

    return hash_text(hash, path && realpath(path, real) ? real : "");
}

/* Runs on other inputs, as from xargs, may share a folder, and each needs a record of its own. */
static uint64_t hash_inputs(const struct batch *batch)
{
    const struct batch_options *options = batch->options;
    uint64_t hash = hash_next((uint64_t)options->part.count, (uint64_t)options->part.index);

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

/* A pattern or a list may give other words the second time, and so another record. */
struct takeover {
    const struct record *own;
    const struct batch *batch;
    struct name_set paths; /* the real ones of the run's items, once they are needed */
    struct record other;
    struct buffer lines;
};

static enum imgpre_status list_paths(struct takeover *takeover, struct imgpre_error *error)
{
    const struct batch *batch = takeover->batch;
    char real[PATH_MAX];
    size_t number;

    for (size_t i = 0; i < batch->selection.count; i++) {
        const char *path = batch_item(batch, batch->selection.first + i)->path;

        if (path && realpath(path, real))
            TRY(name_set_add(&takeover->paths, real, strlen(real), &number, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status sync_record(const struct record *record, struct imgpre_error *error)
{
    return fdatasync(record->fd) == 0 ? IMGPRE_OK
                                      : fail_errno(error, errno, buffer_text(&record->path));
}

/* The other record stays while it tells of changed files that are not this run's. */
static enum imgpre_status take_over_lines(struct takeover *takeover, struct imgpre_error *error)
{
    struct record *other = &takeover->other;
    enum imgpre_status status = record_read(other, error);
    bool is_needed = false;
    size_t number;

    /* A live run removes its record when it ends, which may be now. */
    if (status != IMGPRE_OK)
        return record_exists(other) ? status : IMGPRE_OK;
    if (other->count > 0 && takeover->paths.count == 0)
        TRY(list_paths(takeover, error));
    buffer_clear(&takeover->lines);
    for (size_t i = 0; i < other->count; i++) {
        const char *name = other->entries[i].name;

        if (!name_set_find(&takeover->paths, name, strlen(name), &number))
            is_needed = is_needed || in_place_has_changed(other, name);
        else if (in_place_has_changed(other, name))
            record_format(&takeover->lines, &other->entries[i]);
    }
    if (takeover->lines.size == 0)
        return buffer_status(&takeover->lines, error);
    TRY(record_append(takeover->own, &takeover->lines, error));
    TRY(sync_record(takeover->own, error));
    if (!is_needed)
        unlink(buffer_text(&other->path));
    return IMGPRE_OK;
}

/* The records of one recipe have names that differ only after their last hyphen. */
static enum imgpre_status take_over(const struct record *own, const struct batch *batch,
                                    const char *folder, struct imgpre_error *error)
{
    const char *own_name = path_base(buffer_text(&own->path));
    size_t prefix = (size_t)(strrchr(own_name, '-') - own_name);
    struct takeover takeover = { own, batch };
    enum imgpre_status status = IMGPRE_OK;
    DIR *entries = opendir(*folder ? folder : ".");

    if (!entries)
        return IMGPRE_OK;
    for (const struct dirent *entry; status == IMGPRE_OK && (entry = readdir(entries));) {
        if (strncmp(entry->d_name, own_name, prefix) != 0 || strcmp(entry->d_name, own_name) == 0)
            continue;
        buffer_printf(&takeover.other.path, "%s%s", folder, entry->d_name);
        status = buffer_status(&takeover.other.path, error);
        if (status == IMGPRE_OK)
            status = take_over_lines(&takeover, error);
        record_close(&takeover.other);
    }
    closedir(entries);
    name_set_free(&takeover.paths);
    buffer_free(&takeover.lines);
    return status;
}

enum imgpre_status in_place_open(struct record *record, const struct batch *batch, uint64_t recipe,
                                 struct imgpre_error *error)
{
    const struct observer *observer = batch->observer;
    char folder[PATH_MAX];
    char name[2 * PATH_MAX];

    find_folder(batch, folder);
    snprintf(name, sizeof name, "%sin-place-%016" PRIx64 "-%016" PRIx64, folder, recipe,
             hash_inputs(batch));
    TRY(record_name(record, name, error));
    TRY(record_open_alone(record, error));
    if (!record->is_open)
        return fail(error, IMGPRE_ERR_ARGUMENT, "another run is changing these files in place");
    TRY(take_over(record, batch, folder, error));
    TRY(record_read(record, error));
    if (record->count > 0)
        observer->warn(observer->context, NULL,
                       "an earlier run of this chain did not finish; the files that it changed "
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
    return sync_record(record, error);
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
