#include "codecs/mask.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/samples.h"
#include "codecs/icc.h"

/* Floats hold every whole number below this. */
#define LABEL_LIMIT 16777216.0F

static enum imgpre_status refuse_color(struct reader *reader)
{
    return fail(reader->error, IMGPRE_ERR_SHAPE,
                "a mask must hold palette indices or gray values, but this image is in colour");
}

/* Moves each pixel's gray to the front. A varying alpha may be the mask itself. */
static enum imgpre_status keep_gray(struct reader *reader, struct image *image)
{
    struct shape shape = image->shape;
    struct image gray = { shape_with_channels(shape, 1) };
    double alpha = shape.has_alpha ? sample_load(image->view.data, 3, shape.type) : 0;

    gray.view = view_packed(image->view.data, gray.shape);
    for (int y = 0; y < shape.height; y++) {
        const void *row = view_row(&image->view, y);

        for (size_t x = 0, i = 0; x < (size_t)shape.width; x++, i += (size_t)shape.channels) {
            double label = sample_load(row, i, shape.type);

            if (label != sample_load(row, i + 1, shape.type) ||
                label != sample_load(row, i + 2, shape.type))
                return refuse_color(reader);
            if (shape.has_alpha && sample_load(row, i + 3, shape.type) != alpha)
                return fail(
                    reader->error, IMGPRE_ERR_SHAPE,
                    "both its colour and its alpha could be the mask; save it as one channel");
            sample_store(view_row(&gray.view, y), x, shape.type, label);
        }
    }
    *image = gray;
    return IMGPRE_OK;
}

static enum imgpre_status survey_labels(struct reader *reader, const struct image *image)
{
    struct label_range *range = &reader->info.labels;

    for (int y = 0; y < image->shape.height; y++) {
        const float *row = view_row(&image->view, y);

        for (int x = 0; x < image->shape.width; x++) {
            float label = row[x];

            if (!(fabsf(label) < LABEL_LIMIT) || label != (float)(int32_t)label) {
                range->has_others = true;
                continue;
            }
            range->lowest = min_int(range->lowest, (int32_t)label);
            range->highest = max_int(range->highest, (int32_t)label);
        }
    }
    if (range->has_others && range->were_integers)
        return fail(reader->error, IMGPRE_ERR_LIMIT, "a label is past the limit of %.0f",
                    LABEL_LIMIT - 1);
    return IMGPRE_OK;
}

enum imgpre_status mask_open(struct reader *reader)
{
    struct image_info *info = &reader->info;
    struct image image;

    if (shape_has_bands(info->shape))
        return fail(reader->error, IMGPRE_ERR_SHAPE, "a mask has one channel, but this has %d",
                    info->shape.channels);
    if (info->shape.channels == 2 || info->is_cmyk)
        return refuse_color(reader);
    if (info->shape.channels > 1 || info->shape.type == SAMPLE_F32) {
        TRY(reader_read_whole(reader, &image));
        if (image.shape.channels > 1)
            TRY(keep_gray(reader, &image));
        if (image.shape.type == SAMPLE_F32)
            TRY(survey_labels(reader, &image));
        info->shape = image.shape;
        info->metadata.icc = icc_if_it_fits(info->metadata.icc, image.shape);
        reader->decoded = image.view;
    }
    if (info->is_lossy)
        snprintf(reader->warning, sizeof reader->warning,
                 "lossy compression has given this mask false labels at its edges; use the "
                 "lossless original");
    return IMGPRE_OK;
}
