/*
 * Rows come from a band: one strip, or one row of tiles, with its planes interleaved. Only the
 * blocks that the wanted region touches are decoded.
 */
#include "codecs/tiff/format.h"

#ifdef HAVE_TIFF

#include <math.h>
#include <string.h>

#include "base/samples.h"
#include "codecs/stored_samples.h"
#include "codecs/tiff/layout.h"
#include "codecs/tiff/pages.h"

/* Larger strips are decoded row by row, which is slower but needs no memory for the strip. */
enum { LARGEST_WHOLE_STRIP = 8 << 20 };

enum access { BY_TILE, BY_STRIP, BY_ROW, BY_RGBA };

struct tiff_reader {
    struct tiff_handle handle;
    struct tiff_layout layout;
    TIFFRGBAImage rgba; /* for BY_RGBA */
    bool has_rgba;

    enum access access;
    struct extent block;  /* what one call decodes */
    int block_samples;    /* of a pixel in a block */
    size_t block_stride;  /* the bytes of a block's row */
    uint8_t *decoded;     /* a block */
    void *unpacked;       /* a row of it, if its samples need unpacking */
    struct view band;     /* the kept samples, in the image's type; no rows at first */
    bool band_is_decoded; /* the two are the same memory, as nothing needs rearranging */
    struct levels levels;
};

static enum imgpre_status tiff_open(struct reader *reader)
{
    struct tiff_reader *tiff = reader->state;

    TRY(tiff_find_page(reader));
    TRY(tiff_handle_open(&tiff->handle, reader->source, reader->page_offset, reader->error));
    return tiff_layout_read(&tiff->layout, &tiff->handle, reader);
}

/* From here on the layout describes what libtiff delivers: full rows of RGBA bytes. */
static enum imgpre_status start_rgba(struct reader *reader, struct tiff_reader *tiff)
{
    struct tiff_layout *layout = &tiff->layout;
    struct shape shape = reader->info.shape;
    char cause[1024];

    tiff->has_rgba = libtiff.TIFFRGBAImageBegin(&tiff->rgba, tiff->handle.tiff, 1, cause);
    if (!tiff->has_rgba)
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "this TIFF is not supported (%s)",
                    cause);
    /* The engine turns the image; libtiff would only flip it. */
    tiff->rgba.req_orientation = tiff->rgba.orientation;
    *layout = (struct tiff_layout){
        .model = TIFF_MODEL_RGB,
        .bits = 8,
        .samples = 4,
        .kept_samples = 3,
        .blocks.size = { shape.width, min_int(layout->blocks.size.height, shape.height) },
    };
    return IMGPRE_OK;
}

static enum access choose_access(const struct tiff_reader *tiff)
{
    if (tiff->has_rgba)
        return BY_RGBA;
    if (tiff->layout.blocks.is_tiled)
        return BY_TILE;

    unsigned compression = tiff_tag16(tiff->handle.tiff, TIFFTAG_COMPRESSION);

    /* Planes would make the decoder jump between strips, and some decoders cannot do rows. */
    if (tiff->layout.is_planar || compression == COMPRESSION_JBIG ||
        compression == COMPRESSION_WEBP)
        return BY_STRIP;
    return libtiff.TIFFStripSize64(tiff->handle.tiff) > LARGEST_WHOLE_STRIP ? BY_ROW : BY_STRIP;
}

static enum imgpre_status allocate_band(struct reader *reader, struct tiff_reader *tiff,
                                        struct rect region)
{
    const struct tiff_layout *layout = &tiff->layout;
    size_t size = sample_size(reader->info.shape.type);
    size_t row_samples = size_mul((size_t)tiff->block.width, (size_t)tiff->block_samples);
    size_t pixel_size = size * layout->kept_samples;
    int height = min_int(tiff->block.height, reader->info.shape.height);
    /* Decoding can only begin at the top of a strip or tile. */
    struct rect rect = { region.x, region.y - region.y % layout->blocks.size.height, region.width,
                         height };
    bool needs_unpacking = (size_t)layout->bits != 8 * size || layout->number_kind != NUMBER_FLOAT;

    tiff->block_stride = size_round_up(size_mul(row_samples, (size_t)layout->bits), 8) / 8;
    tiff->decoded = arena_alloc(reader->arena, (size_t)tiff->block.height, tiff->block_stride);
    if (needs_unpacking)
        tiff->unpacked = arena_alloc(reader->arena, row_samples, size);
    if (!tiff->decoded || (needs_unpacking && !tiff->unpacked))
        return fail_memory(reader->error);

    tiff->band_is_decoded =
        !needs_unpacking && !layout->blocks.is_tiled && tiff->block_samples == layout->kept_samples;
    if (tiff->band_is_decoded)
        tiff->band =
            (struct view){ tiff->decoded, (ptrdiff_t)tiff->block_stride, pixel_size, rect };
    else
        TRY(view_alloc(&tiff->band, reader->arena, rect, pixel_size, reader->error));
    /* Planes that are passed over must still hold valid levels. */
    if (reader->options.unused_channels && layout->is_planar)
        memset(tiff->band.data, 0, (size_t)tiff->band.stride * (size_t)height);
    tiff->band.rect.height = 0;
    return IMGPRE_OK;
}

static enum imgpre_status tiff_start(struct reader *reader, struct rect *region)
{
    struct tiff_reader *tiff = reader->state;
    const struct tiff_layout *layout = &tiff->layout;
    struct shape shape = reader->info.shape;

    if (layout->model == TIFF_MODEL_OTHER)
        TRY(start_rgba(reader, tiff));
    if (reader->options.everything)
        *region = shape_rect(shape);

    struct extent block = layout->blocks.size;
    int left = region->x / block.width * block.width;
    int right = min_int(divide_up(rect_right(*region), block.width) * block.width, shape.width);

    region->x = left;
    region->width = right - left;
    tiff->access = choose_access(tiff);
    tiff->block = (struct extent){ block.width, tiff->access == BY_ROW ? 1 : block.height };
    tiff->block_samples = layout->is_planar ? 1 : layout->samples;
    if (shape.type != SAMPLE_F32 && layout->model != TIFF_MODEL_PALETTE)
        TRY(levels_make(&tiff->levels, reader, (1U << layout->bits) - 1, false));
    return allocate_band(reader, tiff, *region);
}

/*
 * Of a block that holds more than is asked for, libtiff's faster inflater leaves the end unwritten
 * and reports no error. Some writers pad the last strip, so zlib takes that one. Any other such
 * block is damaged, and must not show what the memory held before.
 */
static void guard_against_surplus(const struct tiff_reader *tiff, struct rect block)
{
#ifdef TIFFTAG_DEFLATE_SUBCODEC
    TIFF *file = tiff->handle.tiff;
    unsigned compression = tiff_tag16(file, TIFFTAG_COMPRESSION);
    uint32_t rows = tiff_tag32(file, TIFFTAG_ROWSPERSTRIP);

    if (tiff->access == BY_ROW ||
        (compression != COMPRESSION_DEFLATE && compression != COMPRESSION_ADOBE_DEFLATE))
        return;
    if (!tiff->layout.blocks.is_tiled && rows != UINT32_MAX && (uint32_t)block.height < rows)
        libtiff.TIFFSetField(file, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
    memset(tiff->decoded, 0, tiff->block_stride * (size_t)tiff->block.height);
#else
    (void)tiff, (void)block;
#endif
}

static enum imgpre_status decode_block(struct reader *reader, struct rect block, int plane)
{
    struct tiff_reader *tiff = reader->state;
    TIFF *file = tiff->handle.tiff;
    uint32_t x = (uint32_t)block.x;
    uint32_t y = (uint32_t)block.y;
    tmsize_t size = (tmsize_t)tiff->block_stride * block.height;
    bool succeeded;

    guard_against_surplus(tiff, block);
    if (tiff->access == BY_TILE) {
        size = (tmsize_t)tiff->block_stride * tiff->block.height;
        succeeded = libtiff.TIFFReadEncodedTile(
                        file, libtiff.TIFFComputeTile(file, x, y, 0, (uint16_t)plane),
                        tiff->decoded, size) == size;
    } else if (tiff->access == BY_STRIP) {
        succeeded =
            libtiff.TIFFReadEncodedStrip(file, libtiff.TIFFComputeStrip(file, y, (uint16_t)plane),
                                         tiff->decoded, size) == size;
    } else if (tiff->access == BY_ROW) {
        succeeded = libtiff.TIFFScanlineSize(file) == size &&
                    libtiff.TIFFReadScanline(file, tiff->decoded, y, 0) > 0;
    } else {
        tiff->rgba.row_offset = block.y;
        succeeded = libtiff.TIFFRGBAImageGet(&tiff->rgba, (uint32_t *)tiff->decoded,
                                             (uint32_t)block.width, (uint32_t)block.height);
    }
    return tiff_handle_check(&tiff->handle, succeeded, reader->error);
}

/* A block's row, in the image's sample type. */
static const uint8_t *unpack_row(struct reader *reader, int row)
{
    const struct tiff_reader *tiff = reader->state;
    const void *stored = tiff->decoded + row * tiff->block_stride;
    size_t count = (size_t)tiff->block.width * tiff->block_samples;

    if (!tiff->unpacked)
        return stored;
    if (reader->info.shape.type == SAMPLE_F32)
        numbers_to_floats(reader, tiff->unpacked, stored, count, tiff->layout.number_kind,
                          tiff->layout.bits);
    else
        unpack_samples(tiff->unpacked, stored, count, tiff->layout.bits);
    return tiff->unpacked;
}

/* Copies `size` bytes of each pixel. A constant size makes that one move. */
static inline void copy_spaced(uint8_t *dst, size_t dst_step, const uint8_t *src, size_t src_step,
                               size_t pixels, size_t size)
{
    for (size_t x = 0; x < pixels; x++)
        memcpy(dst + x * dst_step, src + x * src_step, size);
}

static void place_block(struct reader *reader, struct rect block, int plane)
{
    const struct tiff_reader *tiff = reader->state;
    size_t size = sample_size(reader->info.shape.type);
    size_t dst_step = tiff->band.pixel_size;
    size_t src_step = size * tiff->block_samples;
    size_t width = (size_t)block.width;

    for (int row = 0; row < block.height; row++) {
        const uint8_t *src = unpack_row(reader, row);
        uint8_t *dst = (uint8_t *)view_at(&tiff->band, block.x, block.y + row) + plane * size;

        if (src_step == dst_step)
            memcpy(dst, src, width * dst_step);
        else if (src_step == 1)
            copy_spaced(dst, dst_step, src, 1, width, 1);
        else if (src_step == 2 && src_step < dst_step)
            copy_spaced(dst, dst_step, src, 2, width, 2);
        else if (src_step == 4 && src_step < dst_step)
            copy_spaced(dst, dst_step, src, 4, width, 4);
        else
            copy_spaced(dst, dst_step, src, src_step, width, min_size(src_step, dst_step));
    }
}

static bool is_omitted(const struct tiff_reader *tiff, struct rect block, int plane)
{
    TIFF *file = tiff->handle.tiff;
    uint32_t x = (uint32_t)block.x;
    uint32_t y = (uint32_t)block.y;

    if (!tiff->layout.blocks.is_sparse)
        return false;
    return tiff_block_is_omitted(file, tiff->layout.blocks.is_tiled
                                           ? libtiff.TIFFComputeTile(file, x, y, 0, (uint16_t)plane)
                                           : libtiff.TIFFComputeStrip(file, y, (uint16_t)plane));
}

static void place_blank(const struct tiff_reader *tiff, struct rect block, int plane,
                        enum sample_type type)
{
    const struct tiff_layout *layout = &tiff->layout;
    size_t count = (size_t)block.width * layout->kept_samples;
    size_t step = layout->is_planar ? (size_t)layout->kept_samples : 1;
    double blank =
        type == SAMPLE_F32 ? layout->blank : fmin(layout->blank, ldexp(1, layout->bits) - 1);

    for (int y = block.y; y < rect_bottom(block); y++) {
        for (size_t i = (size_t)plane; i < count; i += step)
            sample_store(view_at(&tiff->band, block.x, y), i, type, blank);
    }
}

/* Other models make each channel from several samples. */
static bool is_unused(const struct reader *reader, const struct tiff_layout *layout, int plane)
{
    const bool *unused = reader->options.unused_channels;

    return unused && !reader->options.everything && layout->is_planar &&
           !layout->is_premultiplied &&
           (layout->model == TIFF_MODEL_GRAY || layout->model == TIFF_MODEL_RGB) && unused[plane];
}

static enum imgpre_status decode_next_band(struct reader *reader, struct tiff_reader *tiff)
{
    struct rect *band = &tiff->band.rect;
    int planes = tiff->layout.is_planar ? tiff->layout.kept_samples : 1;

    band->y = rect_bottom(*band);
    band->height = min_int(tiff->block.height, reader->info.shape.height - band->y);
    for (int x = band->x; x < rect_right(*band); x += tiff->block.width) {
        struct rect block = { x, band->y, min_int(tiff->block.width, rect_right(*band) - x),
                              band->height };

        for (int plane = 0; plane < planes; plane++) {
            if (is_unused(reader, &tiff->layout, plane))
                continue;
            if (is_omitted(tiff, block, plane)) {
                place_blank(tiff, block, plane, reader->info.shape.type);
                continue;
            }
            TRY(decode_block(reader, block, plane));
            if (!tiff->band_is_decoded)
                place_block(reader, block, plane);
        }
    }
    return IMGPRE_OK;
}

/* Turns round the gray of a row of gray, or of gray and alpha. */
static void invert_gray(void *row, struct shape shape, double white)
{
    size_t count = (size_t)shape.width * shape.channels;

    if (shape.type == SAMPLE_U8) {
        for (size_t i = 0; i < count; i += shape.channels)
            ((uint8_t *)row)[i] ^= (uint8_t)white;
        return;
    }
    for (size_t i = 0; i < count; i += shape.channels)
        sample_store(row, i, shape.type, white - sample_load(row, i, shape.type));
}

/* The bands that follow an alpha are not weighted by it. */
static void undo_weighting(uint8_t *row, struct shape shape, const struct tiff_layout *layout)
{
    size_t step = (size_t)layout->kept_samples * sample_size(shape.type);

    for (size_t x = 0; x < (size_t)shape.width; x++)
        divide_by_alpha(row + x * step, 1, layout->alpha_sample + 1, shape.type);
}

static void expand_indices(uint8_t *out, const uint8_t *samples, struct shape shape,
                           const struct tiff_layout *layout)
{
    size_t width = (size_t)shape.width;
    int max = layout->palette.count - 1;

    palette_expand(out, shape.channels, samples, (size_t)layout->kept_samples, width,
                   &layout->palette);
    for (size_t x = 0; x < width && shape.has_alpha; x++)
        out[4 * x + 3] = (uint8_t)(samples[2 * x + 1] * UINT8_MAX / max);
}

/* Spoils `samples`. */
static void convert_row(const struct reader *reader, void *out, void *samples, int width)
{
    const struct tiff_reader *tiff = reader->state;
    const struct tiff_layout *layout = &tiff->layout;
    struct shape shape = shape_with_size(reader->info.shape, width, 1);

    if (layout->model == TIFF_MODEL_PALETTE && !reader->options.mask) {
        expand_indices(out, samples, shape, layout);
        return;
    }
    levels_apply(&tiff->levels, samples, (size_t)width * layout->kept_samples);
    if (layout->is_premultiplied)
        undo_weighting(samples, shape, layout);
    if (layout->is_inverted)
        invert_gray(samples, shape, sample_max(shape.type));
    if (layout->model == TIFF_MODEL_LAB)
        lab_to_rgb(samples, shape, layout->has_signed_lab);
    if (layout->model == TIFF_MODEL_CMYK)
        inks_to_rgb(out, samples, shape, reader->ink_profile);
    else
        memcpy(out, samples, shape_row_size(shape));
}

static enum imgpre_status tiff_read(struct reader *reader, const struct view *rows)
{
    struct tiff_reader *tiff = reader->state;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        while (y >= rect_bottom(tiff->band.rect))
            TRY(decode_next_band(reader, tiff));
        convert_row(reader, view_row(rows, y), view_row(&tiff->band, y), rows->rect.width);
    }
    return IMGPRE_OK;
}

static void tiff_close(struct reader *reader)
{
    struct tiff_reader *tiff = reader->state;

    if (tiff->has_rgba)
        libtiff.TIFFRGBAImageEnd(&tiff->rgba);
    tiff_handle_close(&tiff->handle);
}

const struct image_reading tiff_reading = {
    .state_size = sizeof(struct tiff_reader),
    .open = tiff_open,
    .start = tiff_start,
    .read = tiff_read,
    .close = tiff_close,
    .list_frames = tiff_list_pages,
};

#endif
