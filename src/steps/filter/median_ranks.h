/* Medians of large windows of f32 samples. */
#ifndef STEPS_FILTER_MEDIAN_RANKS_H
#define STEPS_FILTER_MEDIAN_RANKS_H

#include "engine/plan.h"

/* The stage for an odd `size`, up to MEDIAN_MAX_SIZE. Its cost per pixel grows with the size. */
struct stage median_ranks_stage(int size);

#endif
