/* libavif encodes whole pictures only, so `write` gathers and `finish` does the work. */
#include "codecs/avif/format.h"

#ifdef HAVE_AVIF

#include <string.h>

#include "codecs/avif/library.h"
#include "codecs/exif.h"
#include "codecs/icc.h"
#include "kernels/dsp.h"

enum { FAST_SPEED = 8, SMALL_SPEED = 6 };

/* What libavif reads by default, and so most programs. */
enum { LONGEST_SIDE = 32768, MOST_PIXELS = AVIF_DEFAULT_IMAGE_SIZE_LIMIT };

struct avif_writer {
    struct view pixels; /* RGB or RGBA */
    avifImage *image;
    avifEncoder *encoder;
    avifRWData encoded;
};

static struct shape avif_stored_shape(struct shape shape, const char *extension)
{
    (void)extension;
    return shape_with_type(shape, shape.type == SAMPLE_U8 ? SAMPLE_U8 : SAMPLE_U16);
}

static enum imgpre_status avif_start(struct writer *writer)
{
    struct avif_writer *avif = arena_zalloc(writer->arena, 1, sizeof *avif);
    struct shape shape = shape_with_channels(writer->shape, 3 + writer->shape.has_alpha);

    if (max_int(shape.width, shape.height) > LONGEST_SIDE ||
        (int64_t)shape.width * shape.height > MOST_PIXELS)
        return fail(writer->error, IMGPRE_ERR_LIMIT,
                    "%dx%d is past AVIF's limit of %d pixels a side and %d in all; write PNG or "
                    "TIFF",
                    shape.width, shape.height, LONGEST_SIDE, MOST_PIXELS);
    if (!avif)
        return fail_memory(writer->error);
    writer->state = avif;
    return view_alloc(&avif->pixels, writer->arena, shape_rect(shape), shape_pixel_size(shape),
                      writer->error);
}

static enum imgpre_status avif_write(struct writer *writer, const struct view *rows)
{
    const struct avif_writer *avif = writer->state;
    struct shape shape = writer->shape;
    struct channel_map from_gray = { shape.channels, 3 + shape.has_alpha, { 0, 0, 0, 1 } };
    struct view part = view_part(&avif->pixels, rows->rect);

    if (shape_colors(shape) == 3) {
        view_copy(&part, rows);
        return IMGPRE_OK;
    }
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        writer->dsp->pixel.map_channels(view_row(&part, y), view_row(rows, y), (size_t)shape.width,
                                        &from_gray, shape.type);
    return IMGPRE_OK;
}

static enum imgpre_status check(struct writer *writer, avifResult result)
{
    if (result == AVIF_RESULT_OK)
        return IMGPRE_OK;
    if (avif_ran_out_of_memory(result))
        return fail_memory(writer->error);
    return fail(writer->error, IMGPRE_ERR_UNSUPPORTED, "libavif cannot encode the image (%s)",
                libavif.avifResultToString(result));
}

static avifPixelFormat pixel_format(const struct writer *writer)
{
    static const avifPixelFormat formats[] = { [SUBSAMPLE_420] = AVIF_PIXEL_FORMAT_YUV420,
                                               [SUBSAMPLE_422] = AVIF_PIXEL_FORMAT_YUV422,
                                               [SUBSAMPLE_444] = AVIF_PIXEL_FORMAT_YUV444 };

    if (shape_colors(writer->shape) == 1)
        return AVIF_PIXEL_FORMAT_YUV400;
    if (writer->options.quality == AVIF_LOSSLESS_QUALITY)
        return AVIF_PIXEL_FORMAT_YUV444;
    return formats[writer->options.subsampling];
}

static void set_orientation(avifImage *image, int orientation)
{
    enum { NO_MIRROR = -1, TOP_TO_BOTTOM, LEFT_TO_RIGHT };
    static const struct {
        uint8_t anticlockwise_quarters;
        int mirror;
    } ways[] = {
        [1] = { 0, NO_MIRROR },     [2] = { 0, LEFT_TO_RIGHT }, [3] = { 2, NO_MIRROR },
        [4] = { 0, TOP_TO_BOTTOM }, [5] = { 1, TOP_TO_BOTTOM }, [6] = { 3, NO_MIRROR },
        [7] = { 3, TOP_TO_BOTTOM }, [8] = { 1, NO_MIRROR },
    };

    image->irot.angle = ways[orientation].anticlockwise_quarters;
    image->transformFlags = image->irot.angle ? AVIF_TRANSFORM_IROT : AVIF_TRANSFORM_NONE;
    if (ways[orientation].mirror != NO_MIRROR) {
        image->transformFlags |= AVIF_TRANSFORM_IMIR;
        *avif_mirror_axis(image) = (uint8_t)ways[orientation].mirror;
    }
}

/* Only newer versions of libavif return a status from these calls, so the sizes tell. */
static bool set_metadata(avifImage *image, const struct writer *writer)
{
    const struct metadata *metadata = writer->metadata;
    struct span profile = icc_if_it_fits(metadata->icc, writer->shape);
    struct exif_block block;
    /* AVIF has no field of its own for the resolution. */
    struct span exif = exif_to_write(metadata, true, &block);

    libavif.avifImageSetProfileICC(image, profile.data, profile.size);
    libavif.avifImageSetMetadataExif(image, exif.data, exif.size);
    libavif.avifImageSetMetadataXMP(image, metadata->xmp.data, metadata->xmp.size);
    set_orientation(image, metadata->orientation);
    if (profile.size == 0) {
        image->colorPrimaries = AVIF_COLOR_PRIMARIES_BT709;
        image->transferCharacteristics = AVIF_TRANSFER_CHARACTERISTICS_SRGB;
    }
    return image->icc.size == profile.size && image->exif.size == exif.size &&
           image->xmp.size == metadata->xmp.size;
}

static enum imgpre_status make_image(struct writer *writer, struct avif_writer *avif)
{
    struct shape shape = writer->shape;
    bool keeps_rgb = writer->options.quality == AVIF_LOSSLESS_QUALITY && shape_colors(shape) == 3;
    avifImage *image =
        libavif.avifImageCreate(shape.width, shape.height,
                                shape.type == SAMPLE_U8 ? 8 : AVIF_MOST_BITS, pixel_format(writer));

    avif->image = image;
    if (!image || !set_metadata(image, writer))
        return fail_memory(writer->error);
    image->yuvRange = AVIF_RANGE_FULL;
    image->matrixCoefficients =
        keeps_rgb ? AVIF_MATRIX_COEFFICIENTS_IDENTITY : AVIF_MATRIX_COEFFICIENTS_BT601;

    avifRGBImage rgb = avif_rgb_image(image, &avif->pixels, shape.has_alpha);

    rgb.depth = 8 * (uint32_t)sample_size(shape.type);
#if HAS_LIBAVIF(0, 11)
    rgb.avoidLibYUV = AVIF_TRUE; /* whose rounding depends on the CPU, and can move a gray */
#endif
    return check(writer, libavif.avifImageRGBToYUV(image, &rgb));
}

/* Alpha is always lossless. */
static void set_quality(avifEncoder *encoder, int quality)
{
#if HAS_LIBAVIF(1, 0)
    encoder->quality = quality;
    encoder->qualityAlpha = AVIF_QUALITY_LOSSLESS;
#else
    encoder->minQuantizer = ((100 - quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
    encoder->maxQuantizer = encoder->minQuantizer;
#endif
}

/* From libavif 1.4 on, libaom is tuned for looks, which costs colour even at the best quality. */
static void tune_for_fidelity(avifEncoder *encoder)
{
    const char *codec = libavif.avifCodecName(encoder->codecChoice, AVIF_CODEC_FLAG_CAN_ENCODE);

    if (codec && strcmp(codec, "aom") == 0)
        (void)libavif.avifEncoderSetCodecSpecificOption(encoder, "color:tune", "ssim");
}

static enum imgpre_status avif_finish(struct writer *writer)
{
    struct avif_writer *avif = writer->state;

    TRY(make_image(writer, avif));
    avif->encoder = libavif.avifEncoderCreate();
    if (!avif->encoder)
        return fail_memory(writer->error);
    avif->encoder->speed = writer->options.compression == COMPRESS_FAST ? FAST_SPEED : SMALL_SPEED;
    set_quality(avif->encoder, writer->options.quality);
    tune_for_fidelity(avif->encoder);
    TRY(check(writer, libavif.avifEncoderWrite(avif->encoder, avif->image, &avif->encoded)));
    return sink_write(writer->sink, avif->encoded.data, avif->encoded.size, writer->error);
}

static void avif_close(struct writer *writer)
{
    struct avif_writer *avif = writer->state;

    if (!avif)
        return;
    libavif.avifRWDataFree(&avif->encoded);
    if (avif->encoder)
        libavif.avifEncoderDestroy(avif->encoder);
    if (avif->image)
        libavif.avifImageDestroy(avif->image);
}

const struct image_writing avif_writing = {
    .stored_shape = avif_stored_shape,
    .start = avif_start,
    .write = avif_write,
    .finish = avif_finish,
    .close = avif_close,
};

#endif
