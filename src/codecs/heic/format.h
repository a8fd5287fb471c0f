/* HEIC and other HEIF, through libheif. */
#ifndef CODECS_HEIC_FORMAT_H
#define CODECS_HEIC_FORMAT_H

#include "codecs/image_format.h"

/* Only with HAVE_HEIF. */
extern const struct image_reading heic_reading;

#endif
