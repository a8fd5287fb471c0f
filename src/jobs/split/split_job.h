/* The second pass of split: copies or links each item's files into the folders of its set. */
#ifndef JOBS_SPLIT_SPLIT_JOB_H
#define JOBS_SPLIT_SPLIT_JOB_H

#include "jobs/output/runner.h"
#include "jobs/split/survey.h"

struct split {
    /* Set these, and zero the rest. */
    const struct survey *survey;
    bool links;
    const char *annotations_out; /* NULL to put them beside the images */

    size_t counts[MOST_SETS]; /* of what was written, or would be under --dry-run */
};

/* Checks every name before anything is written. */
enum imgpre_status write_split(struct runner *runner, struct split *split,
                               struct imgpre_error *error);

#endif
