/* Resizing one axis at a time, with any number of taps. */
#include "engine/stages/pixels.h"
#include "kernels/dsp.h"
#include "steps/resize/stages.h"

struct pass {
    struct axis axis;
    enum weight_format format;
    struct filter_bank bank; /* for the stage's region */
    int origin;              /* the input that the bank's spans count from */
};

static void prepare_bank(struct stage *stage, struct plan *plan, int first, int count)
{
    struct pass *pass = stage->state;

    pass->origin = axis_needs(&pass->axis, first, count).first;
    pass->bank = axis_bank(plan, &pass->axis, first, count, pass->format);
}

static struct rect across_needs(const struct stage *stage, struct rect out)
{
    const struct pass *pass = stage->state;
    struct tap_span columns = axis_needs(&pass->axis, out.x, out.width);

    return (struct rect){ columns.first, out.y, columns.count, out.height };
}

static void across_prepare(struct stage *stage, struct plan *plan)
{
    const struct pass *pass = stage->state;

    prepare_bank(stage, plan, stage->region.x, stage->region.width);
    if (stage->in.type == SAMPLE_U8)
        stage->scratch_size = resample_scratch_size(&pass->bank, stage->in.channels);
}

static void across_run(const struct stage *stage, const struct view *dst, const struct view *src,
                       void *scratch)
{
    const struct resample_kernels *kernels = &stage->dsp->resample;
    const struct pass *pass = stage->state;
    int channels = stage->in.channels;

    if (stage->in.type == SAMPLE_U8) {
        struct rows from = { view_at(src, pass->origin, dst->rect.y), src->stride };

        kernels->across_u8((struct rows){ dst->data, dst->stride }, from, dst->rect.height,
                           channels, &pass->bank, scratch);
        return;
    }
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        kernels->across_f32(view_row(dst, y), view_at(src, pass->origin, y), channels, &pass->bank);
}

static struct rect down_needs(const struct stage *stage, struct rect out)
{
    const struct pass *pass = stage->state;
    struct tap_span rows = axis_needs(&pass->axis, out.y, out.height);

    return (struct rect){ out.x, rows.first, out.width, rows.count };
}

static void down_prepare(struct stage *stage, struct plan *plan)
{
    prepare_bank(stage, plan, stage->region.y, stage->region.height);
}

static void down_run(const struct stage *stage, const struct view *dst, const struct view *src,
                     void *scratch)
{
    const struct resample_kernels *kernels = &stage->dsp->resample;
    const struct pass *pass = stage->state;
    const struct filter_bank *bank = &pass->bank;
    size_t samples = (size_t)dst->rect.width * (size_t)stage->in.channels;

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct tap_span span = bank->spans[y - stage->region.y];
        ptrdiff_t first_weight = (ptrdiff_t)(y - stage->region.y) * bank->taps;
        struct rows from = { view_at(src, dst->rect.x, pass->origin + span.first), src->stride };

        if (stage->in.type == SAMPLE_U8)
            kernels->down_u8(view_row(dst, y), from, samples,
                             (const int32_t *)bank->weights + first_weight, span.count);
        else
            kernels->down_f32(view_row(dst, y), from, samples,
                              (const float *)bank->weights + first_weight, span.count);
    }
}

static void plan_pass(struct plan *plan, const struct axis *axis, bool is_across, enum peer like)
{
    enum weight_format for_bytes = like == LIKE_TORCHVISION ? WEIGHTS_TORCH : WEIGHTS_S32;
    struct pass pass = { *axis, plan->shape.type == SAMPLE_U8 ? for_bytes : WEIGHTS_F32 };
    struct stage stage = {
        .access = ACCESS_WINDOW,
        .out = plan->shape,
        .state = &pass,
        .state_size = sizeof pass,
        .needs = is_across ? across_needs : down_needs,
        .prepare = is_across ? across_prepare : down_prepare,
        .run = is_across ? across_run : down_run,
    };

    if (is_across) {
        stage.out.width = axis->outputs;
        stage.min_strip_rows = 4 * RESAMPLE_BATCH; /* a short batch costs as much as a full one */
    } else {
        stage.out.height = axis->outputs;
    }
    if (!axis_is_unchanged(axis))
        plan_add(plan, &stage);
}

static void plan_both_passes(struct plan *plan, const struct axes *axes, enum peer like)
{
    /* Pillow's rule for slivers. The order shows in the pixels. */
    bool down_first = like != LIKE_TORCHVISION && axes->y.inputs > 100 * (int64_t)axes->x.inputs &&
                      axes->y.step > 1;

    if (down_first)
        plan_pass(plan, &axes->y, false, like);
    plan_pass(plan, &axes->x, true, like);
    if (!down_first)
        plan_pass(plan, &axes->y, false, like);
}

typedef void alpha_kernel(uint8_t *dst, const uint8_t *src, size_t pixels, int channels);

static void alpha_run(const struct stage *stage, const struct view *dst, const struct view *src,
                      void *scratch)
{
    alpha_kernel *const *kernel = stage->state;

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        (*kernel)(view_row(dst, y), view_at(src, dst->rect.x, y), (size_t)dst->rect.width,
                  stage->in.channels);
}

static void plan_alpha(struct plan *plan, alpha_kernel *kernel)
{
    struct stage stage = {
        .access = ACCESS_POINT,
        .state = &kernel,
        .state_size = sizeof kernel,
        .run = alpha_run,
    };

    plan_add(plan, &stage);
}

void plan_resize_passes(struct plan *plan, const struct axes *axes, enum peer like)
{
    enum sample_type type = plan->shape.type;

    if (like != LIKE_PILLOW || !plan->shape.has_alpha) {
        /* Bytes between the passes would clip the overshoot that OpenCV's Lanczos keeps. */
        bool in_bytes = type == SAMPLE_U8 && axes->x.filter < AXIS_CV_LANCZOS;

        if (!in_bytes)
            plan_to_float(plan);
        plan_both_passes(plan, axes, like);
        if (!in_bytes)
            plan_from_float(plan, type);
    } else if (type == SAMPLE_U8) {
        plan_alpha(plan, plan->dsp->resample.premultiply);
        plan_both_passes(plan, axes, like);
        plan_alpha(plan, plan->dsp->resample.unpremultiply);
    } else {
        plan_to_weighted_float(plan);
        plan_both_passes(plan, axes, like);
        plan_from_weighted_float(plan, type);
    }
}
