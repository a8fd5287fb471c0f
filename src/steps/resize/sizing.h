/* The size that a resize makes of an image. */
#ifndef STEPS_RESIZE_SIZING_H
#define STEPS_RESIZE_SIZING_H

#include "base/image.h"

/* A size that may be too large for an int, or not whole yet. */
struct real_size {
    double width, height;
};

enum to_multiple { TO_NEAREST_MULTIPLE, DOWN_TO_MULTIPLE, UP_TO_MULTIPLE };

/* Whatever is zero does not apply. */
struct sizing {
    /* At most one of these sets the size. Otherwise it starts as the input's. */
    struct extent size, fit, cover;
    int short_side, long_side, width, height;
    double scale;

    int max_long;
    const struct size_rule *rule; /* takes the place of our own arithmetic for all the above */

    bool no_upscale;
    int multiple;
    enum to_multiple round;
    uint64_t min_area, max_area;
};

/* Each side is whole, and at least 1. */
struct real_size sizing_apply(const struct sizing *sizing, struct extent in);

/* Another program's way to a size, which is often a pixel from ours. */
struct size_rule {
    struct real_size (*apply)(const struct sizing *sizing, struct real_size in);
    const char *needs[2]; /* the options that it reads */
};

/* In one order; the names end with NULL. */
extern const char *const size_rule_names[];
extern const struct size_rule size_rules[];

#endif
