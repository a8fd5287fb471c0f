/* The loops that each instruction set compiles for itself, and the constants that all share. */
#ifndef KERNELS_JPEG_LOOPS_H
#define KERNELS_JPEG_LOOPS_H

#include "base/size.h"
#include "kernels/jpeg.h"

/*
 * libjpeg's `islow` butterflies round nothing within a pass, so they multiply out to these weights
 * of the frequencies, for the first half of the samples. The second half mirrors the first, with
 * the odd frequencies negated. Its reduced transforms have weights of the same kind.
 */
static const int32_t jpeg_weights[4][4][8] = {
    [1] = { { 32768, 29692, 0, -10426, 0, 6967, 0, -5906 } },
    [2] = { { 16384, 20995, 15137, 7373, 0, -4926, -6270, -4176 },
            { 16384, 8697, -15137, -17799, 0, 11893, 6270, -1730 } },
    [3] = { { 8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260 },
            { 8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436 },
            { 8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633 },
            { 8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363 } },
};

/* The bits that each pass rounds away, less the transform's number. */
enum { COLUMN_SHIFT = 14, ROW_SHIFT = 21 };

/* In units of 2^-16. */
enum { CR_TO_RED = 91881, CB_TO_GREEN = -22554, CR_TO_GREEN = -46802, CB_TO_BLUE = 116130 };

/* The steps that each walk can surely take, each from before its end. */
static inline size_t count_safe_steps(const struct jpeg_walk walks[JPEG_WALKS])
{
    enum { LONGEST_STEP = 8 * JPEG_MARKER_SIZE + 7 };
    size_t bits_left = SIZE_MAX;

    for (int i = 0; i < JPEG_WALKS; i++)
        bits_left = min_size(bits_left, walks[i].end - min_size(walks[i].at.bit, walks[i].end));
    return (bits_left + LONGEST_STEP - 1) / LONGEST_STEP;
}

static ALWAYS_INLINE void take_turns(struct jpeg_walk walks[JPEG_WALKS],
                                     struct jpeg_token *restrict tokens, size_t turns,
                                     const struct jpeg_codes *restrict codes,
                                     const struct jpeg_bits *bits)
{
    const uint8_t *bytes = bits->bytes;
    struct jpeg_cursor at[JPEG_WALKS];

#pragma GCC unroll 8
    for (int i = 0; i < JPEG_WALKS; i++) {
        at[i].bit = walks[i].at.bit;
        at[i].state = walks[i].at.state;
    }
    for (const struct jpeg_token *end = tokens + turns; tokens < end; tokens++) {
#pragma GCC unroll 8
        for (int i = 0; i < JPEG_WALKS; i++)
            jpeg_step(&walks[i], &at[i], tokens + i * JPEG_MOST_TOKENS, codes, bits, bytes);
    }
#pragma GCC unroll 8
    for (int i = 0; i < JPEG_WALKS; i++) {
        walks[i].at.bit = at[i].bit;
        walks[i].at.state = at[i].state;
    }
}

static ALWAYS_INLINE size_t walk(struct jpeg_walk walks[JPEG_WALKS], struct jpeg_token *tokens,
                                 size_t count, size_t limit, const struct jpeg_codes *codes,
                                 const struct jpeg_bits *bits)
{
    for (size_t turns; (turns = min_size(count_safe_steps(walks), limit - count)); count += turns)
        take_turns(walks, tokens + count, turns, codes, bits);
    return count;
}

static inline size_t find_starts_from(uint16_t *restrict starts,
                                      const struct jpeg_token *restrict tokens, size_t first,
                                      size_t count)
{
    size_t found = 0;

    for (size_t i = first; i < count; i++) {
        starts[found] = (uint16_t)i;
        found += tokens[i].target.place == 0;
    }
    return found;
}

static ALWAYS_INLINE void upsample_one(uint8_t *restrict dst, const uint8_t *near,
                                       const uint8_t *far, size_t left, size_t i, size_t right,
                                       struct jpeg_rounding rounding)
{
    uint16_t middle = (uint16_t)(3 * (3 * near[i] + far[i]));

    dst[2 * i] = (uint8_t)((uint16_t)(middle + 3 * near[left] + far[left] + rounding.even) >> 4);
    dst[2 * i + 1] =
        (uint8_t)((uint16_t)(middle + 3 * near[right] + far[right] + rounding.odd) >> 4);
}

static inline void upsample_ends(uint8_t *restrict dst, const uint8_t *near, const uint8_t *far,
                                 size_t count, struct jpeg_rounding rounding)
{
    upsample_one(dst, near, far, 0, 0, count > 1, rounding);
    upsample_one(dst, near, far, count - 1 - (count > 1), count - 1, count - 1, rounding);
}

static inline void upsample(uint8_t *restrict dst, const uint8_t *near, const uint8_t *far,
                            size_t count, struct jpeg_rounding rounding)
{
    upsample_ends(dst, near, far, count, rounding);
    for (size_t i = 1; i + 1 < count; i++)
        upsample_one(dst, near, far, i - 1, i, i + 1, rounding);
}

static inline void to_rgb(uint8_t *restrict rgb, const uint8_t *restrict y,
                          const uint8_t *restrict cb, const uint8_t *restrict cr, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int luma = (y[i] << 16) + (1 << 15);
        int blue = cb[i] - 128;
        int red = cr[i] - 128;

        rgb[3 * i] = (uint8_t)clamp_int((luma + CR_TO_RED * red) >> 16, 0, 255);
        rgb[3 * i + 1] =
            (uint8_t)clamp_int((luma + CB_TO_GREEN * blue + CR_TO_GREEN * red) >> 16, 0, 255);
        rgb[3 * i + 2] = (uint8_t)clamp_int((luma + CB_TO_BLUE * blue) >> 16, 0, 255);
    }
}

#endif
