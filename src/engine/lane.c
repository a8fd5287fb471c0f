#include "engine/lane.h"

#include <string.h>

enum {
    STRIP_BYTES = 64 << 10,
    SHORTEST_STRIP = 8,     /* some kernels work on several rows at once */
    FEWEST_INPUT_ROWS = 32, /* that a strip of a shrinking stage may ask for */
};

static int rows_in_strip(struct rect region, size_t pixel_size)
{
    size_t rows = STRIP_BYTES / ((size_t)region.width * pixel_size);

    return max_int((int)rows / SHORTEST_STRIP, 1) * SHORTEST_STRIP;
}

static int stage_strip_rows(const struct stage *stage)
{
    int rows = rows_in_strip(stage->region, shape_pixel_size(stage->out));
    struct rect input = stage_needs(stage, stage->region);

    if (stage->access != ACCESS_WHOLE) {
        int input_rows = rows_in_strip(input, shape_pixel_size(stage->in));
        int64_t share =
            (int64_t)max_int(input_rows, FEWEST_INPUT_ROWS) * stage->region.height / input.height;

        if (share < rows)
            rows = max_int((int)share, 1);
    }
    return max_int(rows, stage->min_strip_rows);
}

/* The most input rows that any strip needs: each lies within two neighbouring aligned ones. */
static int most_rows_needed(const struct stage *stage, int strip_rows)
{
    int bottom = rect_bottom(stage->region);
    int most = 0;

    for (int top = stage->region.y; top < bottom; top += strip_rows) {
        struct rect pair = rect_rows(stage->region, top, min_int(top + 2 * strip_rows, bottom));

        most = max_int(most, stage_needs(stage, pair).height);
    }
    return most;
}

bool window_alloc(struct window *window, struct plan *plan, struct rect region, size_t pixel_size,
                  int capacity)
{
    window->capacity = min_int(capacity, region.height);
    if (plan->status == IMGPRE_OK)
        plan->status = check_image_size(region.width, window->capacity, plan->options->max_pixels,
                                        plan->error);

    /* libjpeg-turbo writes aligned rows past the cache, and the next stage would wait for them. */
    size_t misalignment = window->reader ? sizeof(float) : 0;
    size_t stride = view_stride(region.width, pixel_size);
    uint8_t *room =
        plan_alloc(plan, 1, size_add(size_mul((size_t)window->capacity, stride), misalignment));

    if (!room)
        return false;
    window->memory = room + misalignment;
    window->held = (struct view){ window->memory, (ptrdiff_t)stride, pixel_size,
                                  rect_rows(region, region.y, region.y) };
    return true;
}

/* `demand` is the most rows that the window's consumer asks for at once. */
static bool init_stage_window(struct window *window, const struct segment *segment, int demand)
{
    const struct stage *stage = window->stage;

    window->scratch = plan_alloc(segment->plan, 1, stage->scratch_size);
    if (!window->scratch)
        return false;
    memset(window->scratch, 0, stage->scratch_size);
    return demand == 0 ||
           window_alloc(window, segment->plan, stage->region, shape_pixel_size(stage->out),
                        demand + stage->min_strip_rows);
}

static struct window *new_window(const struct segment *segment, const struct stage *stage)
{
    const struct view *supply = &segment->supply.pixels;
    struct window *window = plan_alloc(segment->plan, 1, sizeof *window);
    int rows = segment->strip_rows;

    if (rows == 0)
        rows = stage ? stage_strip_rows(stage) : rows_in_strip(supply->rect, supply->pixel_size);
    if (window)
        *window = (struct window){ .stage = stage, .strip_rows = rows };
    return window;
}

bool lane_init(struct lane *lane, const struct segment *segment, bool buffer_result)
{
    struct window *window = new_window(segment, segment->last);

    if (!window)
        return false;
    lane->last = window;

    int demand = buffer_result ? window->strip_rows : 0;

    while (window->stage) {
        const struct stage *stage = window->stage;

        window->input = new_window(segment, stage == segment->first ? NULL : stage->previous);
        if (!window->input || !init_stage_window(window, segment, demand))
            return false;
        /* The extra half makes it rare that rows must be moved back to the top. */
        demand = most_rows_needed(stage, window->strip_rows);
        demand += demand / 2;
        window = window->input;
    }

    const struct view *supply = &segment->supply.pixels;

    lane->source = window;
    window->reader = segment->supply.reader;
    window->held = *supply;
    return !window->reader || window_alloc(window, segment->plan, supply->rect, supply->pixel_size,
                                           max_int(demand, window->strip_rows));
}

void lane_aim(const struct lane *lane, struct rect rows)
{
    for (struct window *window = lane->last; window->stage; window = window->input) {
        window->limit = rect_bottom(rows);
        rows = stage_needs(window->stage, rows);
    }
}

struct rect segment_needs(const struct segment *segment, struct rect rows)
{
    for (const struct stage *stage = segment->last; stage; stage = stage->previous) {
        rows = stage_needs(stage, rows);
        if (stage == segment->first)
            break;
    }
    return rows;
}

enum imgpre_status window_make(struct window *window, const struct view *dst)
{
    const struct stage *stage = window->stage;
    int bottom = rect_bottom(dst->rect);

    if (window->reader)
        return window->reader->format->reading->read(window->reader, dst);
    if (!stage) {
        view_copy(dst, &window->held);
        return IMGPRE_OK;
    }

    for (int top = dst->rect.y; top < bottom; top += window->strip_rows) {
        struct rect rows = rect_rows(dst->rect, top, min_int(top + window->strip_rows, bottom));
        struct view strip = view_part(dst, rows);

        if (window->input->memory)
            TRY(window_fill(window->input, stage_needs(stage, rows)));
        stage->run(stage, &strip, &window->input->held, window->scratch);
    }
    return IMGPRE_OK;
}

void window_move(struct window *window, uint8_t *memory, int top)
{
    struct view *held = &window->held;
    int bottom = rect_bottom(held->rect);

    top = clamp_int(top, held->rect.y, bottom);
    memmove(memory, view_row(held, top), (size_t)(bottom - top) * (size_t)held->stride);
    held->data = window->memory = memory;
    held->rect = rect_rows(held->rect, top, bottom);
}

enum imgpre_status window_fill(struct window *window, struct rect wanted)
{
    struct view *held = &window->held;

    /* A stage can start anywhere; a reader must deliver the rows in between. */
    if (window->stage && wanted.y > rect_bottom(held->rect))
        held->rect = rect_rows(held->rect, wanted.y, wanted.y);

    while (rect_bottom(held->rect) < rect_bottom(wanted)) {
        int next = rect_bottom(held->rect);
        int count = rect_bottom(wanted) - next;

        if (next < wanted.y)
            count = min_int(wanted.y - next, min_int(window->strip_rows, window->capacity));
        else if (window->stage)
            count = max_int(count, min_int(window->stage->min_strip_rows, window->limit - next));
        /* Moving nothing is free, and keeps the same memory hot. */
        if (next <= wanted.y || held->rect.height + count > window->capacity)
            window_move(window, window->memory, wanted.y);
        held->rect.height += count;

        struct view fresh = view_part(held, rect_rows(held->rect, next, next + count));

        TRY(window_make(window, &fresh));
    }
    return IMGPRE_OK;
}

enum imgpre_status window_drain(struct window *window, struct rect delivered)
{
    const struct image_reading *reading = window->reader->format->reading;
    int end = rect_bottom(delivered);

    TRY(window_fill(window, rect_rows(delivered, end, end)));
    return reading->finish ? reading->finish(window->reader) : IMGPRE_OK;
}
