#include "batch/mask_worker.h"

#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "codecs/open.h"
#include "engine/stages/labels.h"

static void plan_turn(struct plan *plan, const void *args)
{
    plan_orient(plan, *(const enum orientation *)args);
}

/* Stands before the chain's steps, where the mask's own file does not say how it is turned. */
static const struct step_type step_turn_mask = { .name = "turn",
                                                 .geometric = true,
                                                 .plan = plan_turn };

static enum orientation applied_orientation(const struct imgpre_chain *chain,
                                            const struct image_info *info)
{
    return chain->options.no_orient ? ORIENT_UPRIGHT : (enum orientation)info->metadata.orientation;
}

/* Tools that ignore EXIF draw on the photo as it is stored. Only the size can tell. */
static enum imgpre_status choose_orientation(struct mask_worker *mask, struct worker *image,
                                             const struct image_info *info,
                                             struct imgpre_error *error)
{
    enum orientation own = applied_orientation(image->chain, info);
    enum orientation images = applied_orientation(image->chain, worker_info(image));
    struct extent size =
        oriented_size((struct extent){ info->shape.width, info->shape.height }, own);
    struct extent wanted = worker_upright(image);
    bool fits_stored = own == ORIENT_UPRIGHT && images != ORIENT_UPRIGHT &&
                       extents_equal(oriented_size(size, images), wanted);

    mask->orientation = own;
    if (!extents_equal(size, wanted) && !fits_stored)
        return fail(error, IMGPRE_ERR_SHAPE, "it is %dx%d, but the image is %dx%d", size.width,
                    size.height, wanted.width, wanted.height);
    if (!extents_equal(size, wanted))
        mask->orientation = images;
    else if (fits_stored)
        plan_warn(worker_plan(image),
                  "some masks fit their photos both before and after the EXIF turn, and are taken "
                  "as drawn after it; if they were drawn before, add --no-orient");
    return IMGPRE_OK;
}

/* tensorize may resize. Its dtype is for the pixels. */
static void borrow_ending(struct mask_worker *mask, const struct imgpre_chain *chain)
{
    mask->chain.ending = chain_tensorize(chain) ? &mask->ending : NULL;
    if (!mask->chain.ending)
        return;
    mask->tensorize = *chain_tensorize(chain);
    mask->tensorize.dtype = 0;
    mask->ending = *chain->ending;
    mask->ending.options.args = &mask->tensorize;
}

static void borrow_chain(struct mask_worker *mask, struct worker *image, bool needs_turn)
{
    mask->chain = *image->chain;
    mask->chain.options.plan.mask = true;
    borrow_ending(mask, image->chain);
    mask->worker.key = image->key;
    mask->worker.leader = image;
    mask->worker.threads = image->threads;
    if (!needs_turn)
        return;
    mask->turn = (struct step){ .type = &step_turn_mask,
                                .options.args = &mask->orientation,
                                .next = mask->chain.steps };
    mask->chain.steps = &mask->turn;
}

/* A map sees every pixel, and no fill. */
static enum imgpre_status open_mapped(struct mask_worker *mask, struct worker *image,
                                      const struct mask_map *map, struct reader *reader)
{
    struct image stored;
    struct image labels;

    TRY(reader_read_whole(reader, &stored));
    TRY(mask_map_apply(map, &stored, &labels, &mask->arena, reader->error));
    borrow_chain(mask, image, true);
    return worker_open_image(&mask->worker, &mask->chain, &labels, reader->error);
}

static enum imgpre_status read_header(struct reader *reader)
{
    enum imgpre_status status = reader_open(reader);

    if (status != IMGPRE_ERR_SHAPE)
        return status;

    const struct imgpre_error cause = *reader->error;

    return fail(reader->error, status, "%.600s; --mask-map turns colours into labels",
                cause.message);
}

static enum imgpre_status open_with(struct mask_worker *mask, struct worker *image,
                                    const struct mask_map *map, struct reader *reader)
{
    const struct image_info *info = &reader->info;

    TRY(read_header(reader));
    TRY(choose_orientation(mask, image, info, reader->error));
    mask->is_plain_png = !map && strcmp(reader->format->name, "png") == 0;
    if (map)
        return open_mapped(mask, image, map, reader);
    borrow_chain(mask, image, mask->orientation != applied_orientation(image->chain, info));
    return worker_open(&mask->worker, &mask->chain, &mask->source, reader->error);
}

static struct reader start_reading(struct mask_worker *mask, const struct worker *image,
                                   bool as_labels, struct imgpre_error *error)
{
    const struct chain_options *options = &image->chain->options;

    worker_close(&mask->worker);
    arena_reset(&mask->arena);
    return (struct reader){ .source = &mask->source,
                            .options = { .max_pixels = options->plan.max_pixels,
                                         .mask = as_labels,
                                         .everything = options->read_everything },
                            .frame = mask->worker.frame,
                            .arena = &mask->arena,
                            .dsp = &image->chain->dsp,
                            .error = error };
}

enum imgpre_status mask_worker_open(struct mask_worker *mask, struct worker *image,
                                    const struct mask_map *map, struct imgpre_error *error)
{
    struct reader reader = start_reading(mask, image, !map || !map->has_colors, error);
    enum imgpre_status status = open_with(mask, image, map, &reader);

    reader_close(&reader);
    return status;
}

static enum imgpre_status check_size(struct mask_worker *mask, struct worker *image, bool as_labels,
                                     struct imgpre_error *error)
{
    struct reader reader = start_reading(mask, image, as_labels, error);
    enum imgpre_status status = reader_open(&reader);

    if (status == IMGPRE_OK)
        status = choose_orientation(mask, image, &reader.info, error);
    reader_close(&reader);
    return status;
}

enum imgpre_status mask_worker_check_size(struct mask_worker *mask, struct worker *image,
                                          struct imgpre_error *error)
{
    enum imgpre_status status = check_size(mask, image, false, error);

    /* Wide and signed integers can be read only as labels. */
    return status == IMGPRE_ERR_UNSUPPORTED ? check_size(mask, image, true, error) : status;
}

struct label_rows {
    void *labels;
    enum imgpre_dtype dtype;
    enum sample_type type;
};

static int64_t label_at(const void *row, enum sample_type type, size_t x)
{
    if (type == SAMPLE_F32)
        return (int64_t)((const float *)row)[x];
    return type == SAMPLE_U8 ? ((const uint8_t *)row)[x] : ((const uint16_t *)row)[x];
}

static enum imgpre_status put_labels(void *context, const struct view *rows,
                                     struct imgpre_error *error)
{
    const struct label_rows *out = context;
    size_t width = (size_t)rows->rect.width;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const void *row = view_row(rows, y);

        for (size_t x = 0, at = (size_t)y * width; x < width; x++, at++) {
            int64_t label = label_at(row, out->type, x);

            if (out->dtype == IMGPRE_I64)
                ((int64_t *)out->labels)[at] = label;
            else if (out->dtype == IMGPRE_U16 && label == (uint16_t)label)
                ((uint16_t *)out->labels)[at] = (uint16_t)label;
            else if (label == (uint8_t)label)
                ((uint8_t *)out->labels)[at] = (uint8_t)label;
            else
                return fail(error, IMGPRE_ERR_SHAPE,
                            "its label %" PRId64 " does not fit %s; add --mask-dtype %s", label,
                            dtype_name(out->dtype), label == (uint16_t)label ? "u16" : "i64");
        }
    }
    return IMGPRE_OK;
}

enum imgpre_status mask_worker_run(struct mask_worker *mask, enum imgpre_dtype dtype, void *labels)
{
    struct plan *plan = worker_plan(&mask->worker);
    struct label_rows rows = { labels, dtype, plan->shape.type };

    if (!plan_check_labels(plan))
        return plan->status;
    if (dtype == sample_dtype(rows.type))
        return engine_run(plan, &(struct target){ .pixels = view_packed(labels, plan->shape) });
    return engine_run(plan, &(struct target){ .put = put_labels, .context = &rows });
}

void mask_worker_close(struct mask_worker *mask)
{
    worker_close(&mask->worker);
    source_close(&mask->source);
}

void mask_worker_free(struct mask_worker *mask)
{
    worker_free(&mask->worker);
    source_free(&mask->source);
    arena_free(&mask->arena);
}
