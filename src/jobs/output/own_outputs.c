#include "jobs/output/own_outputs.h"

#include <limits.h>
#include <stdlib.h>

#include "base/path.h"
#include "io/file_id.h"
#include "items/names.h"
#include "items/walk.h"
#include "jobs/output/guard.h"
#include "jobs/output/record.h"
#include "jobs/output/sidecar.h"

enum { ANY_RECIPE = 0 };

struct survey {
    struct batch *batch;
    struct buffer folder; /* with its slash */
    struct record record;
    struct guard made; /* the files that the record tells of */
    struct item_list found;
    struct buffer ids; /* a struct file_id for each item that is being judged */
    struct buffer path;
    struct arena arena;
};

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
        if ((recipe == ANY_RECIPE || entry->recipe == recipe) &&
            stat(survey->path.data, &file) == 0 &&
            (entry->stamp == BEING_REPLACED || entry->size == (uint64_t)file.st_size))
            guard_add(&survey->made, survey->path.data);
    }
    return buffer_status(&survey->made.ids, error);
}

/*
 * A live run may be replacing the file. It notes each one before it publishes it, so the record
 * tells the truth about a file that was the same before and after it was read.
 */
static enum imgpre_status judge(struct survey *survey, uint64_t recipe, const char *path,
                                struct file_id before, bool *was_made, struct imgpre_error *error)
{
    for (;;) {
        *was_made = guard_has(&survey->made, before);
        if (*was_made)
            return IMGPRE_OK;

        struct file_id now = file_id_at(path);

        if (now.inode == before.inode)
            return IMGPRE_OK;
        before = now;
        TRY(find_made(survey, recipe, error));
    }
}

static enum imgpre_status drop_outputs(struct survey *survey, struct item_list *list,
                                       uint64_t recipe, struct imgpre_error *error)
{
    size_t kept = 0;

    buffer_clear(&survey->ids);
    for (size_t i = 0; i < list->count; i++) {
        struct file_id id = file_id_at(item_list_at(list, i)->path);

        buffer_add(&survey->ids, &id, sizeof id);
    }
    TRY(buffer_status(&survey->ids, error));
    TRY(find_made(survey, recipe, error));

    const struct file_id *ids = survey->ids.data;

    for (size_t i = 0; i < list->count; i++) {
        bool was_made;

        TRY(judge(survey, recipe, item_list_at(list, i)->path, ids[i], &was_made, error));
        if (!was_made)
            *item_list_at(list, kept++) = *item_list_at(list, i);
    }
    list->count = kept;
    buffer_truncate(&list->items, kept * sizeof(struct item));
    return IMGPRE_OK;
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
    TRY(drop_outputs(survey, &survey->found, ANY_RECIPE, error));
    if (survey->found.count == 0)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "-o %.300s lies inside the input and holds originals, such as %.300s, which would "
                "be left out or replaced; choose another -o",
                folder, item_list_at(&survey->found, 0)->name);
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
        TRY(drop_outputs(survey, &survey->batch->list, recipe, error));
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
    buffer_free(&survey.ids);
    buffer_free(&survey.path);
    arena_free(&survey.arena);
    return status;
}
