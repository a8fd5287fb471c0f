/* A tensor seen as pictures: which axes are its channels, rows and columns. */
#ifndef JOBS_TENSORS_PICTURES_H
#define JOBS_TENSORS_PICTURES_H

#include "jobs/tensors/tensor_input.h"

/* One sample. The steps are in elements. */
struct picture {
    size_t channels, height, width;
    size_t channel_step, row_step, column_step;
};

/* The layout that the sidecar records; or else channels first, unless they only fit last. */
enum layout layout_of(const struct tensor_input *input);

/*
 * Adds axes of 1 to a shape of rank 2 or 3, which moves no element, and so makes it N x C x H x W
 * or N x H x W x C. False, with nothing changed, if the rank is not 2, 3 or 4.
 */
bool shape_as_pictures(struct tensor_shape *shape, enum layout layout);

/* Makes one axis of all those before the last three, which moves no element either. */
void shape_join_tiles(struct tensor_shape *shape);

/* A sample of such a shape. */
struct picture picture_of(const struct tensor_shape *shape, enum layout layout);

/* The same sizes, stored in `layout`. */
struct picture picture_in_layout(struct picture picture, enum layout layout);

static inline size_t picture_index(const struct picture *picture, size_t channel, size_t y,
                                   size_t x)
{
    return channel * picture->channel_step + y * picture->row_step + x * picture->column_step;
}

/* Gives `count` elements of any dtype as doubles, from `first` on and `step` apart. */
void load_elements(double *values, const void *data, enum imgpre_dtype dtype, size_t first,
                   size_t step, size_t count);

#endif
