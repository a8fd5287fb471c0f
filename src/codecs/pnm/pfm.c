/* Portable float maps: gray or RGB, the bottom row first. */
#include <string.h>

#include "codecs/pnm/header.h"
#include "codecs/raster.h"

struct pfm_reader {
    struct stored_rows rows;
    bool is_big_endian;
};

static bool pfm_recognise(struct span head)
{
    return netpbm_has_magic(head, "Ff");
}

static enum imgpre_status pfm_open(struct reader *reader)
{
    struct pfm_reader *pfm = reader->state;
    struct cursor cursor = cursor_at(reader, 0);
    struct netpbm_header header;

    TRY(netpbm_read_header(&cursor, &header));
    TRY(raster_set_shape(reader, header.width, header.height, (int)header.depth, SAMPLE_F32));
    reader->info.stored_bits = 32;

    size_t size = netpbm_row_size(&header);

    TRY(netpbm_end_header(&cursor, (uint64_t)size * header.height));
    pfm->rows = (struct stored_rows){ cursor.offset, size, size, .is_bottom_up = true };
    /* The scale's size only names a unit, and Pillow does not apply it either. */
    pfm->is_big_endian = header.scale > 0;
    return raster_need_size(reader, stored_rows_end(&pfm->rows, (int)header.height));
}

static enum imgpre_status pfm_read(struct reader *reader, const struct view *rows)
{
    const struct pfm_reader *pfm = reader->state;
    const uint8_t *stored;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        TRY(stored_rows_get(&pfm->rows, reader, y, &stored));
        if (pfm->is_big_endian)
            swap_bytes(view_row(rows, y), stored, pfm->rows.size / sizeof(float), sizeof(float));
        else
            memcpy(view_row(rows, y), stored, pfm->rows.size);
    }
    return IMGPRE_OK;
}

static struct shape pfm_stored_shape(struct shape shape, const char *extension)
{
    (void)extension;
    return (struct shape){ shape.width, shape.height, shape_colors(shape), SAMPLE_F32 };
}

/* The last row comes first in the file, so the state holds the whole image, upside down. */
static enum imgpre_status pfm_start(struct writer *writer)
{
    struct shape shape = writer->shape;
    struct buffer header = { 0 };

    writer->state = arena_alloc(writer->arena, (size_t)shape.height, shape_row_size(shape));
    if (!writer->state)
        return fail_memory(writer->error);
    buffer_printf(&header, "P%c\n%d %d\n-1.0\n", shape.channels == 1 ? 'f' : 'F', shape.width,
                  shape.height);
    return raster_write_header(writer, &header);
}

static enum imgpre_status pfm_write(struct writer *writer, const struct view *rows)
{
    struct view stored = view_packed(writer->state, writer->shape);

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        memcpy(view_row(&stored, writer->shape.height - 1 - y), view_row(rows, y),
               shape_row_size(writer->shape));
    return IMGPRE_OK;
}

static enum imgpre_status pfm_finish(struct writer *writer)
{
    struct view stored = view_packed(writer->state, writer->shape);

    return raster_write_rows(writer, &stored);
}

static const struct image_reading pfm_reading = {
    .state_size = sizeof(struct pfm_reader),
    .open = pfm_open,
    .start = raster_start_at_any_row,
    .read = pfm_read,
};

static const struct image_writing pfm_writing = {
    .stored_shape = pfm_stored_shape,
    .start = pfm_start,
    .write = pfm_write,
    .finish = pfm_finish,
};

const struct image_format format_pfm = {
    .name = "pfm",
    .title = "PFM",
    .extensions = (const char *const[]){ "pfm", NULL },
    .recognise = pfm_recognise,
    .reading = &pfm_reading,
    .writing = &pfm_writing,
};
