#ifdef HAVE_TIFF

#include "codecs/tiff/layout.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "codecs/raster.h"
#include "codecs/stored_samples.h"
#include "codecs/tiff/geo_tags.h"
#include "codecs/tiff/tags.h"

static bool is_preview(TIFF *tiff)
{
    return (tiff_tag32(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

static bool has_children(TIFF *tiff)
{
    uint16_t count;
    uint64_t *offsets;

    return libtiff.TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets) && count > 0;
}

/* Most raw files are TIFFs whose first image is only a preview. Canon's have a mark. */
static enum imgpre_status refuse_camera_raw(TIFF *tiff, struct reader *reader)
{
    uint8_t *dng_version;
    char mark[3];

    TRY(source_read(reader->source, 8, mark, sizeof mark, reader->error));

    bool is_canon = memcmp(mark, "CR\2", sizeof mark) == 0 &&
                    tiff_tag16(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_OJPEG;

    if (is_canon || libtiff.TIFFGetField(tiff, TIFFTAG_DNGVERSION, &dng_version) ||
        (has_children(tiff) && is_preview(tiff)))
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED,
                    "a camera raw image, which imgpre does not read; convert it first");
    return IMGPRE_OK;
}

static enum imgpre_status check_compression(TIFF *tiff, struct imgpre_error *error)
{
    uint16_t compression = (uint16_t)tiff_tag16(tiff, TIFFTAG_COMPRESSION);
    const TIFFCodec *codec = libtiff.TIFFFindCODEC(compression);

    if (libtiff.TIFFIsCODECConfigured(compression))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_UNSUPPORTED, "TIFF compression %u (%s) is not supported",
                compression, codec ? codec->name : "unknown");
}

static enum tiff_model find_model(TIFF *tiff, struct tiff_layout *layout)
{
    uint16_t photometric = layout->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    unsigned compression = tiff_tag16(tiff, TIFFTAG_COMPRESSION);

    if (compression == COMPRESSION_CCITTFAX3 || compression == COMPRESSION_CCITTFAX4)
        photometric = PHOTOMETRIC_MINISWHITE;
    libtiff.TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    layout->is_inverted = photometric == PHOTOMETRIC_MINISWHITE;

    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MASK:
        return TIFF_MODEL_GRAY;
    case PHOTOMETRIC_RGB:
        return TIFF_MODEL_RGB;
    case PHOTOMETRIC_PALETTE:
        return TIFF_MODEL_PALETTE;
    case PHOTOMETRIC_SEPARATED:
        return tiff_tag16(tiff, TIFFTAG_INKSET) == INKSET_CMYK ? TIFF_MODEL_CMYK : TIFF_MODEL_OTHER;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
        layout->has_signed_lab = photometric == PHOTOMETRIC_CIELAB;
        if (layout->samples >= 3 && (layout->bits == 8 || layout->bits == 16))
            return TIFF_MODEL_LAB;
        return TIFF_MODEL_OTHER;
    case PHOTOMETRIC_YCBCR:
        if (layout->samples == 1)
            return TIFF_MODEL_GRAY;
        if (compression == COMPRESSION_JPEG && !layout->is_planar &&
            libtiff.TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
            return TIFF_MODEL_RGB;
        return TIFF_MODEL_OTHER;
    default:
        return TIFF_MODEL_OTHER;
    }
}

static enum imgpre_status find_type(TIFF *tiff, struct tiff_layout *layout, struct reader *reader,
                                    enum sample_type *type)
{
    unsigned format = tiff_tag16(tiff, TIFFTAG_SAMPLEFORMAT);
    bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    bool is_float = format == SAMPLEFORMAT_IEEEFP;
    bool is_light = layout->model == TIFF_MODEL_GRAY || layout->model == TIFF_MODEL_RGB;
    int bits = layout->bits;
    const char *kind = format == SAMPLEFORMAT_INT ? "signed integer" : "complex";

    *type = is_float ? SAMPLE_F32 : sample_type_for_bits(bits);
    if (is_float && is_light && (bits == 16 || bits == 32 || bits == 64))
        return IMGPRE_OK;
    if (is_unsigned && bits >= 1 && bits <= (layout->model == TIFF_MODEL_PALETTE ? 8 : 16))
        return IMGPRE_OK;
    if (layout->model == TIFF_MODEL_LAB && format == SAMPLEFORMAT_INT)
        return IMGPRE_OK;
    if (is_light && (is_unsigned || format == SAMPLEFORMAT_INT) &&
        (bits == 8 || bits == 16 || bits == 32 || bits == 64)) {
        *type = SAMPLE_F32;
        layout->number_kind = is_unsigned ? NUMBER_UNSIGNED : NUMBER_SIGNED;
        layout->is_inverted = false;
        reader->info.labels.were_integers = true;
        return IMGPRE_OK;
    }

    if (is_float || is_unsigned)
        kind = is_float ? "float" : "integer";
    return fail(reader->error, IMGPRE_ERR_UNSUPPORTED,
                "a TIFF of %d-bit %s %s is not supported; save it with 8 or 16 unsigned bits, or "
                "as gray, RGB or bands of 32",
                bits, kind, layout->model == TIFF_MODEL_PALETTE ? "indices" : "samples");
}

/* The samples beside those of the colours. */
struct extra_samples {
    int colors;
    unsigned first, last; /* what the file says of these two */
    bool may_be_alpha;    /* there is one, of which the file says nothing at all */
};

/* Keeps the colours, and any alpha that follows them. */
static void choose_colors(struct shape *shape, struct extra_samples extras,
                          struct tiff_layout *layout, struct reader *reader)
{
    bool has_alpha = extras.first != EXTRASAMPLE_UNSPECIFIED || extras.may_be_alpha;
    bool is_single = layout->model == TIFF_MODEL_GRAY ||
                     (layout->model == TIFF_MODEL_PALETTE && reader->options.mask);

    reader->info.dropped.bands = layout->samples > extras.colors + has_alpha;
    if (reader->info.dropped.bands)
        snprintf(reader->warning, sizeof reader->warning, "reading only %d of its %d channels",
                 extras.colors + has_alpha, layout->samples);
    if (has_alpha && is_single && reader->options.mask) {
        has_alpha = false;
        reader->info.unkept = "its alpha";
    }
    layout->alpha_sample = has_alpha ? extras.colors : 0;
    layout->is_premultiplied = has_alpha && extras.first == EXTRASAMPLE_ASSOCALPHA;
    layout->kept_samples = extras.colors + has_alpha;
    *shape = shape_with_channels(*shape, (is_single ? 1 : 3) + has_alpha);
}

/* Keeps every sample in its place, so an alpha that is not the last is a band like any other. */
static void choose_bands(struct shape *shape, struct extra_samples extras,
                         struct tiff_layout *layout)
{
    bool alpha_is_first = extras.first != EXTRASAMPLE_UNSPECIFIED;
    unsigned alpha = alpha_is_first ? extras.first : extras.last;

    /* Integers that are read by value have no number for opaque. */
    if (alpha != EXTRASAMPLE_UNSPECIFIED && layout->number_kind == NUMBER_FLOAT)
        layout->alpha_sample = alpha_is_first ? extras.colors : layout->samples - 1;
    layout->is_premultiplied = layout->alpha_sample && alpha == EXTRASAMPLE_ASSOCALPHA;
    layout->kept_samples = shape->channels = layout->samples;
    shape->has_alpha = layout->alpha_sample > 0 && layout->alpha_sample == layout->samples - 1;

    int picture = extras.colors + (layout->alpha_sample == extras.colors || extras.may_be_alpha);

    if (shape_has_bands(*shape) && picture > 1)
        shape->picture_channels = (uint8_t)picture;
}

/* Gives the decoded image's channels. */
static enum imgpre_status choose_samples(const struct tiff_handle *handle,
                                         struct tiff_layout *layout, struct reader *reader,
                                         struct shape *shape)
{
    static const int model_samples[] = {
        [TIFF_MODEL_GRAY] = 1, [TIFF_MODEL_RGB] = 3, [TIFF_MODEL_PALETTE] = 1,
        [TIFF_MODEL_CMYK] = 4, [TIFF_MODEL_LAB] = 3,
    };
    struct extra_samples extras = { model_samples[layout->model] };
    uint16_t count = 0;
    uint16_t *kinds = NULL;

    if (layout->samples < extras.colors)
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the TIFF is damaged: its colours need %d samples a pixel, but it has %d",
                    extras.colors, layout->samples);
    libtiff.TIFFGetField(handle->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    if (count > 0 && layout->samples > extras.colors) {
        extras.first = kinds[0];
        extras.last = kinds[count - 1];
    }
    extras.may_be_alpha = handle->has_unnamed_samples && layout->samples == extras.colors + 1;

    /* Gray, alpha and one band would pass for RGB. */
    bool takes_bands = layout->model == TIFF_MODEL_RGB || (layout->model == TIFF_MODEL_GRAY &&
                                                           !(layout->samples == 3 && extras.first));

    if (!takes_bands || reader->options.mask)
        choose_colors(shape, extras, layout, reader);
    else if (layout->samples <= MAX_CHANNELS)
        choose_bands(shape, extras, layout);
    else
        return fail(reader->error, IMGPRE_ERR_LIMIT, "its %d bands are past the limit of %d",
                    layout->samples, MAX_CHANNELS);
    return IMGPRE_OK;
}

static enum imgpre_status read_palette(TIFF *tiff, struct tiff_layout *layout,
                                       struct imgpre_error *error)
{
    struct palette *palette = &layout->palette;
    uint16_t *tables[3];
    unsigned used_bits = 0;

    if (!libtiff.TIFFGetField(tiff, TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]))
        return fail(error, IMGPRE_ERR_DATA, "the TIFF is damaged: it lacks its palette");
    palette->count = 1 << layout->bits;
    for (int i = 0; i < palette->count; i++)
        used_bits |= tables[0][i] | tables[1][i] | tables[2][i];

    /* Entries have 16 bits, filled as v * 256 or v * 257. Old writers stored just v. */
    int shift = used_bits > UINT8_MAX ? 8 : 0;

    for (int i = 0; i < palette->count; i++) {
        for (int c = 0; c < 3; c++)
            palette->rgba[i][c] = (uint8_t)(tables[c][i] >> shift);
        palette->rgba[i][3] = UINT8_MAX;
    }
    return IMGPRE_OK;
}

static enum imgpre_status describe_pixels(struct tiff_handle *handle, struct tiff_layout *layout,
                                          struct reader *reader)
{
    TIFF *tiff = handle->tiff;
    struct shape shape = color_shape(0, 0, 3, SAMPLE_U8);
    char cause[1024];

    if (layout->model != TIFF_MODEL_OTHER) {
        TRY(find_type(tiff, layout, reader, &shape.type));
        TRY(choose_samples(handle, layout, reader, &shape));
    } else if (!libtiff.TIFFRGBAImageOK(tiff, cause)) {
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED,
                    "this TIFF's colour space is not supported (%s)", cause);
    }
    if (layout->model == TIFF_MODEL_PALETTE)
        TRY(read_palette(tiff, layout, reader->error));
    if (reader->options.mask) {
        reader->info.metadata.palette = layout->palette;
        layout->is_inverted = false;
    }
    if (layout->model >= TIFF_MODEL_LAB &&
        tiff_tag16(tiff, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR)
        reader->info.unkept = "its colour space";
    reader->info.is_lossy = tiff_tag16(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
    reader->info.stored_bits = layout->bits;
    reader->info.is_palette = layout->model == TIFF_MODEL_PALETTE;
    if (reader->info.is_palette && reader->options.mask)
        reader->info.unkept = "its palette";
    reader->info.is_cmyk = layout->model == TIFF_MODEL_CMYK;
    TRY(raster_set_shape(reader, tiff_tag32(tiff, TIFFTAG_IMAGEWIDTH),
                         tiff_tag32(tiff, TIFFTAG_IMAGELENGTH), shape.channels, shape.type));
    reader->info.shape =
        shape_with_size(shape, reader->info.shape.width, reader->info.shape.height);
    return check_shape_size(reader->info.shape, reader->options.max_pixels, reader->error);
}

/* The stored no-data value as a decoded sample; none, if no sample can have it. */
static struct no_data decoded_no_data(struct no_data stored, const struct tiff_layout *layout,
                                      const struct reader *reader)
{
    enum sample_type type = reader->info.shape.type;
    double max = ldexp(1, layout->bits) - 1;
    double value = stored.value;

    if (reader->options.mask)
        return stored;
    if (layout->model != TIFF_MODEL_GRAY && layout->model != TIFF_MODEL_RGB)
        return (struct no_data){ 0 };
    if (type != SAMPLE_F32 && !(value >= 0 && value <= max && value == floor(value)))
        return (struct no_data){ 0 };
    value = type == SAMPLE_F32 ? (float)value : rint(value / max * sample_max(type));
    stored.value = layout->is_inverted ? (float)(sample_max(type) - value) : value;
    return stored;
}

static double read_dpi(TIFF *tiff, uint32_t tag)
{
    unsigned unit = tiff_tag16(tiff, TIFFTAG_RESOLUTIONUNIT);
    float per_unit = 0;

    if (!libtiff.TIFFGetField(tiff, tag, &per_unit) || !isfinite(per_unit) || per_unit < 0 ||
        unit == RESUNIT_NONE)
        return 0;
    return unit == RESUNIT_CENTIMETER ? per_unit * 2.54 : per_unit;
}

/* The profile stays in libtiff's hands until the handle is closed. */
static void read_metadata(TIFF *tiff, struct image_info *info)
{
    unsigned orientation = tiff_tag16(tiff, TIFFTAG_ORIENTATION);
    uint32_t size;
    void *profile;

    if (orientation >= ORIENTATION_TOPLEFT && orientation <= ORIENTATION_LEFTBOT)
        info->metadata.orientation = (int)orientation;
    info->metadata.x_dpi = read_dpi(tiff, TIFFTAG_XRESOLUTION);
    info->metadata.y_dpi = read_dpi(tiff, TIFFTAG_YRESOLUTION);
    if (libtiff.TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        image_info_place_profile(info, (struct span){ profile, size });
}

enum imgpre_status tiff_layout_read(struct tiff_layout *layout, struct tiff_handle *handle,
                                    struct reader *reader)
{
    TIFF *tiff = handle->tiff;

    TRY(refuse_camera_raw(tiff, reader));
    TRY(check_compression(tiff, reader->error));
    layout->bits = (int)tiff_tag16(tiff, TIFFTAG_BITSPERSAMPLE);
    layout->samples = (int)tiff_tag16(tiff, TIFFTAG_SAMPLESPERPIXEL);
    layout->is_planar = tiff_tag16(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    layout->model = find_model(tiff, layout);
    TRY(describe_pixels(handle, layout, reader));

    bool may_be_sparse = !handle->lacks_blocks && layout->model != TIFF_MODEL_OTHER;

    TRY(tiff_blocks_read(&layout->blocks, tiff, may_be_sparse, reader));

    struct no_data no_data = tiff_read_no_data(reader);

    layout->blank = no_data.value;
    reader->info.metadata.no_data = decoded_no_data(no_data, layout, reader);
    TRY(tiff_read_georeference(reader));
    read_metadata(tiff, &reader->info);
    tiff_handle_forgive(handle);
    return reader->options.metadata ? tiff_gather_tags(reader) : IMGPRE_OK;
}

#endif
