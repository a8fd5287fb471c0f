/* Colour spaces that a file names by the numbers of ITU-T H.273, in place of an ICC profile. */
#ifndef CODECS_PROFILE_CODED_H
#define CODECS_PROFILE_CODED_H

#include "codecs/image_format.h"

enum { PRIMARIES_SRGB = 1, PRIMARIES_DISPLAY_P3 = 12 };

struct color_codes {
    int primaries, transfer;
};

/*
 * Gives the image a profile that says the same, so that every writer can carry it and --srgb can
 * apply it. It gets none for sRGB and unknown codes, or without Little CMS. Comes after the shape.
 */
enum imgpre_status reader_take_color_codes(struct reader *reader, struct color_codes codes);

#endif
