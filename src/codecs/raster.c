#include "codecs/raster.h"

#include <inttypes.h>
#include <string.h>

uint64_t stored_rows_end(const struct stored_rows *rows, int height)
{
    return size_add(size_add(rows->offset, rows->size), size_mul(rows->stride, (size_t)height - 1));
}

enum imgpre_status raster_need_size(struct reader *reader, uint64_t size)
{
    if (size <= reader->source->size)
        return IMGPRE_OK;
    return fail(reader->error, IMGPRE_ERR_DATA,
                "the file is cut short: %" PRIu64 " bytes cannot hold its %dx%d pixels",
                reader->source->size, reader->info.shape.width, reader->info.shape.height);
}

enum imgpre_status stored_rows_get(const struct stored_rows *rows, struct reader *reader, int y,
                                   const uint8_t **row)
{
    /* Whole groups of rows, so that the source's buffer also serves a walk backwards. */
    size_t index = (size_t)(rows->is_bottom_up ? reader->info.shape.height - 1 - y : y);
    size_t group = max_size(SOURCE_CHUNK / rows->stride, 1);
    size_t skipped = index % group * rows->stride;
    struct span bytes;

    TRY(source_peek(reader->source, rows->offset + index * rows->stride - skipped,
                    group * rows->stride, &bytes, reader->error));
    if (bytes.size < skipped + rows->size)
        return fail(reader->error, IMGPRE_ERR_DATA, "the file is cut short");
    *row = bytes.data + skipped;
    return IMGPRE_OK;
}

enum imgpre_status raster_set_shape(struct reader *reader, int64_t width, int64_t height,
                                    int channels, enum sample_type type)
{
    TRY(check_image_size(width, height, reader->options.max_pixels, reader->error));
    reader->info.shape = color_shape((int)width, (int)height, channels, type);
    return IMGPRE_OK;
}

enum imgpre_status raster_start_at_any_row(struct reader *reader, struct rect *region)
{
    region->x = 0;
    region->width = reader->info.shape.width;
    return IMGPRE_OK;
}

struct shape raster_keep_shape(struct shape shape, const char *extension)
{
    (void)extension;
    return shape;
}

enum imgpre_status raster_write_rows(struct writer *writer, const struct view *rows)
{
    size_t size = shape_row_size(writer->shape);

    if (rows->stride == (ptrdiff_t)size)
        return sink_write(writer->sink, rows->data, size * rows->rect.height, writer->error);
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        TRY(sink_write(writer->sink, view_row(rows, y), size, writer->error));
    return IMGPRE_OK;
}

/* The product gathers the top bit of each byte into the highest. */
static uint8_t top_bits(uint64_t bytes)
{
    return (uint8_t)((bytes >> 7 & 0x0101010101010101) * 0x8040201008040201 >> 56);
}

size_t pack_bits(uint8_t *bits, const uint8_t *grays, size_t count, enum bit_sense sense)
{
    uint8_t flip = sense == ONE_IS_BLACK ? UINT8_MAX : 0;
    uint8_t last[8];

    for (size_t i = 0; i < count / 8; i++)
        bits[i] = top_bits(load_le64(grays + 8 * i)) ^ flip;
    if (count % 8 == 0)
        return count / 8;
    memset(last, flip, sizeof last);
    memcpy(last, grays + count - count % 8, count % 8);
    bits[count / 8] = top_bits(load_le64(last)) ^ flip;
    return count / 8 + 1;
}

enum imgpre_status raster_write_header(struct writer *writer, struct buffer *header)
{
    enum imgpre_status status = buffer_status(header, writer->error);

    if (status == IMGPRE_OK)
        status = sink_write(writer->sink, header->data, header->size, writer->error);
    buffer_free(header);
    return status;
}
