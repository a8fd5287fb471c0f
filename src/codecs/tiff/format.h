/* TIFF, through libtiff. */
#ifndef CODECS_TIFF_FORMAT_H
#define CODECS_TIFF_FORMAT_H

#include "codecs/image_format.h"

/* Only with HAVE_TIFF. */
extern const struct image_reading tiff_reading;
extern const struct image_writing tiff_writing;

#endif
