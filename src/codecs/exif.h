/* The little of EXIF that imgpre uses. Damaged data are no error: they just say less. */
#ifndef CODECS_EXIF_H
#define CODECS_EXIF_H

#include "io/source.h"

/* What stands before the TIFF data in a JPEG segment, and wrongly in some other files. */
#define EXIF_PREFIX "Exif\0"
enum { EXIF_PREFIX_SIZE = sizeof(EXIF_PREFIX) };

/* Each is 0 where the data have no valid value. */
struct exif {
    int orientation;
    double x_dpi, y_dpi;
};

struct span exif_without_prefix(struct span tiff_data);

/* Both take TIFF data in either byte order, with or without the prefix. */
struct exif exif_parse(struct span tiff_data);

/* From 1 to 8: a missing or invalid value means upright. */
int exif_orientation(struct span tiff_data);

/* A header, a count, four entries, a link and two fractions. */
enum { EXIF_BLOCK_SIZE = 8 + 2 + 4 * 12 + 4 + 2 * 8 };

/* TIFF data, without the prefix. */
struct exif_block {
    uint8_t bytes[EXIF_BLOCK_SIZE];
    size_t size; /* 0 if the image is upright and has no resolution */
};

struct exif_block exif_format(struct exif exif);

#endif
