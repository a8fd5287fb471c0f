/* The samples of each component, for a few rows of MCUs and only the columns that are wanted. */
#ifndef CODECS_JPEG_FAST_PLANES_H
#define CODECS_JPEG_FAST_PLANES_H

#include "codecs/jpeg/fast/scan.h"

struct plane {
    struct rows ring;
    int ring_rows;
    struct extent blocks; /* in an MCU */
    int side;             /* of a block's samples */
    jpeg_transform *transform;
    int16_t quantizers[JPEG_BLOCK];
};

struct planes {
    struct scan scan;
    struct plane components[MOST_COMPONENTS];
    struct rect wanted; /* in MCUs */
    int end_mcu;        /* that the scan must reach */
    int batch_rows;     /* of MCUs, that are made at once */
    int next_row;
    int16_t **coefficients; /* for each thread; all but DCs are 0 between uses */
};

/* The size of an MCU in pixels, at the scale that is decoded. */
struct extent mcu_size(const struct jpeg_decompress_struct *codec);

/* `scan`, `wanted` and `end_mcu` have been set. False if memory is short. */
bool planes_init(struct planes *planes, struct arena *arena, int threads);

/* Makes the next batch of rows, and keeps the one row before it. False if anything is amiss. */
bool planes_advance(struct planes *planes, int threads);

/* A row of a component's samples, from the first column wanted. */
static inline uint8_t *plane_row(const struct plane *plane, int y)
{
    return plane->ring.data + y % plane->ring_rows * plane->ring.stride;
}

#endif
