/* How a step that ends a chain turns the planned image into named arrays. */
#ifndef STEPS_SINK_H
#define STEPS_SINK_H

#include "engine/plan.h"
#include "tensor/files/arrays.h"

struct result_arrays {
    struct array_set set;
    enum imgpre_format format; /* of the first, which holds the pixels */
};

struct step_sink {
    void (*describe)(const void *args, const struct plan *plan, struct result_arrays *result);
    /* Runs the plan. data[i] has room for array i; after the first, NULL leaves one out. */
    enum imgpre_status (*run)(const void *args, struct plan *plan, void *const data[MAX_ARRAYS]);
};

/* One image, as one row of a tensor. */
static inline struct result_arrays arrays_of_image(struct shape image, enum imgpre_dtype dtype,
                                                   enum imgpre_format format)
{
    const struct tensor_shape nchw = { dtype, 4, { 1, image.channels, image.height, image.width } };
    const struct tensor_shape nhwc = { dtype, 4, { 1, image.height, image.width, image.channels } };

    return (struct result_arrays){
        .set = { .count = 1, .at = { { IMAGES_ARRAY, format == IMGPRE_NCHW ? nchw : nhwc } } },
        .format = format,
    };
}

#endif
