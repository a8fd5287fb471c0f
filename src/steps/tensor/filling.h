/* The arrays that tensorize makes of one image, and running its plan into them. */
#ifndef STEPS_TENSOR_FILLING_H
#define STEPS_TENSOR_FILLING_H

#include "steps/sink.h"

/* Its `args` are a struct tensorize. */
extern const struct step_sink tensorize_sink;

#endif
