/* Moving annotations as a chain moves their image. */
#ifndef ITEMS_ANNOTATIONS_FOLLOW_H
#define ITEMS_ANNOTATIONS_FOLLOW_H

#include "engine/clip.h"
#include "items/annotations/objects.h"

struct movement {
    struct matrix turn; /* from the annotations' own coordinates to the upright source's */
    struct clip result; /* from there to the result, and the clips on the way */
    double min_visible; /* the share of its area that an object must keep */
};

struct followed {
    struct annotations annotations; /* these share their texts with the source's */
    bool assumes_people;            /* 17 keypoints were mirrored without names, as COCO's */
};

/* `is_kept`, unless it is NULL, has a flag for each object, which this sets or leaves alone. */
enum imgpre_status annotations_follow(const struct annotations *source,
                                      const struct movement *movement, bool *is_kept,
                                      struct arena *arena, struct followed *followed,
                                      struct imgpre_error *error);

#endif
