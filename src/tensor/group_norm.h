/* Group norm. Its attributes are a struct imgpre_group_norm, whose pointers kernels ignore. */
#ifndef TENSOR_GROUP_NORM_H
#define TENSOR_GROUP_NORM_H

#include "tensor/operator.h"

enum { GROUP_NORM_X, GROUP_NORM_GAMMA, GROUP_NORM_BETA };
enum { GROUP_NORM_OUT, GROUP_NORM_MEAN, GROUP_NORM_RSTD };

extern const struct schema group_norm_schema;
extern const struct operator_kernel group_norm_cpu;

#endif
