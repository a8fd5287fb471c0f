/* Drawing what is known about an image over a small RGBA copy of it. */
#ifndef JOBS_PREVIEW_OVERLAY_H
#define JOBS_PREVIEW_OVERLAY_H

#include "items/annotations/objects.h"

/* Tints the pixels of each label but 0. The mask is of u16, and of any size. */
void overlay_mask(const struct image *picture, const struct image *mask);

/* Each class has its colour: for its boxes and keypoints, and as a tint for its shapes. */
void overlay_objects(const struct image *picture, const struct annotations *annotations);

#endif
