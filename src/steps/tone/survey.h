/* The range of an image's samples, without alpha and those that are missing or not finite. */
#ifndef STEPS_TONE_SURVEY_H
#define STEPS_TONE_SURVEY_H

#include "engine/stages/histogram.h"

/* Empty, with `low` above `high`, if there are no samples. */
struct sample_range {
    double low, high;
};

/* Set the first three, and zero the rest. */
struct range_survey {
    double percentiles[2];
    bool per_channel; /* otherwise all channels get the range of them all */
    float no_data;    /* NaN if there is none */

    struct shape shape;
    const struct dsp *dsp;
    void *lows, *highs;         /* a lane for each sample of a run, for percentiles 0 and 100 */
    struct histogram histogram; /* for others */
    uint64_t *counts;
};

/* So many samples of a row are taken at once: whole pixels, and whole blocks of the kernels. */
size_t samples_per_run(struct shape shape);

/* Allocates what an image of this shape takes. False if the plan has failed. */
bool range_survey_alloc(struct range_survey *survey, struct plan *plan, struct shape shape);

/* Fills a range for each channel but alpha. Between two samples it is as numpy.percentile's. */
void range_survey_take(const struct range_survey *survey, const struct view *image, int threads,
                       struct sample_range *ranges);

#endif
