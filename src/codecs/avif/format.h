/* AVIF, through libavif. */
#ifndef CODECS_AVIF_FORMAT_H
#define CODECS_AVIF_FORMAT_H

#include "codecs/image_format.h"

enum { AVIF_LOSSLESS_QUALITY = 100, AVIF_MOST_BITS = 12 };

/* Only with HAVE_AVIF. */
extern const struct image_reading avif_reading;
extern const struct image_writing avif_writing;

#endif
