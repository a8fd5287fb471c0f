/* Sampling an image at any positions, in portable C. */
#include <string.h>

#include "kernels/warp_forms.h"

static inline int32_t round_position(double position)
{
    position = position > -WARP_FARTHEST ? position : -WARP_FARTHEST;
    position = position < WARP_FARTHEST ? position : WARP_FARTHEST;
    /* The addition pushes the fraction out, without a library call. */
    return (int32_t)(position + 0x1.8p52 - 0x1.8p52);
}

void warp_project_c(int32_t *xs, int32_t *ys, int first, int count,
                    const struct warp_projection *projection)
{
    for (int i = 0; i < count; i++) {
        double x = first + i;
        double scale = projection->scale / (projection->at[2] * x + projection->start[2]);

        xs[i] = round_position((projection->at[0] * x + projection->start[0]) * scale);
        ys[i] = round_position((projection->at[1] * x + projection->start[1]) * scale);
    }
}

struct position {
    int x, y;
};

static inline struct position position_at(const struct warp_positions *positions, int i)
{
    return (struct position){ (positions->xs[i] + positions->x) >> positions->shift,
                              (positions->ys[i] + positions->y) >> positions->shift };
}

/* The row or column that a tap reads; or -1 for the fill. */
static ALWAYS_INLINE int tap_index(const struct warp_source *source, int position, int taps,
                                   int tap, int size)
{
    int index = taps == 1 ? position : (position >> PHASE_BITS) + 1 - taps / 2 + tap;

    if (index >= 0 && index < size)
        return index;
    if (source->fill)
        return -1;
    return border_index(index, size, source->border);
}

typedef const void *tap_pixels[WARP_MOST_TAPS][WARP_MOST_TAPS];

static ALWAYS_INLINE void find_taps(tap_pixels pixels, const struct warp_source *source,
                                    struct position at, int taps)
{
    int columns[WARP_MOST_TAPS];

    for (int i = 0; i < taps; i++)
        columns[i] = tap_index(source, at.x, taps, i, source->shape.width);
    for (int row = 0; row < taps; row++) {
        int y = tap_index(source, at.y, taps, row, source->shape.height);

        for (int i = 0; i < taps; i++) {
            bool is_filled = source->fill && (y < 0 || columns[i] < 0);

            pixels[row][i] = is_filled ? source->fill : view_at(&source->view, columns[i], y);
        }
    }
}

static inline uint8_t to_byte(float value)
{
    value += WARP_ROUNDING;
    return (uint8_t)max_int((int)(value < 255 ? value : 255), 0);
}

/* Exact integers across, and floats down. Makes gray or RGB, with any alpha, from `first` on. */
static ALWAYS_INLINE void blend_u8(uint8_t *dst, tap_pixels pixels, const struct phase *across,
                                   const struct phase *down, int first, int channels, int taps)
{
    bool has_alpha = channels % 2 == 0;
    int last = channels - 1;
    float sums[MAX_COLOR_CHANNELS] = { 0 };

    for (int row = 0; row < taps; row++) {
        int32_t row_sums[MAX_COLOR_CHANNELS] = { 0 };

        for (int column = 0; column < taps; column++) {
            const uint8_t *pixel = (const uint8_t *)pixels[row][column] + first;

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

/* A pixel of bytes is blended `group` channels at a time. */
static ALWAYS_INLINE void sample_loop(uint8_t *restrict dst, const struct warp_source *source,
                                      const struct warp_positions *positions, int channels,
                                      int group, int taps)
{
    bool is_u8 = source->shape.type == SAMPLE_U8;

    for (int i = 0; i < positions->count; i++, dst += source->view.pixel_size) {
        struct position at = position_at(positions, i);
        const struct phase *across = &source->phases[at.x & (PHASES - 1)];
        const struct phase *down = &source->phases[at.y & (PHASES - 1)];
        tap_pixels pixels;

        find_taps(pixels, source, at, taps);
        for (int first = 0; is_u8 && first < channels; first += group)
            blend_u8(dst + first, pixels, across, down, first, group, taps);
        if (!is_u8)
            blend_f32((float *)dst, pixels, across, down, channels, taps);
    }
}

static ALWAYS_INLINE void interpolate(uint8_t *dst, const struct warp_source *source,
                                      const struct warp_positions *positions, int taps)
{
    if (shape_has_bands(source->shape))
        sample_loop(dst, source, positions, source->shape.channels, 1, taps);
    else if (source->shape.channels == 1)
        sample_loop(dst, source, positions, 1, 1, taps);
    else if (source->shape.channels == 2)
        sample_loop(dst, source, positions, 2, 2, taps);
    else if (source->shape.channels == 3)
        sample_loop(dst, source, positions, 3, 3, taps);
    else
        sample_loop(dst, source, positions, 4, 4, taps);
}

static ALWAYS_INLINE void copy_nearest(uint8_t *restrict dst, const struct warp_source *source,
                                       const struct warp_positions *positions, size_t size)
{
    for (int i = 0; i < positions->count; i++, dst += size) {
        tap_pixels pixels;

        find_taps(pixels, source, position_at(positions, i), 1);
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
