#include "jobs/output/coco_merge.h"

#include <stdlib.h>
#include <string.h>

#include "jobs/output/coco_output.h"
#include "jobs/output/guard.h"

struct joining {
    const struct batch_options *options;
    struct coco_file *parts; /* in their order */
    struct guard guard;
    struct name_set image_ids;
    struct coco_output coco;
    struct arena arena;
};

/* The one of these parts that `path` is named as, or `count`. */
static size_t place_of(const char *path, size_t count)
{
    const char *mark = NULL;
    uint64_t index, total;

    for (const char *at = path; (at = strstr(at, ".part-")); at++)
        mark = at + strlen(".part-");
    if (!mark || !number_scan_unsigned(&mark, &index) || strncmp(mark, "-of-", 4) != 0)
        return count;
    mark += 4;
    return number_scan_unsigned(&mark, &total) && total == count && index < count ? (size_t)index
                                                                                  : count;
}

static enum imgpre_status read_part(struct joining *joining, const char *path,
                                    struct imgpre_error *error)
{
    size_t count = joining->options->input_count;
    size_t place = place_of(path, count);
    size_t number;

    if (place == count || joining->parts[place].path)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s is not one of %zu parts; give each part of the job once", path, count);

    struct coco_file *part = &joining->parts[place];

    guard_add(&joining->guard, path);
    TRY(coco_file_read(part, path, error));
    if (part->strays)
        return fail(error, IMGPRE_ERR_DATA, "%.400s has annotations of no image", path);
    for (size_t i = 0; i < coco_image_count(part); i++) {
        const char *id = name_set_at(&part->image_ids, i);
        size_t known = joining->image_ids.count;

        TRY(name_set_add(&joining->image_ids, id, strlen(id), &number, error));
        joining->coco.ids.renumbers |= number < known;
    }
    return IMGPRE_OK;
}

static int compare_places(const void *a, const void *b)
{
    const char *left = ((const struct coco_image *)a)->json.text;
    const char *right = ((const struct coco_image *)b)->json.text;

    return (left > right) - (left < right);
}

static enum imgpre_status copy_images(struct joining *joining, struct coco_file *part,
                                      struct imgpre_error *error)
{
    struct annotations annotations;

    /* They were indexed as annotations first spoke of them. */
    if (coco_image_count(part) > 0)
        qsort(part->images.data, coco_image_count(part), sizeof(struct coco_image), compare_places);
    for (size_t i = 0; i < coco_image_count(part); i++) {
        const struct coco_image *image = coco_image_at(part, i);

        arena_reset(&joining->arena);
        TRY(coco_read(part, image, &joining->arena, &annotations, error));
        annotations.file_name = image->file_name;
        TRY(coco_output_add(&joining->coco, &annotations, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status join(struct joining *joining, struct imgpre_error *error)
{
    const struct batch_options *options = joining->options;

    for (size_t i = 0; i < options->input_count; i++)
        TRY(read_part(joining, options->inputs[i], error));
    TRY(guard_check(&joining->guard, options->output, error));
    if (options->dry_run)
        return IMGPRE_OK;
    TRY(coco_output_open(&joining->coco, options->output, options->sync ? OUTPUT_SYNC : 0,
                         &joining->parts[0], error));
    for (size_t i = 0; i < options->input_count; i++)
        TRY(copy_images(joining, &joining->parts[i], error));
    return coco_output_publish(&joining->coco, error);
}

enum imgpre_status coco_merge(const struct batch_options *options, struct coco_ids *counts,
                              struct imgpre_error *error)
{
    if (options->input_count == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "name the parts to join");

    struct joining joining = { options, calloc(options->input_count, sizeof(struct coco_file)) };
    enum imgpre_status status = joining.parts ? join(&joining, error) : fail_memory(error);

    *counts = joining.coco.ids;
    coco_output_discard(&joining.coco);
    for (size_t i = 0; joining.parts && i < options->input_count; i++)
        coco_file_free(&joining.parts[i]);
    free(joining.parts);
    guard_free(&joining.guard);
    name_set_free(&joining.image_ids);
    arena_free(&joining.arena);
    return status;
}
