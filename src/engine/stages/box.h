/* Sums and means of square windows, at a cost that does not depend on their size. */
#ifndef ENGINE_STAGES_BOX_H
#define ENGINE_STAGES_BOX_H

#include "engine/stages/window.h"

struct box {
    int size; /* odd, and at least 3 */
    enum border border;
    bool with_squares; /* box_sums_row follows each sum with the sum of the squares */
};

/* A stage with the box's window. It reaches one row further, to the row that has just left it. */
static inline struct stage box_stage(struct box box)
{
    return (struct stage){
        .access = ACCESS_WINDOW,
        .radius = { box.size / 2, box.size / 2 + 1 },
        .min_strip_rows = box.size,
    };
}

/*
 * These make one row of the stage's region, and keep column sums in `scratch` for the next row.
 * Any other row starts afresh, and comes out the same.
 */

/* In double, from samples of any type. The result lies in `scratch`. */
size_t box_sums_scratch_size(const struct stage *stage, struct box box);
const double *box_sums_row(const struct stage *stage, struct box box, const struct view *src, int y,
                           void *scratch);

/* Rounded to the input's type. */
size_t box_means_scratch_size(const struct stage *stage, struct box box);
void box_means_row(const struct stage *stage, struct box box, void *dst, const struct view *src,
                   int y, void *scratch);

#endif
