#include "tensor/cubic.h"

#include <math.h>
#include <string.h>

#include "base/size.h"
#include "kernels/cubic.h"

enum {
    ALIGNMENT = 64,
    MARGIN = 2, /* how far taps reach beyond the ends of a row */
};

/* A source row with its margins follows, and then the filtered rows. */
struct scratch_head {
    /* Row y is kept in place y % CUBIC_TAPS. This is y + 1, so that zero means none. */
    _Alignas(ALIGNMENT) int kept[CUBIC_TAPS];
};

struct cubic_axis cubic_axis_make(int in, int out, double scale, bool align_corners)
{
    if (align_corners)
        return (struct cubic_axis){ in, out, out > 1 ? (double)(in - 1) / (out - 1) : 0, 0 };
    return (struct cubic_axis){ in, out, scale > 0 ? 1 / scale : (double)in / out, 0.5 };
}

/* In double: f32 positions are too coarse for long rows. */
static double position(const struct cubic_axis *axis, int index)
{
    return (index + axis->centre) * axis->step - axis->centre;
}

int cubic_nearest(const struct cubic_axis *axis, int index)
{
    return clamp_int((int)floor(position(axis, index) + 0.5), 0, axis->in - 1);
}

/* Before it is clamped into the input. */
static int first_tap(const struct cubic_axis *axis, int index)
{
    return clamp_int((int)floor(position(axis, index)), -1, axis->in - 1) - 1;
}

/* Returns the first tap. */
static int find_taps(const struct cubic_axis *axis, int index, float weights[CUBIC_TAPS])
{
    int first = first_tap(axis, index);

    for (int tap = 0; tap < CUBIC_TAPS; tap++)
        weights[tap] = (float)cubic_weight(position(axis, index) - (first + tap), -0.75);
    return first;
}

struct cubic_span cubic_needs(const struct cubic_axis *axis, struct cubic_span outputs)
{
    int first = max_int(first_tap(axis, outputs.first), 0);
    int end = min_int(first_tap(axis, outputs.first + outputs.count - 1) + CUBIC_TAPS, axis->in);

    return (struct cubic_span){ first, end - first };
}

static size_t row_size(const struct cubic_resizer *resizer, int pixels)
{
    size_t floats = size_add(size_mul((size_t)pixels, resizer->channels), CUBIC_SLACK);

    return size_round_up(size_mul(floats, sizeof(float)), ALIGNMENT);
}

size_t cubic_table_size(const struct cubic_resizer *resizer)
{
    size_t entry_size = CUBIC_TAPS * sizeof(float) + sizeof(int);

    return size_round_up(size_mul((size_t)resizer->columns.count, entry_size), ALIGNMENT);
}

size_t cubic_scratch_size(const struct cubic_resizer *resizer)
{
    int source_pixels = cubic_needs(&resizer->horizontal, resizer->columns).count + 2 * MARGIN;
    size_t filtered = size_mul(row_size(resizer, resizer->columns.count), CUBIC_TAPS);

    return size_add(sizeof(struct scratch_head),
                    size_add(row_size(resizer, source_pixels), filtered));
}

void cubic_prepare(struct cubic_resizer *resizer, void *table)
{
    size_t count = (size_t)resizer->columns.count;
    float *weights = table;
    int *first = (int *)(weights + count * CUBIC_TAPS);

    resizer->source_columns = cubic_needs(&resizer->horizontal, resizer->columns);
    for (size_t i = 0; i < count; i++) {
        int column = resizer->columns.first + (int)i;

        first[i] = find_taps(&resizer->horizontal, column, weights + i * CUBIC_TAPS) + MARGIN -
                   resizer->source_columns.first;
    }
    resizer->taps = (struct cubic_taps){ first, weights, count };
}

void cubic_forget(const struct cubic_resizer *resizer, void *scratch)
{
    int pixels = resizer->source_columns.count + 2 * MARGIN;
    float *padded = (float *)((struct scratch_head *)scratch + 1);

    memset(scratch, 0, sizeof(struct scratch_head));
    /* Stray subnormals here would change no result, but would slow the kernel that reads them. */
    memset(padded + pixels * resizer->channels, 0, CUBIC_SLACK * sizeof(float));
}

static size_t source_pixel_size(const struct cubic_resizer *resizer)
{
    return resizer->channels * (resizer->reads_rgb_bytes ? 1 : sizeof(float));
}

/* `padded` has its pixels, and gets its margins here. Taps reach those only at an image's edge. */
static void filter_row(const struct cubic_resizer *resizer, float *dst, void *padded,
                       const void *upcoming)
{
    size_t size = source_pixel_size(resizer);
    char *first = (char *)padded + MARGIN * size;
    char *last = first + (size_t)(resizer->source_columns.count - 1) * size;

    for (size_t i = 1; i <= MARGIN; i++) {
        memcpy(first - i * size, first, size);
        memcpy(last + i * size, last, size);
    }
    if (resizer->reads_rgb_bytes)
        resizer->kernels->cubic_rgb(dst, padded, &resizer->taps, upcoming);
    else if (resizer->channels == 1)
        resizer->kernels->cubic_plane(dst, padded, &resizer->taps);
    else
        resizer->kernels->cubic_pixels(dst, padded, &resizer->taps, resizer->channels);
}

void cubic_row(const struct cubic_resizer *resizer, void *dst, int y, cubic_reader *read,
               const void *source, void *scratch)
{
    struct scratch_head *head = scratch;
    char *padded = (char *)(head + 1);
    char *filtered = padded + row_size(resizer, resizer->source_columns.count + 2 * MARGIN);
    size_t filtered_size = row_size(resizer, resizer->columns.count);
    const float *rows[CUBIC_TAPS];
    float weights[CUBIC_TAPS];
    int first = find_taps(&resizer->vertical, y, weights);

    for (int tap = 0; tap < CUBIC_TAPS; tap++) {
        int source_y = clamp_int(first + tap, 0, resizer->vertical.in - 1);
        int place = source_y % CUBIC_TAPS;
        float *row = (float *)(filtered + place * filtered_size);

        if (head->kept[place] != source_y + 1) {
            const void *upcoming =
                read(source, padded + MARGIN * source_pixel_size(resizer), source_y);

            filter_row(resizer, row, padded, upcoming);
            head->kept[place] = source_y + 1;
        }
        rows[tap] = row;
    }

    size_t count = resizer->taps.count * resizer->channels;

    if (resizer->writes_bytes)
        resizer->kernels->cubic_blend_u8(dst, rows, weights, count);
    else
        resizer->kernels->cubic_blend(dst, rows, weights, count);
}
