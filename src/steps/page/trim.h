/* The two rules by which trim finds what to keep. Both keep all of an image that has nothing. */
#ifndef STEPS_PAGE_TRIM_H
#define STEPS_PAGE_TRIM_H

#include "engine/options/param.h"
#include "engine/plan.h"

struct border_rule {
    struct numbers color, tolerance; /* either may be empty, and is then found */
    int specks;
};

enum gray_peer { GRAY_LIKE_PILLOW, GRAY_LIKE_TORCHVISION };

struct ink_rule {
    double threshold;
    enum gray_peer like;
};

/* What lies inside a border of one colour. */
struct rect find_content(struct plan *plan, const struct view *pixels,
                         const struct border_rule *rule);

/* What holds all the dark pixels. */
struct rect find_ink(struct plan *plan, const struct view *pixels, const struct ink_rule *rule);

#endif
