/* Checking a struct imgpre_tensor, and reading facts from one that has been checked. */
#ifndef TENSOR_DESCRIPTOR_H
#define TENSOR_DESCRIPTOR_H

#include "base/status.h"
#include "imgpre_tensor.h"

/* The axes of a tensor in its original order. */
enum { AXIS_N, AXIS_C, AXIS_H, AXIS_W };

/* Messages start with `name`. The first checks rank, dtype, format and shape. */
enum imgpre_status tensor_check_type(const struct imgpre_tensor *tensor, const char *name,
                                     struct imgpre_error *error);

/* After that: data, offset and strides. */
enum imgpre_status tensor_check_memory(const struct imgpre_tensor *tensor, const char *name,
                                       bool is_output, struct imgpre_error *error);

static inline enum imgpre_status fail_null(struct imgpre_error *error, const char *name)
{
    return fail(error, IMGPRE_ERR_NULL, "%s is NULL", name);
}

/* Where an axis of the original order stands in the stored one. */
int tensor_stored_axis(const struct imgpre_tensor *tensor, int axis);

/* The same elements as an ND tensor, with the axes in their original order. */
struct imgpre_tensor tensor_original(const struct imgpre_tensor *tensor);

/* The product of the sizes from `axis` on. */
int64_t tensor_count_from(const struct imgpre_tensor *tensor, int axis);

/* Gives the tensor row-major strides with no gaps. */
void tensor_pack_strides(struct imgpre_tensor *tensor);

/* Whether the axes from `axis` on are like that. */
bool tensor_is_packed_from(const struct imgpre_tensor *tensor, int axis);

/* The first element. */
void *tensor_start(const struct imgpre_tensor *tensor);

/* Narrows a view to `count` indices of one axis. */
void tensor_slice(struct imgpre_tensor *tensor, int axis, int64_t first, int64_t count);

/* Moves an axis to another place, and keeps the order of the others. */
void tensor_move_axis(struct imgpre_tensor *tensor, int from, int to);

bool tensor_same_shape(const struct imgpre_tensor *a, const struct imgpre_tensor *b);

/* Whether two tensors of one shape have each element at the same address. */
bool tensor_same_view(const struct imgpre_tensor *a, const struct imgpre_tensor *b);

struct shape_text {
    char text[IMGPRE_MAX_RANK * sizeof ", -9223372036854775808"];
};

/* As in "(2, 3, 4)". */
struct shape_text tensor_shape_text(const struct imgpre_tensor *tensor);

const char *tensor_format_name(enum imgpre_format format);

#endif
