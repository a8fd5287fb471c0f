#include "jobs/untensorize/restore.h"

#include <float.h>
#include <math.h>

#include "base/dtype.h"
#include "base/samples.h"

/* Nobody divides 8-bit pixels by more than this. */
#define LARGEST_8_BIT_DIVISOR 512

/* The bicubic operator overshoots by less than this share of the range. */
#define OVERSHOOT 0.4

/* A sample counts as clipped if more than one value in so many lies beyond that. */
enum { CLIPPED_ONE_IN = 100 };

/* A pixel is value * factor + offset. */
struct line {
    double factor, offset;
};

struct range {
    double low, high;
};

/* Of the finite values. `row` has room for a row of one channel. */
static struct range find_range(const struct restoring *how, const void *sample, double *row)
{
    const struct picture *picture = &how->picture;
    struct range range = { INFINITY, -INFINITY };

    for (size_t i = 0; i < picture->channels * picture->height; i++) {
        load_elements(row, sample, how->dtype, i * picture->width, 1, picture->width);
        for (size_t x = 0; x < picture->width; x++) {
            if (isfinite(row[x]))
                range = (struct range){ fmin(range.low, row[x]), fmax(range.high, row[x]) };
        }
    }
    return range;
}

static enum sample_type source_type(const struct restoring *how, struct range range)
{
    if (how->stretches || how->dtype == IMGPRE_U8)
        return SAMPLE_U8;
    if (dtype_holds_labels(how->dtype))
        return range.high > UINT8_MAX ? SAMPLE_U16 : SAMPLE_U8;
    return how->dtype == IMGPRE_U16 || how->scaling->divide > LARGEST_8_BIT_DIVISOR ? SAMPLE_U16
                                                                                    : SAMPLE_U8;
}

static struct line channel_line(const struct restoring *how, int channel, struct range range,
                                enum sample_type type)
{
    const struct scaling *scaling = how->scaling;
    double white = sample_max(type);
    double to_depth = white / sample_max(source_type(how, range));

    if (how->stretches) {
        if (!(range.high > range.low))
            return (struct line){ 0, 0 };

        double factor = white / (range.high - range.low);

        return (struct line){ factor, -range.low * factor };
    }
    if (!dtype_is_scaled(how->dtype))
        return (struct line){ dtype_holds_labels(how->dtype) ? 1 : to_depth, 0 };

    double divide = scaling->divide ? scaling->divide * to_depth : white;

    return (struct line){ scaling->std[channel] * divide, scaling->mean[channel] * divide };
}

/* Fills one channel of a row, and counts the values that lie far outside its range. */
static size_t store_channel(const struct image *image, int channel, int y, const double *values,
                            struct line line)
{
    struct shape shape = image->shape;
    double white = sample_max(shape.type);
    void *row = view_row(&image->view, y);
    size_t clipped = 0;

    for (int x = 0; x < shape.width; x++) {
        double value = values[x] * line.factor + line.offset;
        int i = x * shape.channels + channel;

        if (shape.type == SAMPLE_F32) {
            ((float *)row)[i] = (float)(fabs(value) > FLT_MAX ? value * INFINITY : value);
            continue;
        }
        clipped += fabs(value - white / 2) > white * (0.5 + OVERSHOOT);
        sample_store(row, (size_t)i, shape.type, value);
    }
    return clipped;
}

enum imgpre_status restore_sample(const struct restoring *how, const void *sample,
                                  struct arena *arena, struct image *image, bool *is_clipped,
                                  struct imgpre_error *error)
{
    const struct picture *picture = &how->picture;
    double *row = arena_alloc(arena, picture->width, sizeof *row);
    bool has_labels = dtype_holds_labels(how->dtype) && !how->stretches;
    struct range range = { 0 };
    size_t clipped = 0;

    if (!row)
        return fail_memory(error);
    if (how->stretches || has_labels)
        range = find_range(how, sample, row);

    struct shape shape =
        array_shape((int)picture->width, (int)picture->height, (int)picture->channels,
                    how->has_type ? how->type : source_type(how, range));

    if (has_labels && shape.type != SAMPLE_F32 &&
        (range.low < 0 || range.high > sample_max(shape.type)))
        return fail(error, IMGPRE_ERR_DATA,
                    "its values run from %.0f to %.0f, which %s pixels cannot hold; add --stretch",
                    range.low, range.high, sample_name(shape.type));
    image->shape = shape;
    TRY(view_alloc(&image->view, arena, shape_rect(shape), shape_pixel_size(shape), error));

    for (int channel = 0; channel < shape.channels; channel++) {
        int stored = reorder_channel(channel, shape.channels, how->order);
        struct line line = channel_line(how, stored, range, shape.type);

        for (int y = 0; y < shape.height; y++) {
            load_elements(row, sample, how->dtype, picture_index(picture, stored, y, 0),
                          picture->column_step, picture->width);
            clipped += store_channel(image, channel, y, row, line);
        }
    }
    *is_clipped = clipped > picture->channels * picture->height * picture->width / CLIPPED_ONE_IN;
    return IMGPRE_OK;
}
