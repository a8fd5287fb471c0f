#include <string.h>

#include "base/samples.h"
#include "codecs/pnm/format.h"
#include "codecs/pnm/text.h"
#include "codecs/raster.h"
#include "codecs/stored_samples.h"
#include "kernels/dsp.h"

struct pnm_reader {
    uint32_t width, height, depth, max;
    bool is_text;
    bool is_bitmap; /* PBM: packed bits, and 1 is black */

    size_t row_samples;
    struct stored_rows rows; /* of text, only the offset counts: that of the next sample */
    struct levels levels;
    void *wide_row; /* for samples that outnumber the channels: CMYK, or a mask with alpha */
};

static enum imgpre_status read_pnm_header(struct pnm_reader *pnm, struct cursor *cursor, int kind)
{
    pnm->is_text = kind <= '3';
    pnm->is_bitmap = kind == '1' || kind == '4';
    pnm->depth = kind == '3' || kind == '6' ? 3 : 1;
    pnm->max = 1;
    if (!netpbm_read_number(cursor, &pnm->width) || !netpbm_read_number(cursor, &pnm->height) ||
        (!pnm->is_bitmap && !netpbm_read_number(cursor, &pnm->max)))
        return netpbm_refuse_header(cursor);
    return IMGPRE_OK;
}

static uint32_t *find_pam_field(struct pnm_reader *pnm, const char *name)
{
    if (strcmp(name, "WIDTH") == 0)
        return &pnm->width;
    if (strcmp(name, "HEIGHT") == 0)
        return &pnm->height;
    if (strcmp(name, "DEPTH") == 0)
        return &pnm->depth;
    return strcmp(name, "MAXVAL") == 0 ? &pnm->max : NULL;
}

/* The depth says what the samples are, so of TUPLTYPE's free words only CMYK matters. */
static enum imgpre_status read_pam_header(struct pnm_reader *pnm, struct cursor *cursor)
{
    struct netpbm_word word;
    bool is_in_tuple_type = false;

    while (netpbm_read_word(cursor, &word)) {
        uint32_t *field = find_pam_field(pnm, word.text);

        if (strcmp(word.text, "ENDHDR") == 0)
            return IMGPRE_OK;
        is_in_tuple_type = !field && (is_in_tuple_type || strcmp(word.text, "TUPLTYPE") == 0);
        if (is_in_tuple_type)
            cursor->reader->info.is_cmyk |= strncmp(word.text, "CMYK", 4) == 0;
        else if (!field || !netpbm_read_number(cursor, field))
            break;
    }
    return netpbm_refuse_header(cursor);
}

static enum imgpre_status describe_image(struct reader *reader, const struct pnm_reader *pnm)
{
    bool is_cmyk = reader->info.is_cmyk;
    uint32_t channels = pnm->depth - is_cmyk;

    if (pnm->max < 1 || pnm->max > UINT16_MAX)
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the header is damaged: its maximum value is not from 1 to 65535");
    if (channels < (is_cmyk ? 3 : 1) || channels > MAX_COLOR_CHANNELS)
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "a PAM depth of %u is not supported",
                    pnm->depth);
    if (reader->options.mask && channels == 2) {
        channels = 1;
        reader->info.unkept = "its alpha";
    }
    reader->info.stored_bits = 32 - __builtin_clz(pnm->max);
    return raster_set_shape(reader, pnm->width, pnm->height, (int)channels,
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

static enum imgpre_status locate_binary_rows(struct pnm_reader *pnm, struct cursor *cursor)
{
    struct reader *reader = cursor->reader;
    size_t size = pnm->is_bitmap ? (pnm->row_samples + 7) / 8
                                 : pnm->row_samples * sample_size(reader->info.shape.type);

    netpbm_end_header(cursor, (uint64_t)size * pnm->height);
    TRY(cursor->status);
    pnm->rows = (struct stored_rows){ cursor->offset, size, size };

    uint64_t end = stored_rows_end(&pnm->rows, (int)pnm->height);

    TRY(raster_need_size(reader, end));
    return look_for_next_image(reader, end);
}

static enum imgpre_status pnm_open(struct reader *reader)
{
    struct pnm_reader *pnm = arena_zalloc(reader->arena, 1, sizeof *pnm);
    struct cursor cursor = cursor_at(reader, 1);
    int kind = cursor_take(&cursor);

    if (!pnm)
        return fail_memory(reader->error);
    reader->state = pnm;
    TRY(kind == '7' ? read_pam_header(pnm, &cursor) : read_pnm_header(pnm, &cursor, kind));
    TRY(describe_image(reader, pnm));
    pnm->row_samples = (size_t)pnm->width * pnm->depth;
    if (!pnm->is_text)
        return locate_binary_rows(pnm, &cursor);

    uint64_t shortest_sample = pnm->is_bitmap ? 1 : 2;

    pnm->rows.offset = cursor.offset;
    return raster_need_size(reader,
                            cursor.offset + shortest_sample * pnm->row_samples * pnm->height);
}

static enum imgpre_status pnm_start(struct reader *reader, struct rect *region)
{
    struct pnm_reader *pnm = reader->state;

    if (pnm->is_text)
        *region = shape_rect(reader->info.shape);
    if (pnm->depth > (uint32_t)reader->info.shape.channels) {
        pnm->wide_row = arena_alloc(reader->arena, pnm->row_samples, sizeof(uint16_t));
        if (!pnm->wide_row)
            return fail_memory(reader->error);
    }
    TRY(levels_make(&pnm->levels, reader, pnm->max, pnm->is_bitmap));
    return raster_start_at_any_row(reader, region);
}

static enum imgpre_status refuse_high_sample(struct reader *reader, const struct pnm_reader *pnm)
{
    return fail(reader->error, IMGPRE_ERR_DATA, "a sample is above the header's maximum of %u",
                pnm->max);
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
        if (!(pnm->is_bitmap ? read_text_bit(&cursor, &value)
                             : netpbm_read_number(&cursor, &value)))
            return cursor_refuse(&cursor, "a sample is not a number");
        if (value > pnm->max)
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
    if (pnm->is_bitmap) {
        unpack_samples(out, stored, pnm->row_samples, 1);
        return IMGPRE_OK;
    }
    swap_bytes(out, stored, pnm->row_samples, sample_size(type));
    if (pnm->max == sample_max(type))
        return IMGPRE_OK;
    for (size_t i = 0; i < pnm->row_samples; i++) {
        if (sample_load(out, i, type) > pnm->max)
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

        TRY(pnm->is_text ? read_text_row(reader, pnm, samples)
                         : read_binary_row(reader, pnm, y, samples));
        levels_apply(&pnm->levels, samples, pnm->row_samples);
        if (reader->info.is_cmyk)
            inks_to_rgb(view_row(rows, y), samples, shape, NULL);
        else if (pnm->wide_row)
            reader->dsp->pixel.map_channels(view_row(rows, y), samples, pnm->width, &drop_alpha,
                                            shape.type);
    }
    return IMGPRE_OK;
}

const struct image_reading pnm_reading = { .open = pnm_open, .start = pnm_start, .read = pnm_read };
