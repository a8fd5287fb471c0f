/* Uncompressed and top-down, so that rows can be written as they come. */
#include <string.h>

#include "base/bytes.h"
#include "codecs/bmp/format.h"
#include "codecs/icc.h"
#include "codecs/resolution.h"
#include "kernels/dsp.h"

enum { PALETTE_SIZE = 256 * 4, INTENT_PERCEPTUAL = 4 };

static struct shape bmp_stored_shape(struct shape shape, const char *extension)
{
    (void)extension;
    return color_shape(shape.width, shape.height, shape.has_alpha ? 4 : shape.channels, SAMPLE_U8);
}

static size_t stored_stride(struct shape shape)
{
    return bmp_stride(shape.width, 8 * shape.channels);
}

static struct span stored_profile(const struct writer *writer)
{
    return icc_if_it_fits(writer->metadata->icc, writer->shape);
}

/* Fills the fields of every version; the caller keeps as many as its version has. */
static void store_info(uint8_t *info, const struct writer *writer, size_t data_size)
{
    static const uint32_t bgra_masks[] = { 0x00ff0000, 0x0000ff00, 0x000000ff, 0xff000000 };
    struct shape shape = writer->shape;

    store_le32(info + BMP_WIDTH, (uint32_t)shape.width);
    store_le32(info + BMP_HEIGHT, (uint32_t)-shape.height);
    store_le16(info + BMP_PLANES, 1);
    store_le16(info + BMP_BITS, (uint16_t)(8 * shape.channels));
    store_le32(info + BMP_DATA_SIZE, (uint32_t)data_size);
    store_le32(info + BMP_X_PIXELS_PER_METRE, dots_per_metre_from_dpi(writer->metadata->x_dpi));
    store_le32(info + BMP_Y_PIXELS_PER_METRE, dots_per_metre_from_dpi(writer->metadata->y_dpi));
    store_le32(info + BMP_COLORS, shape.channels == 1 ? 256 : 0);
    store_le32(info + BMP_COLOR_SPACE, BMP_SRGB);
    store_le32(info + BMP_INTENT, INTENT_PERCEPTUAL);
    if (shape.has_alpha) {
        store_le32(info + BMP_COMPRESSION, BMP_BIT_FIELDS);
        memcpy(info + BMP_MASKS, bgra_masks, sizeof bgra_masks);
    }
}

/* A mask's palette, or else the grays. */
static enum imgpre_status write_palette(struct writer *writer)
{
    const struct palette *palette = &writer->metadata->palette;
    uint8_t entries[256][4] = { 0 };

    for (int i = 0; i < 256; i++) {
        for (int c = 0; c < 3; c++)
            entries[i][2 - c] = i < palette->count ? palette->rgba[i][c] : (uint8_t)i;
    }
    return sink_write(writer->sink, entries, sizeof entries, writer->error);
}

static enum imgpre_status bmp_start(struct writer *writer)
{
    struct shape shape = writer->shape;
    struct span profile = stored_profile(writer);
    uint32_t version = shape.has_alpha || profile.size > 0 ? BMP_V5 : BMP_V1;
    size_t data_offset = BMP_FILE_HEADER_SIZE + version + (shape.channels == 1 ? PALETTE_SIZE : 0);
    size_t data_size = size_mul(stored_stride(shape), (size_t)shape.height);
    size_t file_size = size_add(data_size, data_offset + profile.size);
    uint8_t header[BMP_FILE_HEADER_SIZE + BMP_V5] = { 'B', 'M' };
    uint8_t *info = header + BMP_FILE_HEADER_SIZE;

    if (file_size >= UINT32_MAX)
        return fail(writer->error, IMGPRE_ERR_LIMIT,
                    "%dx%d is past BMP's limit of 4 GB; write PNG or TIFF", shape.width,
                    shape.height);
    writer->state = arena_zalloc(writer->arena, 1, stored_stride(shape));
    if (!writer->state)
        return fail_memory(writer->error);

    store_le32(header + BMP_FILE_SIZE, (uint32_t)file_size);
    store_le32(header + BMP_DATA_OFFSET, (uint32_t)data_offset);
    store_le32(info, version);
    store_info(info, writer, data_size);
    if (profile.size > 0) {
        store_le32(info + BMP_COLOR_SPACE, BMP_EMBEDDED_PROFILE);
        store_le32(info + BMP_PROFILE_OFFSET,
                   (uint32_t)(data_offset + data_size - BMP_FILE_HEADER_SIZE));
        store_le32(info + BMP_PROFILE_SIZE, (uint32_t)profile.size);
    }
    TRY(sink_write(writer->sink, header, BMP_FILE_HEADER_SIZE + version, writer->error));
    return shape.channels == 1 ? write_palette(writer) : IMGPRE_OK;
}

static enum imgpre_status bmp_write(struct writer *writer, const struct view *rows)
{
    struct shape shape = writer->shape;
    struct channel_map to_bgr = { shape.channels, shape.channels, { 2, 1, 0, 3 } };

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        if (shape.channels == 1)
            memcpy(writer->state, view_row(rows, y), (size_t)shape.width);
        else
            writer->dsp->pixel.map_channels(writer->state, view_row(rows, y), (size_t)shape.width,
                                            &to_bgr, SAMPLE_U8);
        TRY(sink_write(writer->sink, writer->state, stored_stride(shape), writer->error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status bmp_finish(struct writer *writer)
{
    struct span profile = stored_profile(writer);

    if (profile.size == 0)
        return IMGPRE_OK;
    return sink_write(writer->sink, profile.data, profile.size, writer->error);
}

const struct image_writing bmp_writing = {
    .stored_shape = bmp_stored_shape,
    .start = bmp_start,
    .write = bmp_write,
    .finish = bmp_finish,
};
