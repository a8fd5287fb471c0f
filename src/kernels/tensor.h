/* Rows of the tensor operators. A `dtype` is f32, f16 or bf16, and the arithmetic is f32. */
#ifndef KERNELS_TENSOR_H
#define KERNELS_TENSOR_H

#include <stdbool.h>

#include "base/cpu.h"

enum {
    QUICK_SUM_LANES = 32,
    CUBIC_TAPS = 4,
    CUBIC_SLACK = 8, /* floats after its rows that cubic_pixels may read, and overwrite */
};

struct sums {
    double values, squares;
};

/* (x - centre) * scale + bias */
struct normalisation {
    float centre, scale, bias;
    /* Hints, which change no result. */
    const void *upcoming; /* as many elements that will be read next; the source if none */
    bool bypass_cache;    /* the output is too large to be found in the cache later */
};

/* Output pixel i weighs the source pixels from first[i] on. */
struct cubic_taps {
    const int *first;
    const float *weights; /* CUBIC_TAPS for each */
    size_t count;
};

struct tensor_kernels {
    /* From `dtype` to f32, and back, as in half.h. The rows do not overlap. */
    void (*widen)(float *dst, const void *src, size_t count, enum imgpre_dtype dtype);
    void (*narrow)(void *dst, const float *src, size_t count, enum imgpre_dtype dtype);

    /* Sums in f32 lanes. `count` is a multiple of QUICK_SUM_LANES. */
    struct sums (*quick_sums)(const void *src, size_t count, enum imgpre_dtype dtype);
    /* Sums of src - centre, in double. */
    struct sums (*careful_sums)(const float *src, size_t count, double centre);
    /* `dst` may equal `src`. If the bias is finite, so are the source and the centre. */
    void (*normalise)(void *dst, const void *src, size_t count, const struct normalisation *how,
                      enum imgpre_dtype dtype);

    /* Along a row of one channel, along a row of interleaved channels, and down four rows. */
    void (*cubic_plane)(float *dst, const float *src, const struct cubic_taps *taps);
    void (*cubic_pixels)(float *dst, const float *src, const struct cubic_taps *taps,
                         size_t channels);
    /*
     * The same as cubic_pixels, from RGB bytes. It may read CUBIC_SLACK of them past the row.
     * `upcoming` is a hint: such a row that will be read next.
     */
    void (*cubic_rgb)(float *dst, const uint8_t *src, const struct cubic_taps *taps,
                      const uint8_t *upcoming);
    void (*cubic_blend)(float *dst, const float *const rows[CUBIC_TAPS],
                        const float weights[CUBIC_TAPS], size_t count);
    /* The same, rounded and clamped. The rows were made from bytes, so no sum is far outside them.
     */
    void (*cubic_blend_u8)(uint8_t *dst, const float *const rows[CUBIC_TAPS],
                           const float weights[CUBIC_TAPS], size_t count);
};

void tensor_kernels_init(struct tensor_kernels *kernels, enum cpu cpu);
void tensor_kernels_avx2(struct tensor_kernels *kernels);
void tensor_kernels_avx512(struct tensor_kernels *kernels);
void tensor_kernels_neon(struct tensor_kernels *kernels);

#endif
