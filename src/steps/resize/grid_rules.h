/* grid --rule: which canvas an image gets, and where it lies there. */
#ifndef STEPS_RESIZE_GRID_RULES_H
#define STEPS_RESIZE_GRID_RULES_H

#include "base/image.h"

struct grid_choices {
    struct extent tile;
    const struct extent *canvases; /* at least one, unless the rule is "pad" */
    int count;
};

struct canvas {
    struct extent size;
    struct rect picture; /* the resized image */
};

enum { GRID_RULE_PAD };

/* In one order; the names end with NULL. */
extern const char *const grid_rule_names[];
extern struct canvas (*const grid_rules[])(const struct grid_choices *choices, struct extent in);

#endif
