/* How one image lies in the tensor: as a picture, perhaps padded, or in patches or tiles. */
#ifndef STEPS_TENSOR_ARRANGEMENT_H
#define STEPS_TENSOR_ARRANGEMENT_H

#include "engine/plan.h"
#include "steps/tensor/settings.h"
#include "tensor/files/arrays.h"

struct arrangement {
    const struct tensorize *tensorize;
    enum tensor_form form;
    struct extent source; /* of the upright input */
    struct extent image;  /* before any grid or padding */

    struct extent piece; /* a patch, a tile, or the one padded picture */
    struct rect content; /* the part of a piece that is not padding */
    int columns, rows;
    int64_t pieces; /* with any thumbnail */
    int64_t slots;  /* those, and the empty ones that follow */
    int nest;       /* axes of 1 before that of the slots */
};

/* For an image of plan->shape. */
struct arrangement arrangement_of(const struct tensorize *tensorize, const struct plan *plan);

/* Fails the plan unless the image suits the options. */
void arrangement_check(const struct arrangement *arrangement, struct plan *plan);

/* An array with an element of `inner`'s shape for each slot. */
struct named_array array_of_slots(const struct arrangement *arrangement, const char *name,
                                  const struct tensor_shape *inner);

/* The shape of one piece. */
struct tensor_shape piece_shape(const struct arrangement *arrangement, int channels,
                                enum imgpre_dtype dtype);

/* The slot of the patch at that place. */
size_t patch_slot(const struct arrangement *arrangement, int column, int row);

#endif
