#include <string.h>

#include "base/samples.h"
#include "codecs/bmp/format.h"
#include "codecs/stored_samples.h"
#include "kernels/dsp.h"

struct bmp_reader {
    struct bmp_header header;
    struct view decoded_runs;
    uint8_t *indices;       /* a row of them, unpacked */
    bool has_byte_fields;   /* each channel is a whole byte ... */
    struct channel_map map; /* ... which this picks */
};

static enum imgpre_status bmp_open(struct reader *reader)
{
    struct bmp_reader *bmp = reader->state;

    return bmp_header_read(&bmp->header, reader);
}

static bool find_byte_fields(struct channel_map *map, const struct bmp_header *header, int channels)
{
    *map = (struct channel_map){ .in = header->bits / 8, .out = channels };
    for (int c = 0; c < channels; c++) {
        uint32_t mask = header->masks[c];

        map->source[c] = mask ? __builtin_ctz(mask) / 8 : 0;
        if (mask != 0xffU << 8 * map->source[c])
            return false;
    }
    return true;
}

static enum imgpre_status bmp_start(struct reader *reader, struct rect *region)
{
    struct bmp_reader *bmp = reader->state;

    if (bmp->header.is_run_length) {
        TRY(bmp_decode_runs(&bmp->header, reader, &bmp->decoded_runs));
    } else if (bmp->header.bits < 8) {
        bmp->indices = arena_alloc(reader->arena, 1, (size_t)reader->info.shape.width);
        if (!bmp->indices)
            return fail_memory(reader->error);
    }
    bmp->has_byte_fields = find_byte_fields(&bmp->map, &bmp->header, reader->info.shape.channels);
    return raster_start_at_any_row(reader, region);
}

/* Each field scales to the type's range, rounding down as in Pillow. */
static void expand_bit_fields(void *out, const uint8_t *stored, const struct bmp_header *header,
                              struct shape shape)
{
    size_t pixel_size = (size_t)header->bits / 8;
    uint64_t white = (uint64_t)sample_max(shape.type);

    for (size_t x = 0; x < (size_t)shape.width; x++) {
        uint32_t pixel = 0;

        for (size_t i = 0; i < pixel_size; i++)
            pixel |= (uint32_t)*stored++ << 8 * i;
        for (int c = 0; c < shape.channels; c++) {
            uint32_t mask = header->masks[c];
            uint64_t value = mask ? (pixel & mask) * white / mask : 0;

            sample_store(out, x * shape.channels + c, shape.type, (double)value);
        }
    }
}

static void expand_row(const struct reader *reader, void *out, const uint8_t *stored)
{
    const struct bmp_reader *bmp = reader->state;
    const struct bmp_header *header = &bmp->header;
    struct shape shape = reader->info.shape;
    size_t width = (size_t)shape.width;

    if (bmp->indices) {
        unpack_samples(bmp->indices, stored, width, header->bits);
        stored = bmp->indices;
    }
    if (header->keeps_indices)
        memcpy(out, stored, width);
    else if (header->bits <= 8)
        palette_expand(out, shape.channels, stored, 1, width, &header->palette);
    else if (bmp->has_byte_fields)
        reader->dsp->pixel.map_channels(out, stored, width, &bmp->map, SAMPLE_U8);
    else
        expand_bit_fields(out, stored, header, shape);
}

static enum imgpre_status bmp_read(struct reader *reader, const struct view *rows)
{
    const struct bmp_reader *bmp = reader->state;
    const uint8_t *stored;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        if (bmp->header.is_run_length)
            stored = view_row(&bmp->decoded_runs, y);
        else
            TRY(stored_rows_get(&bmp->header.rows, reader, y, &stored));
        expand_row(reader, view_row(rows, y), stored);
    }
    return IMGPRE_OK;
}

const struct image_reading bmp_reading = {
    .state_size = sizeof(struct bmp_reader),
    .open = bmp_open,
    .start = bmp_start,
    .read = bmp_read,
};
