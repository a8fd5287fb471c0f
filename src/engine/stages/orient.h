/* The eight ways to mirror an image and turn it by quarters. */
#ifndef ENGINE_STAGES_ORIENT_H
#define ENGINE_STAGES_ORIENT_H

#include "engine/plan.h"

/* By their EXIF numbers, and named for what makes such an image upright. */
enum orientation {
    ORIENT_UPRIGHT = 1,
    ORIENT_FLIP_HORIZONTAL = 2,
    ORIENT_HALF_TURN = 3,
    ORIENT_FLIP_VERTICAL = 4,
    ORIENT_TRANSPOSE = 5,
    ORIENT_TURN_CLOCKWISE = 6,
    ORIENT_TRANSVERSE = 7,
    ORIENT_TURN_ANTICLOCKWISE = 8,
};

/* The input's columns and rows are reversed first, and then the axes are swapped. */
struct moves {
    bool reverse_x, reverse_y, swap;
};

struct moves orientation_moves(enum orientation orientation);

static inline struct extent oriented_size(struct extent size, enum orientation orientation)
{
    return orientation_moves(orientation).swap ? (struct extent){ size.height, size.width } : size;
}

/* From an image of this size to the oriented one. */
struct matrix orientation_matrix(enum orientation orientation, struct extent size);

/* Moves the pixels, and records the move in plan->transform. */
void plan_orient(struct plan *plan, enum orientation orientation);

#endif
