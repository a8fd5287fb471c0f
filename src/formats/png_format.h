#ifndef FORMATS_PNG_FORMAT_H
#define FORMATS_PNG_FORMAT_H

#include "formats/image_format.h"

extern const struct image_reading png_reading;
extern const struct image_writing png_writing;

#endif
