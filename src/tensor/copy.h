/* Copying elements between views with any strides. */
#ifndef TENSOR_COPY_H
#define TENSOR_COPY_H

#include "imgpre_tensor.h"

/* `packed` holds the view's elements in row-major order: at least one, of 2 or 4 bytes. */
void tensor_gather(void *packed, const struct imgpre_tensor *view);
void tensor_scatter(const struct imgpre_tensor *view, const void *packed);

#endif
