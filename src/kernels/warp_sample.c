/* Sampling an image at any positions, in portable C. */
#include <string.h>

#include "kernels/warp_forms.h"

typedef const void *tap_pixels[WARP_MOST_TAPS][WARP_MOST_TAPS];

static const void *pixel_or_border(const struct warp_source *source, int x, int y)
{
    struct shape shape = source->shape;

    if (source->fill && (x < 0 || y < 0 || x >= shape.width || y >= shape.height))
        return source->fill;
    return view_at(&source->view, border_index(x, shape.width, source->border),
                   border_index(y, shape.height, source->border));
}

/* (x, y) is the first tap. */
static ALWAYS_INLINE void find_taps(tap_pixels pixels, const struct warp_source *source, int x,
                                    int y, int taps)
{
    bool inside =
        x >= 0 && y >= 0 && x + taps <= source->shape.width && y + taps <= source->shape.height;

    for (int row = 0; row < taps; row++) {
        for (int column = 0; column < taps; column++)
            pixels[row][column] = inside ? view_at(&source->view, x + column, y + row)
                                         : pixel_or_border(source, x + column, y + row);
    }
}

static inline uint8_t to_byte(float value)
{
    value += WARP_ROUNDING;
    return (uint8_t)max_int((int)(value < 255 ? value : 255), 0);
}

/* Exact integers across, and floats down. */
static ALWAYS_INLINE void blend_u8(uint8_t *dst, tap_pixels pixels, const struct phase *across,
                                   const struct phase *down, int channels, int taps)
{
    bool has_alpha = channels % 2 == 0;
    int last = channels - 1;
    float sums[MAX_CHANNELS] = { 0 };

    for (int row = 0; row < taps; row++) {
        int32_t row_sums[MAX_CHANNELS] = { 0 };

        for (int column = 0; column < taps; column++) {
            const uint8_t *pixel = pixels[row][column];

            for (int c = 0; c < channels; c++)
                row_sums[c] +=
                    across->fixed[column] * pixel[c] * (has_alpha && c < last ? pixel[last] : 1);
        }
        for (int c = 0; c < channels; c++)
            sums[c] += down->real[row] * (float)row_sums[c];
    }
    for (int c = 0; c < channels; c++) {
        if (has_alpha && c < last)
            dst[c] = sums[last] >= 0.5f * PHASE_WEIGHT_ONE ? to_byte(sums[c] / sums[last]) : 0;
        else
            dst[c] = to_byte(sums[c] / PHASE_WEIGHT_ONE);
    }
}

static ALWAYS_INLINE void blend_f32(float *dst, tap_pixels pixels, const struct phase *across,
                                    const struct phase *down, int channels, int taps)
{
    for (int c = 0; c < channels; c++) {
        float sum = 0;

        for (int row = 0; row < taps; row++) {
            float row_sum = 0;

            for (int column = 0; column < taps; column++)
                row_sum += across->real[column] * ((const float *)pixels[row][column])[c];
            sum += down->real[row] * row_sum;
        }
        dst[c] = sum;
    }
}

static ALWAYS_INLINE void sample_loop(uint8_t *restrict dst, const struct warp_source *source,
                                      const struct warp_positions *positions, int channels,
                                      int taps)
{
    bool is_u8 = source->shape.type == SAMPLE_U8;
    int before = taps / 2 - 1;

    for (int i = 0; i < positions->count; i++, dst += source->view.pixel_size) {
        int x = (positions->xs[i] + positions->x) >> positions->shift;
        int y = (positions->ys[i] + positions->y) >> positions->shift;
        const struct phase *across = &source->phases[x & (PHASES - 1)];
        const struct phase *down = &source->phases[y & (PHASES - 1)];
        tap_pixels pixels;

        find_taps(pixels, source, (x >> PHASE_BITS) - before, (y >> PHASE_BITS) - before, taps);
        if (is_u8)
            blend_u8(dst, pixels, across, down, channels, taps);
        else
            blend_f32((float *)dst, pixels, across, down, channels, taps);
    }
}

static ALWAYS_INLINE void interpolate(uint8_t *dst, const struct warp_source *source,
                                      const struct warp_positions *positions, int taps)
{
    if (source->shape.channels == 1)
        sample_loop(dst, source, positions, 1, taps);
    else if (source->shape.channels == 2)
        sample_loop(dst, source, positions, 2, taps);
    else if (source->shape.channels == 3)
        sample_loop(dst, source, positions, 3, taps);
    else
        sample_loop(dst, source, positions, 4, taps);
}

static ALWAYS_INLINE void copy_nearest(uint8_t *restrict dst, const struct warp_source *source,
                                       const struct warp_positions *positions, size_t size)
{
    for (int i = 0; i < positions->count; i++, dst += size) {
        tap_pixels pixels;

        find_taps(pixels, source, (positions->xs[i] + positions->x) >> positions->shift,
                  (positions->ys[i] + positions->y) >> positions->shift, 1);
        memcpy(dst, pixels[0][0], size);
    }
}

void warp_sample_c(uint8_t *dst, const struct warp_source *source,
                   const struct warp_positions *positions)
{
    size_t size = source->view.pixel_size;

    if (source->taps == 4)
        interpolate(dst, source, positions, 4);
    else if (source->taps == 2)
        interpolate(dst, source, positions, 2);
    else if (size == 1)
        copy_nearest(dst, source, positions, 1);
    else if (size == 3)
        copy_nearest(dst, source, positions, 3);
    else if (size == 4)
        copy_nearest(dst, source, positions, 4);
    else
        copy_nearest(dst, source, positions, size);
}
