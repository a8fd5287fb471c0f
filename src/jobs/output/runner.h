/* A batch that writes files: it keeps its inputs safe, and writes the manifest. */
#ifndef JOBS_OUTPUT_RUNNER_H
#define JOBS_OUTPUT_RUNNER_H

#include "batch/results.h"
#include "jobs/output/guard.h"
#include "jobs/output/output.h"

/* Set the batch, and zero the rest. */
struct runner {
    struct batch *batch;
    struct output *own_manifest; /* a job may set this, to get the lines as well */
    size_t manifest_lines;       /* so far, whether or not they were written */

    struct guard guard;
    bool guard_is_filled;
    struct output manifest;
};

/*
 * As batch_open, for a run with an -o. If that is a folder among the inputs, what `folder_recipe`
 * made there is no input; 0 stands for outputs that are not images.
 */
enum imgpre_status runner_open(struct runner *runner, uint64_t folder_recipe,
                               struct imgpre_error *error);
void runner_close(struct runner *runner);

/* Fails if writing `path` would replace one of the inputs. For one thread at a time. */
enum imgpre_status runner_protect_inputs(struct runner *runner, const char *path,
                                         struct imgpre_error *error);

/* Fails if the run's --manifest goes to `path`. */
enum imgpre_status runner_protect_manifest(const struct runner *runner, const char *path,
                                           struct imgpre_error *error);

/* Both of those. */
enum imgpre_status runner_protect(struct runner *runner, const char *path,
                                  struct imgpre_error *error);

/* Adds the path of the run's one output: "-" for standard output, and a part's own under --part. */
enum imgpre_status runner_output_path(const struct runner *runner, struct buffer *path,
                                      struct imgpre_error *error);

/* The same for its --manifest, which it must have. */
enum imgpre_status runner_manifest_path(const struct runner *runner, struct buffer *path,
                                        struct imgpre_error *error);

/* The output flags that the options ask for. */
unsigned runner_output_flags(const struct runner *runner);

/* As batch_run, and writes any --manifest. Fails if no item could be used, unless it is a part. */
enum imgpre_status runner_run(struct runner *runner, const struct job *job,
                              struct imgpre_error *error);

#endif
