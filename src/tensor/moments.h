/* The mean and spread of packed samples, right however far from zero they lie. */
#ifndef TENSOR_MOMENTS_H
#define TENSOR_MOMENTS_H

#include "kernels/tensor.h"

struct moments {
    double count, mean;
    double spread; /* the sum of the squared distances from the mean */
};

/* All zero if there are no samples. */
struct moments moments_of(const struct tensor_kernels *rows, const void *samples, size_t count,
                          enum imgpre_dtype dtype);

/* Those of both sets of samples. `b` must not be empty. */
struct moments moments_merge(struct moments a, struct moments b);

#endif
