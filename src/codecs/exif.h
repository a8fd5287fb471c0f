/* The little of EXIF that imgpre uses or changes. Damaged data are no error: they just say less. */
#ifndef CODECS_EXIF_H
#define CODECS_EXIF_H

#include "codecs/metadata.h"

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

/*
 * Edits TIFF data where they lie, since makers' notes hold offsets: sets the orientation, the
 * resolution and the size, and wipes the thumbnail. Gives the new length.
 */
size_t exif_follow(uint8_t *tiff_data, size_t size, struct image_change change);

/* A copy in the arena that states this orientation, even if the data state none. */
enum imgpre_status exif_copy_oriented(struct span *copy, struct span tiff_data, int orientation,
                                      struct arena *arena, struct imgpre_error *error);

/* Room for a header, a count, four entries, a link and two fractions. */
struct exif_block {
    uint8_t bytes[8 + 2 + 4 * 12 + 4 + 2 * 8];
};

/*
 * The TIFF data to write: the metadata's own, or else the orientation, and on request the
 * resolution, in `block`. Empty if there is nothing to say.
 */
struct span exif_to_write(const struct metadata *metadata, bool with_resolution,
                          struct exif_block *block);

#endif
