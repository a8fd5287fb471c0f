/* The median of a square window. */
#include <string.h>

#include "engine/stages/window.h"
#include "kernels/dsp.h"
#include "steps/filter/median_ranks.h"
#include "steps/filter/smoothing.h"
#include "steps/step.h"

/* Rows that a network walks down before it moves right; their cache lines must last that long. */
enum { BAND_ROWS = 32 };

struct median {
    int kernel;
};

static const struct param params[] = {
    { .name = "kernel",
      .letter = 'k',
      .type = PARAM_INT,
      .offset = offsetof(struct median, kernel),
      .value_name = "N",
      .default_text = "3",
      .min = 1,
      .max = MEDIAN_MAX_SIZE,
      .odd = true,
      .help = "take the median of NxN pixels; odd, up to 255" },
    { 0 },
};

/* Filters `length` bytes of each row, from `shift` bytes past column x, by x's window. */
static void run_band(const struct stage *stage, const struct view *dst, const struct view *src,
                     int x, ptrdiff_t shift, size_t length)
{
    const struct median_kernels *kernels = &stage->dsp->median;
    int radius = stage->radius.width;
    int last = dst->rect.height - 1;
    uint8_t *outputs[BAND_ROWS + 1];
    const void *rows[BAND_ROWS + MEDIAN_MAX_NETWORK];
    struct median_band band = {
        .dst = outputs,
        .rows = rows,
        .length = length,
        .height = dst->rect.height,
        .size = 2 * radius + 1,
    };

    for (int i = 0; i <= last + 1; i++)
        outputs[i] = (uint8_t *)view_at(dst, x, dst->rect.y + min_int(i, last)) + shift;
    for (int i = 0; i <= last + band.size; i++) {
        int y = dst->rect.y + min_int(i - radius, last + radius);

        rows[i] = (const uint8_t *)window_at(stage, src, x, y, BORDER_REPLICATE) + shift;
    }
    for (int i = 0; i < band.size; i++) {
        int column = border_index(x - radius + i, stage->in.width, BORDER_REPLICATE);

        band.offsets[i] = (column - x) * (ptrdiff_t)src->pixel_size;
    }
    if (stage->in.type == SAMPLE_U8)
        kernels->network_u8(&band);
    else
        kernels->network_f32(&band);
}

/*
 * The source is read in place, so each column near an edge takes a pass with its own window. If
 * there is room, that pass is a whole vector wide, and the passes further in overwrite its surplus.
 */
static void run_bands(const struct stage *stage, const struct view *dst, const struct view *src)
{
    int left = dst->rect.x;
    int right = rect_right(dst->rect);
    int inner_left = clamp_int(stage->radius.width, left, right);
    int inner_right = clamp_int(stage->in.width - stage->radius.width, inner_left, right);
    size_t inner = (inner_right - inner_left) * dst->pixel_size;
    size_t edge = max_size(inner >= MEDIAN_VECTOR ? MEDIAN_VECTOR : 0, dst->pixel_size);

    for (int x = left; x < inner_left; x++)
        run_band(stage, dst, src, x, 0, edge);
    for (int x = right - 1; x >= inner_right; x--)
        run_band(stage, dst, src, x, -(ptrdiff_t)(edge - dst->pixel_size), edge);
    if (inner)
        run_band(stage, dst, src, inner_left, 0, inner);
}

static void run_network(const struct stage *stage, const struct view *dst, const struct view *src,
                        void *scratch)
{
    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y += BAND_ROWS) {
        int bottom = min_int(y + BAND_ROWS, rect_bottom(dst->rect));
        struct view band = view_part(dst, rect_rows(dst->rect, y, bottom));

        run_bands(stage, &band, src);
    }
}

static struct stage network_stage(int size)
{
    return (struct stage){
        .access = ACCESS_WINDOW,
        .radius = { size / 2, size / 2 },
        .run = run_network,
        .min_strip_rows = 4 * (size - 1),
    };
}

/* One channel of a tile, which with its margins is at most MEDIAN_COLUMNS wide. */
static void run_histogram_tile(const struct stage *stage, const struct view *dst,
                               const struct view *src, int channel, struct median_columns *columns)
{
    const struct median_kernels *kernels = &stage->dsp->median;
    int radius = stage->radius.width;
    int count = dst->rect.width + 2 * radius;
    int top = dst->rect.y;
    int left = dst->rect.x;
    int offsets[MEDIAN_COLUMNS];

    for (int i = 0; i < count; i++) {
        int column = border_index(left - radius + i, stage->in.width, BORDER_REPLICATE);

        offsets[i] = (column - left) * stage->in.channels + channel;
    }
    memset(columns->coarse, 0, count * sizeof(median_counts));
    for (int bin = 0; bin < MEDIAN_BINS; bin++)
        memset(columns->fine[bin], 0, count * sizeof(median_counts));
    for (int y = top - radius; y <= top + radius; y++)
        kernels->columns_add(columns, window_at(stage, src, left, y, BORDER_REPLICATE), offsets,
                             (size_t)count);

    for (int y = top; y < rect_bottom(dst->rect); y++) {
        if (y > top)
            kernels->columns_slide(columns,
                                   window_at(stage, src, left, y + radius, BORDER_REPLICATE),
                                   window_at(stage, src, left, y - radius - 1, BORDER_REPLICATE),
                                   offsets, (size_t)count);
        kernels->columns_medians((uint8_t *)view_row(dst, y) + channel, dst->pixel_size, columns,
                                 2 * radius + 1, dst->rect.width);
    }
}

static void run_histogram(const struct stage *stage, const struct view *dst, const struct view *src,
                          void *scratch)
{
    int tiles = divide_up(dst->rect.width, MEDIAN_COLUMNS - 2 * stage->radius.width);
    int width = divide_up(dst->rect.width, tiles);

    for (int x = dst->rect.x; x < rect_right(dst->rect); x += width) {
        struct rect rect = { x, dst->rect.y, min_int(width, rect_right(dst->rect) - x),
                             dst->rect.height };
        struct view tile = view_part(dst, rect);

        for (int channel = 0; channel < stage->in.channels; channel++)
            run_histogram_tile(stage, &tile, src, channel, scratch);
    }
}

static struct stage histogram_stage(int size)
{
    return (struct stage){
        .access = ACCESS_WINDOW,
        .radius = { size / 2, size / 2 },
        .run = run_histogram,
        .scratch_size = sizeof(struct median_columns),
        /* Each strip first counts a whole window of rows. */
        .min_strip_rows = max_int(2 * size, 64),
    };
}

static void plan_median(struct plan *plan, const void *args)
{
    int size = ((const struct median *)args)->kernel;
    bool is_small = size <= MEDIAN_MAX_NETWORK;

    if (size == 1)
        return;
    if (is_opaque_u8(plan->shape)) {
        struct stage stage = is_small ? network_stage(size) : histogram_stage(size);

        plan_add(plan, &stage);
    } else {
        struct stage stage = is_small ? network_stage(size) : median_ranks_stage(size);

        plan_add_weighted(plan, &stage);
    }
}

static const char *const examples[] = {
    "imgpre median photo.jpg -o despeckled.png",
    "imgpre gray + median -k 5 + threshold --sauvola scans/ -o clean/",
    NULL,
};

const struct step_type step_median = {
    .name = "median",
    .manual = {
        .summary = "remove specks by the median of a square window",
        .description =
            "Each sample becomes the middle value of the NxN samples around it, in its own "
            "channel. Beyond its edges the image repeats the edge (aa|abc). Colour is weighted by "
            "alpha, so what is transparent does not bleed. NaN counts as larger than any "
            "number.\n\n"
            "For 8 bits without alpha, every window from 9 up costs about the same per pixel. "
            "Otherwise the cost grows in step with N.",
        .matches = "OpenCV's medianBlur, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct median),
    .takes_bands = true,
    .plan = plan_median,
};
