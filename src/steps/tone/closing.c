/*
 * Two passes, dilation and then erosion, each separable.
 *
 * Down the image, van Herk's method takes three operations a row for any window: rows are cut into
 * blocks of the window's height, so a window is the tail of one block and the head of the next.
 * Across, where that method would not vectorise, the window doubles until it is wide enough.
 */
#include "steps/tone/closing.h"

#include <float.h>

#include "kernels/dsp.h"
#include "kernels/pixel_loops.h"

enum { DILATION, EROSION, PASSES };

struct pass {
    extreme_kernel *extreme;
    struct shape shape;
    struct extent radius;
    struct rect in, out; /* their columns */

    uint8_t *padded[2]; /* the output's columns and the radius on each side */
    uint8_t *head;      /* the extreme of the current block so far */
    uint8_t *slots;     /* the block so far, and after it the tails of the one before */
    size_t slot_size;

    int slot;     /* for the next row */
    int next_row; /* to come in; it may lie outside the image */
    int last_row; /* of the image, that came in; -1 if none */
};

struct closing {
    bool started;
    int next_row;
    struct pass passes[PASSES];
    uint8_t *result;
};

struct extent closing_reach(struct shape shape, int side)
{
    /* A window that already spans the image gains nothing by growing. */
    return (struct extent){ 2 * min_int(side / 2, shape.width - 1),
                            2 * min_int(side / 2, shape.height - 1) };
}

/* Claims room in the scratch, or only counts it if there is no scratch. */
static uint8_t *claim(uint8_t *scratch, size_t *used, size_t size)
{
    size_t offset = *used;

    *used = size_add(offset, size_round_up(size, ARENA_ALIGNMENT));
    return scratch ? scratch + offset : NULL;
}

/* Gives the size of the scratch. */
static size_t lay_out(struct closing *closing, const struct stage *stage, uint8_t *scratch)
{
    const struct tone_kernels *tone = &stage->dsp->tone;
    extreme_kernel *const *extremes =
        stage->in.type == SAMPLE_U8 ? tone->extreme_u8 : tone->extreme_f32;
    struct extent radius = { stage->radius.width / 2, stage->radius.height / 2 };
    size_t pixel_size = shape_pixel_size(stage->in);
    size_t used = size_round_up(sizeof *closing, ARENA_ALIGNMENT);
    struct rect out = stage->region;

    closing->result = claim(scratch, &used, size_mul(out.width, pixel_size));
    for (int i = EROSION; i >= DILATION; i--) {
        struct pass *pass = &closing->passes[i];
        struct rect padded = rect_grow(out, radius.width, 0);

        *pass = (struct pass){
            .extreme = extremes[i == DILATION ? EXTREME_MAX : EXTREME_MIN],
            .shape = stage->in,
            .radius = radius,
            .in = rect_clamp(padded, stage->in),
            .out = out,
            .slot_size = size_round_up(size_mul(out.width, pixel_size), ARENA_ALIGNMENT),
        };
        pass->padded[0] = claim(scratch, &used, size_mul(padded.width, pixel_size));
        pass->padded[1] = claim(scratch, &used, size_mul(padded.width, pixel_size));
        pass->head = claim(scratch, &used, pass->slot_size);
        pass->slots = claim(scratch, &used, size_mul(2 * radius.height + 1, pass->slot_size));
        out = pass->in;
    }
    return used;
}

size_t closing_scratch_size(const struct stage *stage)
{
    struct closing closing;

    return lay_out(&closing, stage, NULL);
}

static uint8_t *slot_at(const struct pass *pass, int slot)
{
    return pass->slots + (size_t)slot * pass->slot_size;
}

/* Where the pass takes its next input row. */
static uint8_t *pass_input(const struct pass *pass)
{
    int margin = pass->in.x - (pass->out.x - pass->radius.width);

    return pass->padded[0] + margin * shape_pixel_size(pass->shape);
}

static void repeat_pixel(uint8_t *dst, const uint8_t *pixel, size_t pixel_size, size_t size)
{
    if (size > 0)
        memcpy(dst, pixel, pixel_size);
    for (size_t done = pixel_size; done < size; done *= 2)
        memcpy(dst + done, dst, min_size(done, size - done));
}

static void filter_across(const struct pass *pass, uint8_t *dst)
{
    size_t pixel_size = shape_pixel_size(pass->shape);
    size_t channels = (size_t)pass->shape.channels;
    size_t side = 2 * (size_t)pass->radius.width + 1;
    size_t width = (size_t)pass->out.width + side - 1;
    uint8_t *first = pass_input(pass);
    uint8_t *end = first + pass->in.width * pixel_size;
    uint8_t *from = pass->padded[0];
    uint8_t *to = pass->padded[1];
    size_t window = 1;

    /* Repeating the edge adds no new value to any window. */
    repeat_pixel(from, first, pixel_size, (size_t)(first - from));
    repeat_pixel(end, end - pixel_size, pixel_size, width * pixel_size - (size_t)(end - from));
    for (; 2 * window < side; window *= 2) {
        uint8_t *spent = from;

        width -= window;
        pass->extreme(to, from, from + window * pixel_size, width * channels);
        from = to;
        to = spent;
    }
    pass->extreme(dst, from, from + (side - window) * pixel_size, pass->out.width * channels);
}

/* Takes in one row: the one at pass_input if it `is_new`, else the last one again. */
static void pass_take(struct pass *pass, bool is_new)
{
    size_t samples = (size_t)pass->out.width * pass->shape.channels;
    size_t size = samples * sample_size(pass->shape.type);
    int last_slot = 2 * pass->radius.height;
    uint8_t *row = slot_at(pass, pass->slot);

    if (is_new)
        filter_across(pass, row);
    else
        memcpy(row, slot_at(pass, pass->slot > 0 ? pass->slot - 1 : last_slot), size);
    if (pass->slot == 0)
        memcpy(pass->head, row, size);
    else
        pass->extreme(pass->head, pass->head, row, samples);
    if (pass->slot == last_slot) {
        for (int i = last_slot - 1; i >= 0; i--)
            pass->extreme(slot_at(pass, i), slot_at(pass, i), slot_at(pass, i + 1), samples);
    }
    pass->slot = pass->slot == last_slot ? 0 : pass->slot + 1;
}

static void read_source(const struct pass *pass, const struct view *src, int y)
{
    const void *row = view_at(src, pass->in.x, y);
    size_t samples = (size_t)pass->in.width * pass->shape.channels;
    void *input = pass_input(pass);

    if (pass->shape.type == SAMPLE_U8) {
        memcpy(input, row, samples);
        return;
    }
    /* With NaN about, a result would depend on the order of the comparisons. */
    for (size_t i = 0; i < samples; i++)
        ((float *)input)[i] = clamp_level(((const float *)row)[i], FLT_MAX);
}

static void pass_row(struct closing *closing, int index, uint8_t *dst, const struct view *src,
                     int y)
{
    struct pass *pass = &closing->passes[index];

    for (; pass->next_row <= y + pass->radius.height; pass->next_row++) {
        int row = clamp_int(pass->next_row, 0, pass->shape.height - 1);
        bool is_new = row != pass->last_row;

        if (is_new && index == DILATION)
            read_source(pass, src, row);
        else if (is_new)
            pass_row(closing, DILATION, pass_input(pass), src, row);
        pass_take(pass, is_new);
        pass->last_row = row;
    }
    pass->extreme(dst, pass->head, slot_at(pass, pass->slot),
                  (size_t)pass->out.width * pass->shape.channels);
}

static void start_at(struct closing *closing, const struct stage *stage, int y)
{
    lay_out(closing, stage, (uint8_t *)closing);
    for (int i = EROSION; i >= DILATION; i--) {
        struct pass *pass = &closing->passes[i];

        pass->next_row = y - pass->radius.height;
        pass->last_row = -1;
        y = max_int(pass->next_row, 0);
    }
    closing->started = true;
}

const void *closing_row(const struct stage *stage, const struct view *src, int y, void *scratch)
{
    struct closing *closing = scratch;

    if (!closing->started || closing->next_row != y)
        start_at(closing, stage, y);
    pass_row(closing, EROSION, closing->result, src, y);
    closing->next_row = y + 1;
    return closing->result;
}
