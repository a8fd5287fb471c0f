/* Making a stack from the rows of earlier ones. */
#ifndef JOBS_TENSORS_STACK_COPY_H
#define JOBS_TENSORS_STACK_COPY_H

#include "jobs/tensors/tensor_input.h"

/*
 * Adds the results of `input`, with their lines of the manifest and every one of `arrays` but the
 * first, which the caller writes. `move`, if it is set, follows each line's transform.
 */
enum imgpre_status stack_adopt(struct stack *stack, struct tensor_input *input,
                               const struct array_set *arrays, const struct matrix *move,
                               struct stack_place *place, struct imgpre_error *error);

/* Writes all of `file`, a piece at a time. `path` is for messages. */
enum imgpre_status stack_copy_array(struct stack *stack, const struct stack_place *place,
                                    const char *name, const struct tensor_file *file,
                                    const char *path, struct imgpre_error *error);

#endif
