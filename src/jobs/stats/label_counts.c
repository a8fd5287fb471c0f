#include "jobs/stats/label_counts.h"

#include <string.h>

#include "kernels/rows.h"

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

enum imgpre_status label_counts_measure(struct buffer *counts, struct plan *plan)
{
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
