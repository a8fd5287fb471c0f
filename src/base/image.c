#include "base/image.h"

#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "base/status.h"

static const enum imgpre_dtype sample_dtypes[] = {
    [SAMPLE_U8] = IMGPRE_U8,
    [SAMPLE_U16] = IMGPRE_U16,
    [SAMPLE_F32] = IMGPRE_F32,
};

enum imgpre_dtype sample_dtype(enum sample_type type)
{
    return sample_dtypes[type];
}

const char *sample_name(enum sample_type type)
{
    return dtype_name(sample_dtype(type));
}

bool sample_from_dtype(enum imgpre_dtype dtype, enum sample_type *type)
{
    for (size_t i = 0; i < COUNT_OF(sample_dtypes); i++) {
        if (sample_dtypes[i] == dtype) {
            *type = (enum sample_type)i;
            return true;
        }
    }
    return false;
}

struct rect rect_clamp(struct rect rect, struct shape shape)
{
    int left = clamp_int(rect.x, 0, shape.width - 1);
    int top = clamp_int(rect.y, 0, shape.height - 1);
    int right = clamp_int(rect_right(rect), left + 1, shape.width);
    int bottom = clamp_int(rect_bottom(rect), top + 1, shape.height);

    return (struct rect){ left, top, right - left, bottom - top };
}

enum imgpre_status view_alloc(struct view *view, struct arena *arena, struct rect rect,
                              size_t pixel_size, struct imgpre_error *error)
{
    size_t stride = view_stride(rect.width, pixel_size);
    uint8_t *data = arena_alloc(arena, (size_t)rect.height, stride);

    if (!data)
        return fail_memory(error);
    *view = (struct view){ data, (ptrdiff_t)stride, pixel_size, rect };
    return IMGPRE_OK;
}

void view_copy(const struct view *dst, const struct view *src)
{
    size_t row_size = (size_t)dst->rect.width * dst->pixel_size;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        memcpy(view_row(dst, y), view_at(src, dst->rect.x, y), row_size);
}

enum imgpre_status check_image_size(int64_t width, int64_t height, uint64_t max_pixels,
                                    struct imgpre_error *error)
{
    if (width < 1 || height < 1)
        return fail(error, IMGPRE_ERR_DATA, "an image of %" PRId64 "x%" PRId64 " has no pixels",
                    width, height);
    if (width > MAX_SIDE || height > MAX_SIDE)
        return fail(error, IMGPRE_ERR_LIMIT,
                    "%" PRId64 "x%" PRId64 " is past the limit of %d pixels a side", width, height,
                    MAX_SIDE);
    if ((uint64_t)(width * height) > max_pixels)
        return fail(error, IMGPRE_ERR_LIMIT,
                    "%" PRId64 "x%" PRId64 " is past the limit of %" PRIu64
                    " pixels; raise it with --max-pixels",
                    width, height, max_pixels);
    return IMGPRE_OK;
}

enum imgpre_status check_shape_size(struct shape shape, uint64_t max_pixels,
                                    struct imgpre_error *error)
{
    TRY(check_image_size(shape.width, shape.height, max_pixels, error));

    uint64_t row_samples = (uint64_t)shape.width * (uint64_t)shape.channels;

    if (row_samples > MAX_ROW_SAMPLES)
        return fail(error, IMGPRE_ERR_LIMIT,
                    "%d pixels of %d bands are past the limit of %d samples a row", shape.width,
                    shape.channels, MAX_ROW_SAMPLES);
    if (row_samples * (uint64_t)shape.height / MAX_COLOR_CHANNELS > max_pixels)
        return fail(error, IMGPRE_ERR_LIMIT,
                    "%dx%d with %d bands is past the limit of %" PRIu64
                    " pixels of four; raise it with --max-pixels",
                    shape.width, shape.height, shape.channels, max_pixels);
    return IMGPRE_OK;
}
