#include "tensor/descriptor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/dtype.h"
#include "base/size.h"

static size_t magnitude(int64_t value)
{
    uint64_t absolute = value < 0 ? -(uint64_t)value : (uint64_t)value;

    return absolute < SIZE_MAX ? (size_t)absolute : SIZE_MAX;
}

static enum imgpre_status check_rank(int rank, const char *name, struct imgpre_error *error)
{
    if (rank < 0 || rank > IMGPRE_MAX_RANK)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has rank %d, but a rank must be 0 to %d", name,
                    rank, IMGPRE_MAX_RANK);
    return IMGPRE_OK;
}

static enum imgpre_status check_shape(const struct imgpre_tensor *tensor, const char *name,
                                      struct imgpre_error *error)
{
    /* Zeros count as ones, so that no product of some of the sizes can overflow either. */
    size_t bytes = dtype_size(tensor->dtype);

    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] < 0)
            return fail(error, IMGPRE_ERR_ARGUMENT, "%s has a negative size in its shape %s", name,
                        tensor_shape_text(tensor).text);
        bytes = size_mul(bytes, max_size(magnitude(tensor->shape[axis]), 1));
    }
    if (bytes > PTRDIFF_MAX)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has shape %s, which no memory can hold", name,
                    tensor_shape_text(tensor).text);
    return IMGPRE_OK;
}

enum imgpre_status tensor_check_type(const struct imgpre_tensor *tensor, const char *name,
                                     struct imgpre_error *error)
{
    TRY(check_rank(tensor->rank, name, error));
    if (dtype_size(tensor->dtype) == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has the unknown dtype %d", name,
                    (int)tensor->dtype);
    if ((unsigned)tensor->format > IMGPRE_NHWC)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has the unknown format %d", name,
                    (int)tensor->format);
    if (tensor->format != IMGPRE_ND && tensor->rank != 4)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has rank %d, but format %s needs rank 4", name,
                    tensor->rank, tensor_format_name(tensor->format));
    return check_shape(tensor, name, error);
}

enum imgpre_status tensor_check_memory(const struct imgpre_tensor *tensor, const char *name,
                                       bool is_output, struct imgpre_error *error)
{
    size_t element_size = dtype_size(tensor->dtype);
    size_t reach = magnitude(tensor->offset);

    if (tensor_count_from(tensor, 0) == 0)
        return IMGPRE_OK;
    if (!tensor->data)
        return fail(error, IMGPRE_ERR_NULL, "%s has elements, but its data is NULL", name);
    if ((uintptr_t)tensor->data % element_size != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has data that is not aligned for %s", name,
                    dtype_name(tensor->dtype));
    if (tensor->offset < 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has a negative offset", name);

    for (int axis = 0; axis < tensor->rank; axis++) {
        if (is_output && tensor->shape[axis] > 1 && tensor->strides[axis] == 0)
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "%s has a stride of 0, so its elements would overwrite each other", name);
        reach = size_add(reach,
                         size_mul(magnitude(tensor->strides[axis]), (size_t)tensor->shape[axis]));
    }
    if (size_mul(reach, element_size) > PTRDIFF_MAX)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s has an offset or strides that reach past any memory", name);
    return IMGPRE_OK;
}

int tensor_stored_axis(const struct imgpre_tensor *tensor, int axis)
{
    static const int in_nhwc[] = { [AXIS_N] = 0, [AXIS_C] = 3, [AXIS_H] = 1, [AXIS_W] = 2 };

    return tensor->format == IMGPRE_NHWC ? in_nhwc[axis] : axis;
}

struct imgpre_tensor tensor_original(const struct imgpre_tensor *tensor)
{
    struct imgpre_tensor original = *tensor;

    tensor_move_axis(&original, tensor_stored_axis(tensor, AXIS_C), AXIS_C);
    original.format = IMGPRE_ND;
    return original;
}

int64_t tensor_count_from(const struct imgpre_tensor *tensor, int axis)
{
    int64_t count = 1;

    for (; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

void tensor_pack_strides(struct imgpre_tensor *tensor)
{
    for (int axis = 0; axis < tensor->rank; axis++)
        tensor->strides[axis] = tensor_count_from(tensor, axis + 1);
}

bool tensor_is_packed_from(const struct imgpre_tensor *tensor, int axis)
{
    for (; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != tensor_count_from(tensor, axis + 1))
            return false;
    }
    return true;
}

void *tensor_start(const struct imgpre_tensor *tensor)
{
    return (char *)tensor->data + tensor->offset * (ptrdiff_t)dtype_size(tensor->dtype);
}

void tensor_slice(struct imgpre_tensor *tensor, int axis, int64_t first, int64_t count)
{
    tensor->offset += first * tensor->strides[axis];
    tensor->shape[axis] = count;
}

static void move_item(int64_t *items, int from, int to)
{
    int64_t moved = items[from];
    int step = to > from ? 1 : -1;

    for (int i = from; i != to; i += step)
        items[i] = items[i + step];
    items[to] = moved;
}

void tensor_move_axis(struct imgpre_tensor *tensor, int from, int to)
{
    move_item(tensor->shape, from, to);
    move_item(tensor->strides, from, to);
}

bool tensor_same_shape(const struct imgpre_tensor *a, const struct imgpre_tensor *b)
{
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

bool tensor_same_view(const struct imgpre_tensor *a, const struct imgpre_tensor *b)
{
    for (int axis = 0; axis < a->rank; axis++) {
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    }
    return tensor_start(a) == tensor_start(b);
}

struct shape_text tensor_shape_text(const struct imgpre_tensor *tensor)
{
    struct shape_text shape = { "(" };
    size_t length = 1;

    for (int axis = 0; axis < tensor->rank; axis++)
        length += snprintf(shape.text + length, sizeof shape.text - length, "%s%" PRId64,
                           axis ? ", " : "", tensor->shape[axis]);
    shape.text[length] = ')';
    return shape;
}

const char *tensor_format_name(enum imgpre_format format)
{
    static const char *const names[] = {
        [IMGPRE_ND] = "ND",
        [IMGPRE_NCHW] = "NCHW",
        [IMGPRE_NHWC] = "NHWC",
    };

    return names[format];
}

enum imgpre_status imgpre_tensor_init(struct imgpre_tensor *tensor, void *data,
                                      enum imgpre_dtype dtype, enum imgpre_format format, int rank,
                                      const int64_t *shape, struct imgpre_error *error)
{
    struct imgpre_tensor packed = { .data = data, .rank = rank, .dtype = dtype, .format = format };

    if (!tensor)
        return fail_null(error, "tensor");
    if (!shape)
        return fail_null(error, "shape");
    TRY(check_rank(rank, "tensor", error));
    memcpy(packed.shape, shape, rank * sizeof *shape);
    TRY(tensor_check_type(&packed, "tensor", error));
    tensor_pack_strides(&packed);
    *tensor = packed;
    return IMGPRE_OK;
}

enum imgpre_status imgpre_tensor_original_shape(const struct imgpre_tensor *tensor, int64_t *shape,
                                                struct imgpre_error *error)
{
    if (!tensor)
        return fail_null(error, "tensor");
    if (!shape)
        return fail_null(error, "shape");
    TRY(tensor_check_type(tensor, "tensor", error));

    struct imgpre_tensor original = tensor_original(tensor);

    memcpy(shape, original.shape, original.rank * sizeof *shape);
    return IMGPRE_OK;
}
