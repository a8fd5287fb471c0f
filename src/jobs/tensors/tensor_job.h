/* An operator over a tensor file, a few samples at a time. */
#ifndef JOBS_TENSORS_TENSOR_JOB_H
#define JOBS_TENSORS_TENSOR_JOB_H

#include "imgpre_tensor.h"
#include "items/options.h"
#include "jobs/tensors/tensor_input.h"

enum { MAX_OPERATOR_OUTPUTS = 3 };

/* The first output is the result; any others tell about it. All have x's samples. */
struct file_operator {
    const void *args;
    int output_count;
    bool works_in_place; /* the result may take x's memory */
    enum imgpre_status (*shape)(const void *args, const struct imgpre_tensor *x,
                                struct imgpre_tensor *outputs, struct imgpre_error *error);
    enum imgpre_status (*prepare)(const void *args, const struct imgpre_tensor *x,
                                  const struct imgpre_tensor *outputs, int threads,
                                  struct imgpre_executor *executor, struct imgpre_error *error);
};

struct tensor_output {
    const char *path; /* NULL if it is not wanted */
    enum tensor_format format;
    const char *key;
};

struct tensor_job {
    const struct batch_options *options;
    const struct observer *observer;
    const struct imgpre_chain *chain; /* knows the files that the options name */

    struct tensor_input *input; /* of floats, and of rank 1 or more */
    enum layout layout;
    struct file_operator operation;
    struct tensor_output outputs[MAX_OPERATOR_OUTPUTS];

    /* The result gets the input's sidecar, other arrays and manifest, with these changes. */
    const char *recipe;
    int groups;
    const struct matrix *move;
};

/* With --dry-run it only tells the observer the plan. */
enum imgpre_status tensor_job_run(const struct tensor_job *job, struct imgpre_error *error);

#endif
