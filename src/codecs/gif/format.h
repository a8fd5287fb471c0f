/* GIF, through giflib. */
#ifndef CODECS_GIF_FORMAT_H
#define CODECS_GIF_FORMAT_H

#include "codecs/image_format.h"

/* Only with HAVE_GIF. */
extern const struct image_reading gif_reading;

#endif
