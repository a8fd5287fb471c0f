/* Each does as image_extent. *end comes in as 0, and may go out past the end of the pipe. */
#ifndef CODECS_EXTENT_FORMATS_H
#define CODECS_EXTENT_FORMATS_H

#include "io/inflow.h"

bool jpeg_extent(struct inflow *inflow, uint64_t *end);
bool netpbm_extent(struct inflow *inflow, uint64_t *end);
bool tiff_extent(struct inflow *inflow, uint64_t *end);

#endif
