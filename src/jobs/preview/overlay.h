/* Drawing what is known about an image over a small RGBA copy of it. */
#ifndef JOBS_PREVIEW_OVERLAY_H
#define JOBS_PREVIEW_OVERLAY_H

#include "items/annotations/objects.h"

/* Each class has its colour: for its boxes and keypoints, and as a tint for its shapes. */
void overlay_objects(const struct image *picture, const struct annotations *annotations);

#endif
