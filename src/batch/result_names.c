#include "batch/result_names.h"

#include "base/path.h"
#include "items/names.h"

static enum imgpre_status add_name(struct buffer *out, struct task *task, const struct batch *batch,
                                   const char *ending)
{
    if (!name_inside_folder(out, batch->lone_name ? batch->lone_name : task->item.name) &&
        !out->failed)
        return fail(&task->error, IMGPRE_ERR_DATA, "its name would lead out of the output folder");
    if (batch->extension)
        replace_extension(out, batch->extension);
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

enum imgpre_status task_end_side_file(struct task *task, const struct batch *batch,
                                      const char *folder, const char *ending, uint64_t start)
{
    const char *path;

    TRY(make_path(task, batch, folder, ending, &path));
    return sample_end_side_file(&task->sample, path, start, &task->error);
}
