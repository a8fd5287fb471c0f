/* The keypoints that a kind of object has, and which of them change places in a mirror. */
#ifndef ITEMS_ANNOTATIONS_SKELETON_H
#define ITEMS_ANNOTATIONS_SKELETON_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/status.h"

struct skeleton {
    size_t count;
    const char *const *names; /* may be NULL */
    const size_t *mirror;     /* for each keypoint, the one that takes its place */
};

/* The 17 keypoints of COCO's people. */
extern const struct skeleton coco_person;

/* Pairs "left_eye" with "right_eye", and "LEar" with "REar". Borrows the names. */
enum imgpre_status skeleton_from_names(struct skeleton *skeleton, const char *const *names,
                                       size_t count, struct arena *arena,
                                       struct imgpre_error *error);

/* "coco"; or, between commas, the names or each keypoint's mirror image by its number. */
enum imgpre_status skeleton_parse(struct skeleton *skeleton, const char *text, struct arena *arena,
                                  struct imgpre_error *error);

#endif
