/* A user's kernel, in the forms that are quickest to apply. */
#ifndef STEPS_FILTER_WEIGHTS_H
#define STEPS_FILTER_WEIGHTS_H

#include "base/image.h"
#include "base/number_table.h"
#include "base/status.h"
#include "kernels/convolve.h"

/* Places are counted from the kernel's first column and row. Weights of zero are left out. */
struct weight {
    int x, y;
    union {
        float real;
        struct sample_pair fixed; /* for columns x and x + 1 */
    };
};

struct weight_list {
    struct weight *at;
    size_t count;
};

/* The sums of `pairs` leave room to add this many levels. */
enum { WEIGHTS_HEADROOM = 256 };

struct weights {
    struct extent size;
    struct weight_list across; /* none, unless the kernel is a column times this row */
    struct weight_list rest;   /* that column, or else everything */

    /* For u8, if `shift` is not 0: everything in fixed point, good to a sixteenth of a level. */
    struct weight_list pairs;
    int shift;
};

/* Fails with a message about the line at fault, but not the file's name. */
enum imgpre_status weights_init(struct weights *weights, const struct number_table *table,
                                bool normalize, struct arena *arena, struct imgpre_error *error);

#endif
