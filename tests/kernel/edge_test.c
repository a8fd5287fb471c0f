#include "harness.h"

#include "base/size.h"

static struct stencil byte_rows(size_t n)
{
    uint8_t *rows[3];
    /* Faint rows reach the results that do not saturate. */
    int shift = random_int(0, 1) ? 0 : random_int(1, 7);

    for (int row = 0; row < 3; row++) {
        rows[row] = random_bytes(n + 2);
        for (size_t i = 0; i < n + 2; i++)
            rows[row][i] >>= shift;
    }
    return (struct stencil){ rows[0], rows[1], rows[2] };
}

/* In some rounds they are a few whole numbers, for the sake of ties and zeros. */
static struct stencil float_rows(size_t n)
{
    float *rows[3];
    bool is_coarse = random_int(0, 1);

    for (int row = 0; row < 3; row++) {
        rows[row] = random_floats(n + 2, -4, 4);
        for (size_t i = 0; is_coarse && i < n + 2; i++)
            rows[row][i] = (float)(int)rows[row][i];
    }
    return (struct stencil){ rows[0], rows[1], rows[2] };
}

static int16_t *random_shorts(size_t n, int largest)
{
    int16_t *values = random_bytes(n * sizeof *values);

    for (size_t i = 0; i < n; i++)
        values[i] = (int16_t)random_int(0, largest);
    return values;
}

/* An output for each form of a kernel. */
struct outputs {
    void *c, *simd;
    size_t size;
};

static struct outputs outputs_of(size_t size)
{
    void *first = random_bytes(size);

    return (struct outputs){ first, guarded_copy(first, size), size };
}

static void expect_agreement(struct outputs outputs)
{
    expect_same(outputs.c, outputs.simd, outputs.size);
}

static void check_gradient_u8(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil rows = byte_rows(n);
    enum gradient_mask mask = random_int(GRADIENT_SOBEL, GRADIENT_ROBERTS);
    enum gradient_measure measure = random_int(GRADIENT_L2, GRADIENT_Y);
    struct outputs dst = outputs_of(n);

    c->edge.gradient_u8(dst.c, &rows, n, mask, measure);
    simd->edge.gradient_u8(dst.simd, &rows, n, mask, measure);
    expect_agreement(dst);
}

static void check_gradient_f32(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil rows = float_rows(n);
    enum gradient_mask mask = random_int(GRADIENT_SOBEL, GRADIENT_ROBERTS);
    enum gradient_measure measure = random_int(GRADIENT_L2, GRADIENT_SIGNED_Y);
    struct outputs dst = outputs_of(n * sizeof(float));

    c->edge.gradient_f32(dst.c, &rows, n, mask, measure);
    simd->edge.gradient_f32(dst.simd, &rows, n, mask, measure);
    expect_agreement(dst);
}

static void check_slopes_u8(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil rows = byte_rows(n);
    struct outputs strengths = outputs_of(n * sizeof(int16_t));
    struct outputs headings = outputs_of(n * sizeof(int16_t));

    c->edge.slopes_u8(strengths.c, headings.c, &rows, n);
    simd->edge.slopes_u8(strengths.simd, headings.simd, &rows, n);
    expect_agreement(strengths);
    expect_agreement(headings);
}

static void check_slopes_f32(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil rows = float_rows(n);
    bool squared = random_int(0, 1);
    struct outputs strengths = outputs_of(n * sizeof(float));
    struct outputs headings = outputs_of(n * sizeof(int16_t));

    c->edge.slopes_f32(strengths.c, headings.c, &rows, n, squared);
    simd->edge.slopes_f32(strengths.simd, headings.simd, &rows, n, squared);
    expect_agreement(strengths);
    expect_agreement(headings);
}

static void check_ridges_i16(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    int largest = random_int(0, 1) ? 6 : 2040;
    struct stencil rows = { random_shorts(n + 2, largest), random_shorts(n + 2, largest),
                            random_shorts(n + 2, largest) };
    const int16_t *headings = random_shorts(n, HEADING_DOWN_LEFT);
    int16_t low = (int16_t)random_int(0, largest);
    int16_t high = (int16_t)random_int(low, largest);
    struct outputs marks = outputs_of(n);

    c->edge.ridges_i16(marks.c, &rows, headings, n, low, high);
    simd->edge.ridges_i16(marks.simd, &rows, headings, n, low, high);
    expect_agreement(marks);
}

static void check_ridges_f32(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil rows = float_rows(n);
    const int16_t *headings = random_shorts(n, HEADING_DOWN_LEFT);
    struct outputs marks = outputs_of(n);

    c->edge.ridges_f32(marks.c, &rows, headings, n, 1, 2);
    simd->edge.ridges_f32(marks.simd, &rows, headings, n, 1, 2);
    expect_agreement(marks);
}

static void check_bitmaps(const struct dsp *c, const struct dsp *simd)
{
    int n = random_length(0);
    size_t words = divide_up(n, WORD_BITS);
    uint8_t *marks = random_bytes(n);
    struct outputs weak = outputs_of(words * sizeof(uint64_t));
    struct outputs strong = outputs_of(words * sizeof(uint64_t));
    struct outputs bytes = outputs_of(words * WORD_BITS);

    for (int i = 0; i < n; i++)
        marks[i] = (uint8_t)random_int(MARK_NONE, MARK_STRONG);
    c->edge.pack_marks(weak.c, strong.c, marks, n);
    simd->edge.pack_marks(weak.simd, strong.simd, marks, n);
    expect_agreement(weak);
    expect_agreement(strong);
    c->edge.unpack_bits(bytes.c, weak.c, words);
    simd->edge.unpack_bits(bytes.simd, weak.c, words);
    expect_agreement(bytes);
}

static void check_laplacians(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil bytes = byte_rows(n);
    struct stencil floats = float_rows(n);
    struct outputs dst = outputs_of(n * sizeof(float));

    c->edge.laplacian_u8(dst.c, &bytes, n);
    simd->edge.laplacian_u8(dst.simd, &bytes, n);
    expect_agreement(dst);
    c->edge.laplacian_f32(dst.c, &floats, n);
    simd->edge.laplacian_f32(dst.simd, &floats, n);
    expect_agreement(dst);
}

static void check_peak(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    const float *any_bits = random_bytes(n * sizeof(float));
    float expected = c->edge.peak(any_bits, n);
    float actual = simd->edge.peak(any_bits, n);

    expect_same(&expected, &actual, sizeof actual);
}

static void check_zero_crossings(const struct dsp *c, const struct dsp *simd)
{
    size_t n = random_length(0);
    struct stencil rows = float_rows(n);
    float slope = (float)random_int(0, 4);
    struct outputs dst = outputs_of(n);

    c->edge.zero_crossings(dst.c, &rows, n, slope);
    simd->edge.zero_crossings(dst.simd, &rows, n, slope);
    expect_agreement(dst);
}

const struct kernel_check kernel_checks[] = {
    { "gradient_u8", check_gradient_u8 },
    { "gradient_f32", check_gradient_f32 },
    { "slopes_u8", check_slopes_u8 },
    { "slopes_f32", check_slopes_f32 },
    { "ridges_i16", check_ridges_i16 },
    { "ridges_f32", check_ridges_f32 },
    { "bitmaps", check_bitmaps },
    { "laplacians", check_laplacians },
    { "peak", check_peak },
    { "zero_crossings", check_zero_crossings },
    { 0 },
};
