/* The functions of ISA-L, without which zlib does the same work more slowly. */
#ifndef CODECS_PNG_ISAL_H
#define CODECS_PNG_ISAL_H

#ifdef HAVE_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "base/library.h"

#define ISAL_FUNCTIONS(X) \
    X(crc32_gzip_refl)    \
    X(isal_deflate)       \
    X(isal_deflate_init)  \
    X(isal_inflate)       \
    X(isal_inflate_init)

DECLARE_LIBRARY(libisal, ISAL_FUNCTIONS);

#endif

#endif
