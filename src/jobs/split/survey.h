/* The first pass of split: finds the items that can be used, and gives each its set. */
#ifndef JOBS_SPLIT_SURVEY_H
#define JOBS_SPLIT_SURVEY_H

#include "batch/batch.h"
#include "jobs/split/assignment.h"

enum { NO_SET = -1 };

struct lot {
    int set;             /* NO_SET if the item failed */
    const char *problem; /* why it did */
    struct extent size;  /* that its annotations refer to, if it has any */
};

struct survey {
    /* Set these, and zero the rest. */
    struct ratios ratios;
    bool finds_near;
    int near_bits;

    /* What came of it. */
    struct lot *lots;     /* by position */
    size_t groups;        /* of several near duplicates */
    size_t largest_group; /* 0 if there is none */

    struct arena arena;
};

/* Leaves the batch, which must be open and no stream, as it was. Call survey_free in any case. */
enum imgpre_status survey_take(struct survey *survey, const struct batch *batch,
                               struct imgpre_error *error);
void survey_free(struct survey *survey);

#endif
