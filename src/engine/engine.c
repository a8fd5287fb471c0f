#include "engine/engine.h"

#include "engine/bands.h"

/* Below this many pixels, waking threads costs more than they save. */
enum { SMALLEST_SPLIT = 1 << 18 };

/* Regions go backward, so that a crop spares every stage before it. Returns the source's. */
static struct rect assign_regions(struct plan *plan)
{
    struct rect region = shape_rect(plan->shape);

    for (struct stage *stage = plan->last; stage; stage = stage->previous) {
        stage->region = region;
        plan_check_pixels(plan, region.width, region.height);
        region = stage_needs(stage, region);
    }
    return region;
}

static enum imgpre_status finish_source(const struct segment *segment, const struct lane *lane)
{
    struct row_cache *source = lane->source;

    return source && source->reader ? row_cache_drain(source, segment->supply.pixels.rect)
                                    : IMGPRE_OK;
}

static enum imgpre_status run_in_strips(const struct segment *segment, const struct target *target)
{
    struct rect region = segment->region;
    struct lane lane;

    if (!lane_init(&lane, segment, !target->pixels.data))
        return segment->plan->status;
    lane_aim(&lane, region);

    if (target->pixels.data) {
        TRY(row_cache_make(lane.last, &target->pixels));
        /* A reader that wrote straight into the target has no rows left. */
        if (!segment->last)
            lane.source->held.rect.y = rect_bottom(region);
    }
    for (int top = region.y; target->put && top < rect_bottom(region);) {
        int bottom = min_int(top + lane.last->strip_rows, rect_bottom(region));
        struct rect rows = rect_rows(region, top, bottom);

        TRY(row_cache_fill(lane.last, rows));

        struct view strip = view_part(&lane.last->held, rows);

        TRY(target->put(target->context, &strip, segment->plan->error));
        top = bottom;
    }
    return finish_source(segment, &lane);
}

static bool is_large(struct rect rect)
{
    return (int64_t)rect.width * rect.height >= SMALLEST_SPLIT;
}

static bool is_worth_splitting(const struct segment *segment)
{
    return segment->plan->threads > 1 && (segment->plan->strip_rows || is_large(segment->region) ||
                                          is_large(segment->supply.pixels.rect));
}

/*
 * A row of a thumbnail spans so many of the source that a few bands would hold most of it. Between
 * the two passes of such a resize the image is narrow, and cheap to keep whole.
 */
static bool must_end_before(const struct segment *segment, const struct stage *next)
{
    if (next->access != ACCESS_WINDOW)
        return next->access == ACCESS_WHOLE;
    return segment->supply.reader && is_worth_splitting(segment) &&
           segment_is_smaller_than_bands(segment, next);
}

static void analyse(const struct segment *segment)
{
    const struct stage *first = segment->first;

    if (first && first->analyse)
        first->analyse(first, &segment->supply.pixels, segment->plan->threads);
}

static enum imgpre_status run_segment(const struct segment *segment, const struct target *target)
{
    bool has_two_jobs = segment->first || (segment->supply.reader && target->put);

    analyse(segment);
    if (has_two_jobs && is_worth_splitting(segment))
        return segment_run_in_bands(segment, target);
    return run_in_strips(segment, target);
}

/* Ends `segment` in memory, and makes that the supply of the next. */
static enum imgpre_status buffer_segment(struct segment *segment)
{
    struct target buffer = { 0 };

    if (!segment->first && !segment->supply.reader)
        return IMGPRE_OK;
    if (!plan_alloc_view(segment->plan, &buffer.pixels, segment->region, segment->pixel_size))
        return segment->plan->status;
    TRY(run_segment(segment, &buffer));
    segment->supply = (struct supply){ .pixels = buffer.pixels };
    segment->first = segment->last = NULL;
    return IMGPRE_OK;
}

static enum imgpre_status reach_last_segment(struct plan *plan, struct segment *segment);

static enum imgpre_status start_sharing(struct shared_rows *shared)
{
    struct segment *segment = &shared->segment;

    TRY(reach_last_segment(shared->plan, segment));
    segment->result_rows = shared->most_rows;
    analyse(segment);
    if (!lane_init(&shared->lane, segment, true))
        return shared->plan->status;
    lane_aim(&shared->lane, segment->region);
    return IMGPRE_OK;
}

static enum imgpre_status take_cutout(struct supply *supply)
{
    struct shared_rows *shared = supply->shared;

    if (!shared->lane.last)
        TRY(start_sharing(shared));
    TRY(row_cache_fill(shared->lane.last, supply->cutout));

    struct view cutout = view_part(&shared->lane.last->held, supply->cutout);

    supply->pixels.data = cutout.data;
    supply->pixels.stride = cutout.stride;
    return IMGPRE_OK;
}

/* Runs whatever must be whole in memory, and leaves the stages that can stream to the end. */
static enum imgpre_status reach_last_segment(struct plan *plan, struct segment *segment)
{
    struct supply supply = plan->supply;

    TRY(plan->status);

    struct rect wanted = assign_regions(plan);

    for (struct stage *stage = plan->first; stage; stage = stage->next) {
        if (stage->prepare && plan->status == IMGPRE_OK)
            stage->prepare(stage, plan);
    }
    TRY(plan->status);
    if (supply.shared)
        TRY(take_cutout(&supply));
    if (supply.reader) {
        supply.reader->threads =
            plan->strip_rows || is_large(supply.pixels.rect) ? plan->threads : 1;
        supply.pixels.rect = wanted;
        TRY(supply.reader->format->reading->start(supply.reader, &supply.pixels.rect));
    }

    *segment = (struct segment){ .plan = plan,
                                 .supply = supply,
                                 .region = supply.pixels.rect,
                                 .pixel_size = supply.pixels.pixel_size };
    for (const struct stage *stage = plan->first; stage; stage = stage->next) {
        if (must_end_before(segment, stage))
            TRY(buffer_segment(segment));
        if (!segment->first)
            segment->first = stage;
        segment->last = stage;
        segment->region = stage->region;
        segment->pixel_size = shape_pixel_size(stage->out);
    }
    return IMGPRE_OK;
}

enum imgpre_status engine_run(struct plan *plan, const struct target *target)
{
    struct segment segment;

    TRY(reach_last_segment(plan, &segment));
    return run_segment(&segment, target);
}

const struct view *engine_run_so_far(struct plan *plan)
{
    struct target whole = { 0 };
    bool is_in_memory = !plan->supply.reader && !plan->supply.shared;

    if (plan->status != IMGPRE_OK || (is_in_memory && !plan->supply.pixels.data))
        return NULL;
    if (is_in_memory && !plan->first)
        return &plan->supply.pixels;
    if (!plan_alloc_view(plan, &whole.pixels, shape_rect(plan->shape),
                         shape_pixel_size(plan->shape)))
        return NULL;
    plan->status = engine_run(plan, &whole);
    plan->supply = (struct supply){ .pixels = whole.pixels };
    plan->first = plan->last = NULL;
    plan->may_reduce = false;
    return plan->status == IMGPRE_OK ? &plan->supply.pixels : NULL;
}

enum imgpre_status shared_rows_finish(struct shared_rows *shared)
{
    return finish_source(&shared->segment, &shared->lane);
}
