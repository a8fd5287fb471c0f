#include "batch/annotator.h"

#include "base/path.h"
#include "engine/stages/orient.h"
#include "io/file_id.h"
#include "items/annotations/coco.h"
#include "items/annotations/follow.h"

static enum imgpre_status check_output(const struct annotator *annotator,
                                       struct imgpre_error *error)
{
    const struct annotation_options *options = &annotator->options;
    const char *path = options->output;

    if (options->input && is_same_place(options->input, path))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s is an input, and --annotations-out would replace it", path);
    if (annotator->format == ANNOTATIONS_COCO && (path_ends_with(path, "/") || is_folder(path)))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: COCO annotations are one file; name it, or give "
                    "--annotations-format yolo or voc",
                    path);
    if (annotator->format != ANNOTATIONS_COCO &&
        (path_ends_with(path, ".json") || strcmp(path, "-") == 0 || is_regular_file(path)))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: YOLO and VOC annotations are a folder; name one, or give "
                    "--annotations-format coco",
                    path);
    return IMGPRE_OK;
}

/* Without this, a YOLO folder of the wrong depth would pass for images with no objects. */
static void warn_if_unmatched(const struct annotation_set *set, const struct item_list *items,
                              const struct observer *observer)
{
    size_t orphans = 0;

    while (orphans < annotation_set_count(set) && annotation_set_orphan(set, orphans))
        orphans++;
    if (set->format == ANNOTATIONS_YOLO && orphans == annotation_set_count(set) &&
        !items->piped.is_stream)
        observer->warn(observer->context, set->path,
                       "none of its files has the path and stem of an input, so no image has "
                       "objects");
}

enum imgpre_status annotator_open(struct annotator *annotator,
                                  const struct annotation_options *options,
                                  const struct item_list *items, const struct imgpre_chain *chain,
                                  const struct observer *observer, struct imgpre_error *error)
{
    struct annotation_set *set = &annotator->set;
    struct imgpre_error note;

    annotator->options = *options;
    TRY(annotation_set_open(set, options, items, observer, error));
    annotator->format = options->format != ANNOTATIONS_AS_READ ? options->format : set->format;
    if (options->output)
        TRY(check_output(annotator, error));
    warn_if_unmatched(set, items, observer);
    if (set->coco.strays) {
        error_set(&note, "%zu of its annotations are of images that it does not list",
                  set->coco.strays);
        observer->warn(observer->context, set->path, note.message);
    }
    if (annotator->format != ANNOTATIONS_VOC || chain->ending)
        return annotation_set_number_classes(set, error);
    return IMGPRE_OK;
}

void annotator_close(struct annotator *annotator)
{
    annotation_set_free(&annotator->set);
}

enum imgpre_status annotator_only_measure(struct annotator *annotator, struct imgpre_error *error)
{
    annotator->only_measures = true;
    return annotation_set_number_classes(&annotator->set, error);
}

static enum imgpre_status fit_to_image(struct annotated *annotated, struct extent size,
                                       enum orientation orientation, struct imgpre_error *error)
{
    struct extent *stated = &annotated->annotations->size;

    annotated->turn = matrix_identity();
    if (stated->width == 0 || stated->height == 0)
        *stated = size;
    if (extents_equal(*stated, size))
        return IMGPRE_OK;
    if (!extents_equal(oriented_size(*stated, orientation), size))
        return fail(error, IMGPRE_ERR_SHAPE, "%.400s: it says %dx%d, and the image is %dx%d",
                    annotated->path, stated->width, stated->height, size.width, size.height);
    annotated->turn = orientation_matrix(orientation, *stated);
    return IMGPRE_OK;
}

/* What the image's shard says of it. */
static enum imgpre_status read_carried(const struct annotator *annotator, struct task *task,
                                       struct span document, struct annotations *annotations)
{
    task->sample.annotated.path = "its ." ANNOTATIONS_ENDING;
    return coco_read_document(task->sample.annotated.path, (const char *)document.data,
                              document.size, annotator->set.coco.categories.skeleton,
                              &task->sample.arena, annotations, &task->error);
}

enum imgpre_status annotator_read(const struct annotator *annotator, struct task *task,
                                  struct extent size, int orientation)
{
    struct annotated *annotated = &task->sample.annotated;
    struct arena *arena = &task->sample.arena;
    struct companion_file *carried = companions_find(task->companions, ANNOTATIONS_ENDING);
    struct annotations annotations;

    if (carried)
        carried->is_carried = false;
    if (annotator->set.path)
        TRY(annotation_set_read(&annotator->set, &task->item, size, arena, &annotations,
                                &annotated->path, &task->error));
    else if (carried)
        TRY(read_carried(annotator, task, carried->bytes, &annotations));
    else if (annotator->options.output)
        return fail(&task->error, IMGPRE_ERR_DATA,
                    "it has no annotations for --annotations-out; give --annotations");
    else
        return IMGPRE_OK;

    size_t records = 0;

    for (const struct object *object = annotations.objects; object; object = object->next)
        records++;
    annotated->annotations = arena_copy(arena, &annotations, sizeof annotations);
    annotated->is_kept = arena_zalloc(arena, records, sizeof(bool));
    if (!annotated->annotations || !annotated->is_kept)
        return fail_memory(&task->error);
    return fit_to_image(annotated, size, (enum orientation)orientation, &task->error);
}

enum imgpre_status annotator_read_open(const struct annotator *annotator, struct task *task)
{
    const struct worker *worker = task->worker;
    bool orients = !worker->chain->options.no_orient;

    return annotator_read(annotator, task, worker_upright(worker),
                          orients ? worker_info(worker)->metadata.orientation : ORIENT_UPRIGHT);
}

enum imgpre_status annotator_follow(const struct annotator *annotator, struct task *task,
                                    const struct plan *plan, struct annotations **followed)
{
    const struct annotated *annotated = &task->sample.annotated;
    struct arena *arena = &task->sample.arena;
    struct followed result;

    *followed = NULL;
    if (!annotated->annotations)
        return IMGPRE_OK;

    const struct movement movement = {
        .turn = annotated->turn,
        .result = { plan->transform, plan_result_size(plan), plan->clips },
        .min_visible = annotator->options.min_visible,
    };

    TRY(annotations_follow(annotated->annotations, &movement, annotated->is_kept, arena, &result,
                           &task->error));
    if (result.assumes_people)
        warnings_add(&task->notices,
                     "objects with 17 keypoints are mirrored as COCO's people; say so with "
                     "--keypoints coco, or name others");
    result.annotations.channels = plan->shape.channels;
    *followed = arena_copy(arena, &result.annotations, sizeof result.annotations);
    return *followed ? IMGPRE_OK : fail_memory(&task->error);
}

void annotator_count(struct annotator *annotator, const struct task *task)
{
    const struct annotated *annotated = &task->sample.annotated;
    const bool *is_kept = annotated->is_kept;

    if (task->status != IMGPRE_OK || !annotated->annotations || annotator->only_measures)
        return;
    for (const struct object *object = annotated->annotations->objects; object;
         object = object->next) {
        annotator->objects += object->category != NULL;
        annotator->dropped += !*is_kept++;
    }
}

void annotator_report(const struct annotator *annotator, const struct observer *observer)
{
    struct imgpre_error note;

    if (annotator->dropped == 0)
        return;
    error_set(&note, "dropped %zu of %zu objects, with no area left or less than --min-visible %s",
              annotator->dropped, annotator->objects,
              number_format(annotator->options.min_visible).text);
    observer->warn(observer->context, NULL, note.message);
}
