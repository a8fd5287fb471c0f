/* tensorize, for one image: its last stages, and the way of its rows into the tensor. */
#ifndef STEPS_TENSOR_ROWS_H
#define STEPS_TENSOR_ROWS_H

#include "steps/sink.h"

/* For both, `args` is a struct tensorize. */
void tensorize_plan(struct plan *plan, const void *args);
extern const struct step_sink tensorize_sink;

#endif
