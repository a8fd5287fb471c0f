#include "batch/result_names.h"

#include "base/path.h"
#include "io/file_id.h"
#include "items/names.h"

static enum imgpre_status add_name(struct buffer *out, struct task *task, const struct batch *batch,
                                   const char *ending)
{
    if (!name_inside_folder(out, batch->lone_name ? batch->lone_name : task->item.name) &&
        !out->failed)
        return fail(&task->error, IMGPRE_ERR_DATA, "its name would lead out of the output folder");
    if (batch->extension)
        replace_extension(out, batch->extension);
    else if (batch->keeps_formats && needs_stand_in(buffer_text(out), task->item.path))
        replace_extension(out, STAND_IN_EXTENSION);
    rename_stem(out, task_last_result(task)->suffix, ending);
    return buffer_status(out, &task->error);
}

/* `folder` may be NULL. */
static enum imgpre_status make_path(struct task *task, const struct batch *batch,
                                    const char *folder, const char *ending, const char **path)
{
    struct buffer text = { 0 };

    if (folder)
        buffer_printf(&text, "%s%s", folder, path_ends_with(folder, "/") ? "" : "/");

    enum imgpre_status status = add_name(&text, task, batch, ending);

    *path = sample_keep_text(&task->sample, buffer_text(&text));
    buffer_free(&text);
    return status != IMGPRE_OK || *path ? status : fail_memory(&task->error);
}

enum imgpre_status task_name_result(struct task *task, const struct batch *batch, const char **name)
{
    return make_path(task, batch, NULL, NULL, name);
}

/* A folder for side files may be the output folder, if their names stay apart. */
static enum imgpre_status check_apart(struct task *task, const struct batch *batch,
                                      const char *path, const char *ending)
{
    const struct companion_file *companion = companions_find(task->companions, ending);
    bool has_companion = companion && companion->is_carried;
    const char *other;

    if (!batch->options->output)
        return IMGPRE_OK;
    TRY(make_path(task, batch, batch->options->output, has_companion ? ending : NULL, &other));
    if (strcmp(path_base(path), path_base(other)) != 0 || !is_same_place(path, other))
        return IMGPRE_OK;
    return fail(&task->error, IMGPRE_ERR_DATA,
                "two of its files would be %.400s; name a folder other than that of -o", path);
}

enum imgpre_status task_end_side_file(struct task *task, const struct batch *batch,
                                      const char *folder, const char *ending, uint64_t start)
{
    const char *path;

    TRY(make_path(task, batch, folder, ending, &path));
    TRY(check_apart(task, batch, path, ending));
    return sample_end_side_file(&task->sample, path, start, &task->error);
}
