/* Making a stack from the rows of earlier ones. */
#ifndef JOBS_TENSORS_STACK_COPY_H
#define JOBS_TENSORS_STACK_COPY_H

#include "jobs/tensors/tensor_input.h"

/*
 * Adds as many rows as `input` has, with their labels and their lines of the manifest, and gives
 * the first one's number. The caller writes the samples. `move`, if it is set, follows each line's
 * transform.
 */
enum imgpre_status stack_adopt_rows(struct stack *stack, const struct tensor_input *input,
                                    const int64_t *labels, const struct matrix *move,
                                    int64_t *first, struct imgpre_error *error);

#endif
