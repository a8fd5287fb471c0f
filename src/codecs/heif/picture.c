#include "codecs/heif/picture.h"

#include "codecs/raster.h"
#include "kernels/dsp.h"

enum imgpre_status heif_picture_set_size(struct heif_picture *picture, struct reader *reader,
                                         int64_t width, int64_t height)
{
    TRY(check_image_size(width, height, reader->options.max_pixels, reader->error));
    picture->size = (struct extent){ (int)width, (int)height };
    picture->framing = (struct framing){ { 0, 0, (int)width, (int)height } };
    return IMGPRE_OK;
}

enum imgpre_status heif_picture_describe(struct heif_picture *picture, struct reader *reader)
{
    struct rect crop = picture->framing.crop;

    if (picture->bits < 8 || picture->bits > 16)
        return fail(reader->error, IMGPRE_ERR_DATA, "the %s is damaged: it states no valid depth",
                    reader->format->title);
    TRY(raster_set_shape(reader, crop.width, crop.height,
                         (picture->is_gray ? 1 : 3) + picture->has_alpha,
                         sample_type_for_bits(picture->bits)));
    reader->info.stored_bits = picture->bits;
    reader->info.metadata.orientation = framing_orientation(&picture->framing);
    return levels_make(&picture->levels, reader, (1U << picture->bits) - 1, false);
}

struct shape heif_picture_decoded_shape(const struct heif_picture *picture)
{
    return color_shape(picture->size.width, picture->size.height, 3 + picture->has_alpha,
                       sample_type_for_bits(picture->bits));
}

/* Alpha is a picture of its own, and may be deeper than the header says. */
static void limit_samples(uint16_t *samples, size_t count, int bits)
{
    uint16_t max = (uint16_t)((1U << bits) - 1);

    for (size_t i = 0; i < count; i++)
        samples[i] = samples[i] < max ? samples[i] : max;
}

void heif_picture_read(const struct heif_picture *picture, const struct reader *reader,
                       const struct view *rows)
{
    struct shape shape = reader->info.shape;
    struct rect crop = picture->framing.crop;
    struct channel_map to_gray = { 3 + shape.has_alpha, shape.channels, { 1, 3 } };
    size_t width = (size_t)rows->rect.width;
    size_t count = width * (size_t)shape.channels;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const void *decoded = view_at(&picture->pixels, crop.x + rows->rect.x, crop.y + y);
        void *row = view_row(rows, y);

        if (picture->is_gray)
            reader->dsp->pixel.map_channels(row, decoded, width, &to_gray, shape.type);
        else
            memcpy(row, decoded, width * rows->pixel_size);
        if (shape.type == SAMPLE_U16)
            limit_samples(row, count, picture->bits);
        levels_apply(&picture->levels, row, count);
        if (picture->is_premultiplied)
            divide_by_alpha(row, width, shape.channels, shape.type);
    }
}
