/* PBM, PGM and PPM (together PNM), and PAM, which differs only in its header. */
#ifndef CODECS_PNM_FORMAT_H
#define CODECS_PNM_FORMAT_H

#include "codecs/image_format.h"

extern const struct image_reading pnm_reading;
extern const struct image_writing pnm_writing;

#endif
