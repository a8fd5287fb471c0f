/* PBM, PGM and PPM (together PNM), and PAM, which differs only in its header. */
#ifndef FORMATS_PNM_H
#define FORMATS_PNM_H

#include "formats/image_format.h"

extern const struct image_reading pnm_reading;
extern const struct image_writing pnm_writing;

#endif
