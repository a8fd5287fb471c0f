#include "engine/stages/warp_pillow.h"

#include <string.h>

#include "base/samples.h"
#include "kernels/dsp.h"

enum { FIXED_BITS = 16, FARTHEST_FIXED = (INT32_MAX >> FIXED_BITS) - 1 };

static int64_t to_fixed(double position)
{
    return (int64_t)floor(position * (1 << FIXED_BITS) + 0.5);
}

static bool fits_fixed(const double row[3], struct shape out)
{
    return fabs(row[0]) * out.width + fabs(row[1]) * out.height + fabs(row[2]) < FARTHEST_FIXED;
}

/* The step from one pixel to the next is rounded first, so positions drift a little. */
static void fill_fixed(int32_t *terms, double start, double step, int first, int count)
{
    int64_t fixed_start = to_fixed(start);
    int64_t fixed_step = to_fixed(step);

    for (int i = 0; i < count; i++)
        terms[i] = (int32_t)(fixed_start + fixed_step * (first + i));
}

/* With no turn or shear, Pillow adds the step in double, from the image's edge on. */
static void fill_scaled(int32_t *terms, double start, double step, int first, int count)
{
    double position = start + step * 0.5;

    for (int i = -first; i < count; i++) {
        if (i >= 0)
            terms[i] = position < 0 ? -1 : (int32_t)fmin(position, WARP_FARTHEST);
        position += step;
    }
}

void pillow_warp_prepare(struct pillow_warp *warp, const struct matrix *inverse, int taps,
                         const struct stage *stage, struct plan *plan)
{
    double(*m)[3] = warp->inverse.at;
    struct rect region = stage->region;

    *warp = (struct pillow_warp){ *inverse };
    for (int i = 0; i < 2; i++)
        m[i][2] += 0.5 - 0.5 * (m[i][0] + m[i][1]);

    bool is_scaled = m[0][1] == 0 && m[1][0] == 0;

    if (taps > 1 || !(is_scaled || (fits_fixed(m[0], stage->out) && fits_fixed(m[1], stage->out))))
        return;
    warp->shift = is_scaled ? 0 : FIXED_BITS;
    for (int i = 0; i < 2; i++) {
        int32_t *columns = warp->columns[i] = plan_alloc(plan, region.width, sizeof *columns);
        int32_t *rows = warp->rows[i] = plan_alloc(plan, region.height, sizeof *rows);

        if (!columns || !rows)
            return;
        if (is_scaled) {
            fill_scaled(columns, i == 0 ? m[0][2] : 0, m[i][0], region.x, region.width);
            fill_scaled(rows, i == 1 ? m[1][2] : 0, m[i][1], region.y, region.height);
        } else {
            fill_fixed(columns, m[i][2] + m[i][0] * 0.5 + m[i][1] * 0.5, m[i][0], region.x,
                       region.width);
            fill_fixed(rows, 0, m[i][1], region.y, region.height);
        }
    }
}

/* The value at fraction t between the middle two of `taps` values. The cubic has a = -1. */
static ALWAYS_INLINE double interpolate(const double *v, double t, int taps)
{
    if (taps == 2)
        return v[0] + (v[1] - v[0]) * t;

    double cubic = v[1] - v[0] - v[2] + v[3];
    double quadratic = 2 * (v[0] - v[1]) + v[2] - v[3];

    return v[1] + t * (v[2] - v[0] + t * (quadratic + t * cubic));
}

/* The position is inside the image; a tap that is not reads the edge. */
static ALWAYS_INLINE void blend(void *dst, const struct warp_source *source, double x, double y,
                                int taps, int channels, enum sample_type type)
{
    int left = (int)(x + 0.5) - 1;
    int top = (int)(y + 0.5) - 1;
    double across = x - 0.5 - left;
    double down = y - 0.5 - top;
    int xs[WARP_MOST_TAPS] = { 0 };
    int ys[WARP_MOST_TAPS] = { 0 };

#pragma GCC unroll 4
    for (int i = 0; i < taps; i++) {
        xs[i] = clamp_int(left + 1 - taps / 2 + i, 0, source->shape.width - 1);
        ys[i] = clamp_int(top + 1 - taps / 2 + i, 0, source->shape.height - 1);
    }
#pragma GCC unroll 3
    for (int c = 0; c < channels; c++) {
        double column[WARP_MOST_TAPS] = { 0 };

#pragma GCC unroll 4
        for (int row = 0; row < taps; row++) {
            double values[WARP_MOST_TAPS] = { 0 };

#pragma GCC unroll 4
            for (int i = 0; i < taps; i++)
                values[i] = sample_load(view_at(&source->view, xs[i], ys[row]), c, type);
            column[row] = interpolate(values, across, taps);
        }
        if (type == SAMPLE_U8)
            ((uint8_t *)dst)[c] = (uint8_t)clamp_int((int)interpolate(column, down, taps), 0, 255);
        else
            ((float *)dst)[c] = (float)interpolate(column, down, taps);
    }
}

/* It takes copies that no store can alias, so that their fields stay in registers. */
static ALWAYS_INLINE void sample_each(struct matrix inverse, struct warp_source source,
                                      uint8_t *dst, struct rect row, int taps, int channels,
                                      enum sample_type type)
{
    double(*m)[3] = inverse.at;
    size_t size = source.view.pixel_size = channels * sample_size(type);

    for (int i = row.x; i < rect_right(row); i++, dst += size) {
        double x = m[0][0] * (i + 0.5) + m[0][1] * (row.y + 0.5) + m[0][2];
        double y = m[1][0] * (i + 0.5) + m[1][1] * (row.y + 0.5) + m[1][2];

        if (!(x >= 0 && x < source.shape.width && y >= 0 && y < source.shape.height))
            memcpy(dst, source.fill, size);
        else if (taps == 1)
            memcpy(dst, view_at(&source.view, (int)x, (int)y), size);
        else
            blend(dst, &source, x, y, taps, channels, type);
    }
}

void pillow_warp_sample(const struct pillow_warp *warp, const struct stage *stage,
                        const struct warp_source *source, uint8_t *dst, struct rect row)
{
    int x = row.x - stage->region.x;
    int y = row.y - stage->region.y;
    struct shape in = source->shape;

    if (warp->columns[0])
        stage->dsp->warp.sample(
            dst, source,
            &(struct warp_positions){ warp->columns[0] + x, warp->columns[1] + x, warp->rows[0][y],
                                      warp->rows[1][y], warp->shift, row.width });
    else if (source->taps == 2 && in.channels == 3 && in.type == SAMPLE_U8)
        sample_each(warp->inverse, *source, dst, row, 2, 3, SAMPLE_U8);
    else if (source->taps == 4)
        sample_each(warp->inverse, *source, dst, row, 4, in.channels, in.type);
    else
        sample_each(warp->inverse, *source, dst, row, source->taps == 1 ? 1 : 2, in.channels,
                    in.type);
}
