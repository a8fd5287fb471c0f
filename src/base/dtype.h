/* Facts about the element types of tensors. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include <stdbool.h>

#include "imgpre.h"

/* 0 for a value that is no dtype. */
size_t dtype_size(enum imgpre_dtype dtype);

/* As typed after --dtype. */
const char *dtype_name(enum imgpre_dtype dtype);
bool dtype_from_name(const char *name, enum imgpre_dtype *dtype);

static inline bool dtype_is_float(enum imgpre_dtype dtype)
{
    return dtype == IMGPRE_F32 || dtype == IMGPRE_F16 || dtype == IMGPRE_BF16;
}

/* True if pixels in this dtype have been divided, shifted and scaled. */
static inline bool dtype_is_scaled(enum imgpre_dtype dtype)
{
    return dtype_is_float(dtype) || dtype == IMGPRE_I8;
}

/* No pixels are stored in these. */
static inline bool dtype_holds_labels(enum imgpre_dtype dtype)
{
    return dtype == IMGPRE_I64 || dtype == IMGPRE_I32;
}

#endif
