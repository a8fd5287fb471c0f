/* The functions of libtiff. Only with HAVE_TIFF. */
#ifndef CODECS_TIFF_LIBRARY_H
#define CODECS_TIFF_LIBRARY_H

#include <tiffio.h>

#include "base/library.h"

/* Since 4.5, each file can have its own handlers of messages. */
#define TIFF_HAS_OWN_HANDLERS (TIFFLIB_VERSION >= 20221213)

#if TIFF_HAS_OWN_HANDLERS
#define TIFF_OPENING_FUNCTIONS(X)         \
    X(TIFFClientOpenExt)                  \
    X(TIFFOpenOptionsAlloc)               \
    X(TIFFOpenOptionsFree)                \
    X(TIFFOpenOptionsSetErrorHandlerExtR) \
    X(TIFFOpenOptionsSetWarningHandlerExtR)
#else
#define TIFF_OPENING_FUNCTIONS(X) \
    X(TIFFClientOpen)             \
    X(TIFFSetErrorHandler)        \
    X(TIFFSetErrorHandlerExt)     \
    X(TIFFSetWarningHandler)      \
    X(TIFFSetWarningHandlerExt)
#endif

#define TIFF_FUNCTIONS(X)     \
    TIFF_OPENING_FUNCTIONS(X) \
    X(TIFFClose)              \
    X(TIFFComputeStrip)       \
    X(TIFFComputeTile)        \
    X(TIFFFindCODEC)          \
    X(TIFFFlush)              \
    X(TIFFGetField)           \
    X(TIFFGetFieldDefaulted)  \
    X(TIFFGetStrileByteCount) \
    X(TIFFGetStrileOffset)    \
    X(TIFFGetVersion)         \
    X(TIFFIsCODECConfigured)  \
    X(TIFFIsTiled)            \
    X(TIFFNumberOfStrips)     \
    X(TIFFNumberOfTiles)      \
    X(TIFFRGBAImageBegin)     \
    X(TIFFRGBAImageEnd)       \
    X(TIFFRGBAImageGet)       \
    X(TIFFRGBAImageOK)        \
    X(TIFFReadEncodedStrip)   \
    X(TIFFReadEncodedTile)    \
    X(TIFFReadScanline)       \
    X(TIFFScanlineSize)       \
    X(TIFFScanlineSize64)     \
    X(TIFFSetField)           \
    X(TIFFSetSubDirectory)    \
    X(TIFFStripSize64)        \
    X(TIFFTileRowSize64)      \
    X(TIFFTileSize64)         \
    X(TIFFVStripSize64)       \
    X(TIFFWriteEncodedStrip)

DECLARE_LIBRARY(libtiff, TIFF_FUNCTIONS);

/* A tag's value, else its default, else 0. */
static inline unsigned tiff_tag16(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;

    libtiff.TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static inline uint32_t tiff_tag32(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;

    libtiff.TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

#endif
