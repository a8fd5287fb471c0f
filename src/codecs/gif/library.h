/* The functions of giflib. Only with HAVE_GIF. */
#ifndef CODECS_GIF_LIBRARY_H
#define CODECS_GIF_LIBRARY_H

#include <gif_lib.h>

#include "base/library.h"

#define GIF_FUNCTIONS(X)    \
    X(DGifCloseFile)        \
    X(DGifExtensionToGCB)   \
    X(DGifGetCodeNext)      \
    X(DGifGetExtension)     \
    X(DGifGetExtensionNext) \
    X(DGifGetImageHeader)   \
    X(DGifGetLine)          \
    X(DGifGetRecordType)    \
    X(DGifOpen)

DECLARE_LIBRARY(giflib, GIF_FUNCTIONS);

#endif
