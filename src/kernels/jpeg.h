/* Decoding baseline JPEG, with the arithmetic of libjpeg's defaults. */
#ifndef KERNELS_JPEG_H
#define KERNELS_JPEG_H

#include "base/cpu.h"
#include "kernels/jpeg_symbols.h"

enum {
    JPEG_WALKS = 4,
    /* For each walk. A token's number fits 16 bits, and the walks' tokens share no cache set. */
    JPEG_MOST_TOKENS = (1 << 16) - 80,
    JPEG_SPARE_STARTS = 16,
    /*
     * libjpeg's C and SIMD transforms overflow in different ways. While the samples stay this near
     * to mid-gray none does, since the transform is orthogonal and so they bound all before them.
     */
    JPEG_FARTHEST_SAMPLE = 500,
    /* A reduced transform hides some of its input, so that is bounded too, and its first pass. */
    JPEG_LARGEST_VALUE = (1 << 14) - 1,
};

/* Blocks that lie side by side in one component. */
struct jpeg_blocks {
    int16_t *coefficients; /* of the first, by jpeg_place */
    size_t spacing;        /* from one block's coefficients to the next's */
    size_t count;
    const int16_t *quantizers; /* positive, by jpeg_place */
    struct rows samples;
    size_t sample_spacing;
};

/* Clears the coefficients. False, with any samples, if libjpeg's would depend on the CPU. */
typedef bool jpeg_transform(const struct jpeg_blocks *blocks);

/* What is added before the division by 16, for even and for odd samples. */
struct jpeg_rounding {
    uint8_t even, odd;
};

struct jpeg_kernels {
    /*
     * Steps all walks together, until one is at its end or each has `limit` tokens. Each has
     * `count` so far, and walk i's start at tokens[i * JPEG_MOST_TOKENS]. Returns the new count.
     */
    size_t (*walk)(struct jpeg_walk walks[JPEG_WALKS], struct jpeg_token *tokens, size_t count,
                   size_t limit, const struct jpeg_codes *codes, const struct jpeg_bits *bits);
    /* Lists and counts the tokens whose place is 0. May spoil JPEG_SPARE_STARTS more entries. */
    size_t (*find_starts)(uint16_t *starts, const struct jpeg_token *tokens, size_t count);
    /* Puts the tokens' values into consecutive blocks. */
    void (*scatter)(int16_t *coefficients, const struct jpeg_token *tokens, size_t count);
    /* Number n makes squares of 1 << n samples a side. */
    jpeg_transform *transforms[4];
    /* Doubles a row of `count` samples. Each way, the nearer weighs 3 and the farther 1. */
    void (*upsample)(uint8_t *dst, const uint8_t *near, const uint8_t *far, size_t count,
                     struct jpeg_rounding rounding);
    void (*to_rgb)(uint8_t *rgb, const uint8_t *y, const uint8_t *cb, const uint8_t *cr,
                   size_t count);
};

void jpeg_kernels_init(struct jpeg_kernels *kernels, enum cpu cpu);
void jpeg_kernels_avx2(struct jpeg_kernels *kernels);
void jpeg_kernels_neon(struct jpeg_kernels *kernels);

#endif
