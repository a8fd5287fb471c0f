/*
 * Filtering by a kernel from a file. Each input row is converted once, as it enters a ring of the
 * kernel's height: to pairs for the 8-bit form, or else to f32. A kernel that is a column times a
 * row is applied across on the way in.
 */
#include <string.h>

#include "base/samples.h"
#include "engine/stages/window.h"
#include "kernels/dsp.h"
#include "steps/filter/weights.h"
#include "steps/step.h"

struct convolve {
    const char *path;
    bool normalize;
    struct numbers offset;
    struct weights weights;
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

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct convolve *convolve = args;
    struct number_table table;

    if (!convolve->path)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "needs --kernel FILE");
    TRY(setup->load_table(setup, convolve->path, &table));

    enum imgpre_status status =
        weights_init(&convolve->weights, &table, convolve->normalize, setup->arena, setup->error);

    if (status != IMGPRE_OK)
        error_prefix(setup->error, "%s", convolve->path);
    return status;
}

struct filter {
    const struct weights *weights;
    double offset;
    bool in_pairs;
    size_t row_length; /* in floats, or in pairs */
};

_Static_assert(sizeof(struct sample_pair) == sizeof(float), "a row holds either");

/* A lane's scratch. After the ring's rows come a spare one, and then room for the taps. */
struct ring {
    bool has_rows;
    int next_row; /* of the output */
    _Alignas(ARENA_ALIGNMENT) float rows[];
};

static float *slot_at(const struct filter *filter, struct ring *ring, int slot)
{
    return ring->rows + slot * filter->row_length;
}

/* Input row y may lie above the image. */
static int slot_of(const struct filter *filter, int y)
{
    return (y + filter->weights->size.height) % filter->weights->size.height;
}

static float *spare_row(const struct filter *filter, struct ring *ring)
{
    return slot_at(filter, ring, filter->weights->size.height);
}

static void *room_for_taps(const struct filter *filter, struct ring *ring)
{
    return spare_row(filter, ring) + filter->row_length;
}

/* Where a weight reads, if the kernel's first row lies on slot `first`. */
static ptrdiff_t tap_offset(const struct stage *stage, struct weight weight, int first)
{
    const struct filter *filter = stage->state;
    int height = filter->weights->size.height;
    int slot = first + weight.y;

    if (weight.y > 0 && slot >= height)
        slot -= height;
    return (ptrdiff_t)(slot * filter->row_length) + weight.x * stage->in.channels;
}

static size_t row_samples(const struct stage *stage)
{
    return (size_t)stage->region.width * stage->in.channels;
}

static void take_pairs(const struct stage *stage, struct ring *ring, const struct view *src, int y)
{
    const struct filter *filter = stage->state;
    void *padded = spare_row(filter, ring);
    size_t channels = (size_t)stage->in.channels;

    window_pad_row(stage, padded, src, y, BORDER_REFLECT);
    stage->dsp->convolve.pair_up((void *)slot_at(filter, ring, slot_of(filter, y)), padded,
                                 channels, window_padded_width(stage) * channels);
}

static void sum_pairs(const struct stage *stage, void *dst, struct ring *ring, int first)
{
    const struct filter *filter = stage->state;
    struct weight_list pairs = filter->weights->pairs;
    int shift = filter->weights->shift;
    struct pair_tap *taps = room_for_taps(filter, ring);

    for (size_t i = 0; i < pairs.count; i++)
        taps[i] = (struct pair_tap){ tap_offset(stage, pairs.at[i], first), pairs.at[i].fixed };
    stage->dsp->convolve.sum_pairs(
        dst, (const void *)ring->rows, row_samples(stage),
        &(struct pair_filter){ taps, pairs.count, (int32_t)lrint(filter->offset * (1 << shift)),
                               shift });
}

static void apply_reals(const struct stage *stage, float *dst, struct ring *ring,
                        struct weight_list list, int first)
{
    struct sparse_tap *taps = room_for_taps(stage->state, ring);

    for (size_t i = 0; i < list.count; i++)
        taps[i] = (struct sparse_tap){ tap_offset(stage, list.at[i], first), list.at[i].real };
    stage->dsp->spectral.convolve(dst, ring->rows, row_samples(stage), taps, list.count);
}

static void take_reals(const struct stage *stage, struct ring *ring, const struct view *src, int y)
{
    const struct filter *filter = stage->state;
    struct weight_list across = filter->weights->across;
    struct window_span span = window_span(stage);
    size_t channels = (size_t)stage->in.channels;
    const void *row = window_at(stage, src, span.x, y, BORDER_REFLECT);
    float *kept = slot_at(filter, ring, slot_of(filter, y));
    float *padded = across.count ? spare_row(filter, ring) : kept;
    float *inside = padded + span.margin * channels;

    if (stage->in.type == SAMPLE_U8)
        stage->dsp->pixel.u8_to_float(inside, row, span.width * channels, 1);
    else if (stage->in.type == SAMPLE_U16)
        stage->dsp->pixel.u16_to_float(inside, row, span.width * channels, 1);
    else
        memcpy(inside, row, span.width * src->pixel_size);
    window_fill_margins(stage, padded, channels * sizeof(float), BORDER_REFLECT);
    if (across.count)
        apply_reals(stage, kept, ring, across, filter->weights->size.height);
}

static void sum_reals(const struct stage *stage, void *dst, struct ring *ring, int first)
{
    const struct filter *filter = stage->state;
    float *sums = stage->in.type == SAMPLE_F32 ? dst : spare_row(filter, ring);
    float offset = (float)filter->offset;
    size_t count = row_samples(stage);

    apply_reals(stage, sums, ring, filter->weights->rest, first);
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
    const struct filter *filter = stage->state;
    struct ring *ring = scratch;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        int top = y - stage->radius.height;
        int bottom = top + filter->weights->size.height;
        bool follows = ring->has_rows && ring->next_row == y;

        for (int row = follows ? bottom - 1 : top; row < bottom; row++)
            (filter->in_pairs ? take_pairs : take_reals)(stage, ring, src, row);
        ring->has_rows = true;
        ring->next_row = y + 1;
        (filter->in_pairs ? sum_pairs : sum_reals)(stage, view_row(dst, y), ring,
                                                   slot_of(filter, top));
        samples_copy_alpha(view_row(dst, y), view_at(src, dst->rect.x, y), (size_t)dst->rect.width,
                           stage->in);
    }
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct filter *filter = stage->state;
    const struct weights *weights = filter->weights;
    size_t row_size = size_round_up(
        size_mul(window_padded_width(stage), stage->in.channels * sizeof(float)), ARENA_ALIGNMENT);
    size_t taps_size = max_size(weights->across.count, weights->rest.count) *
                       max_size(sizeof(struct sparse_tap), sizeof(struct pair_tap));

    (void)plan;
    filter->row_length = row_size / sizeof(float);
    stage->scratch_size =
        size_add(size_mul(weights->size.height + 1, row_size), sizeof(struct ring) + taps_size);
}

static void plan_convolve(struct plan *plan, const void *args)
{
    const struct convolve *convolve = args;
    struct extent size = convolve->weights.size;
    struct filter filter = { &convolve->weights,
                             numbers_level(convolve->offset, 0, sample_max(plan->shape.type)) };

    filter.in_pairs = plan->shape.type == SAMPLE_U8 && convolve->weights.shift &&
                      fabs(filter.offset) <= WEIGHTS_HEADROOM;
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .radius = { size.width / 2, size.height / 2 },
                       .state = &filter,
                       .state_size = sizeof filter,
                       .prepare = prepare,
                       .run = run,
                       .min_strip_rows = plan->threads > 1 ? 2 * size.height : 0,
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
        .summary = "filter by your own table of weights",
        .description =
            "Each sample becomes the weighted sum of those around it. The kernel lies on the image "
            "as it is written, not mirrored, as in OpenCV and in neural networks. Its middle is "
            "at W/2, H/2, rounded down and counted from 0. Beyond its edges the image is mirrored "
            "without repeating the edge (cb|abc). Alpha stays.\n\n"
            "Integer results are rounded and clamped; to keep negative ones, use "
            "--offset, or put 'convert --depth f32 +' first.\n\n"
            "The cost grows with the number of weights that are not 0, except that a kernel which "
            "is a column times a row costs only those two.",
        .matches = "OpenCV's filter2D, within 1",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct convolve),
    .takes_bands = true,
    .setup = setup,
    .plan = plan_convolve,
};
