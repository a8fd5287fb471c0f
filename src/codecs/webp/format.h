/* WebP, through libwebp. */
#ifndef CODECS_WEBP_FORMAT_H
#define CODECS_WEBP_FORMAT_H

#include "codecs/image_format.h"

enum { WEBP_LOSSLESS_QUALITY = 100 };

/* Only with HAVE_WEBP. */
extern const struct image_reading webp_reading;
extern const struct image_writing webp_writing;

#endif
