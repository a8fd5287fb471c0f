/* --resume, for a stack: it is kept whole, or made again. */
#ifndef JOBS_STACK_RESUME_H
#define JOBS_STACK_RESUME_H

#include "jobs/output/runner.h"
#include "jobs/stack/stack.h"

/*
 * Sets *is_done, and fills the tally, if the stack's files are what a run with this sidecar would
 * make. Fails if another recipe made them.
 */
enum imgpre_status stack_find_earlier_run(const struct stack *stack, const struct sidecar *sidecar,
                                          struct runner *runner, bool *is_done,
                                          struct imgpre_error *error);

#endif
