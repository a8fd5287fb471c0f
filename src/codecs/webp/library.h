/*
 * The functions of libwebp's three libraries. Only with HAVE_WEBP. Those named "Internal" are what
 * the headers' inline functions call, with the version of the interface.
 */
#ifndef CODECS_WEBP_LIBRARY_H
#define CODECS_WEBP_LIBRARY_H

#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "base/library.h"

#define WEBP_FUNCTIONS(X)            \
    X(WebPConfigInitInternal)        \
    X(WebPConfigLosslessPreset)      \
    X(WebPDecode)                    \
    X(WebPEncode)                    \
    X(WebPFree)                      \
    X(WebPGetDecoderVersion)         \
    X(WebPGetFeaturesInternal)       \
    X(WebPInitDecoderConfigInternal) \
    X(WebPMemoryWrite)               \
    X(WebPMemoryWriterClear)         \
    X(WebPMemoryWriterInit)          \
    X(WebPPictureAlloc)              \
    X(WebPPictureFree)               \
    X(WebPPictureInitInternal)

#define WEBP_DEMUX_FUNCTIONS(X) \
    X(WebPDemuxDelete)          \
    X(WebPDemuxGetFrame)        \
    X(WebPDemuxGetI)            \
    X(WebPDemuxInternal)        \
    X(WebPDemuxReleaseIterator)

#define WEBP_MUX_FUNCTIONS(X) \
    X(WebPMuxAssemble)        \
    X(WebPMuxCreateInternal)  \
    X(WebPMuxDelete)          \
    X(WebPMuxSetChunk)

DECLARE_LIBRARY(libwebp, WEBP_FUNCTIONS);
DECLARE_LIBRARY(libwebpdemux, WEBP_DEMUX_FUNCTIONS);
DECLARE_LIBRARY(libwebpmux, WEBP_MUX_FUNCTIONS);

#endif
