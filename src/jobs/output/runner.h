/* A batch that writes files: it keeps its inputs safe, and writes the manifest. */
#ifndef JOBS_OUTPUT_RUNNER_H
#define JOBS_OUTPUT_RUNNER_H

#include "batch/results.h"
#include "jobs/output/guard.h"
#include "jobs/output/output.h"

/* Set the batch, and zero the rest. Open the batch before any of these but runner_close. */
struct runner {
    struct batch *batch;
    struct output *own_manifest; /* a job may set this, to get the lines as well */
    size_t manifest_lines;       /* so far, whether or not they were written */

    struct guard guard;
    bool guard_is_filled;
    struct output manifest;
};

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

/* True if the run must write a --manifest, and no earlier run has left it. */
bool runner_lacks_manifest(const struct runner *runner);

/* The output flags that the options ask for. */
unsigned runner_output_flags(const struct runner *runner);

/* As batch_run, and writes any --manifest. Fails if no item could be used, unless it is a part. */
enum imgpre_status runner_run(struct runner *runner, const struct job *job,
                              struct imgpre_error *error);

#endif
