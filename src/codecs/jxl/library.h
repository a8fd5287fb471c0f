/* The functions of libjxl. Only with HAVE_JXL. */
#ifndef CODECS_JXL_LIBRARY_H
#define CODECS_JXL_LIBRARY_H

#include <jxl/decode.h>
#include <jxl/version.h>

#include "base/library.h"

#define JXL_FUNCTIONS(X)                  \
    X(JxlDecoderCloseInput)               \
    X(JxlDecoderCreate)                   \
    X(JxlDecoderDestroy)                  \
    X(JxlDecoderGetBasicInfo)             \
    X(JxlDecoderGetBoxType)               \
    X(JxlDecoderGetColorAsEncodedProfile) \
    X(JxlDecoderGetColorAsICCProfile)     \
    X(JxlDecoderGetExtraChannelInfo)      \
    X(JxlDecoderGetICCProfileSize)        \
    X(JxlDecoderProcessInput)             \
    X(JxlDecoderReleaseBoxBuffer)         \
    X(JxlDecoderReleaseInput)             \
    X(JxlDecoderReset)                    \
    X(JxlDecoderSetBoxBuffer)             \
    X(JxlDecoderSetDecompressBoxes)       \
    X(JxlDecoderSetImageOutBuffer)        \
    X(JxlDecoderSetInput)                 \
    X(JxlDecoderSetKeepOrientation)       \
    X(JxlDecoderSetPreferredColorProfile) \
    X(JxlDecoderSetUnpremultiplyAlpha)    \
    X(JxlDecoderSubscribeEvents)          \
    X(JxlDecoderVersion)

DECLARE_LIBRARY(libjxl, JXL_FUNCTIONS);

/* The first arguments of the calls about colour, which lost one in version 0.9. */
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
#define COLOR_OF(decoder) decoder, NULL
#else
#define COLOR_OF(decoder) decoder
#endif

#endif
