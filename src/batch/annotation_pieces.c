#include "batch/annotation_pieces.h"

#include "batch/result_names.h"
#include "items/annotations/coco.h"
#include "items/annotations/neighbours.h"
#include "items/annotations/voc.h"
#include "items/annotations/yolo.h"

static const struct file_writer {
    const char *ending;
    enum imgpre_status (*write)(struct buffer *out, const struct annotations *annotations,
                                struct imgpre_error *error);
} writers[] = {
    [ANNOTATIONS_COCO] = { ANNOTATIONS_ENDING, coco_write_document },
    [ANNOTATIONS_YOLO] = { "txt", yolo_write },
    [ANNOTATIONS_VOC] = { "xml", voc_write },
};

struct array_set box_arrays(size_t count)
{
    return (struct array_set){
        3,
        {
            { "boxes", { IMGPRE_F32, 2, { (int64_t)count, 4 } } },
            { "box_labels", { IMGPRE_I64, 1, { (int64_t)count } } },
            { "box_offsets", { IMGPRE_I64, 1, { 2 } }, .offsets_of = "boxes" },
        },
    };
}

static enum imgpre_status add_arrays(struct task *task, const struct annotations *annotations)
{
    size_t count = annotations_count(annotations);
    struct array_set set = box_arrays(count);
    void *data[MAX_ARRAYS];

    TRY(sample_add_arrays(&task->sample, &set, data, &task->error));

    float *corners = data[0];
    int64_t *labels = data[1];
    int64_t *offsets = data[2];

    for (const struct object *object = annotations->objects; object; object = object->next) {
        if (!object->category)
            continue;
        *corners++ = (float)object->box.x0;
        *corners++ = (float)object->box.y0;
        *corners++ = (float)object->box.x1;
        *corners++ = (float)object->box.y1;
        *labels++ = object->category->id;
    }
    offsets[0] = 0;
    offsets[1] = (int64_t)count;
    return IMGPRE_OK;
}

static void warn_of_losses(struct task *task, enum annotation_format format,
                           const struct annotations *annotations)
{
    for (const struct object *object = annotations->objects; object; object = object->next) {
        if (format == ANNOTATIONS_YOLO && object->is_crowd)
            warnings_add(&task->notices, "YOLO has no crowds, so those are left out");
        else if (format == ANNOTATIONS_YOLO && object->mask)
            warnings_add(&task->notices, "YOLO has no run-length masks, so those become boxes");
        else if (format == ANNOTATIONS_VOC && annotations->format != format &&
                 (object->outline || object->mask || object->keypoint_count))
            warnings_add(&task->notices, "VOC keeps only the boxes of polygons, masks and poses");
    }
}

static enum imgpre_status add_file(struct task *task, const struct batch *batch,
                                   const struct annotations *annotations, struct buffer *text)
{
    const struct annotator *annotator = &batch->annotator;
    const struct file_writer *writer = &writers[annotator->format];
    struct sink *sink = &task->sample.spool.sink;
    uint64_t start = sink->size;

    warn_of_losses(task, annotator->format, annotations);
    TRY(writer->write(text, annotations, &task->error));
    TRY(sink_write(sink, buffer_text(text), text->size, &task->error));
    if (annotator->options.output)
        return task_end_side_file(task, batch, annotator->options.output, writer->ending, start);
    return sample_end_file(&task->sample, writer->ending, start, &task->error);
}

/* A companion that is the annotations as they were read gives way to the moved ones. */
static enum imgpre_status claim_ending(struct task *task, const char *ending)
{
    struct companion_file *file = companions_find(task->companions, ending);
    const char *path = task->sample.annotated.path;
    struct source bytes = { 0 };

    if (!file || !file->is_carried)
        return IMGPRE_OK;
    source_open_memory(&bytes, file->bytes.data, file->bytes.size);
    if (!path || !source_equals_file(&bytes, 0, bytes.size, path))
        return fail(&task->error, IMGPRE_ERR_DATA,
                    "its companion .%s and its annotations would have one name; add "
                    "--annotations-out",
                    file->ending);
    file->is_carried = false;
    return IMGPRE_OK;
}

enum imgpre_status task_read_annotations(struct task *task, const struct batch *batch)
{
    const struct annotator *annotator = &batch->annotator;

    TRY(annotator_read_open(annotator, task));
    if (!task->sample.annotated.annotations || annotator->options.output || batch->chain->ending)
        return IMGPRE_OK;
    return claim_ending(task, writers[annotator->format].ending);
}

static bool needs_file(const struct task *task, const struct batch *batch)
{
    if (batch->annotator.options.output)
        return !annotator_writes_one_file(&batch->annotator);
    return !batch->chain->ending && task_last_result(task)->piece_count > 0;
}

/* The runner looks for those beside an image that is a file of its own. */
static void warn_of_stale_members(struct task *task)
{
    for (enum annotation_format format = ANNOTATIONS_YOLO; format < COUNT_OF(writers); format++) {
        const struct companion_file *file =
            companions_find(task->companions, writers[format].ending);

        if (file && !file->path && looks_like_annotations(file->bytes.data, file->bytes.size))
            warnings_add(&task->notices,
                         "the archive's YOLO or VOC files will no longer fit the moved pixels; "
                         "unpack it, and give --annotations to move them too");
    }
}

enum imgpre_status task_add_annotations(struct task *task, const struct batch *batch)
{
    struct annotations *annotations;

    TRY(annotator_follow(&batch->annotator, task, worker_plan(task->worker), &annotations));
    task_last_result(task)->annotations = annotations;
    if (!annotations && task->sample.result_count == 1 && task_last_result(task)->has_moved)
        warn_of_stale_members(task);
    if (!annotations || batch->annotator.only_measures)
        return IMGPRE_OK;
    TRY(task_name_result(task, batch, &annotations->file_name));
    if (batch->chain->ending && task_last_result(task)->piece_count > 0)
        TRY(add_arrays(task, annotations));
    if (!needs_file(task, batch))
        return IMGPRE_OK;

    struct buffer text = { 0 };
    enum imgpre_status status = add_file(task, batch, annotations, &text);

    buffer_free(&text);
    return status;
}
