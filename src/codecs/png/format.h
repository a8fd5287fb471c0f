#ifndef CODECS_PNG_FORMAT_H
#define CODECS_PNG_FORMAT_H

#include "codecs/image_format.h"

extern const struct image_reading png_reading;
extern const struct image_writing png_writing;

#endif
