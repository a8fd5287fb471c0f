/*
 * The unsharp mask. Pillow's blur is three boxes across and then three down, each rounded.
 *
 * A block of rows is blurred with all that surrounds it, as if it were an image: what its false
 * edges spoil never reaches the block. It is transposed for the boxes across, so that every box
 * runs down whole rows, which vectorises.
 */
#include <math.h>
#include <string.h>

#include "engine/stages/pixels.h"
#include "kernels/dsp.h"
#include "steps/step.h"

enum {
    BOXES = 3,
    FEWEST_ROWS = 128, /* of a block with its surroundings */
    VECTOR = 32,       /* rows are worked in whole vectors of this many bytes */
};

struct sharpen {
    double radius;
    int percent, threshold;
};

static const struct param params[] = {
    { .name = "radius",
      .type = PARAM_REAL,
      .offset = offsetof(struct sharpen, radius),
      .value_name = "R",
      .default_text = "2",
      .min = 0,
      .max = 1000,
      .help = "the blur's standard deviation, in pixels" },
    { .name = "percent",
      .type = PARAM_INT,
      .offset = offsetof(struct sharpen, percent),
      .value_name = "P",
      .default_text = "150",
      .min = 0,
      .max = 100000,
      .help = "how much of the detail to add" },
    { .name = "threshold",
      .type = PARAM_INT,
      .offset = offsetof(struct sharpen, threshold),
      .value_name = "T",
      .default_text = "3",
      .min = 0,
      .max = UINT8_MAX,
      .help = "leave detail of up to T/255 of white alone" },
    { 0 },
};

struct unsharp {
    struct sharpen options;
    float white;
    float box_radius; /* its fraction is the weight of the samples on each side of the whole part */
    int block_rows;
    size_t buffer_size;
};

/* Rows of a block, or of a transposed one. */
struct sheet {
    uint8_t *data;
    size_t stride;
    int rows;
};

/* The box of which three have this deviation (Gwosdek et al., 2011), rounded as in Pillow. */
static float box_radius_for(float sigma)
{
    float variance = sigma * sigma / BOXES;
    float whole = (float)floor(((float)sqrt(12.0 * variance + 1) - 1.0) / 2);
    float excess = (2 * whole + 1) * (whole * (whole + 1) - 3 * variance);

    return whole + excess / (6 * (variance - (whole + 1) * (whole + 1)));
}

static uint8_t *sheet_row(struct sheet sheet, int y)
{
    return sheet.data + clamp_int(y, 0, sheet.rows - 1) * sheet.stride;
}

static void box_u8(const struct stage *stage, struct sheet dst, struct sheet src, uint32_t *sums)
{
    float box_radius = ((const struct unsharp *)stage->state)->box_radius;
    int radius = (int)box_radius;
    uint32_t one = 1 << BOX_WEIGHT_BITS;
    uint32_t inner = (uint32_t)((float)one / (box_radius * 2 + 1));
    struct box_weights weights = { inner, (one - (2 * radius + 1) * inner) / 2 };

    memset(sums, 0, src.stride * sizeof *sums);
    for (int y = -radius - 1; y < radius; y++)
        stage->dsp->sums.add_to_columns(sums, sheet_row(src, y), src.stride);
    for (int y = 0; y < src.rows; y++) {
        struct box_rows rows = { sheet_row(src, y - radius - 1), sheet_row(src, y + radius),
                                 sheet_row(src, y + radius + 1) };

        stage->dsp->enhance.slide_box(sheet_row(dst, y), sums, rows, weights, src.stride);
    }
}

/* Each sum is made afresh, since a running one would depend on where the block starts. */
static void box_f32(const struct stage *stage, struct sheet dst, struct sheet src,
                    struct sparse_tap *taps)
{
    float box_radius = ((const struct unsharp *)stage->state)->box_radius;
    int reach = (int)ceilf(box_radius);

    for (int y = 0; y < src.rows; y++) {
        for (int i = -reach; i <= reach; i++)
            taps[i + reach] = (struct sparse_tap){
                (sheet_row(src, y + i) - src.data) / (ptrdiff_t)sizeof(float),
                fminf(box_radius + 1 - fabsf((float)i), 1) / (box_radius * 2 + 1),
            };
        stage->dsp->spectral.convolve((float *)sheet_row(dst, y), (const float *)src.data,
                                      src.stride / sizeof(float), taps, 2 * (size_t)reach + 1);
    }
}

static size_t sheet_stride(const struct stage *stage, int pixels)
{
    return size_round_up(size_mul(pixels, shape_pixel_size(stage->in)), VECTOR);
}

/* Transposes `size` pixels of `src` into the first buffer, and blurs them down into the second. */
static struct sheet turn_and_blur(const struct stage *stage, struct rows src, struct extent size,
                                  uint8_t *scratch)
{
    size_t buffer_size = ((const struct unsharp *)stage->state)->buffer_size;
    size_t stride = sheet_stride(stage, size.height);
    struct sheet sheets[2] = { { scratch, stride, size.width },
                               { scratch + buffer_size, stride, size.width } };
    void *spare = scratch + 2 * buffer_size;

    stage->dsp->warp.transpose((struct rows){ scratch, (ptrdiff_t)stride }, src, size.width,
                               size.height, shape_pixel_size(stage->in));
    for (int i = 0; i < BOXES; i++) {
        if (stage->in.type == SAMPLE_U8)
            box_u8(stage, sheets[1 - i % 2], sheets[i % 2], spare);
        else
            box_f32(stage, sheets[1 - i % 2], sheets[i % 2], spare);
    }
    return sheets[BOXES % 2];
}

static void unsharp_f32(float *dst, const float *src, const float *blurred, size_t count,
                        const struct unsharp *unsharp)
{
    float amount = (float)unsharp->options.percent / 100;
    float threshold = (float)unsharp->options.threshold * unsharp->white / UINT8_MAX;

    for (size_t i = 0; i < count; i++) {
        float detail = src[i] - blurred[i];

        dst[i] = fabsf(detail) > threshold ? src[i] + amount * detail : src[i];
    }
}

static void sharpen_block(const struct stage *stage, const struct view *dst, const struct view *src,
                          void *scratch)
{
    const struct unsharp *unsharp = stage->state;
    struct rect out = dst->rect;
    struct rect in = stage_needs(stage, out);
    size_t count = (size_t)out.width * stage->in.channels;
    struct sheet across =
        turn_and_blur(stage, (struct rows){ view_at(src, in.x, in.y), src->stride },
                      (struct extent){ in.width, in.height }, scratch);
    struct rows kept = { sheet_row(across, out.x - in.x), (ptrdiff_t)across.stride };
    struct sheet blurred =
        turn_and_blur(stage, kept, (struct extent){ in.height, out.width }, scratch);

    for (int y = out.y; y < rect_bottom(out); y++) {
        const void *soft = sheet_row(blurred, y - in.y);

        if (stage->in.type == SAMPLE_U8)
            stage->dsp->enhance.unsharp(view_row(dst, y), view_at(src, out.x, y), soft, count,
                                        unsharp->options.percent, unsharp->options.threshold);
        else
            unsharp_f32(view_row(dst, y), view_at(src, out.x, y), soft, count, unsharp);
    }
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    int rows = ((const struct unsharp *)stage->state)->block_rows;
    int bottom = rect_bottom(dst->rect);

    for (int top = dst->rect.y; top < bottom; top += rows) {
        struct view block = view_part(dst, rect_rows(dst->rect, top, min_int(top + rows, bottom)));

        sharpen_block(stage, &block, src, scratch);
    }
}

/* The scratch is two buffers, and then a row of sums or the taps of a box. */
static void prepare(struct stage *stage, struct plan *plan)
{
    struct unsharp *unsharp = stage->state;
    struct rect in = stage_needs(stage, stage->region);
    int rows = min_int(unsharp->block_rows + 2 * stage->radius.height, in.height);
    size_t upright = size_mul(rows, sheet_stride(stage, in.width));
    size_t turned = size_mul(in.width, sheet_stride(stage, rows));
    size_t sums = size_mul(sheet_stride(stage, max_int(in.width, rows)), sizeof(uint32_t));
    size_t taps = (2 * (size_t)stage->radius.height + 1) * sizeof(struct sparse_tap);

    (void)plan;
    unsharp->buffer_size = size_round_up(max_size(upright, turned), ARENA_ALIGNMENT);
    stage->scratch_size = size_add(size_mul(unsharp->buffer_size, 2), max_size(sums, taps));
}

static void plan_sharpen(struct plan *plan, const void *args)
{
    const struct sharpen *sharpen = args;
    enum sample_type type = plan->shape.type;
    float box_radius = box_radius_for((float)sharpen->radius);
    int reach = BOXES * ((int)box_radius + 1);
    struct unsharp unsharp = {
        .options = *sharpen,
        .white = (float)sample_max(type),
        .box_radius = box_radius,
        .block_rows = max_int(FEWEST_ROWS, 8 * reach) - 2 * reach,
    };

    if (type != SAMPLE_U8)
        plan_to_float(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .radius = { reach, reach },
                       .state = &unsharp,
                       .state_size = sizeof unsharp,
                       .prepare = prepare,
                       .run = run,
                       .min_strip_rows = unsharp.block_rows,
                   });
    if (type != SAMPLE_U8)
        plan_from_float(plan, type);
    plan->traits.is_binary = false;
}

static const char *const examples[] = {
    "imgpre sharpen photo.jpg -o crisp.png",
    "imgpre resize --short 64 + sharpen --radius 0.8 --percent 80 photos/ -o thumbnails/",
    NULL,
};

const struct step_type step_sharpen = {
    .name = "sharpen",
    .manual = {
        .summary = "make edges crisper, with an unsharp mask",
        .description =
            "The detail of a sample is its value less that of a blurred copy. Where the detail is "
            "above --threshold, --percent of it is added; the threshold spares noise and smooth "
            "skies. The blur is three boxes that come close to a Gaussian, and beyond the image "
            "the edge is repeated (aa|abc).\n\n"
            "Each channel is sharpened on its own, alpha too. Integers are clamped, and f32 is "
            "not. On u8 a large radius costs about as much per pixel as a small one.",
        .matches = "Pillow's UnsharpMask, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct sharpen),
    .takes_bands = true,
    .plan = plan_sharpen,
};
