/* The parts of the threshold step. Each takes a plan whose image has one channel. */
#ifndef STEPS_TONE_THRESHOLD_H
#define STEPS_TONE_THRESHOLD_H

#include "base/samples.h"
#include "engine/plan.h"
#include "kernels/smooth.h"

/* What samples above the threshold become, and all others. The image's type holds both. */
struct threshold_levels {
    double above, below;
};

static inline struct byte_levels threshold_byte_levels(struct threshold_levels levels)
{
    return (struct byte_levels){ (uint8_t)levels.above, (uint8_t)levels.below };
}

static inline void threshold_store(void *samples, size_t index, enum sample_type type,
                                   struct threshold_levels levels, bool is_above)
{
    /* An index, because a branch on noisy pixels is mispredicted. */
    double level = (const double[]){ levels.below, levels.above }[is_above];

    sample_store(samples, index, type, level);
}

/* Gives the last bin that is not above the threshold: from -1 to `bins`. */
typedef int threshold_chooser(const uint64_t *counts, int bins);

threshold_chooser otsu_threshold, triangle_threshold;

void plan_fixed_threshold(struct plan *plan, double value, struct threshold_levels levels);
void plan_histogram_threshold(struct plan *plan, threshold_chooser *choose,
                              struct threshold_levels levels);

/* Above is v - mean > -offset. For integer samples the offset is whole, and the mean is rounded. */
struct adaptive_threshold {
    int block;
    double offset;
    struct threshold_levels levels;
};

void plan_mean_threshold(struct plan *plan, struct adaptive_threshold rule);
void plan_gauss_threshold(struct plan *plan, struct adaptive_threshold rule);
void plan_sauvola_threshold(struct plan *plan, int block, double sensitivity,
                            struct threshold_levels levels);

#endif
