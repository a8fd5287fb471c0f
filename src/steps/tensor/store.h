/* Scaling interleaved pixels into their places in a tensor. */
#ifndef STEPS_TENSOR_STORE_H
#define STEPS_TENSOR_STORE_H

#include "engine/plan.h"
#include "steps/tensor/settings.h"

struct store {
    const struct tensorize *tensorize;
    const struct dsp *dsp;
    struct shape shape;      /* of the rows that arrive */
    enum imgpre_dtype dtype; /* f32 if those are */
    uint8_t *data;
};

/* Where a run of pixels starts, in elements. */
struct spot {
    size_t first;
    size_t channel_step; /* if channels are planes */
};

void store_pixels(const struct store *store, struct spot spot, const void *src, size_t count);

/* Sets `count` elements to what stands for 0. */
void store_zeros(const struct store *store, size_t first, size_t count);

/* Runs the plan into `content` of a picture of that size, and sets the rest to 0. */
enum imgpre_status store_picture(const struct store *store, struct extent size, struct rect content,
                                 struct plan *plan);

#endif
