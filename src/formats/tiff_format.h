/* TIFF, through libtiff. */
#ifndef FORMATS_TIFF_FORMAT_H
#define FORMATS_TIFF_FORMAT_H

#include "formats/image_format.h"

/* Only with HAVE_TIFF. */
extern const struct image_reading tiff_reading;
extern const struct image_writing tiff_writing;

#endif
