/* WebP, through libwebp. */
#ifndef FORMATS_WEBP_H
#define FORMATS_WEBP_H

#include "formats/image_format.h"

enum { WEBP_LOSSLESS_QUALITY = 100 };

/* Only with HAVE_WEBP. */
extern const struct image_reading webp_reading;
extern const struct image_writing webp_writing;

#endif
