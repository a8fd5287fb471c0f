/*
 * The tensor kernels that take a dtype. A file that includes this defines the three loops below
 * for its instruction set, and gets each of them compiled once for each dtype.
 */
#ifndef KERNELS_TENSOR_FORMS_H
#define KERNELS_TENSOR_FORMS_H

#include "kernels/tensor_loops.h"

FOR_EACH_DTYPE void convert(void *dst, enum imgpre_dtype to, const void *src,
                            enum imgpre_dtype from, size_t count);
FOR_EACH_DTYPE struct sums quick_sums_of(const void *src, size_t count, enum imgpre_dtype dtype);
FOR_EACH_DTYPE void normalise_as(void *dst, const void *src, size_t count, struct normalisation how,
                                 enum imgpre_dtype dtype);

static inline void widen(float *dst, const void *src, size_t count, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        convert(dst, IMGPRE_F32, src, IMGPRE_F16, count);
    else if (dtype == IMGPRE_BF16)
        convert(dst, IMGPRE_F32, src, IMGPRE_BF16, count);
    else
        memcpy(dst, src, count * sizeof *dst);
}

static inline void narrow(void *dst, const float *src, size_t count, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        convert(dst, IMGPRE_F16, src, IMGPRE_F32, count);
    else if (dtype == IMGPRE_BF16)
        convert(dst, IMGPRE_BF16, src, IMGPRE_F32, count);
    else
        memcpy(dst, src, count * sizeof *src);
}

static inline struct sums quick_sums(const void *src, size_t count, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        return quick_sums_of(src, count, IMGPRE_F16);
    if (dtype == IMGPRE_BF16)
        return quick_sums_of(src, count, IMGPRE_BF16);
    return quick_sums_of(src, count, IMGPRE_F32);
}

static inline void normalise(void *dst, const void *src, size_t count,
                             const struct normalisation *how, enum imgpre_dtype dtype)
{
    if (dtype == IMGPRE_F16)
        normalise_as(dst, src, count, *how, IMGPRE_F16);
    else if (dtype == IMGPRE_BF16)
        normalise_as(dst, src, count, *how, IMGPRE_BF16);
    else
        normalise_as(dst, src, count, *how, IMGPRE_F32);
}

static inline void use_typed_forms(struct tensor_kernels *kernels)
{
    kernels->widen = widen;
    kernels->narrow = narrow;
    kernels->quick_sums = quick_sums;
    kernels->normalise = normalise;
}

#endif
