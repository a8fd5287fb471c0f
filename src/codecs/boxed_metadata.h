/*
 * The metadata of AVIF, HEIC and JPEG XL. These formats state the orientation themselves, and what
 * their EXIF and XMP say of it does not count. It would in a JPEG, so it is made to agree.
 */
#ifndef CODECS_BOXED_METADATA_H
#define CODECS_BOXED_METADATA_H

#include "codecs/image_format.h"

/* Each copies what it keeps, and comes after the reader has its shape and orientation. */
enum imgpre_status reader_take_exif(struct reader *reader, struct span tiff_data);
enum imgpre_status reader_take_xmp(struct reader *reader, struct span xmp);

/* The TIFF data of an EXIF box, which starts with their offset. */
struct span exif_in_box(struct span box);

#endif
