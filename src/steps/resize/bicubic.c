/* The bicubic operator on images, strip by strip. */
#include "steps/resize/bicubic.h"

#include <math.h>
#include <string.h>

#include "engine/stages/pixels.h"
#include "kernels/dsp.h"
#include "tensor/cubic.h"

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct resize_bicubic_args, size),
      .value_name = "WxH",
      .help = "the size of the result",
      .group = 1 },
    { .name = "scale",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct resize_bicubic_args, scale),
      .value_name = "FX[,FY]",
      .percent = PERCENT_OF_ONE,
      .help = "multiply the width and the height by this, rounding down",
      .positive = true,
      .max = MAX_SIDE,
      .max_count = 2,
      .group = 1 },
    { .name = "align-corners",
      .type = PARAM_FLAG,
      .offset = offsetof(struct resize_bicubic_args, align_corners),
      .help = "keep the centres of the corner pixels in place, not the edges of the image" },
    { 0 },
};

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct cubic_resizer *resizer = stage->state;
    struct cubic_span columns =
        cubic_needs(&resizer->horizontal, (struct cubic_span){ out.x, out.width });
    struct cubic_span rows =
        cubic_needs(&resizer->vertical, (struct cubic_span){ out.y, out.height });

    return (struct rect){ columns.first, rows.first, columns.count, rows.count };
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct cubic_resizer *resizer = stage->state;

    resizer->columns = (struct cubic_span){ stage->region.x, stage->region.width };

    void *table = plan_alloc(plan, 1, cubic_table_size(resizer));

    if (!table)
        return;
    cubic_prepare(resizer, table);
    stage->scratch_size = cubic_scratch_size(resizer);
}

struct strip {
    const struct stage *stage;
    const struct view *src;
};

static const void *read_row(const void *source, void *dst, int y)
{
    const struct strip *strip = source;
    const struct stage *stage = strip->stage;
    const struct cubic_resizer *resizer = stage->state;
    const void *row = view_at(strip->src, resizer->source_columns.first, y);
    size_t count = resizer->source_columns.count * resizer->channels;

    if (stage->in.type == SAMPLE_U8 && !resizer->reads_rgb_bytes)
        stage->dsp->pixel.u8_to_float(dst, row, count, 1);
    else
        memcpy(dst, row, (size_t)resizer->source_columns.count * strip->src->pixel_size);
    return (const uint8_t *)row + strip->src->stride;
}

/* On f32, or on u8, which is converted a row at a time while that row is in the first cache. */
static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct cubic_resizer *resizer = stage->state;
    struct strip strip = { stage, src };

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        cubic_row(resizer, view_row(dst, y), y, read_row, &strip, scratch);
}

static void run_mask(const struct stage *stage, const struct view *dst, const struct view *src,
                     void *scratch)
{
    const struct cubic_resizer *resizer = stage->state;

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        int source_y = cubic_nearest(&resizer->vertical, y);

        for (int x = dst->rect.x; x < rect_right(dst->rect); x++)
            memcpy(view_at(dst, x, y),
                   view_at(src, cubic_nearest(&resizer->horizontal, x), source_y), dst->pixel_size);
    }
}

/* A coordinate u of the input becomes u * scale + shift. */
struct axis_move {
    double scale, shift;
};

static struct axis_move move_of(const struct cubic_axis *axis)
{
    /* Aligned corners with one pixel on either side: the first pixel becomes the whole result. */
    if (axis->step == 0)
        return (struct axis_move){ axis->out, 0 };
    return (struct axis_move){ 1 / axis->step, (0.5 - axis->centre) * (1 - 1 / axis->step) };
}

static void add_stage(struct plan *plan, const struct imgpre_bicubic *resize)
{
    struct shape in = plan->shape;

    if (!plan_check_size(plan, (double)resize->width, (double)resize->height))
        return;

    struct shape out = shape_with_size(in, (int)resize->width, (int)resize->height);
    struct cubic_resizer resizer = {
        .kernels = &plan->dsp->tensor,
        .horizontal =
            cubic_axis_make(in.width, out.width, resize->scale_width, resize->align_corners),
        .vertical =
            cubic_axis_make(in.height, out.height, resize->scale_height, resize->align_corners),
        .channels = (size_t)in.channels,
        .reads_rgb_bytes = in.type == SAMPLE_U8 && in.channels == 3,
        .writes_bytes = in.type == SAMPLE_U8,
    };
    struct axis_move x = move_of(&resizer.horizontal);
    struct axis_move y = move_of(&resizer.vertical);
    bool is_mask = plan->options->mask;

    plan_add(plan, &(struct stage){ .access = ACCESS_WINDOW,
                                    .out = out,
                                    .state = &resizer,
                                    .state_size = sizeof resizer,
                                    .needs = needs,
                                    .prepare = is_mask ? NULL : prepare,
                                    .run = is_mask ? run_mask : run });
    plan_move(plan, matrix_affine(x.scale, 0, x.shift, 0, y.scale, y.shift));
    if (is_mask)
        return;
    plan_blend(plan);
    plan_warn(plan, resize_bicubic_warning(resize, in.width, in.height));
}

void plan_bicubic(struct plan *plan, struct extent size, bool align_corners)
{
    add_stage(plan, &(struct imgpre_bicubic){ .height = size.height,
                                              .width = size.width,
                                              .align_corners = align_corners });
}

/* A side that would vanish keeps one pixel, which then stands for all of it. */
static void scale_side(int64_t in, double scale, int64_t *out, double *kept_scale)
{
    double scaled = floor((double)in * scale);

    *out = (int64_t)fmin(fmax(scaled, 1), 0x1p62);
    *kept_scale = scaled >= 1 ? scale : 0;
}

struct imgpre_bicubic resize_bicubic_resolve(const struct resize_bicubic_args *args, int64_t width,
                                             int64_t height)
{
    const struct numbers *scale = &args->scale;
    struct imgpre_bicubic resize = {
        .height = args->size.height,
        .width = args->size.width,
        .align_corners = args->align_corners,
    };

    if (scale->count > 0) {
        scale_side(width, scale->values[0], &resize.width, &resize.scale_width);
        scale_side(height, scale->values[scale->count - 1], &resize.height, &resize.scale_height);
    }
    return resize;
}

static bool aliases(int64_t in, int64_t out, double scale)
{
    return scale > 0 ? scale < 0.5 : (double)in > 2 * (double)out;
}

const char *resize_bicubic_warning(const struct imgpre_bicubic *resize, int64_t width,
                                   int64_t height)
{
    if (aliases(width, resize->width, resize->scale_width) ||
        aliases(height, resize->height, resize->scale_height))
        return "the bicubic operator does not antialias, so a shrink beyond 2x looks jagged; "
               "the resize step avoids that";
    return NULL;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct resize_bicubic_args *resize = args;

    if (resize->size.width == 0 && resize->scale.count == 0)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "give --size or --scale");
    return IMGPRE_OK;
}

static void plan_step(struct plan *plan, const void *args)
{
    struct shape in = plan->shape;
    struct imgpre_bicubic resize = resize_bicubic_resolve(args, in.width, in.height);

    if (plan->options->mask || (in.type == SAMPLE_U8 && !in.has_alpha)) {
        add_stage(plan, &resize);
        return;
    }
    plan_to_weighted_float(plan);
    add_stage(plan, &resize);
    plan_from_weighted_float(plan, in.type);
}

const struct step_type step_resize_bicubic = {
    .name = "resize-bicubic",
    .manual = {
        .summary = "resize an image or a tensor with PyTorch's bicubic",
        .description =
            "Each pixel is a weighted sum of the 4x4 pixels around a position in the input, with "
            "the cubic kernel of a = -0.75. Along an axis of n pixels that becomes m, pixel i is "
            "taken at\n\n"
            "  (i + 0.5) * n / m - 0.5    with --size\n"
            "  (i + 0.5) / F - 0.5        with --scale F, where m = floor(n * F)\n"
            "  i * (n - 1) / (m - 1)      with --align-corners\n\n"
            "A side is never below 1. Beyond the border the edge pixels repeat. Colour is "
            "weighted by alpha. Integer results are rounded and clamped; f32 results are neither."
            "\n\n"
            "There is no antialiasing, so a shrink beyond 2x draws a warning: use resize for "
            "that.\n\n"
            "Given a 4-D .npy or .safetensors tensor in f32, f16 or bf16, it resizes every "
            "channel of N x C x H x W.",
        .matches = "torch.nn.functional.interpolate with mode=\"bicubic\" on floats, within 1 "
                   "level (on uint8 tensors PyTorch rounds and clamps between its two passes)",
        .examples = (const char *const[]){
            "imgpre resize-bicubic --scale 2 photo.jpg -o doubled.png",
            "imgpre resize-bicubic --size 64x48 --align-corners x.npy -o resized.npy",
            NULL,
        },
    },
    .params = params,
    .args_size = sizeof(struct resize_bicubic_args),
    .geometric = true,
    .takes_bands = true,
    .setup = setup,
    .plan = plan_step,
};
