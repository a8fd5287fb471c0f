/* Portable loops of the resample family that its SIMD forms share, whole or for a row's end. */
#ifndef KERNELS_RESAMPLE_LOOPS_H
#define KERNELS_RESAMPLE_LOOPS_H

#include "kernels/resample.h"

void resample_kernels_avx2(struct resample_kernels *kernels);
void resample_s16_kernels_avx2(struct resample_kernels *kernels);
void resample_kernels_avx512(struct resample_kernels *kernels);
void resample_kernels_neon(struct resample_kernels *kernels);

void across_u8_avx2(struct rows dst, struct rows src, int height, int channels,
                    const struct filter_bank *bank, void *scratch);

static inline uint8_t weighted_byte(const uint8_t *src, ptrdiff_t step, const int32_t *weights,
                                    int taps)
{
    uint32_t sum = 1 << (RESAMPLE_BITS - 1);

    for (int tap = 0; tap < taps; tap++)
        sum += (uint32_t)weights[tap] * src[tap * step];
    return (uint8_t)clamp_int((int32_t)sum >> RESAMPLE_BITS, 0, 255);
}

static inline void down_u8_loop(uint8_t *dst, struct rows src, size_t count, const int32_t *weights,
                                int taps)
{
    for (size_t i = 0; i < count; i++)
        dst[i] = weighted_byte(src.data + i, src.stride, weights, taps);
}

static inline void down_f32_loop(float *restrict dst, struct rows src, size_t count,
                                 const float *weights, int taps)
{
    const float *row = (const float *)src.data;

    for (size_t i = 0; i < count; i++)
        dst[i] = weights[0] * row[i];
    for (int tap = 1; tap < taps; tap++) {
        row = (const float *)(src.data + tap * src.stride);
        for (size_t i = 0; i < count; i++)
            dst[i] += weights[tap] * row[i];
    }
}

/* Makes the outputs from `start` on. */
static inline void across_s16_from(int start, int16_t *restrict dst, const uint8_t *src,
                                   int channels, const struct filter_bank *bank)
{
    int shift = bank->taps == 2 ? LINEAR_SHIFT : CUBIC_SHIFT;

    for (ptrdiff_t x = start; x < bank->outputs; x++) {
        const int16_t *weights = (const int16_t *)bank->weights + x * bank->taps;
        const uint8_t *pixel = src + bank->spans[x].first * channels;

        for (int channel = 0; channel < channels; channel++) {
            int sum = 0;

            for (int tap = 0; tap < bank->spans[x].count; tap++)
                sum += weights[tap] * pixel[tap * channels + channel];
            dst[x * channels + channel] = (int16_t)(sum >> shift);
        }
    }
}

static inline void down_linear_from(size_t start, uint8_t *restrict dst,
                                    const int16_t *const rows[2], size_t count,
                                    const int16_t weights[2])
{
    for (size_t i = start; i < count; i++) {
        int16_t upper = (int16_t)((weights[0] * rows[0][i]) >> 16);
        int16_t lower = (int16_t)((weights[1] * rows[1][i]) >> 16);

        dst[i] = (uint8_t)clamp_int((upper + lower + 2) >> 2, 0, 255);
    }
}

enum { CUBIC_SUM_BITS = 2 * CUBIC_BITS - CUBIC_SHIFT };

static inline void down_cubic_from(size_t start, uint8_t *restrict dst,
                                   const int16_t *const rows[4], size_t count,
                                   const int16_t weights[4])
{
    for (size_t i = start; i < count; i++) {
        int sum = 1 << (CUBIC_SUM_BITS - 1);

        for (int tap = 0; tap < 4; tap++)
            sum += weights[tap] * rows[tap][i];
        dst[i] = (uint8_t)clamp_int(sum >> CUBIC_SUM_BITS, 0, 255);
    }
}

static inline void halve_loop(uint8_t *restrict dst, struct rows src, size_t pixels, int channels)
{
    const uint8_t *upper = src.data;
    const uint8_t *lower = src.data + src.stride;

    for (size_t x = 0; x < pixels; x++, upper += 2 * channels, lower += 2 * channels) {
        for (int i = 0; i < channels; i++) {
            int sum = upper[i] + upper[i + channels] + lower[i] + lower[i + channels];

            *dst++ = (uint8_t)((sum + (channels == 2 ? 1 + (sum >> 2 & 1) : 2)) >> 2);
        }
    }
}

static inline void premultiply_loop(uint8_t *restrict dst, const uint8_t *src, size_t pixels,
                                    int channels)
{
    for (size_t x = 0; x < pixels; x++, dst += channels, src += channels) {
        uint8_t alpha = src[channels - 1];

        for (int channel = 0; channel < channels - 1; channel++)
            dst[channel] = (uint8_t)((uint16_t)(src[channel] * alpha + 127) / 255);
        dst[channels - 1] = alpha;
    }
}

static inline void unpremultiply_loop(uint8_t *restrict dst, const uint8_t *src, size_t pixels,
                                      int channels)
{
    for (size_t x = 0; x < pixels; x++, dst += channels, src += channels) {
        int alpha = src[channels - 1];
        /* Dividing floats vectorises, and at this size truncates to the integer quotient. */
        float divisor = (float)(alpha + 255 * (alpha == 0));

        for (int channel = 0; channel < channels - 1; channel++)
            dst[channel] = (uint8_t)min_int((int)((float)(255 * src[channel]) / divisor), 255);
        dst[channels - 1] = (uint8_t)alpha;
    }
}

/* The constant channel counts let the compiler vectorise. */
static inline void premultiply_row(uint8_t *dst, const uint8_t *src, size_t pixels, int channels)
{
    if (channels == 2)
        premultiply_loop(dst, src, pixels, 2);
    else if (channels == 4)
        premultiply_loop(dst, src, pixels, 4);
    else
        premultiply_loop(dst, src, pixels, channels);
}

static inline void unpremultiply_row(uint8_t *dst, const uint8_t *src, size_t pixels, int channels)
{
    if (channels == 2)
        unpremultiply_loop(dst, src, pixels, 2);
    else if (channels == 4)
        unpremultiply_loop(dst, src, pixels, 4);
    else
        unpremultiply_loop(dst, src, pixels, channels);
}

#endif
