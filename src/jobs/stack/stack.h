/*
 * The arrays of many results, being joined, with the files that stand beside them. The sidecar is
 * removed first and published last: where it stands, arrays and manifest agree.
 */
#ifndef JOBS_STACK_STACK_H
#define JOBS_STACK_STACK_H

#include "jobs/output/sidecar.h"
#include "jobs/stack/rows.h"

/*
 * x.npy, x.raw and x.bin share x.labels.npy and its like. Fails if another of them stands there,
 * and would get arrays that are not those of its rows. It reads the sidecar's inputs and recipe.
 */
enum imgpre_status stack_protect_namesakes(const struct stack *stack, const struct sidecar *sidecar,
                                           struct imgpre_error *error);

/* Fills in the sidecar's shape, arrays and results, and publishes every file. */
enum imgpre_status stack_publish(struct stack *stack, struct sidecar *sidecar,
                                 struct imgpre_error *error);

/* True if `sidecar` has the declared arrays, its files are all there, and the tensor is whole. */
bool stack_is_complete(const struct stack *stack, const struct sidecar *sidecar);

#endif
