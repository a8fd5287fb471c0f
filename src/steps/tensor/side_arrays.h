/* tensorize --arrays: what a model wants to know beside the pixels, under transformers' names. */
#ifndef STEPS_TENSOR_SIDE_ARRAYS_H
#define STEPS_TENSOR_SIDE_ARRAYS_H

#include "steps/tensor/arrangement.h"

/* Fills tensorize->side_arrays from the typed list. */
enum imgpre_status side_arrays_parse(struct tensorize *tensorize, struct imgpre_error *error);

struct named_array side_array_describe(const struct side_array *array,
                                       const struct arrangement *arrangement);
void side_array_write(const struct side_array *array, const struct arrangement *arrangement,
                      void *data);

#endif
