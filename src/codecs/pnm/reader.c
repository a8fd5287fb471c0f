#include <string.h>

#include "base/samples.h"
#include "codecs/pnm/format.h"
#include "codecs/pnm/header.h"
#include "codecs/pnm/text.h"
#include "codecs/raster.h"
#include "codecs/stored_samples.h"
#include "kernels/dsp.h"

struct pnm_reader {
    struct netpbm_header header;
    size_t row_samples;
    struct stored_rows rows; /* of text, only the offset counts: that of the next sample */
    struct levels levels;
    void *wide_row; /* for samples that outnumber the channels: CMYK, or a mask with alpha */
};

static enum imgpre_status describe_image(struct reader *reader, const struct netpbm_header *header)
{
    uint32_t channels = header->depth - header->is_cmyk;

    if (header->max < 1 || header->max > UINT16_MAX)
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the header is damaged: its maximum value is not from 1 to 65535");
    if (channels < (header->is_cmyk ? 3 : 1) || channels > MAX_COLOR_CHANNELS)
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "a PAM depth of %u is not supported",
                    header->depth);
    if (reader->options.mask && channels == 2) {
        channels = 1;
        reader->info.unkept = "its alpha";
    }
    reader->info.is_cmyk = header->is_cmyk;
    reader->info.stored_bits = 32 - __builtin_clz(header->max);
    return raster_set_shape(reader, header->width, header->height, (int)channels,
                            sample_type_for_bits(reader->info.stored_bits));
}

/* Binary files may hold several images, one after the other. */
static enum imgpre_status look_for_next_image(struct reader *reader, uint64_t end)
{
    uint8_t magic[NETPBM_MAGIC_SIZE + 1];

    if (reader->source->size - end < sizeof magic)
        return IMGPRE_OK;
    TRY(source_read(reader->source, end, magic, sizeof magic, reader->error));
    reader->info.dropped.pages = netpbm_has_magic((struct span){ magic, sizeof magic }, "1234567");
    reader->info.has_more_frames = reader->info.dropped.pages;
    return IMGPRE_OK;
}

static enum imgpre_status locate_binary_rows(struct reader *reader, struct cursor *cursor)
{
    struct pnm_reader *pnm = reader->state;
    size_t size = netpbm_row_size(&pnm->header);
    int height = reader->info.shape.height;

    TRY(netpbm_end_header(cursor, (uint64_t)size * height));
    pnm->rows = (struct stored_rows){ cursor->offset, size, size };

    uint64_t end = stored_rows_end(&pnm->rows, height);

    TRY(raster_need_size(reader, end));
    return look_for_next_image(reader, end);
}

static enum imgpre_status pnm_open(struct reader *reader)
{
    struct pnm_reader *pnm = reader->state;
    struct netpbm_header *header = &pnm->header;
    struct cursor cursor = cursor_at(reader, 0);

    TRY(netpbm_read_header(&cursor, header));
    TRY(describe_image(reader, header));
    pnm->row_samples = (size_t)header->width * header->depth;
    if (!header->is_text)
        return locate_binary_rows(reader, &cursor);

    uint64_t shortest_sample = header->is_bitmap ? 1 : 2;

    pnm->rows.offset = cursor.offset;
    return raster_need_size(reader,
                            cursor.offset + shortest_sample * pnm->row_samples * header->height);
}

static enum imgpre_status pnm_start(struct reader *reader, struct rect *region)
{
    struct pnm_reader *pnm = reader->state;

    if (pnm->header.is_text)
        *region = shape_rect(reader->info.shape);
    if (pnm->header.depth > (uint32_t)reader->info.shape.channels) {
        pnm->wide_row = arena_alloc(reader->arena, pnm->row_samples, sizeof(uint16_t));
        if (!pnm->wide_row)
            return fail_memory(reader->error);
    }
    TRY(levels_make(&pnm->levels, reader, pnm->header.max, pnm->header.is_bitmap));
    return raster_start_at_any_row(reader, region);
}

static enum imgpre_status refuse_high_sample(struct reader *reader, const struct pnm_reader *pnm)
{
    return fail(reader->error, IMGPRE_ERR_DATA, "a sample is above the header's maximum of %u",
                pnm->header.max);
}

/* The digits of a bitmap need no space between them. */
static bool read_text_bit(struct cursor *cursor, uint32_t *bit)
{
    netpbm_skip_space(cursor);
    *bit = (uint32_t)(cursor_take(cursor) - '0');
    return *bit <= 1;
}

static enum imgpre_status read_text_row(struct reader *reader, struct pnm_reader *pnm, void *out)
{
    struct cursor cursor = cursor_at(reader, pnm->rows.offset);
    uint32_t value;

    for (size_t i = 0; i < pnm->row_samples; i++) {
        if (!(pnm->header.is_bitmap ? read_text_bit(&cursor, &value)
                                    : netpbm_read_number(&cursor, &value)))
            return cursor_refuse(&cursor, "a sample is not a number");
        if (value > pnm->header.max)
            return refuse_high_sample(reader, pnm);
        sample_store(out, i, reader->info.shape.type, value);
    }
    pnm->rows.offset = cursor.offset;
    return IMGPRE_OK;
}

static enum imgpre_status read_binary_row(struct reader *reader, const struct pnm_reader *pnm,
                                          int y, void *out)
{
    enum sample_type type = reader->info.shape.type;
    const uint8_t *stored;

    TRY(stored_rows_get(&pnm->rows, reader, y, &stored));
    if (pnm->header.is_bitmap) {
        unpack_samples(out, stored, pnm->row_samples, 1);
        return IMGPRE_OK;
    }
    swap_bytes(out, stored, pnm->row_samples, sample_size(type));
    if (pnm->header.max == sample_max(type))
        return IMGPRE_OK;
    for (size_t i = 0; i < pnm->row_samples; i++) {
        if (sample_load(out, i, type) > pnm->header.max)
            return refuse_high_sample(reader, pnm);
    }
    return IMGPRE_OK;
}

static enum imgpre_status pnm_read(struct reader *reader, const struct view *rows)
{
    static const struct channel_map drop_alpha = { .in = 2, .out = 1 };
    struct pnm_reader *pnm = reader->state;
    struct shape shape = reader->info.shape;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        void *samples = pnm->wide_row ? pnm->wide_row : view_row(rows, y);

        TRY(pnm->header.is_text ? read_text_row(reader, pnm, samples)
                                : read_binary_row(reader, pnm, y, samples));
        levels_apply(&pnm->levels, samples, pnm->row_samples);
        if (reader->info.is_cmyk)
            inks_to_rgb(view_row(rows, y), samples, shape, NULL);
        else if (pnm->wide_row)
            reader->dsp->pixel.map_channels(view_row(rows, y), samples, pnm->header.width,
                                            &drop_alpha, shape.type);
    }
    return IMGPRE_OK;
}

const struct image_reading pnm_reading = {
    .state_size = sizeof(struct pnm_reader),
    .open = pnm_open,
    .start = pnm_start,
    .read = pnm_read,
};
