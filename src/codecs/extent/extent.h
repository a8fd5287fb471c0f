/* Where an image ends, found without decoding it, for images that follow one another in a pipe. */
#ifndef CODECS_EXTENT_EXTENT_H
#define CODECS_EXTENT_EXTENT_H

#include "codecs/image_format.h"
#include "io/inflow.h"

/* The format of what starts `offset` ahead, or NULL. */
const struct image_format *image_format_ahead(struct inflow *inflow, uint64_t offset);

/* Of a box of the ISO media format, which is then all ahead. 0 if there is none. */
size_t box_size_ahead(struct inflow *inflow, uint64_t offset);

/*
 * Measures the image that is ahead, with all that belongs to it, such as an MPO's other pictures.
 * False if it is damaged or cut short, or its format does not tell: *end is then only a place
 * before which no other image starts. Either way, the bytes up to *end are ahead.
 */
bool image_extent(struct inflow *inflow, const struct image_format *format, size_t *end);

#endif
