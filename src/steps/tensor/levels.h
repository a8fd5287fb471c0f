/* What the levels of an integer image become in a tensor. */
#ifndef STEPS_TENSOR_LEVELS_H
#define STEPS_TENSOR_LEVELS_H

#include "steps/tensor/settings.h"

/* Fills tensorize->levels, for floats. Its scaling must not hold --offset and --std-twice yet. */
void levels_fill(struct tensorize *tensorize);

#endif
