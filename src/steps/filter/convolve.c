/*
 * Filtering by a kernel from a file. Input rows become f32 once, as they enter a ring of the
 * kernel's height. A kernel that is a column times a row is applied across on the way in.
 */
#include <math.h>
#include <string.h>

#include "base/samples.h"
#include "engine/stages/window.h"
#include "kernels/dsp.h"
#include "steps/step.h"

enum {
    LONGEST_SIDE = 255,
    PASS_COST = 4, /* of a second pass over a row, in taps */
};

#define HEAVIEST_WEIGHT 1e12

/* A weight that is not zero, at a place counted from the kernel's first row and column. */
struct weight {
    int x, y;
    float value;
};

struct weights {
    struct weight *at;
    size_t count;
};

struct convolve {
    const char *path;
    bool normalize;
    struct numbers offset;

    struct extent size;
    struct weights across; /* none, unless the kernel is separable */
    struct weights rest;
};

static const struct param params[] = {
    { .name = "kernel",
      .type = PARAM_PATH,
      .offset = offsetof(struct convolve, path),
      .value_name = "FILE",
      .help = "text or CSV: a line of weights for each row, up to 255x255" },
    { .name = "normalize",
      .type = PARAM_FLAG,
      .offset = offsetof(struct convolve, normalize),
      .help = "divide the weights by their sum" },
    { .name = "offset",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct convolve, offset),
      .value_name = "V",
      .max_count = 1,
      .percent = PERCENT_OF_WHITE,
      .default_text = "0",
      .help = "add this to each result; 50% shows the negative ones too" },
    { 0 },
};

/* The weights in one rectangle of the table, times `scale`. */
static enum imgpre_status list_weights(struct weights *weights, const struct number_table *table,
                                       struct rect part, double scale,
                                       const struct step_setup *setup)
{
    weights->at = arena_alloc(setup->arena, (size_t)part.width * part.height, sizeof *weights->at);
    if (!weights->at)
        return fail_memory(setup->error);
    for (int y = 0; y < part.height; y++) {
        for (int x = 0; x < part.width; x++) {
            float value =
                (float)(table->values[(part.y + y) * table->columns + part.x + x] * scale);

            if (value != 0)
                weights->at[weights->count++] = (struct weight){ x, y, value };
        }
    }
    return IMGPRE_OK;
}

/* Whether the row and column through the weight `pivot` give every other, as well as f32 can. */
static bool is_separable(const struct number_table *table, size_t pivot, double magnitude)
{
    const double *row = table->values + pivot - pivot % table->columns;
    const double *column = table->values + pivot % table->columns;
    double error = 0;

    for (size_t i = 0; i < table->rows * table->columns; i++) {
        size_t x = i % table->columns;

        error += fabs(table->values[i] - row[x] * column[i - x] / table->values[pivot]);
    }
    return error <= 0x1p-22 * magnitude;
}

static enum imgpre_status use_table(struct convolve *convolve, const struct number_table *table,
                                    const struct step_setup *setup)
{
    struct extent size = convolve->size;
    double sum = 0;
    double magnitude = 0;
    size_t heaviest = 0;
    size_t used = 0;

    for (size_t i = 0; i < table->rows * table->columns; i++) {
        sum += table->values[i];
        magnitude += fabs(table->values[i]);
        used += table->values[i] != 0;
        if (fabs(table->values[i]) > fabs(table->values[heaviest]))
            heaviest = i;
    }
    if (fabs(table->values[heaviest]) > HEAVIEST_WEIGHT)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "%s: line %zu: a weight is beyond %g",
                    convolve->path, table->lines[heaviest / table->columns], HEAVIEST_WEIGHT);
    if (convolve->normalize && !(fabs(sum) > 1e-6 * magnitude && isfinite(1 / sum)))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "%s: the weights sum to 0, so --normalize cannot divide by it", convolve->path);

    double scale = convolve->normalize ? 1 / sum : 1;
    struct rect row = { 0, (int)(heaviest / table->columns), size.width, 1 };
    struct rect column = { (int)(heaviest % table->columns), 0, 1, size.height };

    if (used <= table->rows + table->columns + PASS_COST ||
        !is_separable(table, heaviest, magnitude))
        return list_weights(&convolve->rest, table, (struct rect){ 0, 0, size.width, size.height },
                            scale, setup);
    TRY(list_weights(&convolve->across, table, row, 1 / table->values[heaviest], setup));
    return list_weights(&convolve->rest, table, column, scale, setup);
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct convolve *convolve = args;
    struct number_table table;

    if (!convolve->path)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "needs --kernel FILE");
    TRY(setup->load_table(setup, convolve->path, &table));
    if (table.rows > LONGEST_SIDE || table.columns > LONGEST_SIDE)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "%s: is %zux%zu, and a kernel at most %dx%d",
                    convolve->path, table.columns, table.rows, LONGEST_SIDE, LONGEST_SIDE);
    convolve->size = (struct extent){ (int)table.columns, (int)table.rows };
    return use_table(convolve, &table, setup);
}

struct filter {
    const struct convolve *convolve;
    size_t row_length; /* in samples */
};

/* A lane's scratch is this, then a spare row and the ring, and then the taps. */
struct ring {
    bool has_rows;
    int next_row; /* of the output */
    _Alignas(ARENA_ALIGNMENT) float rows[];
};

/* Where input row y is kept. It may lie above the image. */
static float *ring_row(const struct filter *filter, struct ring *ring, int y)
{
    int height = filter->convolve->size.height;

    return ring->rows + (1 + (y + height) % height) * filter->row_length;
}

/* Applies weights whose first row is input row `top`; or the spare row, if `from_spare`. */
static void apply(const struct stage *stage, float *dst, struct ring *ring, struct weights weights,
                  int top, bool from_spare)
{
    const struct filter *filter = stage->state;
    struct sparse_tap *taps =
        (void *)(ring->rows + (1 + filter->convolve->size.height) * filter->row_length);
    size_t channels = (size_t)stage->in.channels;

    for (size_t i = 0; i < weights.count; i++) {
        struct weight weight = weights.at[i];
        const float *row = from_spare ? ring->rows : ring_row(filter, ring, top + weight.y);

        taps[i] = (struct sparse_tap){ row + weight.x * channels - ring->rows, weight.value };
    }
    stage->dsp->spectral.convolve(dst, ring->rows, stage->region.width * channels, taps,
                                  weights.count);
}

static void take_row(const struct stage *stage, struct ring *ring, const struct view *src, int y)
{
    const struct filter *filter = stage->state;
    struct weights across = filter->convolve->across;
    struct window_span span = window_span(stage);
    size_t channels = (size_t)stage->in.channels;
    const void *row = window_at(stage, src, span.x, y, BORDER_REFLECT);
    float *padded = across.count ? ring->rows : ring_row(filter, ring, y);
    float *inside = padded + span.margin * channels;

    if (stage->in.type == SAMPLE_U8)
        stage->dsp->pixel.u8_to_float(inside, row, span.width * channels, 1);
    else if (stage->in.type == SAMPLE_U16)
        stage->dsp->pixel.u16_to_float(inside, row, span.width * channels, 1);
    else
        memcpy(inside, row, span.width * src->pixel_size);
    window_fill_margins(stage, padded, channels * sizeof(float), BORDER_REFLECT);
    if (across.count)
        apply(stage, ring_row(filter, ring, y), ring, across, 0, true);
}

static void store_row(const struct stage *stage, void *dst, float *sums)
{
    const struct filter *filter = stage->state;
    float offset = (float)numbers_level(filter->convolve->offset, 0, sample_max(stage->in.type));
    size_t count = (size_t)stage->region.width * stage->in.channels;

    if (offset != 0) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            sums[i] += offset;
    }
    if (stage->in.type == SAMPLE_U8)
        stage->dsp->pixel.float_to_u8(dst, sums, count, 1);
    else if (stage->in.type == SAMPLE_U16)
        stage->dsp->pixel.float_to_u16(dst, sums, count, 1);
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct convolve *convolve = ((const struct filter *)stage->state)->convolve;
    struct ring *ring = scratch;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        int top = y - stage->radius.height;
        int bottom = top + convolve->size.height;
        float *sums = stage->in.type == SAMPLE_F32 ? view_row(dst, y) : ring->rows;

        for (int row = ring->has_rows && ring->next_row == y ? bottom - 1 : top; row < bottom;
             row++)
            take_row(stage, ring, src, row);
        ring->has_rows = true;
        ring->next_row = y + 1;
        apply(stage, sums, ring, convolve->rest, top, false);
        store_row(stage, view_row(dst, y), sums);
        samples_copy_alpha(view_row(dst, y), view_at(src, dst->rect.x, y), (size_t)dst->rect.width,
                           stage->in);
    }
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct filter *filter = stage->state;
    const struct convolve *convolve = filter->convolve;
    size_t row_size = size_round_up(
        size_mul(window_padded_width(stage), stage->in.channels * sizeof(float)), ARENA_ALIGNMENT);
    size_t taps = max_size(convolve->across.count, convolve->rest.count);

    (void)plan;
    filter->row_length = row_size / sizeof(float);
    stage->scratch_size = size_add(size_mul(1 + convolve->size.height, row_size),
                                   sizeof(struct ring) + taps * sizeof(struct sparse_tap));
}

static void plan_convolve(struct plan *plan, const void *args)
{
    const struct convolve *convolve = args;

    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .radius = { convolve->size.width / 2, convolve->size.height / 2 },
                       .state = &(struct filter){ convolve },
                       .state_size = sizeof(struct filter),
                       .prepare = prepare,
                       .run = run,
                       .min_strip_rows = plan->threads > 1 ? 2 * convolve->size.height : 0,
                   });
    plan->traits.is_binary = false;
}

static const char *const examples[] = {
    "printf '0 -1 0\\n-1 5 -1\\n0 -1 0\\n' > k.txt && imgpre convolve --kernel k.txt photo.jpg -o "
    "crisp.png",
    "echo 1,2,3,2,1 > k.csv && imgpre convolve --kernel k.csv --normalize photos/ -o smeared/",
    NULL,
};

const struct step_type step_convolve = {
    .name = "convolve",
    .manual = {
        .summary = "filter by a kernel from a file",
        .description =
            "Each sample becomes the weighted sum of those around it. The kernel lies on the image "
            "as it is written, not mirrored, as in OpenCV and in neural networks. Its middle is "
            "at W/2, H/2, rounded down and counted from 0. Beyond its edges the image is mirrored "
            "without repeating the edge (cb|abc). Alpha stays.\n\n"
            "Sums are in f32. Integer results are rounded and clamped; to keep negative ones, use "
            "--offset, or put 'convert --depth f32 +' first.\n\n"
            "The cost grows with the number of weights that are not 0, except that a kernel which "
            "is a column times a row costs only those two.",
        .matches = "OpenCV's filter2D, within 1",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct convolve),
    .setup = setup,
    .plan = plan_convolve,
};
