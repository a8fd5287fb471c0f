/* JPEG XL, through libjxl. */
#ifndef CODECS_JXL_FORMAT_H
#define CODECS_JXL_FORMAT_H

#include "codecs/image_format.h"

/* Only with HAVE_JXL. */
extern const struct image_reading jxl_reading;

#endif
