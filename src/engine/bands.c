/*
 * One image on several threads. The result is cut into bands, and each band into slices. In each
 * round one task encodes the band before, one decodes the band after, and the rest make this band's
 * slices. Source and result each have two buffers, so no task waits for another within a round.
 * A reader that can use all the threads decodes between the rounds instead.
 */
#include "engine/bands.h"

#include <math.h>

#include "base/parallel.h"

enum {
    BUFFERS = 2,
    SLICE_BYTES = 256 << 10,
    SLICES_PER_THREAD = 2,
    HALOS_PER_SLICE = 2, /* each slice makes the rows around it again, so it must be taller */
    SMALL_RESULT = 4,    /* has this many times fewer pixels than its source */
};

enum { TASK_ENCODE, TASK_DECODE, TASK_FIRST_SLICE };

struct bands {
    const struct segment *segment;
    const struct target *target;
    int slice_rows, band_rows, count;
    struct lane *lanes; /* one a thread */

    struct row_cache decoded;
    uint8_t *decoded_memory[BUFFERS];
    struct view results[BUFFERS];

    bool decodes_between_rounds;
    int current;
    struct view source; /* of the current band */
    enum imgpre_status decode_status, encode_status;
    struct imgpre_error encode_error;
};

static struct rect band_rect(const struct bands *bands, int band)
{
    struct rect region = bands->segment->region;
    int top = region.y + band * bands->band_rows;

    return rect_rows(region, top, min_int(top + bands->band_rows, rect_bottom(region)));
}

static struct view band_result(const struct bands *bands, int band)
{
    if (bands->target->pixels.data)
        return view_part(&bands->target->pixels, band_rect(bands, band));

    struct view result = bands->results[band % BUFFERS];

    result.rect = band_rect(bands, band);
    return result;
}

static int choose_slice_rows(const struct segment *segment)
{
    struct rect region = segment->region;
    struct rect source = segment_needs(segment, region);
    int middle = region.y + region.height / 2;
    double shrink = (double)source.height / region.height;
    double row_size = (double)region.width * (double)segment->pixel_size;
    double halo = 0;

    if (segment->supply.reader)
        row_size = fmax(row_size, shrink * segment->supply.pixels.rect.width *
                                      (double)segment->supply.pixels.pixel_size);
    if (segment->first && segment->first->access != ACCESS_WHOLE)
        halo = segment_needs(segment, rect_rows(region, middle, middle + 1)).height / shrink;

    double rows = fmax(SLICE_BYTES / row_size, HALOS_PER_SLICE * halo);

    for (const struct stage *stage = segment->first; stage; stage = stage->next) {
        rows = fmax(rows, (double)stage->min_strip_rows * region.height / stage->region.height);
        if (stage == segment->last)
            break;
    }
    return (int)ceil(fmin(rows, divide_up(region.height, segment->plan->threads)));
}

bool segment_is_smaller_than_bands(const struct segment *segment, const struct stage *next)
{
    const struct view *supply = &segment->supply.pixels;
    int middle = next->region.y + next->region.height / 2;
    struct rect halo = stage_needs(next, rect_rows(next->region, middle, middle + 1));
    double band_rows = (double)segment_needs(segment, halo).height * HALOS_PER_SLICE *
                       SLICES_PER_THREAD * segment->plan->threads;
    double decoded_rows = fmin(BUFFERS * band_rows, supply->rect.height);

    return (double)segment->region.width * segment->region.height * (double)segment->pixel_size <
           decoded_rows * supply->rect.width * (double)supply->pixel_size;
}

static void choose_bands(struct bands *bands)
{
    const struct segment *segment = bands->segment;
    bool has_serial_work = segment->supply.reader || bands->target->put;

    bands->slice_rows =
        segment->plan->strip_rows ? segment->plan->strip_rows : choose_slice_rows(segment);

    /* Slices are alike, so only a task beside them needs more than one each to even out. */
    bool is_even = bands->decodes_between_rounds && !bands->target->put;
    int64_t rows =
        (int64_t)bands->slice_rows * (is_even ? 1 : SLICES_PER_THREAD) * segment->plan->threads;

    bands->band_rows =
        has_serial_work && rows < segment->region.height ? (int)rows : segment->region.height;
    bands->count = divide_up(segment->region.height, bands->band_rows);
}

static bool alloc_decoded(struct bands *bands)
{
    const struct segment *segment = bands->segment;
    const struct view *supply = &segment->supply.pixels;
    int rows = 1;

    for (int band = 0; band < bands->count; band++)
        rows = max_int(rows, segment_needs(segment, band_rect(bands, band)).height);
    bands->decoded = (struct row_cache){ .reader = segment->supply.reader, .strip_rows = rows };
    for (int i = 0; i < BUFFERS; i++) {
        bool needs_own = i == 0 || !bands->decodes_between_rounds;

        if (needs_own && !row_cache_alloc(&bands->decoded, segment->plan, supply->rect,
                                          supply->pixel_size, rows))
            return false;
        bands->decoded_memory[i] = bands->decoded.memory;
    }
    return true;
}

static bool alloc_bands(struct bands *bands)
{
    struct segment from_memory = *bands->segment;
    struct plan *plan = from_memory.plan;

    from_memory.supply.reader = NULL;
    bands->lanes = plan_alloc(plan, (size_t)plan->threads, sizeof *bands->lanes);
    if (!bands->lanes)
        return false;
    for (int thread = 0; thread < plan->threads; thread++) {
        if (!lane_init(&bands->lanes[thread], &from_memory, false))
            return false;
    }
    for (int i = 0; i < BUFFERS && bands->target->put; i++) {
        if (!plan_alloc_view(plan, &bands->results[i], band_rect(bands, 0), from_memory.pixel_size))
            return false;
    }
    return !bands->segment->supply.reader || alloc_decoded(bands);
}

static void decode_band(struct bands *bands, int band)
{
    struct rect wanted = segment_needs(bands->segment, band_rect(bands, band));

    row_cache_move(&bands->decoded, bands->decoded_memory[band % BUFFERS], wanted.y);
    bands->decode_status = row_cache_fill(&bands->decoded, wanted);
}

static void encode_band(struct bands *bands, int band)
{
    struct view result = band_result(bands, band);

    bands->encode_status =
        bands->target->put(bands->target->context, &result, &bands->encode_error);
}

static void decode_next_band(struct bands *bands)
{
    if (bands->decoded.reader && bands->current + 1 < bands->count)
        decode_band(bands, bands->current + 1);
}

static void make_slice(const struct bands *bands, int slice, const struct lane *lane)
{
    struct view band = band_result(bands, bands->current);
    int top = band.rect.y + slice * bands->slice_rows;
    int bottom = min_int(top + bands->slice_rows, rect_bottom(band.rect));
    struct view rows = view_part(&band, rect_rows(band.rect, top, bottom));

    lane->source->held = bands->source;
    lane_aim(lane, rows.rect);
    row_cache_make(lane->last, &rows); /* cannot fail: the lane has no reader */
}

static void run_task(void *context, size_t task, int thread)
{
    struct bands *bands = context;

    if (task >= TASK_FIRST_SLICE)
        make_slice(bands, (int)task - TASK_FIRST_SLICE, &bands->lanes[thread]);
    else if (task == TASK_ENCODE && bands->target->put && bands->current > 0)
        encode_band(bands, bands->current - 1);
    else if (task == TASK_DECODE && !bands->decodes_between_rounds)
        decode_next_band(bands);
}

/* An encoder has one thread. If it has much to do, the others must have work beside it. */
static void choose_decoding(struct bands *bands, struct reader *reader)
{
    struct rect source = bands->segment->supply.pixels.rect;
    struct rect result = bands->segment->region;
    bool encodes_much = bands->target->put && (int64_t)result.width * result.height * SMALL_RESULT >
                                                  (int64_t)source.width * source.height;

    bands->decodes_between_rounds = reader->uses_threads && !encodes_much;
    if (!bands->decodes_between_rounds)
        reader->threads = 1;
}

enum imgpre_status segment_run_in_bands(const struct segment *segment, const struct target *target)
{
    struct bands bands = { .segment = segment, .target = target };
    struct reader *reader = segment->supply.reader;

    if (reader)
        choose_decoding(&bands, reader);
    choose_bands(&bands);
    if (!alloc_bands(&bands))
        return segment->plan->status;
    if (reader)
        decode_band(&bands, 0);

    while (bands.current < bands.count && !bands.decode_status && !bands.encode_status) {
        int slices = divide_up(band_rect(&bands, bands.current).height, bands.slice_rows);

        bands.source = reader ? bands.decoded.held : segment->supply.pixels;
        parallel_for(segment->plan->threads, TASK_FIRST_SLICE + (size_t)slices, run_task, &bands);
        if (bands.decodes_between_rounds)
            decode_next_band(&bands);
        bands.current++;
    }
    if (target->put && !bands.decode_status && !bands.encode_status)
        encode_band(&bands, bands.count - 1);

    if (bands.encode_status != IMGPRE_OK)
        return fail(segment->plan->error, bands.encode_status, "%s", bands.encode_error.message);
    TRY(bands.decode_status);
    return reader ? row_cache_drain(&bands.decoded, segment->supply.pixels.rect) : IMGPRE_OK;
}
