/*
 * A frame that an image went through. What fell outside it is gone, even if a later step makes
 * room for it again, so the transform alone cannot say what is still visible.
 */
#ifndef ENGINE_CLIP_H
#define ENGINE_CLIP_H

#include "base/image.h"
#include "base/matrix.h"

struct clip {
    struct matrix transform; /* from the source into the frame */
    struct extent size;
    const struct clip *earlier;
};

#endif
