/* What the public functions share. */
#ifndef API_PUBLIC_H
#define API_PUBLIC_H

#include <string.h>

#include "tensor/files/arrays.h"

enum { MAX_THREADS = 1024 };

_Static_assert(MAX_RANK == IMGPRE_MAX_RANK && MAX_ARRAYS <= IMGPRE_MAX_ARRAYS,
               "every set of arrays fits the public structs");

static inline enum imgpre_status require(const void *pointer, const char *name,
                                         struct imgpre_error *error)
{
    return pointer ? IMGPRE_OK : fail(error, IMGPRE_ERR_NULL, "%s is NULL", name);
}

static inline struct imgpre_array public_array(const struct named_array *array, void *data)
{
    struct imgpre_array described = {
        .name = array->name,
        .data = data,
        .size = tensor_shape_bytes(&array->shape, 0),
        .rank = array->shape.rank,
        .dtype = array->shape.dtype,
        .is_ragged = array->is_ragged,
    };

    memcpy(described.shape, array->shape.sizes, sizeof described.shape);
    return described;
}

#endif
