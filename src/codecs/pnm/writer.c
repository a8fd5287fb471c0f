/* Always the binary variants. The extension picks one; .pnm follows the image. */
#include <string.h>

#include "codecs/pnm/format.h"
#include "codecs/raster.h"

static bool is_bitmap(const char *extension)
{
    return strcmp(extension, "pbm") == 0;
}

static struct shape pnm_stored_shape(struct shape shape, const char *extension)
{
    if (shape.type == SAMPLE_F32)
        shape.type = SAMPLE_U16;
    if (is_bitmap(extension))
        shape.type = SAMPLE_U8;

    if (strcmp(extension, "pnm") == 0)
        shape = shape_with_channels(shape, shape_colors(shape));
    else if (strcmp(extension, "pam") != 0)
        shape = shape_with_channels(shape, strcmp(extension, "ppm") == 0 ? 3 : 1);
    return shape;
}

static enum imgpre_status pnm_start(struct writer *writer)
{
    struct shape shape = writer->shape;
    bool is_gray = shape_colors(shape) == 1;
    int max = (int)sample_max(shape.type);
    struct buffer header = { 0 };

    writer->state = arena_alloc(writer->arena, 1, shape_row_size(shape));
    if (!writer->state)
        return fail_memory(writer->error);

    if (is_bitmap(writer->extension))
        buffer_printf(&header, "P4\n%d %d\n", shape.width, shape.height);
    else if (strcmp(writer->extension, "pam") == 0)
        buffer_printf(&header,
                      "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s%s\nENDHDR\n",
                      shape.width, shape.height, shape.channels, max, is_gray ? "GRAYSCALE" : "RGB",
                      shape.has_alpha ? "_ALPHA" : "");
    else
        buffer_printf(&header, "P%d\n%d %d\n%d\n", is_gray ? 5 : 6, shape.width, shape.height, max);
    return raster_write_header(writer, &header);
}

static enum imgpre_status pnm_write(struct writer *writer, const struct view *rows)
{
    bool packs_bits = is_bitmap(writer->extension);

    if (writer->shape.type == SAMPLE_U8 && !packs_bits)
        return raster_write_rows(writer, rows);
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        size_t size = shape_row_size(writer->shape);

        if (packs_bits)
            size = pack_bits(writer->state, view_row(rows, y), size, ONE_IS_BLACK);
        else
            swap_bytes(writer->state, view_row(rows, y), size / 2, 2);
        TRY(sink_write(writer->sink, writer->state, size, writer->error));
    }
    return IMGPRE_OK;
}

const struct image_writing pnm_writing = {
    .stored_shape = pnm_stored_shape,
    .start = pnm_start,
    .write = pnm_write,
};
