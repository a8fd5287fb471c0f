#include "chain/encode.h"

#include <string.h>

#include "engine/stages/orient.h"
#include "engine/stages/pixels.h"

static struct shape stored_shape(const struct encoding *encoding, struct shape shape)
{
    return encoding->format->writing->stored_shape(shape, encoding->extension);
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
    TRY(image_format_check(encoding->format, error));
    if (chain->options.plan.mask && encoding->format->is_lossy)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s would mix the labels of a --mask; write png",
                    encoding->format->title);

    /* Planning touches no pixel, so any small image shows whether results are signed. */
    const struct image probe = { .shape = { 16, 16, 1, SAMPLE_U8 } };
    struct worker worker = { .threads = 1 };
    enum imgpre_status status = worker_open_image(&worker, chain, &probe, error);

    if (status == IMGPRE_OK)
        status = check_sign(worker_plan(&worker), encoding, error);
    else if (status != IMGPRE_ERR_MEMORY)
        status = IMGPRE_OK;
    worker_free(&worker);
    return status;
}

enum imgpre_status encode_plan(struct worker *worker, const struct encoding *encoding)
{
    struct plan *plan = worker_plan(worker);

    TRY(image_format_check(encoding->format, plan->error));
    TRY(check_sign(plan, encoding, plan->error));

    struct shape stored = stored_shape(encoding, plan->shape);

    if (plan->options->mask &&
        (stored.type != plan->shape.type || stored.channels != 1 || encoding->format->is_lossy))
        return fail(plan->error, IMGPRE_ERR_SHAPE, "%s cannot hold these labels; write png",
                    encoding->format->title);
    if (stored.type < plan->shape.type)
        plan_warn(plan,
                  "the output format narrows the result to fewer bits; tiff and npy keep them all");
    else if (plan->traits.is_binary && smears(encoding))
        plan_warn(plan, "a lossy format smears a black-and-white result; -f png keeps it clean");

    plan_channels(plan, stored.channels);
    plan_depth(plan, stored.type);
    return plan->status;
}

/* A file may hold no index past its palette. */
static void extend_palette(struct palette *palette, int index)
{
    static const uint8_t white[] = { 255, 255, 255, 255 };

    while (palette->count <= min_int(index, UINT8_MAX))
        memcpy(palette->rgba[palette->count++], white, sizeof white);
}

static struct metadata output_metadata(struct worker *worker)
{
    const struct plan *plan = worker_plan(worker);
    const struct metadata *source = &worker_info(worker)->metadata;
    struct metadata metadata = *source;

    if (!worker->chain->options.no_orient) {
        metadata.orientation = ORIENT_UPRIGHT;
        if (source->orientation >= ORIENT_TRANSPOSE) {
            metadata.x_dpi = source->y_dpi;
            metadata.y_dpi = source->x_dpi;
        }
    }
    if (plan->traits.color_changed)
        metadata.icc = (struct span){ 0 };
    if (plan->traits.is_filled && metadata.palette.count)
        extend_palette(&metadata.palette, plan->options->mask_fill);
    return metadata;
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
    struct metadata metadata = output_metadata(worker);
    struct imgpre_error error = { "" };
    struct writer writer = { .format = encoding->format,
                             .extension = encoding->extension,
                             .sink = sink,
                             .shape = plan->shape,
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
