/* Medians of square windows: sorting networks for small ones, and histograms for large ones. */
#ifndef KERNELS_MEDIAN_H
#define KERNELS_MEDIAN_H

#include "base/cpu.h"
#include "base/image.h"

enum {
    MEDIAN_MAX_NETWORK = 7,
    MEDIAN_MAX_SIZE = 255, /* a column's counts must fit a byte */
    MEDIAN_VECTOR = 32,    /* bytes that a network handles as fast as any fewer */
    MEDIAN_BINS = 16,
    /* Few enough to stay in cache; and 16 bytes of each lie far from a multiple of 4096. */
    MEDIAN_COLUMNS = 788,
};

/*
 * Rows of medians, measured in bytes. The window of a sample lies at `offsets` from its place.
 * Rows are made in pairs, the lower one first; so for an odd height, each list repeats its last
 * row.
 */
struct median_band {
    uint8_t *const *dst;
    const void *const *rows; /* height + size - 1 of them */
    ptrdiff_t offsets[MEDIAN_MAX_NETWORK];
    size_t length;
    int height;
    int size; /* 3, 5 or 7 */
};

/* Cumulative: element i counts the samples in bins 0 to i. */
typedef uint8_t median_counts __attribute__((vector_size(MEDIAN_BINS)));

/* A histogram of each column of one channel: by the high four bits, then by the low four. */
struct median_columns {
    median_counts coarse[MEDIAN_COLUMNS];
    median_counts fine[MEDIAN_BINS][MEDIAN_COLUMNS];
};

struct median_kernels {
    void (*network_u8)(const struct median_band *band);
    void (*network_f32)(const struct median_band *band); /* in the order of median_key */

    /* The first `count` columns gain a row, or gain one and lose another: row[offsets[column]]. */
    void (*columns_add)(struct median_columns *columns, const uint8_t *row, const int *offsets,
                        size_t count);
    void (*columns_slide)(struct median_columns *columns, const uint8_t *entering,
                          const uint8_t *leaving, const int *offsets, size_t count);

    /* dst[i * step] is the median of the `size` columns from i on, which hold `size` rows each. */
    void (*columns_medians)(uint8_t *dst, size_t step, const struct median_columns *columns,
                            int size, int count);
};

/* Maps between the bits of a float and an integer that sorts as the float does, either way. */
static inline int32_t median_flip(int32_t bits)
{
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

enum { FLOAT_INFINITY_BITS = 0x7f800000, FLOAT_NAN_BITS = 0x7fc00000 };

/* The rank order of f32 samples, given their bits. Every NaN is one value, above infinity. */
static inline int32_t median_key(int32_t bits)
{
    return (bits & INT32_MAX) > FLOAT_INFINITY_BITS ? FLOAT_NAN_BITS : median_flip(bits);
}

void median_kernels_init(struct median_kernels *kernels, enum cpu cpu);
void median_kernels_avx2(struct median_kernels *kernels);
void median_kernels_neon(struct median_kernels *kernels);

/* Each form of the network is compiled in a file of its own. The vector ones fall back on these. */
void median_network_u8_c(const struct median_band *band);
void median_network_f32_c(const struct median_band *band);
void median_network_f32_avx2(const struct median_band *band);

#endif
