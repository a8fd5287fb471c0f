/* The way of an image's rows into patches. */
#ifndef STEPS_TENSOR_PATCHES_H
#define STEPS_TENSOR_PATCHES_H

#include "steps/tensor/arrangement.h"
#include "steps/tensor/store.h"

/* Runs the plan into the first slots of store->data. */
enum imgpre_status store_patches(const struct store *store, const struct arrangement *arrangement,
                                 struct plan *plan);

#endif
