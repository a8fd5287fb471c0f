#include "kernels/resample_loops.h"

static void across_u8(struct rows dst, struct rows src, int height, int channels,
                      const struct filter_bank *bank, void *scratch)
{
    (void)scratch;
    for (int y = 0; y < height; y++) {
        uint8_t *out = dst.data + y * dst.stride;
        const int32_t *weights = bank->weights;

        for (int x = 0; x < bank->outputs; x++, weights += bank->taps) {
            struct tap_span span = bank->spans[x];
            const uint8_t *pixel = src.data + y * src.stride + span.first * channels;

            for (int channel = 0; channel < channels; channel++)
                *out++ = weighted_byte(pixel + channel, channels, weights, span.count);
        }
    }
}

static inline void across_f32_loop(float *restrict dst, const float *src, int channels,
                                   const struct filter_bank *bank)
{
    const float *weights = bank->weights;

    for (int x = 0; x < bank->outputs; x++, weights += bank->taps, dst += channels) {
        const float *pixel = src + bank->spans[x].first * channels;

        for (int channel = 0; channel < channels; channel++)
            dst[channel] = weights[0] * pixel[channel];
        for (int tap = 1; tap < bank->spans[x].count; tap++) {
            pixel += channels;
            for (int channel = 0; channel < channels; channel++)
                dst[channel] += weights[tap] * pixel[channel];
        }
    }
}

/* With a constant channel count the sums stay in registers. */
static void across_f32(float *dst, const float *src, int channels, const struct filter_bank *bank)
{
    if (channels == 1)
        across_f32_loop(dst, src, 1, bank);
    else if (channels == 2)
        across_f32_loop(dst, src, 2, bank);
    else if (channels == 3)
        across_f32_loop(dst, src, 3, bank);
    else if (channels == 4)
        across_f32_loop(dst, src, 4, bank);
    else
        across_f32_loop(dst, src, channels, bank);
}

static void across_s16(int16_t *dst, const uint8_t *src, int channels,
                       const struct filter_bank *bank)
{
    across_s16_from(0, dst, src, channels, bank);
}

static void down_linear(uint8_t *dst, const int16_t *const rows[2], size_t count,
                        const int16_t weights[2])
{
    down_linear_from(0, dst, rows, count, weights);
}

static void down_cubic(uint8_t *dst, const int16_t *const rows[4], size_t count,
                       const int16_t weights[4])
{
    down_cubic_from(0, dst, rows, count, weights);
}

void resample_kernels_init(struct resample_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct resample_kernels){
        .across_u8 = across_u8,
        .down_u8 = down_u8_loop,
        .across_f32 = across_f32,
        .down_f32 = down_f32_loop,
        .across_s16 = across_s16,
        .down_linear = down_linear,
        .down_cubic = down_cubic,
        .halve = halve_loop,
        .premultiply = premultiply_row,
        .unpremultiply = unpremultiply_row,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        resample_kernels_avx2(kernels);
    if (cpu >= CPU_AVX512)
        resample_kernels_avx512(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        resample_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
