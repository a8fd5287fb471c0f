/*
 * Strips of deflated rows, where integers are stored as differences from their left neighbours; or
 * of single bits, in Group 4.
 */
#include "codecs/tiff/format.h"

#ifdef HAVE_TIFF

#include <string.h>

#include "codecs/icc.h"
#include "codecs/raster.h"
#include "codecs/tiff/geo_tags.h"
#include "codecs/tiff/handle.h"
#include "codecs/tiff/tags.h"

enum { STRIP_SIZE = 256 << 10, FAST_LEVEL = 1, SMALL_LEVEL = 7 };

/* Each strip of Group 4 starts afresh, and programs for faxes expect a page in one. */
enum { FAX_STRIP_SIZE = 8 << 20 };

/* Leaves room under classic TIFF's 4 GiB for data that grow when compressed. */
#define LARGEST_CLASSIC_IMAGE 4000000000U

struct tiff_writer {
    struct tiff_handle handle;
    struct view strip; /* the one being gathered */
};

static bool set_palette(TIFF *file, const struct palette *palette)
{
    uint16_t tables[3][256] = { 0 };

    for (int i = 0; i < palette->count; i++) {
        for (int c = 0; c < 3; c++)
            tables[c][i] = (uint16_t)(palette->rgba[i][c] * 257);
    }
    return libtiff.TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE) &&
           libtiff.TIFFSetField(file, TIFFTAG_COLORMAP, tables[0], tables[1], tables[2]);
}

/* Bands follow gray, or the RGB of their picture. */
static bool set_meanings(TIFF *file, struct shape shape)
{
    int colors = shape_colors(shape) == 3 || shape.picture_channels >= 3 ? 3 : 1;
    int extra_count = shape.channels - colors;
    uint16_t extras[MAX_CHANNELS] = { EXTRASAMPLE_UNSPECIFIED };

    if (shape.has_alpha)
        extras[extra_count - 1] = EXTRASAMPLE_UNASSALPHA;
    else if (shape.picture_channels == colors + 1 && extra_count > 1)
        extras[0] = EXTRASAMPLE_UNASSALPHA;
    return libtiff.TIFFSetField(file, TIFFTAG_PHOTOMETRIC,
                                colors == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           (!extra_count || libtiff.TIFFSetField(file, TIFFTAG_EXTRASAMPLES, extra_count, extras));
}

static bool set_pixels(TIFF *file, const struct writer *writer)
{
    struct shape shape = writer->shape;
    int format = shape.type == SAMPLE_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT;

    return libtiff.TIFFSetField(file, TIFFTAG_IMAGEWIDTH, shape.width) &&
           libtiff.TIFFSetField(file, TIFFTAG_IMAGELENGTH, shape.height) &&
           libtiff.TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, shape.channels) &&
           libtiff.TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 8 * (int)sample_size(shape.type)) &&
           libtiff.TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, format) &&
           libtiff.TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           set_meanings(file, shape) &&
           (!writer_has_palette(writer) || set_palette(file, &writer->metadata->palette));
}

static bool set_compression(TIFF *file, const struct writer *writer, int strip_rows)
{
    int level = writer->options.compression == COMPRESS_FAST ? FAST_LEVEL : SMALL_LEVEL;
    /* Many readers lack the predictor for floats. */
    bool predicts = writer->shape.type != SAMPLE_F32 && !writer_has_palette(writer);

    return libtiff.TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, strip_rows) &&
           libtiff.TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE) &&
           libtiff.TIFFSetField(file, TIFFTAG_ZIPQUALITY, level) &&
           (!predicts || libtiff.TIFFSetField(file, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL));
}

static bool set_fax(TIFF *file, int strip_rows)
{
    return libtiff.TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 1) &&
           libtiff.TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE) &&
           libtiff.TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, strip_rows) &&
           libtiff.TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4);
}

static bool set_metadata(TIFF *file, const struct writer *writer)
{
    const struct metadata *metadata = writer->metadata;
    struct span profile = icc_if_it_fits(metadata->icc, writer->shape);

    if (metadata->orientation > 1 &&
        !libtiff.TIFFSetField(file, TIFFTAG_ORIENTATION, metadata->orientation))
        return false;
    if (profile.size > 0 &&
        !libtiff.TIFFSetField(file, TIFFTAG_ICCPROFILE, (uint32_t)profile.size, profile.data))
        return false;
    if (metadata->x_dpi <= 0 || metadata->y_dpi <= 0)
        return true;
    return libtiff.TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH) &&
           libtiff.TIFFSetField(file, TIFFTAG_XRESOLUTION, metadata->x_dpi) &&
           libtiff.TIFFSetField(file, TIFFTAG_YRESOLUTION, metadata->y_dpi);
}

static enum imgpre_status take_exif_as_tags(struct writer *writer)
{
    struct metadata *metadata = arena_copy(writer->arena, writer->metadata, sizeof *metadata);

    if (!metadata)
        return fail_memory(writer->error);
    writer->metadata = metadata;
    return tiff_tags_from_exif(metadata, writer->arena, writer->error);
}

static enum imgpre_status tiff_start(struct writer *writer)
{
    TRY(take_exif_as_tags(writer));

    struct shape strip = writer->shape;

    if (writer->is_one_bit)
        strip.width = divide_up(strip.width, 8);

    size_t row_size = shape_row_size(strip);
    size_t strip_size = writer->is_one_bit ? FAX_STRIP_SIZE : STRIP_SIZE;
    struct ifd_style style = writer->metadata->tag_style;

    style.is_wide |= size_mul(row_size, (size_t)strip.height) > LARGEST_CLASSIC_IMAGE;
    strip.height = clamp_int((int)(strip_size / row_size), 1, strip.height);

    struct tiff_writer *tiff = arena_zalloc(writer->arena, 1, sizeof *tiff);
    void *pixels = arena_alloc(writer->arena, (size_t)strip.height, row_size);

    if (!tiff || !pixels)
        return fail_memory(writer->error);
    writer->state = tiff;
    tiff->strip = view_packed(pixels, strip);
    TRY(tiff_handle_create(&tiff->handle, style, writer->error));

    TIFF *file = tiff->handle.tiff;
    bool succeeded = set_pixels(file, writer) &&
                     (writer->is_one_bit ? set_fax(file, strip.height)
                                         : set_compression(file, writer, strip.height)) &&
                     set_metadata(file, writer);

    return tiff_handle_check(&tiff->handle, succeeded, writer->error);
}

static enum imgpre_status tiff_write(struct writer *writer, const struct view *rows)
{
    struct tiff_writer *tiff = writer->state;
    struct view *strip = &tiff->strip;

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        if (writer->is_one_bit)
            pack_bits(view_row(strip, y), view_row(rows, y), (size_t)writer->shape.width,
                      ONE_IS_BLACK);
        else
            memcpy(view_row(strip, y), view_row(rows, y), (size_t)strip->stride);
        if (y + 1 < min_int(rect_bottom(strip->rect), writer->shape.height))
            continue;

        uint32_t index = (uint32_t)(y / strip->rect.height);
        tmsize_t size = strip->stride * (y + 1 - strip->rect.y);
        bool succeeded =
            libtiff.TIFFWriteEncodedStrip(tiff->handle.tiff, index, strip->data, size) >= 0;

        TRY(tiff_handle_check(&tiff->handle, succeeded, writer->error));
        strip->rect.y = y + 1;
    }
    return IMGPRE_OK;
}

static enum imgpre_status tiff_finish(struct writer *writer)
{
    struct tiff_handle *handle = &((struct tiff_writer *)writer->state)->handle;
    struct metadata metadata = *writer->metadata;

    TRY(tiff_handle_check(handle, libtiff.TIFFFlush(handle->tiff), writer->error));
    TRY(tiff_add_geo_extras(&metadata, writer->arena, writer->error));
    TRY(tiff_add_tags(&handle->written, &metadata, writer->error));
    return sink_write(writer->sink, handle->written.data, handle->written.size, writer->error);
}

static void tiff_close(struct writer *writer)
{
    struct tiff_writer *tiff = writer->state;

    if (tiff)
        tiff_handle_close(&tiff->handle);
}

const struct image_writing tiff_writing = {
    .takes_bands = true,
    .takes_geography = true,
    .stored_shape = raster_keep_shape,
    .start = tiff_start,
    .write = tiff_write,
    .finish = tiff_finish,
    .close = tiff_close,
};

#endif
