/* The functions of libavif. Only with HAVE_AVIF. */
#ifndef CODECS_AVIF_LIBRARY_H
#define CODECS_AVIF_LIBRARY_H

#include <avif/avif.h>

#include "base/image.h"
#include "base/library.h"

#define HAS_LIBAVIF(major, minor) (AVIF_VERSION >= (major)*1000000 + (minor)*10000)

#define AVIF_FUNCTIONS(X)                \
    X(avifDecoderCreate)                 \
    X(avifDecoderDestroy)                \
    X(avifDecoderNthImage)               \
    X(avifDecoderParse)                  \
    X(avifDecoderSetIO)                  \
    X(avifCodecName)                     \
    X(avifEncoderCreate)                 \
    X(avifEncoderSetCodecSpecificOption) \
    X(avifEncoderDestroy)                \
    X(avifEncoderWrite)                  \
    X(avifImageCreate)                   \
    X(avifImageDestroy)                  \
    X(avifImageRGBToYUV)                 \
    X(avifImageSetMetadataExif)          \
    X(avifImageSetMetadataXMP)           \
    X(avifImageSetProfileICC)            \
    X(avifImageYUVToRGB)                 \
    X(avifRGBImageSetDefaults)           \
    X(avifRWDataFree)                    \
    X(avifResultToString)                \
    X(avifVersion)

DECLARE_LIBRARY(libavif, AVIF_FUNCTIONS);

/* The one field of a mirror has changed its name twice. It is 1 for left to right. */
static inline uint8_t *avif_mirror_axis(avifImage *image)
{
    return (uint8_t *)&image->imir;
}

static inline bool avif_ran_out_of_memory(avifResult result)
{
#if HAS_LIBAVIF(0, 10)
    return result == AVIF_RESULT_OUT_OF_MEMORY;
#else
    (void)result;
    return false;
#endif
}

/* For converting between the image and these pixels, which are RGB or RGBA. */
static inline avifRGBImage avif_rgb_image(const avifImage *image, const struct view *pixels,
                                          bool has_alpha)
{
    avifRGBImage rgb;

    libavif.avifRGBImageSetDefaults(&rgb, image);
    rgb.format = has_alpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.pixels = pixels->data;
    rgb.rowBytes = (uint32_t)pixels->stride;
    return rgb;
}

#endif
