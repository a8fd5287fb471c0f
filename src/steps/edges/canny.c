/* Canny's detector. The ridges of the gradient stream; only their linking needs the whole image. */
#include <math.h>
#include <string.h>

#include "engine/stages/pixels.h"
#include "engine/stages/stencil.h"
#include "kernels/dsp.h"
#include "steps/edges/hysteresis.h"
#include "steps/step.h"

enum { NORM_L1, NORM_L2 };

static const char *const norm_names[] = { "l1", "l2", NULL };

struct canny {
    double low, high;
    int norm;
    bool has_low, has_high;
};

static const struct param params[] = {
    { .name = "low",
      .type = PARAM_REAL,
      .offset = offsetof(struct canny, low),
      .value_name = "V",
      .help = "an edge goes on while its gradient is above this",
      .default_text = "100",
      .max = 1e9 },
    { .name = "high",
      .type = PARAM_REAL,
      .offset = offsetof(struct canny, high),
      .value_name = "V",
      .help = "an edge must somewhere have a gradient above this",
      .default_text = "200",
      .max = 1e9 },
    { .name = "norm",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct canny, norm),
      .help = "how the two derivatives make a magnitude",
      .default_text = "l1",
      .choices = norm_names },
    { 0 },
};

static enum imgpre_status canny_setup(void *args, const struct step_setup *setup)
{
    struct canny *canny = args;

    canny->has_low = param_given(setup->options, "low");
    canny->has_high = param_given(setup->options, "high");
    return IMGPRE_OK;
}

/* Strengths are int16_t if the stage reads u8, and float if it reads f32. */
struct ridges {
    bool squared;
    float low, high;
};

/* Each row of strengths and of headings has a column more than the region on either side. */
struct ridge_rows {
    struct stencil_reader reader;
    struct row_ring strengths, headings;
};

static size_t strength_size(const struct stage *stage)
{
    return stage->in.type == SAMPLE_U8 ? sizeof(int16_t) : sizeof(float);
}

static size_t slope_row_size(const struct stage *stage)
{
    return (size_t)(stage->region.width + 2) * strength_size(stage);
}

static void ridges_prepare(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = stencil_reader_size(stage) + 2 * row_ring_size(slope_row_size(stage));
}

/* Moves down, so that the slopes of row y are below. Outside the image, strengths are zero. */
static void add_slopes(const struct stage *stage, struct ridge_rows *rows, int y)
{
    const struct ridges *ridges = stage->state;
    size_t count = stage->region.width + 2;
    size_t size = strength_size(stage);

    row_ring_turn(&rows->strengths);
    row_ring_turn(&rows->headings);

    struct stencil pixels = stencil_read(&rows->reader);
    void *strengths = rows->strengths.below;

    if (y < 0 || y >= stage->in.height)
        memset(strengths, 0, count * size);
    else if (stage->in.type == SAMPLE_U8)
        stage->dsp->edge.slopes_u8(strengths, rows->headings.below, &pixels, count);
    else
        stage->dsp->edge.slopes_f32(strengths, rows->headings.below, &pixels, count,
                                    ridges->squared);
    if (stage->region.x == 0)
        memset(strengths, 0, size);
    if (rect_right(stage->region) == stage->in.width)
        memset((uint8_t *)strengths + (count - 1) * size, 0, size);
}

static int16_t as_short(float threshold)
{
    return (int16_t)(threshold < INT16_MAX ? threshold : INT16_MAX);
}

static void ridges_run(const struct stage *stage, const struct view *dst, const struct view *src,
                       void *scratch)
{
    const struct ridges *ridges = stage->state;
    const struct edge_kernels *kernels = &stage->dsp->edge;
    size_t row_size = slope_row_size(stage);
    uint8_t *rings = (uint8_t *)scratch + stencil_reader_size(stage);
    struct ridge_rows rows = {
        .reader = stencil_reader_at(stage, src, scratch, dst->rect.y - 1, BORDER_REPLICATE),
        .strengths = row_ring_in(rings, row_size),
        .headings = row_ring_in(rings + row_ring_size(row_size), row_size),
    };

    add_slopes(stage, &rows, dst->rect.y - 1);
    add_slopes(stage, &rows, dst->rect.y);
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        add_slopes(stage, &rows, y + 1);

        struct stencil strengths = row_ring_stencil(&rows.strengths);
        const int16_t *headings = (const int16_t *)rows.headings.middle + 1;

        if (stage->in.type == SAMPLE_U8)
            kernels->ridges_i16(view_row(dst, y), &strengths, headings, dst->rect.width,
                                as_short(ridges->low), as_short(ridges->high));
        else
            kernels->ridges_f32(view_row(dst, y), &strengths, headings, dst->rect.width,
                                ridges->low, ridges->high);
    }
}

/* A threshold as the strengths are measured. A default is in 8-bit levels. */
static float threshold_for(double value, bool is_typed, bool squared, enum sample_type type)
{
    if (!is_typed)
        value = value * sample_max(type) / 255;
    if (squared)
        value *= value;
    return (float)(type == SAMPLE_F32 ? value : floor(value));
}

static void canny_plan(struct plan *plan, const void *args)
{
    const struct canny *canny = args;
    enum sample_type type = plan->shape.type;
    bool squared = canny->norm == NORM_L2;
    float low = threshold_for(canny->low, canny->has_low, squared, type);
    float high = threshold_for(canny->high, canny->has_high, squared, type);
    struct ridges ridges = { squared, fminf(low, high), fmaxf(low, high) };

    plan_channels(plan, 1);
    if (type != SAMPLE_U8 || squared)
        plan_to_float(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .out = { plan->shape.width, plan->shape.height, 1, SAMPLE_U8 },
                       .state = &ridges,
                       .state_size = sizeof ridges,
                       .radius = { 2, 2 },
                       .prepare = ridges_prepare,
                       .run = ridges_run,
                       .min_strip_rows = 32,
                   });
    plan_hysteresis(plan);
    plan_depth(plan, type);
    plan->traits.is_binary = true;
    plan->traits.is_signed = false;
}

static const char *const examples[] = {
    "imgpre canny photo.jpg -o edges.png",
    "imgpre gauss -s 1.4 + canny --low 30 --high 90 --norm l2 photos/ -f png -o edges/",
    NULL,
};

const struct step_type step_canny = {
    .name = "canny",
    .manual = {
        .summary = "find thin, linked edges",
        .description =
            "Runs gray, takes Sobel's gradient, and keeps the pixels where its magnitude peaks "
            "along its direction. Those above --high are edges, and so are those above --low that "
            "connect to them. Edges are white on black, in the input's depth. Borders replicate "
            "(aa|abc).\n\n"
            "Nothing is smoothed: for a noisy image, put gauss first. The magnitude is |dx| + "
            "|dy|, or sqrt(dx^2 + dy^2) with --norm l2. Typed thresholds are in the image's own "
            "levels, and are swapped if reversed; the defaults are for 8 bits, and scale with the "
            "range.",
        .matches = "OpenCV Canny",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct canny),
    .setup = canny_setup,
    .plan = canny_plan,
};
