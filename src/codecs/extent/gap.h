/* What lies between the images in a pipe. */
#ifndef CODECS_EXTENT_GAP_H
#define CODECS_EXTENT_GAP_H

#include "io/inflow.h"

/* Where a motion photo's video, and padding, end that start `offset` ahead. */
size_t pass_filler(struct inflow *inflow, size_t offset);

/*
 * Moves *offset on to the next signature that is unlikely to be chance. False if there is none
 * within `reach` bytes, or before the end; *offset is then at that place.
 */
bool find_image_signature(struct inflow *inflow, size_t *offset, size_t reach);

#endif
