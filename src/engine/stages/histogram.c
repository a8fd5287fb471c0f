#include "engine/stages/histogram.h"

#include "base/parallel.h"

enum {
    /* Neighbours often share a level; a tally each spares them waiting for one another's store. */
    TALLIES = 8,
    /* Fewer pixels do not repay clearing and summing the tallies. */
    MIN_PIXELS_FOR_TALLIES = 2048,
    /* A thread's own counts must be small beside the pixels that it counts. */
    MIN_PIXELS_PER_BIN = 16,
};

struct tallies {
    /* The padding keeps equal levels from lying a multiple of 4096 bytes apart, which stalls. */
    uint32_t counts[TALLIES][256 + 16];
};

static inline void tally_row(struct tallies *tallies, const uint8_t *samples, size_t pixels,
                             size_t step)
{
    for (; pixels >= TALLIES; pixels -= TALLIES, samples += TALLIES * step) {
#pragma GCC unroll 8
        for (size_t i = 0; i < TALLIES; i++)
            tallies->counts[i][samples[i * step]]++;
    }
    for (size_t i = 0; i < pixels; i++)
        tallies->counts[i][samples[i * step]]++;
}

/* The view must hold fewer than 2^32 pixels. */
static void add_by_tallies(uint64_t *counts, const struct view *view, int channel)
{
    struct tallies tallies = { 0 };
    size_t pixels = (size_t)view->rect.width;

    for (int y = view->rect.y; y < rect_bottom(view->rect); y++) {
        const uint8_t *samples = (const uint8_t *)view_row(view, y) + channel;

        if (view->pixel_size == 1)
            tally_row(&tallies, samples, pixels, 1);
        else
            tally_row(&tallies, samples, pixels, view->pixel_size);
    }
    for (int i = 1; i < TALLIES; i++) {
        for (int level = 0; level < 256; level++)
            tallies.counts[0][level] += tallies.counts[i][level];
    }
    for (int level = 0; level < 256; level++)
        counts[level] += tallies.counts[0][level];
}

void histogram_add(uint64_t *counts, const struct view *view, enum sample_type type, int channel)
{
    struct rect rect = view->rect;
    size_t step = view->pixel_size / sample_size(type);

    if (type == SAMPLE_U8 && (int64_t)rect.width * rect.height >= MIN_PIXELS_FOR_TALLIES) {
        int most_rows = (1 << 30) / rect.width;

        for (int y = rect.y; y < rect_bottom(rect); y += most_rows) {
            int bottom = min_int(y + most_rows, rect_bottom(rect));
            struct view band = view_part(view, rect_rows(rect, y, bottom));

            add_by_tallies(counts, &band, channel);
        }
        return;
    }
    for (int y = rect.y; y < rect_bottom(rect); y++) {
        const void *row = view_row(view, y);

        for (size_t x = 0; x < (size_t)rect.width; x++)
            counts[histogram_bin(row, x * step + channel, type)]++;
    }
}

bool histogram_alloc(struct histogram *histogram, struct plan *plan, struct shape shape)
{
    int bins = histogram_bins(shape.type);
    size_t worthwhile = size_mul(shape.width, shape.height) / bins / MIN_PIXELS_PER_BIN;
    size_t parts = max_size(1, min_size(worthwhile, (size_t)plan->threads));

    *histogram = (struct histogram){
        .type = shape.type,
        .bins = bins,
        .parts = (int)parts,
        .counts = plan_alloc(plan, parts * bins, sizeof *histogram->counts),
    };
    return histogram->counts != NULL;
}

struct counting {
    const struct histogram *histogram;
    const struct view *view;
    int channel;
    int parts;
};

static void count_part(void *context, size_t part, int thread)
{
    const struct counting *counting = context;
    const struct histogram *histogram = counting->histogram;
    struct rect rect = counting->view->rect;
    int top = rect.y + (int)(part * rect.height / counting->parts);
    int bottom = rect.y + (int)((part + 1) * rect.height / counting->parts);
    struct view band = view_part(counting->view, rect_rows(rect, top, bottom));
    uint64_t *counts = histogram->counts + part * histogram->bins;

    (void)thread;
    memset(counts, 0, histogram->bins * sizeof *counts);
    histogram_add(counts, &band, histogram->type, counting->channel);
}

void histogram_count(const struct histogram *histogram, const struct view *view, int channel,
                     int threads)
{
    int parts = clamp_int(threads, 1, min_int(histogram->parts, view->rect.height));
    struct counting counting = { histogram, view, channel, parts };

    parallel_for(parts, (size_t)parts, count_part, &counting);
    for (size_t part = 1; part < (size_t)parts; part++) {
        for (int bin = 0; bin < histogram->bins; bin++)
            histogram->counts[bin] += histogram->counts[part * histogram->bins + bin];
    }
}
