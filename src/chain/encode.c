#include "chain/encode.h"

#include <math.h>
#include <string.h>

#include "codecs/metadata_follow.h"
#include "engine/stages/labels.h"
#include "engine/stages/no_data.h"
#include "engine/stages/orient.h"
#include "engine/stages/pixels.h"
#include "engine/stages/watch.h"

static struct shape stored_shape(const struct encoding *encoding, struct shape shape)
{
    return encoding->format->writing->stored_shape(shape, encoding->extension);
}

static enum imgpre_status check_writer(const struct image_format *format,
                                       struct imgpre_error *error)
{
    if (format->is_read_only)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "imgpre reads %s but does not write it; choose png, jpg or avif",
                    format->title);
    return image_format_check(format, error);
}

static bool smears(const struct encoding *encoding)
{
    const struct image_format *format = encoding->format;

    return format->is_lossy && encoding->options.quality != format->lossless_quality;
}

static enum imgpre_status check_sign(const struct plan *plan, const struct encoding *encoding,
                                     struct imgpre_error *error)
{
    if (!plan->traits.is_signed || stored_shape(encoding, plan->shape).type == SAMPLE_F32)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "the result is signed, which %s cannot hold; write npy, tiff or pfm",
                encoding->format->title);
}

enum imgpre_status encode_check(const struct imgpre_chain *chain, const struct encoding *encoding,
                                struct imgpre_error *error)
{
    TRY(check_writer(encoding->format, error));
    if (chain->options.plan.mask && encoding->format->is_lossy)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s would mix the labels of a --mask; write png",
                    encoding->format->title);

    /* Planning touches no pixel, so any small image shows whether results are signed. */
    const struct image probe = { .shape = { 16, 16, 1, SAMPLE_U8 } };
    struct imgpre_chain of_gray = *chain;

    of_gray.options.bands.count = 0;

    struct worker worker = { .threads = 1 };
    enum imgpre_status status = worker_open_image(&worker, &of_gray, &probe, error);

    if (status == IMGPRE_OK)
        status = check_sign(worker_plan(&worker), encoding, error);
    else if (status != IMGPRE_ERR_MEMORY)
        status = IMGPRE_OK;
    worker_free(&worker);
    return status;
}

/* Labels stay floats only if they were stored so, or if no integer samples can hold them. */
static enum imgpre_status plan_stored_labels(struct plan *plan, const struct encoding *encoding)
{
    enum sample_type type = labels_narrowest_type(plan);

    if (stored_shape(encoding, plan->shape).type != SAMPLE_F32)
        plan_labels(plan, type == SAMPLE_F32 ? SAMPLE_U16 : type, "write tiff or npy");
    else if (plan->traits.labels.were_integers && type != SAMPLE_F32 &&
             stored_shape(encoding, shape_with_type(plan->shape, type)).type == type)
        plan_labels(plan, type, "");
    TRY(plan->status);

    struct shape stored = stored_shape(encoding, plan->shape);

    if (stored.type != plan->shape.type || stored.channels != 1 || encoding->format->is_lossy)
        return fail(plan->error, IMGPRE_ERR_SHAPE, "%s cannot hold these labels; write png",
                    encoding->format->title);
    return IMGPRE_OK;
}

static bool narrows(struct worker *worker, const struct encoding *encoding)
{
    struct shape shape = worker_plan(worker)->shape;
    int most_bits = encoding->format->most_bits;

    return stored_shape(encoding, shape).type < shape.type ||
           (most_bits && shape.type == SAMPLE_U16 && worker_info(worker)->stored_bits > most_bits);
}

static void warn_of_metadata(struct plan *plan, const struct metadata *metadata,
                             const struct image_format *format)
{
    if (max_size(metadata->exif.size, metadata->xmp.size) <= format->metadata_room)
        return;
    plan_warn(plan, format->metadata_room
                        ? "EXIF or XMP that is too long for the output format is left out; png "
                          "holds any"
                        : "the output format has no place for EXIF or XMP; png, jpg and tiff do");
}

static void warn_of_geography(struct worker *worker, const struct encoding *encoding)
{
    const struct georeference *geo = &worker_info(worker)->metadata.georeference;
    struct plan *plan = worker_plan(worker);

    if (!encoding->format->writing->takes_geography) {
        if (georeference_exists(geo))
            plan_warn(plan, "the output format has no place for GeoTIFF tags; tiff does");
        return;
    }
    if (!georeference_can_follow(geo, worker_whole_move(worker)))
        plan_warn(plan, "GeoTIFF tags cannot follow a perspective, nor RPCs a turn or a shear, and "
                        "are left out");
    plan_warn_of_lost_no_data(plan);
}

enum imgpre_status encode_plan(struct worker *worker, const struct encoding *encoding)
{
    struct plan *plan = worker_plan(worker);

    TRY(check_writer(encoding->format, plan->error));
    TRY(check_sign(plan, encoding, plan->error));
    warn_of_geography(worker, encoding);
    if (plan->options->mask)
        return plan_stored_labels(plan, encoding);
    if (!encoding->format->writing->takes_bands)
        plan_colors(plan);
    else if (encoding->format != worker_format(worker))
        plan_warn_of_unsaid_alpha(plan);
    if (plan->status != IMGPRE_OK) {
        error_prefix(plan->error, "%s", encoding->format->title);
        return plan->status;
    }

    struct shape stored = stored_shape(encoding, plan->shape);

    warn_of_metadata(plan, &worker_info(worker)->metadata, encoding->format);
    if (encoding->options.dpi > 0 && !encoding->format->has_resolution)
        plan_warn(plan, "the output format has no place for --dpi; png, jpg and tiff do");
    if (narrows(worker, encoding))
        plan_warn(plan,
                  "the output format narrows the result to fewer bits; tiff and npy keep them all");
    else if (plan->traits.is_binary && smears(encoding))
        plan_warn(plan, "a lossy format smears a black-and-white result; -f png keeps it clean");

    if (stored.channels != plan->shape.channels)
        plan_channels(plan, stored.channels);
    plan_clamped_depth(plan, stored.type);
    return plan->status;
}

/* A file may hold no index past its palette. */
static void extend_palette(struct palette *palette, int index)
{
    static const uint8_t white[] = { 255, 255, 255, 255 };

    while (palette->count <= min_int(index, UINT8_MAX))
        memcpy(palette->rgba[palette->count++], white, sizeof white);
}

static bool swaps_axes(const struct matrix *transform)
{
    const double(*at)[3] = transform->at;

    return fabs(at[0][0]) + fabs(at[1][1]) < 1e-9 * (fabs(at[0][1]) + fabs(at[1][0]));
}

/* Another depth scales the numbers, as reading one of 12 bits already has. */
static bool remaps(struct worker *worker)
{
    const struct plan *plan = worker_plan(worker);
    const struct image_info *info = worker_info(worker);
    enum sample_type type = info->shape.type;

    return plan->traits.is_remapped || plan->shape.type != type ||
           (type != SAMPLE_F32 && (size_t)info->stored_bits != 8 * sample_size(type));
}

static enum imgpre_status find_metadata(struct metadata *metadata, struct worker *worker,
                                        const struct encoding *encoding)
{
    const struct plan *plan = worker_plan(worker);

    *metadata = worker_info(worker)->metadata;

    bool is_upright = !worker->chain->options.no_orient;
    bool was_transposed = is_upright && metadata->orientation >= ORIENT_TRANSPOSE;
    struct image_change change = {
        .size = { plan->shape.width, plan->shape.height },
        .move = worker_whole_move(worker),
        .is_upright = is_upright,
        .swaps_axes = was_transposed != swaps_axes(&plan->transform),
        .reshapes = worker_reshapes(worker),
        .recolors = plan->traits.color_changed,
        .remaps = remaps(worker),
        .dpi = encoding->options.dpi,
        .is_srgb = worker->chain->options.srgb && plan->traits.color_changed,
        .is_in_place = encoding->is_in_place,
        .is_same_format = encoding->format == worker_format(worker),
    };

    if (plan->traits.is_filled && metadata->palette.count)
        extend_palette(&metadata->palette, plan->options->mask_fill);
    metadata->no_data = plan->traits.no_data;
    TRY(metadata_follow(metadata, change, plan->arena, plan->error));
    if (metadata->exif.size > encoding->format->metadata_room)
        metadata->exif = (struct span){ 0 };
    if (metadata->xmp.size > encoding->format->metadata_room)
        metadata->xmp = (struct span){ 0 };
    return IMGPRE_OK;
}

static enum imgpre_status write_rows(void *context, const struct view *rows,
                                     struct imgpre_error *error)
{
    struct writer *writer = context;
    enum imgpre_status status = writer->format->writing->write(writer, rows);

    if (status != IMGPRE_OK)
        *error = *writer->error;
    return status;
}

enum imgpre_status encode_run(struct worker *worker, const struct encoding *encoding,
                              struct sink *sink)
{
    const struct image_writing *writing = encoding->format->writing;
    struct plan *plan = worker_plan(worker);
    struct metadata metadata;

    TRY(find_metadata(&metadata, worker, encoding));

    struct imgpre_error error = { "" };
    struct writer writer = { .format = encoding->format,
                             .extension = encoding->extension,
                             .sink = sink,
                             .shape = plan->shape,
                             .is_one_bit =
                                 plan->traits.is_one_bit && shape_pixel_size(plan->shape) == 1,
                             .metadata = &metadata,
                             .options = encoding->options,
                             .arena = plan->arena,
                             .dsp = plan->dsp,
                             .error = &error };
    enum imgpre_status status = writing->start(&writer);

    if (status == IMGPRE_OK)
        status = engine_run(plan, &(struct target){ .put = write_rows, .context = &writer });
    if (status == IMGPRE_OK && writing->finish)
        status = writing->finish(&writer);
    if (status == IMGPRE_OK)
        status = sink_flush(sink, &error);
    if (writing->close)
        writing->close(&writer);
    if (status != IMGPRE_OK && error.message[0])
        *plan->error = error;
    return status;
}
