/* Encodes PNG: 1, 8 or 16 bits a sample or a mask's palette, never interlaced. */
#include <stdlib.h>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/png/chunks.h"
#include "codecs/png/deflater.h"
#include "codecs/png/format.h"
#include "codecs/raster.h"
#include "codecs/resolution.h"
#include "kernels/dsp.h"

enum { BATCH_SIZE = 256 << 10 };
enum { COLOR_TYPE_PALETTE = 3, COLOR_TYPE_HAS_RGB = 2, COLOR_TYPE_HAS_ALPHA = 4 };

struct encoder {
    struct png_deflater deflater;
    size_t row_size;
    int rows_left;
    uint8_t *batch; /* filtered rows, each after its filter's number */
    size_t batch_size;
    uint8_t *above;   /* the last row taken, as the file orders its bytes */
    uint8_t *in_hand; /* the row in hand, if the file has it in another form */
};

static struct shape png_stored_shape(struct shape shape, const char *extension)
{
    (void)extension;
    if (shape.type == SAMPLE_F32)
        shape.type = SAMPLE_U16;
    return shape;
}

/* The difference of two indices, or of two bytes of bits, means nothing. */
static bool is_filtered(const struct writer *writer)
{
    return !writer_has_palette(writer) && !writer->is_one_bit;
}

static enum imgpre_status write_header(struct writer *writer)
{
    enum { WIDTH = 0, HEIGHT = 4, DEPTH = 8, COLOR_TYPE = 9, SIZE = 13 };
    struct shape shape = writer->shape;
    uint8_t header[SIZE] = { 0 };

    store_be32(header + WIDTH, (uint32_t)shape.width);
    store_be32(header + HEIGHT, (uint32_t)shape.height);
    header[DEPTH] = (uint8_t)(writer->is_one_bit ? 1 : 8 * sample_size(shape.type));
    if (writer_has_palette(writer))
        header[COLOR_TYPE] = COLOR_TYPE_PALETTE;
    if (shape_colors(shape) == 3)
        header[COLOR_TYPE] |= COLOR_TYPE_HAS_RGB;
    if (shape.has_alpha)
        header[COLOR_TYPE] |= COLOR_TYPE_HAS_ALPHA;
    TRY(sink_write(writer->sink, SIGNATURE_OF_PNG, SIGNATURE_SIZE, writer->error));
    return chunk_write(writer, "IHDR", header, sizeof(header));
}

static enum imgpre_status write_icc(struct writer *writer, struct span icc)
{
    static const char name_and_method[] = "ICC profile\0";
    uLongf size = compressBound(icc.size);
    uint8_t *data = arena_alloc(writer->arena, size_add(sizeof(name_and_method), size), 1);

    if (!data ||
        compress2(data + sizeof(name_and_method), &size, icc.data, icc.size, Z_BEST_SPEED) != Z_OK)
        return fail_memory(writer->error);
    memcpy(data, name_and_method, sizeof(name_and_method));
    return chunk_write(writer, "iCCP", data, sizeof(name_and_method) + size);
}

static enum imgpre_status write_palette(struct writer *writer, const struct palette *palette)
{
    uint8_t colors[COUNT_OF(palette->rgba)][3];
    uint8_t alphas[COUNT_OF(palette->rgba)];
    size_t alpha_count = 0;

    for (int i = 0; i < palette->count; i++) {
        memcpy(colors[i], palette->rgba[i], 3);
        alphas[i] = palette->rgba[i][3];
        if (alphas[i] != UINT8_MAX)
            alpha_count = (size_t)i + 1;
    }
    TRY(chunk_write(writer, "PLTE", colors, 3 * (size_t)palette->count));
    return alpha_count > 0 ? chunk_write(writer, "tRNS", alphas, alpha_count) : IMGPRE_OK;
}

static enum imgpre_status write_resolution(struct writer *writer)
{
    enum { UNIT = 8, UNIT_METRE = 1, SIZE = 9 };
    uint32_t x = dots_per_metre_from_dpi(writer->metadata->x_dpi);
    uint32_t y = dots_per_metre_from_dpi(writer->metadata->y_dpi);
    uint8_t data[SIZE] = { [UNIT] = UNIT_METRE };

    if (x == 0 || y == 0)
        return IMGPRE_OK;
    store_be32(data, x);
    store_be32(data + 4, y);
    return chunk_write(writer, "pHYs", data, sizeof(data));
}

static enum imgpre_status write_xmp(struct writer *writer, struct span xmp)
{
    size_t size = size_add(sizeof XMP_CHUNK_PREFIX, xmp.size);
    uint8_t *data = arena_alloc(writer->arena, size, 1);

    if (!data)
        return fail_memory(writer->error);
    memcpy(data, XMP_CHUNK_PREFIX, sizeof XMP_CHUNK_PREFIX);
    memcpy(data + sizeof XMP_CHUNK_PREFIX, xmp.data, xmp.size);
    return chunk_write(writer, "iTXt", data, size);
}

static enum imgpre_status write_metadata(struct writer *writer)
{
    const struct metadata *metadata = writer->metadata;
    struct exif_block block;
    struct span exif = exif_to_write(metadata, false, &block);

    if (metadata->icc.size > 0)
        TRY(write_icc(writer, metadata->icc));
    for (const struct extra *extra = metadata->extras; extra; extra = extra->next) {
        uint8_t type[CHUNK_TYPE_SIZE];

        store_be32(type, extra->id);
        if (extra->id != EXTRA_AFTER_END)
            TRY(chunk_write(writer, (const char *)type, extra->data.data, extra->data.size));
    }
    if (writer_has_palette(writer))
        TRY(write_palette(writer, &metadata->palette));
    if (exif.size > 0)
        TRY(chunk_write(writer, "eXIf", exif.data, exif.size));
    if (metadata->xmp.size > 0)
        TRY(write_xmp(writer, metadata->xmp));
    return write_resolution(writer);
}

static enum imgpre_status start_png(struct writer *writer)
{
    struct encoder *encoder = arena_zalloc(writer->arena, 1, sizeof(*encoder));

    if (!encoder)
        return fail_memory(writer->error);
    writer->state = encoder;
    encoder->row_size = writer->is_one_bit ? (size_t)divide_up(writer->shape.width, 8)
                                           : shape_row_size(writer->shape);
    encoder->rows_left = writer->shape.height;
    encoder->batch = arena_alloc(writer->arena, size_add(BATCH_SIZE, encoder->row_size), 1);
    encoder->above = arena_zalloc(writer->arena, encoder->row_size, 1);
    encoder->in_hand = arena_alloc(writer->arena, encoder->row_size, 1);
    if (!encoder->batch || !encoder->above || !encoder->in_hand)
        return fail_memory(writer->error);

    TRY(write_header(writer));
    TRY(write_metadata(writer));
    return png_deflater_start(&encoder->deflater, writer, is_filtered(writer));
}

/* The usual guess at how well differences will compress. */
static uint64_t sum_of_magnitudes(const uint8_t *differences, size_t size)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < size; i++)
        sum += (uint64_t)abs((int8_t)differences[i]);
    return sum;
}

/* Tries each filter in `trial`. */
static enum row_filter best_filter(const struct writer *writer, uint8_t *trial, const uint8_t *row,
                                   const uint8_t *above)
{
    size_t size = shape_row_size(writer->shape);
    enum row_filter best = ROW_FILTER_NONE;
    uint64_t least = UINT64_MAX;

    for (enum row_filter filter = ROW_FILTER_NONE; filter < ROW_FILTER_COUNT; filter++) {
        writer->dsp->png.filter(filter, trial, row, above, size, shape_pixel_size(writer->shape));

        uint64_t cost = sum_of_magnitudes(trial, size);

        if (cost < least) {
            least = cost;
            best = filter;
        }
    }
    return best;
}

static enum imgpre_status add_row(struct writer *writer, const uint8_t *row, const uint8_t *above)
{
    struct encoder *encoder = writer->state;
    uint8_t *stored = encoder->batch + encoder->batch_size;
    enum row_filter filter = ROW_FILTER_PAETH;

    if (!is_filtered(writer))
        filter = ROW_FILTER_NONE;
    else if (writer->options.compression == COMPRESS_SMALL)
        filter = best_filter(writer, stored + 1, row, above);
    stored[0] = (uint8_t)filter;
    writer->dsp->png.filter(filter, stored + 1, row, above, encoder->row_size,
                            shape_pixel_size(writer->shape));
    encoder->batch_size += 1 + encoder->row_size;
    encoder->rows_left--;
    if (encoder->batch_size < BATCH_SIZE && encoder->rows_left > 0)
        return IMGPRE_OK;

    struct span batch = { encoder->batch, encoder->batch_size };

    encoder->batch_size = 0;
    return png_deflater_add(&encoder->deflater, batch, encoder->rows_left == 0);
}

static enum imgpre_status write_png(struct writer *writer, const struct view *rows)
{
    struct encoder *encoder = writer->state;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const uint8_t *row = view_row(rows, y);

        if (writer->shape.type == SAMPLE_U16) {
            swap_bytes(encoder->in_hand, row, encoder->row_size / 2, 2);
            row = encoder->in_hand;
        } else if (writer->is_one_bit) {
            pack_bits(encoder->in_hand, row, (size_t)writer->shape.width, ONE_IS_WHITE);
            row = encoder->in_hand;
        }
        TRY(add_row(writer, row, encoder->above));
        memcpy(encoder->above, row, encoder->row_size);
    }
    return IMGPRE_OK;
}

static enum imgpre_status finish_png(struct writer *writer)
{
    TRY(chunk_write(writer, "IEND", "", 0));
    return writer_put_trailer(writer, EXTRA_AFTER_END);
}

static void close_png(struct writer *writer)
{
    struct encoder *encoder = writer->state;

    if (encoder)
        png_deflater_close(&encoder->deflater);
}

const struct image_writing png_writing = {
    .stored_shape = png_stored_shape,
    .start = start_png,
    .write = write_png,
    .finish = finish_png,
    .close = close_png,
};
