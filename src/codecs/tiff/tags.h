/*
 * The tags that do not describe how the pixels are stored: text, XMP, IPTC, EXIF and any other.
 * libtiff writes only the tags that it knows, so these go past it.
 */
#ifndef CODECS_TIFF_TAGS_H
#define CODECS_TIFF_TAGS_H

#include "codecs/image_format.h"

/* Fills in the metadata's XMP, extras and tag style. */
enum imgpre_status tiff_gather_tags(struct reader *reader);

/* Gives a finished file, whose byte order is the metadata's, a directory that has those too. */
enum imgpre_status tiff_add_tags(struct buffer *file, const struct metadata *metadata,
                                 struct imgpre_error *error);

/* A TIFF has among its tags what other formats have in a block of EXIF. These two convert. */
enum imgpre_status tiff_tags_from_exif(struct metadata *metadata, struct arena *arena,
                                       struct imgpre_error *error);
enum imgpre_status tiff_tags_to_exif(struct metadata *metadata, struct arena *arena,
                                     struct imgpre_error *error);

bool tiff_points_to_directory(const struct ifd_entry *entry);

#endif
