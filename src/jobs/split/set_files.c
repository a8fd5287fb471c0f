#include "jobs/split/set_files.h"

#include "base/path.h"
#include "io/file_id.h"
#include "io/text/text_file.h"

static void start_path(struct set_files *files)
{
    buffer_clear(&files->path);
    buffer_printf(&files->path, "%s%s", files->root, path_ends_with(files->root, "/") ? "" : "/");
}

enum imgpre_status set_files_open(struct set_files *files, int sets, struct imgpre_error *error)
{
    const struct batch *batch = files->runner->batch;
    const struct coco_file *source = &batch->annotator.set.coco;

    for (int set = 0; source->root && set < sets; set++) {
        start_path(files);
        buffer_printf(&files->path, "%s.json", set_names[set]);
        TRY(buffer_status(&files->path, error));
        TRY(runner_protect(files->runner, buffer_text(&files->path), error));
        if (!batch->options->dry_run)
            TRY(coco_output_open(&files->cocos[set], buffer_text(&files->path),
                                 runner_output_flags(files->runner), source, error));
    }
    return IMGPRE_OK;
}

/* Into the folder of that set, or with NULL into the root. */
static enum imgpre_status put_classes(struct set_files *files, const char *original,
                                      const char *set_name, struct imgpre_error *error)
{
    start_path(files);
    if (set_name)
        buffer_printf(&files->path, "%s/", set_name);
    buffer_add_text(&files->path, path_base(original));
    TRY(buffer_status(&files->path, error));

    const char *path = buffer_text(&files->path);

    if (is_same_place(path, original))
        return IMGPRE_OK;
    TRY(runner_protect(files->runner, path, error));
    return output_put(path, &files->classes, runner_output_flags(files->runner), error);
}

/* Without the list, a later run on one set, or on all, would lose the names or number them anew. */
static enum imgpre_status copy_class_list(struct set_files *files, const size_t counts[MOST_SETS],
                                          struct imgpre_error *error)
{
    const char *original = files->runner->batch->annotator.set.classes.path;

    if (!original)
        return IMGPRE_OK;
    TRY(text_file_read_raw(original, TEXT_SMALL_LIMIT, &files->classes, error));
    for (int set = 0; set < MOST_SETS; set++) {
        if (counts[set] > 0)
            TRY(put_classes(files, original, set_names[set], error));
    }
    return put_classes(files, original, NULL, error);
}

enum imgpre_status set_files_publish(struct set_files *files, const size_t counts[MOST_SETS],
                                     struct imgpre_error *error)
{
    for (int set = 0; set < MOST_SETS; set++)
        TRY(coco_output_publish(&files->cocos[set], error));
    return copy_class_list(files, counts, error);
}

void set_files_close(struct set_files *files)
{
    for (int set = 0; set < MOST_SETS; set++)
        coco_output_discard(&files->cocos[set]);
    buffer_free(&files->path);
    buffer_free(&files->classes);
}
