/*
 * libimgpre's tensor operators: group norm and bicubic resizing, in f32, f16 and bf16.
 *
 * Each operator has a shape function, which describes its outputs, and runs in two phases.
 * Prepare checks every argument and fills an executor; imgpre_execute then cannot fail. Neither
 * allocates. The results do not depend on the thread count, the CPU or the layout in memory.
 *
 * A failure is IMGPRE_ERR_NULL or IMGPRE_ERR_ARGUMENT, with a message that names the argument,
 * and writes nothing else. Only `error` may be NULL unless stated.
 */
#ifndef IMGPRE_TENSOR_H
#define IMGPRE_TENSOR_H

#include <stdbool.h>

#include "imgpre.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A view of memory that the caller owns. Element (i, j, ...) is
 * data[offset + i * strides[0] + j * strides[1] + ...].
 */
struct imgpre_tensor {
    void *data; /* aligned for the dtype; may be NULL if there are no elements */
    int64_t offset;
    int64_t shape[IMGPRE_MAX_RANK];   /* as stored: N, H, W, C for IMGPRE_NHWC */
    int64_t strides[IMGPRE_MAX_RANK]; /* in elements; may be negative, and in an input zero */
    int rank;
    enum imgpre_dtype dtype;
    enum imgpre_format format; /* NCHW and NHWC need rank 4; ND has its channels second */
};

/* Describes packed, row-major data with the given stored shape. `data` may be set later. */
IMGPRE_API enum imgpre_status imgpre_tensor_init(struct imgpre_tensor *tensor, void *data,
                                                 enum imgpre_dtype dtype, enum imgpre_format format,
                                                 int rank, const int64_t *shape,
                                                 struct imgpre_error *error);

/* Writes the `rank` sizes in their logical order, which for IMGPRE_NHWC is N, C, H, W. */
IMGPRE_API enum imgpre_status imgpre_tensor_original_shape(const struct imgpre_tensor *tensor,
                                                           int64_t *shape,
                                                           struct imgpre_error *error);

/*
 * A prepared call. It is a plain value: copy it freely, and free nothing. It has its own copies of
 * the descriptors, but the memory that they point to must be valid whenever it runs.
 */
struct imgpre_executor {
    size_t workspace_size; /* in bytes */
    uint64_t opaque[255];
};

/*
 * Runs a prepared call on what its inputs hold now, as often as you like. `workspace` is
 * workspace_size bytes with any alignment and contents; it may be NULL if that size is 0.
 */
IMGPRE_API void imgpre_execute(const struct imgpre_executor *executor, void *workspace);

/*
 * out = (x - mean) * rstd * gamma + beta, with rstd = 1 / sqrt(variance + eps), for each sample
 * and group of channels. out is like x; mean and rstd are (n, groups). All have x's dtype.
 */
struct imgpre_group_norm {
    const struct imgpre_tensor *x;            /* rank 2 to 8 */
    const struct imgpre_tensor *gamma, *beta; /* c elements each; NULL means 1, and 0 */
    int64_t n, c, hxw;                        /* x's samples, channels and other sizes multiplied */
    int64_t groups;                           /* divides c */
    double eps;                               /* above 0 */
    bool unbiased;                            /* the variance divides by one less than its count */
};

/* A shape function reads no data, and describes packed outputs whose `data` is NULL. */
IMGPRE_API enum imgpre_status imgpre_group_norm_shape(const struct imgpre_group_norm *args,
                                                      struct imgpre_tensor *out,
                                                      struct imgpre_tensor *mean,
                                                      struct imgpre_tensor *rstd,
                                                      struct imgpre_error *error);

/*
 * The call will use up to `threads` threads; with 1 it starts none.
 * `out` may be the very same view as x. Otherwise no output may overlap another tensor.
 */
IMGPRE_API enum imgpre_status
imgpre_group_norm_prepare(const struct imgpre_group_norm *args, const struct imgpre_tensor *out,
                          const struct imgpre_tensor *mean, const struct imgpre_tensor *rstd,
                          int threads, struct imgpre_executor *executor,
                          struct imgpre_error *error);

/* PyTorch's bicubic interpolation: a = -0.75, 4x4 taps, no antialiasing and no clamping. */
struct imgpre_bicubic {
    const struct imgpre_tensor *x; /* rank 4 */
    int64_t height, width;         /* of out, which is otherwise like x */
    /*
     * Without align_corners, a scale above 0 makes the step between samples 1 / scale, and the
     * output size must be floor(input size * scale). Otherwise the sizes set the step.
     */
    double scale_height, scale_width;
    bool align_corners; /* the centres of the corner pixels stay in place */
};

IMGPRE_API enum imgpre_status imgpre_bicubic_shape(const struct imgpre_bicubic *args,
                                                   struct imgpre_tensor *out,
                                                   struct imgpre_error *error);

/* `out` must not overlap x. */
IMGPRE_API enum imgpre_status imgpre_bicubic_prepare(const struct imgpre_bicubic *args,
                                                     const struct imgpre_tensor *out, int threads,
                                                     struct imgpre_executor *executor,
                                                     struct imgpre_error *error);

#ifdef __cplusplus
}
#endif

#endif
