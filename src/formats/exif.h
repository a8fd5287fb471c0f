/* The little of EXIF that imgpre uses. Damaged data are no error: they just say less. */
#ifndef FORMATS_EXIF_H
#define FORMATS_EXIF_H

#include "formats/source.h"

/* What stands before the TIFF data in a JPEG segment, and wrongly in some other files. */
#define EXIF_PREFIX "Exif\0"
enum { EXIF_PREFIX_SIZE = sizeof(EXIF_PREFIX) };

/* Each is 0 where the data have no valid value. */
struct exif {
    int orientation;
    double x_dpi, y_dpi;
};

/* Both take TIFF data in either byte order, with or without the prefix. */
struct exif exif_parse(struct span tiff_data);

/* From 1 to 8: a missing or invalid value means upright. */
int exif_orientation(struct span tiff_data);

/* TIFF data, without the prefix, that hold only an orientation. */
struct exif_block {
    uint8_t bytes[26];
};

struct exif_block exif_block_for_orientation(int orientation);

#endif
