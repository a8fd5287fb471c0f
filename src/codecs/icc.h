/* ICC colour profiles as bytes to carry along. profile/ applies them. */
#ifndef CODECS_ICC_H
#define CODECS_ICC_H

#include <string.h>

#include "base/image.h"
#include "io/source.h"

/* False only if its header names another space than these four letters. */
static inline bool icc_is_for(struct span profile, const char *space)
{
    enum { COLOR_SPACE = 16, SIGNATURE = 36, HEADER_SIZE = 128 };

    return profile.size < HEADER_SIZE || memcmp(profile.data + SIGNATURE, "acsp", 4) != 0 ||
           memcmp(profile.data + COLOR_SPACE, space, 4) == 0;
}

/* The profile, or an empty one if its header says that it is for other pixels than these. */
static inline struct span icc_if_it_fits(struct span profile, struct shape shape)
{
    if (shape_has_bands(shape) && !shape.picture_channels)
        return (struct span){ 0 };
    return icc_is_for(profile, shape_colors(shape) == 1 ? "GRAY" : "RGB ") ? profile
                                                                           : (struct span){ 0 };
}

#endif
