/* Counting the levels of one channel. */
#ifndef ENGINE_STAGES_HISTOGRAM_H
#define ENGINE_STAGES_HISTOGRAM_H

#include "engine/plan.h"
#include "kernels/pixel_loops.h"

/* One bin a level for integers; f32 is clamped to 0..1 and counted as if it were u16. */
static inline int histogram_bins(enum sample_type type)
{
    return type == SAMPLE_U8 ? 256 : 65536;
}

/* The bin of a sample. NaN falls in bin 0. */
static inline int histogram_bin(const void *samples, size_t index, enum sample_type type)
{
    if (type == SAMPLE_U8)
        return ((const uint8_t *)samples)[index];
    if (type == SAMPLE_U16)
        return ((const uint16_t *)samples)[index];
    return round_level(((const float *)samples)[index] * UINT16_MAX, UINT16_MAX);
}

/* Adds one channel of the view's pixels to histogram_bins(type) counts, on the calling thread. */
void histogram_add(uint64_t *counts, const struct view *view, enum sample_type type, int channel);

struct histogram {
    enum sample_type type;
    int bins;
    int parts;        /* how many threads can count at once */
    uint64_t *counts; /* `bins` of them, and then the other threads' */
};

/* Allocates counts for images of this shape. False if the plan has failed. */
bool histogram_alloc(struct histogram *histogram, struct plan *plan, struct shape shape);

/* Replaces the counts by those of one channel of the view, on up to `threads` threads. */
void histogram_count(const struct histogram *histogram, const struct view *view, int channel,
                     int threads);

#endif
