#include <math.h>

#include "outputs.h"

static size_t random_pixel_size(void)
{
    return (size_t)random_int(1, 4) << (random_int(0, 3) ? 0 : random_int(1, 2));
}

static void check_mirror(const struct dsp *c, const struct dsp *simd)
{
    size_t pixel_size = random_pixel_size();
    size_t count = (size_t)random_length(1);
    const uint8_t *src = random_bytes(count * pixel_size);
    struct outputs out = make_outputs(count * pixel_size);

    c->warp.mirror(out.c, src, count, pixel_size);
    simd->warp.mirror(out.simd, src, count, pixel_size);
    expect_equal(out);
}

static struct rows rows_in(uint8_t *data, size_t row_size, int height, bool bottom_first)
{
    struct rows rows = { data, (ptrdiff_t)row_size };

    return bottom_first ? (struct rows){ rows_at(rows, 0, height - 1).data, -rows.stride } : rows;
}

static void check_transpose(const struct dsp *c, const struct dsp *simd)
{
    size_t pixel_size = random_pixel_size();
    int width = random_int(1, 60);
    int height = random_int(1, 60);
    bool turn = random_int(0, 1);
    struct outputs out = make_outputs((size_t)width * height * pixel_size);
    struct rows src = rows_in(random_bytes(out.size), width * pixel_size, height, random_int(0, 1));

    c->warp.transpose(rows_in(out.c, height * pixel_size, width, turn), src, width, height,
                      pixel_size);
    simd->warp.transpose(rows_in(out.simd, height * pixel_size, width, turn), src, width, height,
                         pixel_size);
    expect_equal(out);
}

static void check_pick(const struct dsp *c, const struct dsp *simd)
{
    size_t pixel_size = random_pixel_size();
    size_t count = (size_t)random_length(1);
    int32_t *columns = random_bytes(count * sizeof *columns);
    float step = random_float(0, random_int(0, 1) ? 2 : 7);

    for (size_t x = 0; x < count; x++)
        columns[x] = 5 + (int32_t)((float)x * step);

    const uint8_t *src = random_bytes((size_t)(columns[count - 1] - columns[0] + 1) * pixel_size);
    struct outputs out = make_outputs(count * pixel_size);

    c->warp.pick(out.c, src, columns, count, pixel_size);
    simd->warp.pick(out.simd, src, columns, count, pixel_size);
    expect_equal(out);
}

/* Small whole numbers often make ties, and divisions by zero. */
static void check_project(const struct dsp *c, const struct dsp *simd)
{
    int count = random_length(1);
    struct outputs xs = make_outputs((size_t)count * sizeof(int32_t));
    struct outputs ys = make_outputs(xs.size);
    struct warp_projection projection = { .scale = random_int(0, 1) ? 1 : PHASES };
    int first = random_int(0, 3);

    for (int i = 0; i < 3; i++) {
        projection.at[i] = random_int(-2, 2);
        projection.start[i] = random_int(0, 1) ? random_float(-9, 9) : (float)random_int(-9, 9);
    }
    c->warp.project(xs.c, ys.c, first, count, &projection);
    simd->warp.project(xs.simd, ys.simd, first, count, &projection);
    expect_equal(xs);
    expect_equal(ys);
}

/* A straight walk from near one place to near another, either of which may be outside. */
static const int32_t *random_walk(int count, int side, int unit)
{
    int32_t *terms = random_bytes((size_t)count * sizeof *terms);
    float from = random_float(-0.4f, 1.4f) * (float)(side * unit);
    float to = random_float(-0.4f, 1.4f) * (float)(side * unit);

    for (int i = 0; i < count; i++)
        terms[i] = (int32_t)lrintf(from + (to - from) * (float)i / (float)count);
    return terms;
}

static void check_sample_with(const struct dsp *c, const struct dsp *simd, int taps)
{
    struct shape shape =
        color_shape(random_int(1, 70), random_int(1, 30), random_int(1, 4), SAMPLE_U8);
    size_t size = shape_row_size(shape) * (size_t)shape.height;
    uint8_t *pixels = random_bytes(size);
    struct phase phases[PHASES];
    struct warp_source source = {
        .shape = shape,
        .view = view_packed(pixels, shape),
        .fill = random_int(0, 1) ? random_bytes((size_t)shape.channels) : NULL,
        .border = random_int(0, 1) ? BORDER_REFLECT : BORDER_REPLICATE,
        .taps = taps,
        .phases = phases,
    };
    struct warp_positions positions = {
        .x = random_int(-9, 9),
        .y = random_int(-9, 9),
        .shift = random_int(0, 5),
        .count = random_length(1),
    };
    int unit = (taps > 1 ? PHASES : 1) << positions.shift;
    struct outputs out = make_outputs((size_t)positions.count * shape.channels);
    bool opaque = shape.has_alpha && random_int(0, 1);

    for (size_t i = (size_t)shape.channels - 1; opaque && i < size; i += (size_t)shape.channels)
        pixels[i] = random_int(0, 99) ? 255 : 254;
    if (taps > 1)
        warp_phases(phases, taps);
    positions.xs = random_walk(positions.count, shape.width, unit);
    positions.ys = random_walk(positions.count, shape.height, unit);
    c->warp.sample(out.c, &source, &positions);
    simd->warp.sample(out.simd, &source, &positions);
    expect_equal(out);
}

static void check_nearest(const struct dsp *c, const struct dsp *simd)
{
    check_sample_with(c, simd, 1);
}

static void check_bilinear(const struct dsp *c, const struct dsp *simd)
{
    check_sample_with(c, simd, 2);
}

static void check_bicubic(const struct dsp *c, const struct dsp *simd)
{
    check_sample_with(c, simd, 4);
}

const struct kernel_check kernel_checks[] = {
    { "mirror", check_mirror },
    { "transpose", check_transpose },
    { "pick", check_pick },
    { "project", check_project },
    { "sample, nearest", check_nearest },
    { "sample, bilinear", check_bilinear },
    { "sample, bicubic", check_bicubic },
    { 0 },
};
