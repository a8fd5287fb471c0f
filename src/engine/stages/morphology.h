/* Erosion, dilation and what is made of them, row by row. NaN takes no part, like the outside. */
#ifndef ENGINE_STAGES_MORPHOLOGY_H
#define ENGINE_STAGES_MORPHOLOGY_H

#include "engine/stages/extreme_filter.h"

enum morph_op {
    MORPH_ERODE,
    MORPH_DILATE,
    MORPH_OPEN,
    MORPH_CLOSE,
    MORPH_GRADIENT,
    MORPH_TOPHAT,
    MORPH_BLACKHAT,
};

enum morph_shape { MORPH_SQUARE, MORPH_DISC, MORPH_CROSS };

struct morphology {
    enum morph_op op;
    struct footprint footprint;
};

/* For plan->shape, with OpenCV's structuring elements. Sets the stage's access and window. */
struct morphology morphology_plan(struct plan *plan, struct stage *stage, enum morph_op op,
                                  enum morph_shape shape, struct extent size);

/* For the stage's region. A multiple of ARENA_ALIGNMENT. */
size_t morphology_scratch_size(const struct stage *stage, const struct morphology *morphology);

/* Row y in the region's columns. `scratch` must start zeroed. The next row is the cheapest. */
void morphology_row(const struct stage *stage, const struct morphology *morphology, void *dst,
                    const struct view *src, int y, void *scratch);

#endif
