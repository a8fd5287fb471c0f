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

bool row_cache_alloc(struct row_cache *cache, struct plan *plan, struct rect region,
                     size_t pixel_size, int capacity)
{
    cache->capacity = min_int(capacity, region.height);
    if (plan->status == IMGPRE_OK)
        plan->status =
            check_image_size(region.width, cache->capacity, plan->options->max_pixels, plan->error);

    /* libjpeg-turbo writes aligned rows past the cache, and the next stage would wait for them. */
    size_t misalignment = cache->reader ? sizeof(float) : 0;
    size_t stride = view_stride(region.width, pixel_size);
    uint8_t *room =
        plan_alloc(plan, 1, size_add(size_mul((size_t)cache->capacity, stride), misalignment));

    if (!room)
        return false;
    cache->memory = room + misalignment;
    cache->held = (struct view){ cache->memory, (ptrdiff_t)stride, pixel_size,
                                 rect_rows(region, region.y, region.y) };
    return true;
}

/* `demand` is the most rows that the cache's consumer asks for at once. */
static bool init_stage_cache(struct row_cache *cache, const struct segment *segment, int demand)
{
    const struct stage *stage = cache->stage;

    cache->scratch = plan_alloc(segment->plan, 1, stage->scratch_size);
    if (!cache->scratch)
        return false;
    memset(cache->scratch, 0, stage->scratch_size);
    return demand == 0 ||
           row_cache_alloc(cache, segment->plan, stage->region, shape_pixel_size(stage->out),
                           demand + stage->min_strip_rows);
}

static struct row_cache *new_cache(const struct segment *segment, const struct stage *stage)
{
    const struct view *supply = &segment->supply.pixels;
    struct row_cache *cache = plan_alloc(segment->plan, 1, sizeof *cache);
    int rows = segment->plan->strip_rows;

    if (rows == 0)
        rows = stage ? stage_strip_rows(stage) : rows_in_strip(supply->rect, supply->pixel_size);
    if (cache)
        *cache = (struct row_cache){ .stage = stage, .strip_rows = rows };
    return cache;
}

bool lane_init(struct lane *lane, const struct segment *segment, bool buffer_result)
{
    struct row_cache *cache = new_cache(segment, segment->last);

    if (!cache)
        return false;
    lane->last = cache;

    int demand = buffer_result ? max_int(cache->strip_rows, segment->result_rows) : 0;

    while (cache->stage) {
        const struct stage *stage = cache->stage;

        cache->input = new_cache(segment, stage == segment->first ? NULL : stage->previous);
        if (!cache->input || !init_stage_cache(cache, segment, demand))
            return false;
        /* The extra half makes it rare that rows must be moved back to the top. */
        demand = most_rows_needed(stage, cache->strip_rows);
        demand += demand / 2;
        cache = cache->input;
    }

    const struct view *supply = &segment->supply.pixels;

    lane->source = cache;
    cache->reader = segment->supply.reader;
    cache->held = *supply;
    return !cache->reader || row_cache_alloc(cache, segment->plan, supply->rect, supply->pixel_size,
                                             max_int(demand, cache->strip_rows));
}

void lane_aim(const struct lane *lane, struct rect rows)
{
    for (struct row_cache *cache = lane->last; cache->stage; cache = cache->input) {
        cache->limit = rect_bottom(rows);
        rows = stage_needs(cache->stage, rows);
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

enum imgpre_status row_cache_make(struct row_cache *cache, const struct view *dst)
{
    const struct stage *stage = cache->stage;
    int bottom = rect_bottom(dst->rect);

    if (cache->reader)
        return cache->reader->format->reading->read(cache->reader, dst);
    if (!stage) {
        view_copy(dst, &cache->held);
        return IMGPRE_OK;
    }

    for (int top = dst->rect.y; top < bottom; top += cache->strip_rows) {
        struct rect rows = rect_rows(dst->rect, top, min_int(top + cache->strip_rows, bottom));
        struct view strip = view_part(dst, rows);

        if (cache->input->memory)
            TRY(row_cache_fill(cache->input, stage_needs(stage, rows)));
        stage->run(stage, &strip, &cache->input->held, cache->scratch);
    }
    return IMGPRE_OK;
}

void row_cache_move(struct row_cache *cache, uint8_t *memory, int top)
{
    struct view *held = &cache->held;
    int bottom = rect_bottom(held->rect);

    top = clamp_int(top, held->rect.y, bottom);
    memmove(memory, view_row(held, top), (size_t)(bottom - top) * (size_t)held->stride);
    held->data = cache->memory = memory;
    held->rect = rect_rows(held->rect, top, bottom);
}

enum imgpre_status row_cache_fill(struct row_cache *cache, struct rect wanted)
{
    struct view *held = &cache->held;

    /* A stage can start anywhere; a reader must deliver the rows in between. */
    if (cache->stage && wanted.y > rect_bottom(held->rect))
        held->rect = rect_rows(held->rect, wanted.y, wanted.y);

    while (rect_bottom(held->rect) < rect_bottom(wanted)) {
        int next = rect_bottom(held->rect);
        int count = rect_bottom(wanted) - next;

        if (next < wanted.y)
            count = min_int(wanted.y - next, min_int(cache->strip_rows, cache->capacity));
        else if (cache->stage)
            count = max_int(count, min_int(cache->stage->min_strip_rows, cache->limit - next));
        /* Moving nothing is free, and keeps the same memory hot. */
        if (next <= wanted.y || held->rect.height + count > cache->capacity)
            row_cache_move(cache, cache->memory, wanted.y);
        held->rect.height += count;

        struct view fresh = view_part(held, rect_rows(held->rect, next, next + count));

        TRY(row_cache_make(cache, &fresh));
    }
    return IMGPRE_OK;
}

enum imgpre_status row_cache_drain(struct row_cache *cache, struct rect delivered)
{
    const struct image_reading *reading = cache->reader->format->reading;
    int end = rect_bottom(delivered);

    TRY(row_cache_fill(cache, rect_rows(delivered, end, end)));
    return reading->finish ? reading->finish(cache->reader) : IMGPRE_OK;
}
