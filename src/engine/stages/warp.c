#include "engine/stages/warp.h"

#include <math.h>

#include "base/samples.h"
#include "engine/stages/fill.h"
#include "engine/stages/no_data.h"
#include "engine/stages/pixels.h"
#include "engine/stages/warp_pillow.h"
#include "kernels/dsp.h"

enum {
    TERM_BITS = 10, /* OpenCV rounds a column's and a row's share of a position to 1/1024 */
    /* Output is made in tiles, so that the input which a turned row crosses stays cached. */
    TILE_WIDTH = 256,
    TILE_HEIGHT = 32,
    LONGEST_SIDE = WARP_FARTHEST / PHASES / 2,
};

const char *const warp_filter_names[] = { "bilinear", "nearest", "bicubic", NULL };

struct warp {
    enum warp_peer like;
    struct pillow_warp pillow;
    struct matrix inverse;
    int taps;
    enum warp_border border;
    union pixel fill;
    struct phase phases[PHASES];
    /* Whether positions are sums of terms that fit 32 bits. If not, each is projected. */
    bool has_terms;
    int32_t *x_terms, *y_terms; /* for each column of the region */
};

/* In the order of OpenCV's operations: the last bit can decide which way a position rounds. */
static struct matrix invert_affine(const double (*m)[3], double determinant)
{
    double scale = 1 / determinant;
    double xx = m[1][1] * scale;
    double xy = m[0][1] * -scale;
    double yx = m[1][0] * -scale;
    double yy = m[0][0] * scale;

    return matrix_affine(xx, xy, -xx * m[0][2] - xy * m[1][2], yx, yy,
                         -yx * m[0][2] - yy * m[1][2]);
}

bool warp_invert(const struct matrix *matrix, struct matrix *inverse)
{
    const double(*m)[3] = matrix->at;
    double determinant = 0;
    double magnitude = 0; /* of the products that the determinant is left over from */
    bool is_finite = true;

    for (int i = 0; i < 9; i++) {
        int row = i / 3;
        int column = i % 3;
        double plus = m[(row + 1) % 3][(column + 1) % 3] * m[(row + 2) % 3][(column + 2) % 3];
        double minus = m[(row + 1) % 3][(column + 2) % 3] * m[(row + 2) % 3][(column + 1) % 3];

        inverse->at[column][row] = plus - minus;
        if (row == 0) {
            determinant += m[0][column] * (plus - minus);
            magnitude += fabs(m[0][column]) * (fabs(plus) + fabs(minus));
        }
    }
    if (!(fabs(determinant) > 1e-14 * magnitude))
        return false;
    for (int i = 0; i < 9; i++)
        inverse->at[i / 3][i % 3] *= 1 / determinant;
    if (!matrix_has_perspective(matrix))
        *inverse = invert_affine(m, determinant);
    for (int i = 0; i < 9; i++)
        is_finite &= isfinite(inverse->at[i / 3][i % 3]) != 0;
    return is_finite;
}

/* The inputs along one axis that `out` reads, given that axis's row of the matrix. */
static struct tap_span reach(const double row[3], struct rect out, int taps)
{
    double start = row[0] * out.x + row[1] * out.y + row[2];
    double across = row[0] * (out.width - 1);
    double down = row[1] * (out.height - 1);
    /* The extra pixel covers the rounding of positions. */
    int first = (int)floor(start + fmin(across, 0) + fmin(down, 0)) - taps / 2;
    int last = (int)floor(start + fmax(across, 0) + fmax(down, 0)) + taps / 2 + 1;

    return (struct tap_span){ first, last - first + 1 };
}

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct warp *warp = stage->state;

    if (!warp->has_terms)
        return shape_rect(stage->in);

    struct tap_span columns = reach(warp->inverse.at[0], out, warp->taps);
    struct tap_span rows = reach(warp->inverse.at[1], out, warp->taps);
    struct rect in = { columns.first, rows.first, columns.count, rows.count };
    bool leaves = in.x < 0 || in.y < 0 || rect_right(in) > stage->in.width ||
                  rect_bottom(in) > stage->in.height;

    return leaves && warp->border == WARP_REFLECT ? shape_rect(stage->in) : in;
}

static int32_t to_term(double position)
{
    return (int32_t)lrint(position * (1 << TERM_BITS));
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct warp *warp = stage->state;
    struct rect region = stage->region;

    if (warp->like == WARP_LIKE_PILLOW)
        pillow_warp_prepare(&warp->pillow, &warp->inverse, warp->taps, stage, plan);
    if (warp->like == WARP_LIKE_PILLOW || !warp->has_terms)
        return;
    warp->x_terms = plan_alloc(plan, (size_t)region.width, sizeof *warp->x_terms);
    warp->y_terms = plan_alloc(plan, (size_t)region.width, sizeof *warp->y_terms);
    for (int i = 0; warp->x_terms && warp->y_terms && i < region.width; i++) {
        warp->x_terms[i] = to_term(warp->inverse.at[0][0] * (region.x + i));
        warp->y_terms[i] = to_term(warp->inverse.at[1][0] * (region.x + i));
    }
}

static void sample_run(const struct stage *stage, const struct warp_source *source, uint8_t *dst,
                       int x, int y, int count)
{
    const struct warp *warp = stage->state;
    const double(*m)[3] = warp->inverse.at;
    int32_t xs[TILE_WIDTH];
    int32_t ys[TILE_WIDTH];
    struct warp_positions positions = { .xs = xs, .ys = ys, .count = count };
    struct warp_projection projection = { .scale = warp->taps > 1 ? PHASES : 1 };

    if (warp->like == WARP_LIKE_PILLOW) {
        pillow_warp_sample(&warp->pillow, stage, source, dst, (struct rect){ x, y, count, 1 });
        return;
    }
    for (int i = 0; i < 3; i++) {
        projection.at[i] = m[i][0];
        projection.start[i] = m[i][1] * y + m[i][2];
    }
    if (warp->has_terms) {
        positions.shift = warp->taps > 1 ? TERM_BITS - PHASE_BITS : TERM_BITS;
        positions.xs = warp->x_terms + (x - stage->region.x);
        positions.ys = warp->y_terms + (x - stage->region.x);
        positions.x = to_term(projection.start[0]) + (1 << (positions.shift - 1));
        positions.y = to_term(projection.start[1]) + (1 << (positions.shift - 1));
    } else {
        stage->dsp->warp.project(xs, ys, x, count, &projection);
    }
    stage->dsp->warp.sample(dst, source, &positions);
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct warp *warp = stage->state;
    int right = rect_right(dst->rect);
    int bottom = rect_bottom(dst->rect);
    struct warp_source source = {
        .shape = stage->in,
        .view = view_part(src, stage_needs(stage, stage->region)),
        .fill = warp->border == WARP_CONSTANT ? &warp->fill : NULL,
        .border = warp->border == WARP_REFLECT ? BORDER_REFLECT : BORDER_REPLICATE,
        .taps = warp->taps,
        .phases = warp->phases,
    };

    (void)scratch;
    for (int top = dst->rect.y; top < bottom; top += TILE_HEIGHT) {
        for (int x = dst->rect.x; x < right; x += TILE_WIDTH) {
            for (int y = top; y < min_int(top + TILE_HEIGHT, bottom); y++)
                sample_run(stage, &source, view_at(dst, x, y), x, y,
                           min_int(TILE_WIDTH, right - x));
        }
    }
}

static bool terms_fit(const struct matrix *inverse, struct extent size)
{
    for (int i = 0; i < 2; i++) {
        const double *row = inverse->at[i];
        double farthest = fabs(row[0]) * size.width + fabs(row[1]) * size.height + fabs(row[2]);

        if (farthest >= (WARP_FARTHEST >> TERM_BITS) - 1)
            return false;
    }
    return !matrix_has_perspective(inverse);
}

/* Then every filter copies pixels. */
static bool lands_on_pixels(const struct matrix *inverse)
{
    for (int i = 0; i < 6; i++) {
        if (inverse->at[i / 3][i % 3] != floor(inverse->at[i / 3][i % 3]))
            return false;
    }
    return !matrix_has_perspective(inverse);
}

/* The fill as plan_to_weighted_float would give it. */
static union pixel weighted_float(union pixel pixel, struct shape shape)
{
    union pixel result = pixel;
    int colors = shape_colors(shape);

    for (int c = 0; c < shape.channels; c++)
        result.f32[c] = (float)sample_load(&pixel, (size_t)c, shape.type);
    for (int c = 0; shape.has_alpha && c < colors; c++)
        result.f32[c] *= result.f32[colors] / (float)sample_max(shape.type);
    return result;
}

/* As plan_hide_no_data has done to the image, so that the edge is not mixed with that number. */
static void hide_missing_fill(union pixel *fill, const struct plan *plan)
{
    for (int c = 0; plan->shape.type == SAMPLE_F32 && c < shape_colors(plan->shape); c++) {
        if (fill->f32[c] == no_data_or_nan(plan->traits.no_data))
            fill->f32[c] = NAN;
    }
}

static void plan_stages(struct plan *plan, struct warp *warp, struct extent size)
{
    struct shape in = plan->shape;
    bool bytes_weigh_alpha = warp->like == WARP_LIKE_OPENCV && !shape_has_bands(in);
    bool in_floats =
        warp->taps > 1 && (in.type != SAMPLE_U8 || (in.has_alpha && !bytes_weigh_alpha));
    struct stage stage = {
        .access = ACCESS_WHOLE,
        .out = shape_with_size(in_floats ? shape_with_type(in, SAMPLE_F32) : in, size.width,
                               size.height),
        .state = warp,
        .state_size = sizeof *warp,
        .needs = needs,
        .prepare = prepare,
        .run = run,
        .min_strip_rows = TILE_HEIGHT,
    };

    if (in_floats) {
        hide_missing_fill(&warp->fill, plan);
        warp->fill = weighted_float(warp->fill, in);
        plan_to_weighted_float(plan);
    }
    plan_add(plan, &stage);
    if (in_floats)
        plan_from_weighted_float(plan, in.type);
}

void plan_warp(struct plan *plan, struct matrix map, struct extent size,
               const struct warp_style *style)
{
    struct warp warp = { .like = style->like, .taps = 1, .border = style->border };

    if (max_int(plan->shape.width, plan->shape.height) > LONGEST_SIDE) {
        plan_fail(plan, IMGPRE_ERR_LIMIT, "%dx%d is past the limit of %d pixels a side",
                  plan->shape.width, plan->shape.height, LONGEST_SIDE);
        return;
    }
    if (!warp_invert(&map, &warp.inverse)) {
        plan_fail(plan, IMGPRE_ERR_SHAPE, "the transform is too extreme for a %dx%d image",
                  plan->shape.width, plan->shape.height);
        return;
    }
    warp.has_terms = terms_fit(&warp.inverse, size);
    if (style->border == WARP_CONSTANT) {
        warp.fill = plan_fill(plan, style->fill);
        plan_warn_of_zero_fill(plan, style->fill);
    }
    if (style->filter != WARP_NEAREST && !plan->options->mask && !lands_on_pixels(&warp.inverse)) {
        warp.taps = style->filter == WARP_BICUBIC ? 4 : 2;
        warp_phases(warp.phases, warp.taps);
        plan_blend(plan);
    }
    plan_stages(plan, &warp, size);
    /* The plan counts from the corner of a pixel. */
    plan_move(plan, matrix_then(matrix_then(matrix_translate(-0.5, -0.5), map),
                                matrix_translate(0.5, 0.5)));
    plan_clip(plan);
}
