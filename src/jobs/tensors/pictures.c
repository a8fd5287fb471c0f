#include "jobs/tensors/pictures.h"

#include <string.h>

#include "kernels/half.h"

enum layout layout_of(const struct tensor_input *input)
{
    const struct tensor_shape *shape = &input->file.shape;

    if (input->sidecar.has_tensor)
        return input->sidecar.layout;
    if (shape->rank < 3 || shape->sizes[shape->rank - 1] > MAX_COLOR_CHANNELS)
        return LAYOUT_NCHW;
    /* Three axes that fit either way are an image, as they are for every other command. */
    return shape->rank == 3 || shape->sizes[1] > MAX_COLOR_CHANNELS ? LAYOUT_NHWC : LAYOUT_NCHW;
}

static void insert_axis(struct tensor_shape *shape, int axis)
{
    for (int i = shape->rank++; i > axis; i--)
        shape->sizes[i] = shape->sizes[i - 1];
    shape->sizes[axis] = 1;
}

void shape_join_tiles(struct tensor_shape *shape)
{
    while (shape->rank > 4) {
        shape->sizes[1] *= shape->sizes[0];
        shape->rank--;
        memmove(shape->sizes, shape->sizes + 1, (size_t)shape->rank * sizeof *shape->sizes);
    }
}

bool shape_as_pictures(struct tensor_shape *shape, enum layout layout)
{
    bool is_planar = layout == LAYOUT_NCHW;

    if (shape->rank == 2)
        insert_axis(shape, is_planar ? 0 : 2);
    if (shape->rank == 3) {
        bool is_one_picture = shape->sizes[is_planar ? 0 : 2] <= MAX_COLOR_CHANNELS;
        int channel_axis = is_planar ? 1 : 3;

        insert_axis(shape, is_one_picture ? 0 : channel_axis);
    }
    return shape->rank == 4;
}

struct picture picture_in_layout(struct picture picture, enum layout layout)
{
    picture.channel_step = layout == LAYOUT_NCHW ? picture.height * picture.width : 1;
    picture.column_step = layout == LAYOUT_NCHW ? 1 : picture.channels;
    picture.row_step = picture.width * picture.column_step;
    return picture;
}

struct picture picture_of(const struct tensor_shape *shape, enum layout layout)
{
    int height_axis = layout == LAYOUT_NCHW ? 2 : 1;
    struct picture sizes = { .channels = (size_t)shape->sizes[layout == LAYOUT_NCHW ? 1 : 3],
                             .height = (size_t)shape->sizes[height_axis],
                             .width = (size_t)shape->sizes[height_axis + 1] };

    return picture_in_layout(sizes, layout);
}

static inline double element_at(const void *data, enum imgpre_dtype dtype, size_t index)
{
    switch (dtype) {
    case IMGPRE_U8:
        return ((const uint8_t *)data)[index];
    case IMGPRE_U16:
        return ((const uint16_t *)data)[index];
    case IMGPRE_I8:
        return ((const int8_t *)data)[index];
    case IMGPRE_I32:
        return ((const int32_t *)data)[index];
    case IMGPRE_I64:
        return (double)((const int64_t *)data)[index];
    case IMGPRE_F16:
        return f16_to_float(((const uint16_t *)data)[index]);
    case IMGPRE_BF16:
        return bf16_to_float(((const uint16_t *)data)[index]);
    default:
        return ((const float *)data)[index];
    }
}

void load_elements(double *values, const void *data, enum imgpre_dtype dtype, size_t first,
                   size_t step, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = element_at(data, dtype, first + i * step);
}
