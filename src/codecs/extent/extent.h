/* Where an image ends, found without decoding it, for images that follow one another in a pipe. */
#ifndef CODECS_EXTENT_EXTENT_H
#define CODECS_EXTENT_EXTENT_H

#include "codecs/image_format.h"
#include "io/inflow.h"

/* The format of what starts `offset` ahead, or NULL. */
const struct image_format *image_format_ahead(struct inflow *inflow, uint64_t offset);

/*
 * Measures the image that is ahead, with all that belongs to it, such as an MPO's other pictures.
 * False if it is damaged or cut short, or its format does not tell: *end is then only a place
 * before which no other image starts. Either way, the bytes up to *end are ahead.
 */
bool image_extent(struct inflow *inflow, const struct image_format *format, size_t *end);

/* Where a motion photo's video, and padding, end that start `offset` ahead. */
size_t pass_filler(struct inflow *inflow, size_t offset);

/*
 * Moves *offset on to the next signature that is unlikely to be chance. False if there is none
 * within `reach` bytes, or before the end; *offset is then at that place.
 */
bool find_image_signature(struct inflow *inflow, size_t *offset, size_t reach);

#endif
