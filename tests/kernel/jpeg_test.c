#include "outputs.h"

/* Many short codes, some long ones, and a gap at the end where nonsense begins. */
static struct jpeg_codes *random_codes(void)
{
    static const uint8_t counts[JPEG_LONGEST_CODE + 1] = { 0, 0, 2, 1, 3, 3, 2, 4, 3,
                                                           5, 5, 4, 4, 0, 0, 1, 60 };
    struct jpeg_codes *codes = random_bytes(sizeof *codes);
    uint8_t *meanings = random_bytes(256);
    int blocks = random_int(1, JPEG_MOST_BLOCKS);

    jpeg_codes_set_table(codes, JPEG_TABLES / 2, counts, meanings);
    for (int i = 0; i < 256; i++)
        meanings[i] %= 13;
    jpeg_codes_set_table(codes, 0, counts, meanings);
    for (int i = 0; i < blocks; i++)
        jpeg_codes_set_block(codes, i, blocks, 0, JPEG_TABLES / 2);
    return codes;
}

static void check_walk(const struct dsp *c, const struct dsp *simd)
{
    static struct jpeg_token tokens[2][JPEG_WALKS][JPEG_MOST_TOKENS];
    size_t size = (size_t)random_length(1);
    size_t limit = (size_t)random_length(0);
    const struct jpeg_codes *codes = random_codes();
    struct jpeg_marker marker = { 8 * (uint32_t)size, 0xd9 };
    struct jpeg_bits bits = { random_bytes(size + 16), 8 * (size + JPEG_MARKER_SIZE), &marker, 1 };
    struct jpeg_walk walks[2][JPEG_WALKS];

    memset(bits.bytes + size, 0xff, 16);
    for (int i = 0; i < JPEG_WALKS; i++)
        walks[0][i] = walks[1][i] =
            (struct jpeg_walk){ .at.bit = (size_t)random_int(0, (int)size), .end = bits.end };

    size_t expected = c->jpeg.walk(walks[0], (void *)tokens[0], 0, limit, codes, &bits);
    size_t actual = simd->jpeg.walk(walks[1], (void *)tokens[1], 0, limit, codes, &bits);

    expect_same(&expected, &actual, sizeof expected);
    expect_same(walks[0], walks[1], sizeof walks[0]);
    for (int i = 0; i < JPEG_WALKS; i++)
        expect_same(tokens[0][i], tokens[1][i], expected * sizeof(struct jpeg_token));
}

static void check_find_starts(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(0);
    struct jpeg_token *tokens = random_bytes(count * sizeof *tokens);
    struct outputs starts = make_outputs((count + JPEG_SPARE_STARTS) * sizeof(uint16_t));
    int rarity = random_int(0, 40);

    for (size_t i = 0; i < count; i++)
        tokens[i].target.place = (uint8_t)random_int(0, rarity);

    size_t expected = c->jpeg.find_starts(starts.c, tokens, count);
    size_t actual = simd->jpeg.find_starts(starts.simd, tokens, count);

    expect_same(&expected, &actual, sizeof expected);
    expect_same(starts.c, starts.simd, expected * sizeof(uint16_t));
}

/* From blocks that are well within the limits, through those near them, to those far beyond. */
static void check_transforms(const struct dsp *c, const struct dsp *simd)
{
    int number = random_int(0, 3);
    size_t count = (size_t)random_int(1, 3);
    size_t width = count << number;
    int largest = (1 << random_int(0, 15)) - 1;
    int coarsest = (1 << random_int(1, random_int(0, 3) ? 4 : 15)) - 1;
    int rarity = random_int(0, 30);
    int16_t *quantizers = random_bytes(JPEG_BLOCK * sizeof *quantizers);
    int16_t *values = random_bytes(count * JPEG_BLOCK * sizeof *values);

    for (int i = 0; i < JPEG_BLOCK; i++)
        quantizers[i] = (int16_t)random_int(1, coarsest);
    for (size_t i = 0; i < count * JPEG_BLOCK; i++)
        values[i] = (int16_t)(random_int(0, rarity) ? 0 : random_int(-largest - 1, largest));

    size_t size = count * JPEG_BLOCK * sizeof *values;
    struct outputs coefficients = { values, guarded_copy(values, size), size };
    struct outputs samples = make_outputs(width << number);
    struct jpeg_blocks blocks = {
        coefficients.c,     JPEG_BLOCK, count, quantizers, { samples.c, (ptrdiff_t)width },
        (size_t)1 << number
    };
    bool expected = c->jpeg.transforms[number](&blocks);

    blocks.coefficients = coefficients.simd;
    blocks.samples.data = samples.simd;

    bool actual = simd->jpeg.transforms[number](&blocks);

    expect_same(&expected, &actual, sizeof expected);
    expect_equal(coefficients);
    if (expected)
        expect_equal(samples);
}

static void check_upsample(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(1);
    const uint8_t *near = random_bytes(count);
    const uint8_t *far = random_bytes(count);
    struct jpeg_rounding rounding = { (uint8_t)random_int(4, 8), (uint8_t)random_int(4, 8) };
    struct outputs rows = make_outputs(2 * count);

    c->jpeg.upsample(rows.c, near, far, count, rounding);
    simd->jpeg.upsample(rows.simd, near, far, count, rounding);
    expect_equal(rows);
}

static void check_to_rgb(const struct dsp *c, const struct dsp *simd)
{
    size_t count = (size_t)random_length(0);
    const uint8_t *y = random_bytes(count);
    const uint8_t *cb = random_bytes(count);
    const uint8_t *cr = random_bytes(count);
    struct outputs rows = make_outputs(3 * count);

    c->jpeg.to_rgb(rows.c, y, cb, cr, count);
    simd->jpeg.to_rgb(rows.simd, y, cb, cr, count);
    expect_equal(rows);
}

const struct kernel_check kernel_checks[] = {
    { "walk", check_walk },
    { "find_starts", check_find_starts },
    { "transforms", check_transforms },
    { "upsample", check_upsample },
    { "to_rgb", check_to_rgb },
    { 0 },
};
