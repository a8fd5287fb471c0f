#include "jobs/output/side_outputs.h"

#include <string.h>

#include "base/path.h"
#include "items/annotations/yolo.h"
#include "jobs/output/piece_output.h"

static enum imgpre_status open_coco(struct side_outputs *outputs, struct imgpre_error *error)
{
    const struct batch *batch = outputs->batch;
    const struct coco_file *source = &batch->annotator.set.coco;
    const char *typed = batch->options->annotations.output;

    part_path(&outputs->path, typed,
              output_is_stream(typed) ? (struct part){ 0 } : batch->options->part);
    TRY(buffer_status(&outputs->path, error));
    TRY(outputs->protect(outputs->context, buffer_text(&outputs->path), error));
    /* Ids stay only where they are sure to stay distinct. */
    outputs->coco.ids.renumbers = !source->root || batch->chain->cut_count > 0;
    return coco_output_open(&outputs->coco, buffer_text(&outputs->path), outputs->flags, source,
                            error);
}

static enum imgpre_status open_class_list(struct side_outputs *outputs, struct imgpre_error *error)
{
    const struct annotator *annotator = &outputs->batch->annotator;
    const char *folder = annotator->options.output;

    buffer_printf(&outputs->path, "%s%s" CLASS_FILE, folder,
                  path_ends_with(folder, "/") ? "" : "/");
    TRY(buffer_status(&outputs->path, error));
    TRY(outputs->protect(outputs->context, buffer_text(&outputs->path), error));
    return categories_add_all(&outputs->classes, &annotator->set.coco.categories, error);
}

/* VOC's files have the names, so only a list that fixed their ids is passed on. */
static bool lists_classes(const struct annotator *annotator)
{
    return annotator->options.output &&
           (annotator->format == ANNOTATIONS_YOLO ||
            (annotator->format == ANNOTATIONS_VOC && annotator->set.classes.path));
}

enum imgpre_status side_outputs_open(struct side_outputs *outputs, struct imgpre_error *error)
{
    const struct annotator *annotator = &outputs->batch->annotator;

    if (annotator_writes_one_file(annotator))
        return open_coco(outputs, error);
    return lists_classes(annotator) ? open_class_list(outputs, error) : IMGPRE_OK;
}

static enum imgpre_status claim(struct side_outputs *outputs, struct task *task, const char *path)
{
    size_t files = outputs->files.count;
    size_t number;

    TRY(name_set_add(&outputs->files, path, strlen(path), &number, &task->error));
    if (number < files || strcmp(path, buffer_text(&outputs->path)) == 0) {
        task->status = fail(&task->error, IMGPRE_ERR_DATA,
                            "%.400s is taken by another; rename one, or run them apart", path);
        return IMGPRE_OK;
    }
    TRY(temporaries_sweep_once(&outputs->folders, path, &task->error));
    return outputs->protect(outputs->context, path, &task->error);
}

enum imgpre_status side_outputs_claim(struct side_outputs *outputs, struct task *task)
{
    for (size_t i = 0; task->status == IMGPRE_OK && i < sample_side_file_count(&task->sample); i++)
        TRY(claim(outputs, task, sample_side_file(&task->sample, i)->path));
    return IMGPRE_OK;
}

enum imgpre_status side_outputs_commit(struct side_outputs *outputs, struct task *task)
{
    const struct batch *batch = outputs->batch;

    for (size_t i = 0; task->status == IMGPRE_OK && i < task->sample.result_count; i++) {
        const struct annotations *annotations = sample_result(&task->sample, i)->annotations;

        if (annotations && outputs->coco.output.is_open)
            TRY(coco_output_add(&outputs->coco, annotations, &task->error));
        /* Parts share one list, so it must not depend on what each of them saw. */
        else if (annotations && lists_classes(&batch->annotator) && !batch->options->part.count)
            TRY(coco_note_categories(&outputs->classes, annotations, &task->error));
    }
    return IMGPRE_OK;
}

enum imgpre_status side_outputs_store(const struct side_outputs *outputs, struct task *task)
{
    for (size_t i = 0; i < sample_side_file_count(&task->sample); i++) {
        const struct side_file *file = sample_side_file(&task->sample, i);

        TRY(piece_put(task, &file->piece, file->path, outputs->flags | OUTPUT_ITEM));
    }
    return IMGPRE_OK;
}

enum imgpre_status side_outputs_publish(struct side_outputs *outputs, struct imgpre_error *error)
{
    struct buffer names = { 0 };
    enum imgpre_status status = coco_output_publish(&outputs->coco, error);

    yolo_write_classes(&names, &outputs->classes);
    if (status == IMGPRE_OK && (names.size > 0 || names.failed))
        status = output_put(buffer_text(&outputs->path), &names, outputs->flags, error);
    buffer_free(&names);
    return status;
}

void side_outputs_close(struct side_outputs *outputs)
{
    coco_output_discard(&outputs->coco);
    categories_free(&outputs->classes);
    name_set_free(&outputs->files);
    name_set_free(&outputs->folders);
    buffer_free(&outputs->path);
}
