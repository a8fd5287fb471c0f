#include "jobs/stats/label_counts.h"

#include <string.h>

#include "engine/stages/labels.h"
#include "kernels/rows.h"

enum { MOST_WIDE_LABELS = 65536 };

void label_counts_add(struct buffer *counts, struct label_count more)
{
    struct label_count *entries = counts->data;
    size_t size = label_counts_size(counts);
    size_t place = 0;

    for (size_t end = size; place < end;) {
        size_t middle = place + (end - place) / 2;

        if (entries[middle].label < more.label)
            place = middle + 1;
        else
            end = middle;
    }
    if (place < size && entries[place].label == more.label) {
        entries[place].images += more.images;
        entries[place].pixels += more.pixels;
    } else if (buffer_extend(counts, sizeof more)) {
        entries = counts->data;
        memmove(entries + place + 1, entries + place, (size - place) * sizeof more);
        entries[place] = more;
    }
}

static ALWAYS_INLINE unsigned label_at(const void *row, int x, size_t size)
{
    return size == 1 ? ((const uint8_t *)row)[x] : ((const uint16_t *)row)[x];
}

/* Masks are long runs of one label, whose counter would otherwise wait on itself at each pixel. */
static ALWAYS_INLINE void count_runs(uint64_t *pixels, const void *row, int width, size_t size)
{
    for (int x = 0; x < width;) {
        unsigned label = label_at(row, x, size);
        int start = x;

        while (x < width && label_at(row, x, size) == label)
            x++;
        pixels[label] += (uint64_t)(x - start);
    }
}

static enum imgpre_status put(void *pixels, const struct view *rows, struct imgpre_error *error)
{
    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        if (rows->pixel_size == 1)
            count_runs(pixels, view_row(rows, y), rows->rect.width, 1);
        else
            count_runs(pixels, view_row(rows, y), rows->rect.width, 2);
    }
    return IMGPRE_OK;
}

/* Labels that come as floats are too many for a table of them all. */
static enum imgpre_status put_wide(void *counts, const struct view *rows,
                                   struct imgpre_error *error)
{
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const float *row = view_row(rows, y);

        for (int x = 0, start = 0; x < rows->rect.width; start = x) {
            while (x < rows->rect.width && row[x] == row[start])
                x++;
            label_counts_add(counts,
                             (struct label_count){ (int64_t)row[start], 0, (uint64_t)(x - start) });
        }
        if (label_counts_size(counts) > MOST_WIDE_LABELS)
            return fail(error, IMGPRE_ERR_LIMIT, "it is past the limit of %d different labels",
                        MOST_WIDE_LABELS);
    }
    return buffer_status(counts, error);
}

static enum imgpre_status measure_wide(struct buffer *counts, struct plan *plan)
{
    if (!plan_check_labels(plan))
        return plan->status;
    TRY(engine_run(plan, &(struct target){ .put = put_wide, .context = counts }));
    for (size_t i = 0; i < label_counts_size(counts); i++)
        ((struct label_count *)counts->data)[i].images = 1;
    return IMGPRE_OK;
}

enum imgpre_status label_counts_measure(struct buffer *counts, struct plan *plan)
{
    if (plan->shape.type == SAMPLE_F32)
        return measure_wide(counts, plan);

    size_t labels = (size_t)sample_max(plan->shape.type) + 1;
    uint64_t *pixels = arena_zalloc(plan->arena, labels, sizeof *pixels);

    if (!pixels)
        return fail_memory(plan->error);
    TRY(engine_run(plan, &(struct target){ .put = put, .context = pixels }));
    for (size_t label = 0; label < labels; label++) {
        if (pixels[label])
            label_counts_add(counts, (struct label_count){ (int64_t)label, 1, pixels[label] });
    }
    return buffer_status(counts, plan->error);
}
