#include "jobs/output/own_outputs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/path.h"
#include "io/file_id.h"
#include "items/names.h"
#include "items/walk.h"
#include "jobs/output/guard.h"
#include "jobs/output/record.h"
#include "jobs/output/sidecar.h"

struct survey {
    struct batch *batch;
    struct buffer folder; /* with its slash */
    struct record record;
    struct guard made; /* the files that the record tells of */
    struct item_list found;
    struct buffer path;
    struct arena arena;
};

/* Of one recipe, or with 0 of any. */
static enum imgpre_status find_made(struct survey *survey, uint64_t recipe,
                                    struct imgpre_error *error)
{
    guard_free(&survey->made);
    TRY(record_read(&survey->record, error));
    for (size_t i = 0; i < survey->record.count; i++) {
        const struct record_entry *entry = &survey->record.entries[i];
        struct stat file;

        record_entry_path(&survey->record, entry, &survey->path);
        TRY(buffer_status(&survey->path, error));
        if ((recipe == 0 || entry->recipe == recipe) && stat(survey->path.data, &file) == 0 &&
            (entry->stamp == 0 || entry->size == (uint64_t)file.st_size))
            guard_add(&survey->made, survey->path.data);
    }
    return buffer_status(&survey->made.ids, error);
}

static bool was_made(struct survey *survey, const struct item *item)
{
    return item->path && guard_check(&survey->made, item->path, NULL) != IMGPRE_OK;
}

/* Version 1.0 noted its recipe in the folder, but not its files. */
static enum imgpre_status is_unrecorded_output(struct survey *survey, bool *answer,
                                               struct imgpre_error *error)
{
    struct sidecar sidecar;

    buffer_clear(&survey->path);
    buffer_printf(&survey->path, "%s" FOLDER_SIDECAR, buffer_text(&survey->folder));
    TRY(buffer_status(&survey->path, error));

    enum imgpre_status status = sidecar_read(&sidecar, survey->path.data, &survey->arena, error);

    *answer = status == IMGPRE_OK && sidecar.recipe && !sidecar.has_record;
    return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_OK;
}

/*
 * A live run may have been tidying the record, or replacing the file, while they were compared.
 * The lock keeps it from the first, and a file that stays the same rules out the second.
 */
static enum imgpre_status look_again(struct survey *survey, const struct item *item,
                                     struct imgpre_error *error)
{
    struct record *record = &survey->record;
    struct file_id before;

    if (!record->is_open && record_exists(record) && record_open(record, NULL) == IMGPRE_OK)
        record_lock_shared(record);
    do {
        before = file_id_at(item->path);
        TRY(find_made(survey, 0, error));
        if (was_made(survey, item))
            return IMGPRE_OK;
    } while (file_id_at(item->path).inode != before.inode);
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "-o %.300s lies inside the input and holds originals, such as %.300s, which would "
                "be left out or replaced; choose another -o",
                buffer_text(&survey->folder), item->name);
}

static enum imgpre_status refuse_originals(struct survey *survey, struct imgpre_error *error)
{
    const char *folder = buffer_text(&survey->folder);
    const struct walk walk = { .list = &survey->found,
                               .takes = has_image_extension,
                               .name_prefix = "",
                               .observer = survey->batch->observer,
                               .error = error };
    bool is_ours;

    TRY(is_unrecorded_output(survey, &is_ours, error));
    if (is_ours)
        return IMGPRE_OK;
    TRY(walk_folder(&walk, folder));
    TRY(find_made(survey, 0, error));
    for (size_t i = 0; i < survey->found.count; i++) {
        const struct item *item = item_list_at(&survey->found, i);

        if (!was_made(survey, item))
            TRY(look_again(survey, item, error));
    }
    return IMGPRE_OK;
}

static bool lies_in(const char *path, const char *real_folder)
{
    char real[PATH_MAX];
    size_t length = strlen(real_folder);

    return realpath(path, real) && strncmp(real, real_folder, length) == 0 &&
           (real[length] == '/' || real[length] == '\0');
}

static bool has_input_in_output(const struct batch_options *options)
{
    char output[PATH_MAX];

    if (!realpath(options->output, output))
        return false;
    for (size_t i = 0; i < options->input_count; i++) {
        if (lies_in(options->inputs[i], output))
            return true;
    }
    return options->files_from && lies_in(".", output);
}

static enum imgpre_status drop_outputs(struct survey *survey, uint64_t recipe,
                                       struct imgpre_error *error)
{
    struct item_list *list = &survey->batch->list;
    size_t kept = 0;

    TRY(find_made(survey, recipe, error));
    for (size_t i = 0; i < list->count; i++) {
        if (!was_made(survey, item_list_at(list, i)))
            *item_list_at(list, kept++) = *item_list_at(list, i);
    }
    list->count = kept;
    buffer_truncate(&list->items, kept * sizeof(struct item));
    return IMGPRE_OK;
}

static enum imgpre_status sift(struct survey *survey, uint64_t recipe, struct imgpre_error *error)
{
    const struct batch_options *options = survey->batch->options;

    buffer_printf(&survey->folder, "%s%s", options->output,
                  path_ends_with(options->output, "/") ? "" : "/");
    TRY(buffer_status(&survey->folder, error));
    TRY(record_name(&survey->record, buffer_text(&survey->folder), error));
    if (survey->batch->list.holds_output)
        TRY(refuse_originals(survey, error));
    if (recipe && record_exists(&survey->record) && has_input_in_output(options))
        TRY(drop_outputs(survey, recipe, error));
    return IMGPRE_OK;
}

enum imgpre_status own_outputs_sift(struct batch *batch, uint64_t recipe,
                                    struct imgpre_error *error)
{
    struct survey survey = { .batch = batch };

    if (!batch->options->output || !is_folder(batch->options->output))
        return IMGPRE_OK;

    enum imgpre_status status = sift(&survey, recipe, error);

    buffer_free(&survey.folder);
    record_close(&survey.record);
    guard_free(&survey.made);
    item_list_free(&survey.found);
    buffer_free(&survey.path);
    arena_free(&survey.arena);
    return status;
}
