/* Weighted sums of neighbouring pixels, across a row or down a column: the passes of a resize. */
#ifndef KERNELS_RESAMPLE_H
#define KERNELS_RESAMPLE_H

#include "base/cpu.h"
#include "base/size.h"
#include "kernels/rows.h"

enum {
    /* Fraction bits of the weights. */
    RESAMPLE_BITS = 22, /* as in Pillow */
    LINEAR_BITS = 11,   /* as in OpenCV */
    CUBIC_BITS = 14,
    /* The bits that the 16-bit rows between the passes drop. */
    LINEAR_SHIFT = 4,
    CUBIC_SHIFT = 8,
    /* across_u8 is fastest on a multiple of this many rows. */
    RESAMPLE_BATCH = 8,
};

/* The inputs that make one output. */
struct tap_span {
    int first, count;
};

/* How `outputs` pixels come from `inputs`. A span never starts or ends before an earlier one. */
struct filter_bank {
    int inputs, outputs;
    int taps; /* no span is longer */
    const struct tap_span *spans;
    const void *weights; /* `taps` for each output; zero past the end of its span */
};

struct resample_kernels {
    /*
     * With int32 weights, which stand for at most 1.99. Each sum is rounded and clamped to a byte.
     * `scratch` is aligned, starts zeroed, and serves one bank.
     */
    void (*across_u8)(struct rows dst, struct rows src, int height, int channels,
                      const struct filter_bank *bank, void *scratch);
    void (*down_u8)(uint8_t *dst, struct rows src, size_t count, const int32_t *weights, int taps);

    /* With float weights, summed from the first tap to the last. */
    void (*across_f32)(float *dst, const float *src, int channels, const struct filter_bank *bank);
    void (*down_f32)(float *dst, struct rows src, size_t count, const float *weights, int taps);

    /* With int16 weights: 2 taps of LINEAR_BITS, or 4 of CUBIC_BITS. */
    void (*across_s16)(int16_t *dst, const uint8_t *src, int channels,
                       const struct filter_bank *bank);
    void (*down_linear)(uint8_t *dst, const int16_t *const rows[2], size_t count,
                        const int16_t weights[2]);
    void (*down_cubic)(uint8_t *dst, const int16_t *const rows[4], size_t count,
                       const int16_t weights[4]);
    /* The mean of 2x2 pixels of 1 to 4 channels. As in OpenCV, halves round up; with 2, to even. */
    void (*halve)(uint8_t *dst, struct rows src, size_t pixels, int channels);

    /* Pillow's 8-bit weighting of colour by alpha, which is the last channel. */
    void (*premultiply)(uint8_t *dst, const uint8_t *src, size_t pixels, int channels);
    void (*unpremultiply)(uint8_t *dst, const uint8_t *src, size_t pixels, int channels);
};

/* The scratch of across_u8 holds a batch of input rows and then one of output rows, with slack. */
static inline size_t resample_batch_size(size_t pixels, int channels)
{
    return size_mul(size_round_up(pixels * (size_t)channels, 32) + 32, RESAMPLE_BATCH);
}

static inline size_t resample_input_size(const struct filter_bank *bank, int channels)
{
    return resample_batch_size((size_t)bank->inputs + (size_t)bank->taps, channels);
}

/* Or it holds the weights, at three bytes each and in fours, with a vector's room at each end. */
static inline size_t resample_scratch_size(const struct filter_bank *bank, int channels)
{
    size_t weights = size_mul((size_t)bank->outputs, size_round_up((size_t)bank->taps, 4));

    return max_size(size_add(resample_input_size(bank, channels),
                             resample_batch_size((size_t)bank->outputs, channels)),
                    size_add(size_mul(weights, 3), 2 * 64));
}

void resample_kernels_init(struct resample_kernels *kernels, enum cpu cpu);

#endif
