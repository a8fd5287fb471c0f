/* merge: from the tensors of a --part run to the tensor of a single run. */
#ifndef JOBS_TENSORS_MERGE_H
#define JOBS_TENSORS_MERGE_H

#include "items/options.h"
#include "jobs/tensors/tensor_input.h"

/* Zero it, and call merge_open. */
struct merge {
    struct tensor_input model; /* the first part given, which the others must match */
    const char **paths;        /* by part */
    int count;
    struct sidecar whole;
    const char *first_with_rows; /* which gave the whole its shape */
    struct guard guard;
    bool was_complete; /* --resume found the output, and left it alone */
};

/* Checks that the inputs are each part of one run, once. Call merge_close whatever the result. */
enum imgpre_status merge_open(struct merge *merge, const char *const *inputs, size_t input_count,
                              struct imgpre_error *error);
void merge_close(struct merge *merge);

/* With --dry-run it only tells the observer the plan. */
enum imgpre_status merge_write(struct merge *merge, const struct batch_options *options,
                               enum tensor_format format, const struct observer *observer,
                               struct imgpre_error *error);

#endif
