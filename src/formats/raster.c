#include "formats/raster.h"

#include <string.h>

/* With a constant size, this compiles to a load, a byte swap and a store. */
static inline void swap_items(uint8_t *dst, const uint8_t *src, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t item = 0;

        memcpy(&item, src + i * size, size);
        item = __builtin_bswap64(item) >> (64 - 8 * size);
        memcpy(dst + i * size, &item, size);
    }
}

void swap_bytes(void *dst, const void *src, size_t count, size_t size)
{
    if (size == 2)
        swap_items(dst, src, count, 2);
    else if (size == 4)
        swap_items(dst, src, count, 4);
    else if (size == 8)
        swap_items(dst, src, count, 8);
    else
        memmove(dst, src, count);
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

enum imgpre_status raster_write_header(struct writer *writer, struct buffer *header)
{
    enum imgpre_status status = buffer_status(header, writer->error);

    if (status == IMGPRE_OK)
        status = sink_write(writer->sink, header->data, header->size, writer->error);
    buffer_free(header);
    return status;
}

enum imgpre_status refuse_colour_mask(struct reader *reader)
{
    return fail(reader->error, IMGPRE_ERR_SHAPE,
                "a mask must hold palette indices or gray values, but this image is in colour");
}
