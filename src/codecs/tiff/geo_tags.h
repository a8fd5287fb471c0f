/*
 * GeoTIFF's tags, and GDAL's for the no-data value. They go past libtiff, whose way of giving them
 * depends on what the host program has registered.
 */
#ifndef CODECS_TIFF_GEO_TAGS_H
#define CODECS_TIFF_GEO_TAGS_H

#include "codecs/image_format.h"

bool tiff_is_geo_tag(uint16_t tag);

/* As the samples are stored. Its value is 0 if none is declared. */
struct no_data tiff_read_no_data(const struct reader *reader);

/* Fills in the metadata's. */
enum imgpre_status tiff_read_georeference(struct reader *reader);

/* Puts the tags for both before the metadata's extras, in the byte order of its tag style. */
enum imgpre_status tiff_add_geo_extras(struct metadata *metadata, struct arena *arena,
                                       struct imgpre_error *error);

#endif
