/* Bicubic resizing. Its attributes are a struct imgpre_bicubic, whose pointer kernels ignore. */
#ifndef TENSOR_BICUBIC_H
#define TENSOR_BICUBIC_H

#include "tensor/operator.h"

extern const struct schema bicubic_schema;
extern const struct operator_kernel bicubic_cpu;

#endif
