#include "steps/tensor/planning.h"

#include "base/dtype.h"
#include "base/samples.h"
#include "engine/stages/frame.h"
#include "engine/stages/labels.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "engine/stages/watch.h"
#include "steps/resize/bicubic.h"
#include "steps/tensor/arrangement.h"

enum { IGNORED_LABEL = 255 };

static void divide_row(const struct point_row *row)
{
    float divisor = *(const float *)row->state;
    const float *in = row->src;
    float *out = row->dst;
    size_t count = point_row_samples(row);

#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] / divisor;
}

enum imgpre_dtype tensorize_dtype(const struct tensorize *tensorize, const struct plan *plan)
{
    if (tensorize->dtype)
        return tensorize->dtype;
    return plan->traits.labels.were_integers ? IMGPRE_I64 : sample_dtype(plan->shape.type);
}

static void reduce_labels_row(const struct point_row *row)
{
    for (size_t i = 0; i < row->pixels; i++) {
        double label = sample_load(row->src, i, row->in.type);

        sample_store(row->dst, i, row->in.type,
                     label == 0 || label == IGNORED_LABEL ? IGNORED_LABEL : label - 1);
    }
}

static void plan_mask(const struct tensorize *tensorize, struct plan *plan)
{
    enum imgpre_dtype dtype = tensorize_dtype(tensorize, plan);
    enum sample_type type;

    if (dtype == IMGPRE_F32)
        plan_watch_finite(plan);
    else if (sample_from_dtype(dtype, &type))
        plan_labels(plan, type, "take --dtype i64");
    else
        plan_check_labels(plan);
    if (tensorize->dtype == IMGPRE_U8 && plan->shape.type != SAMPLE_U8)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "its 16-bit labels need --dtype u16 or i64");
    if (tensorize->size.width)
        plan_bicubic(plan, tensorize->size, tensorize->align_corners);
    if (tensorize->reduce_labels)
        plan_points(plan, &(struct point_stage){ .map = reduce_labels_row });
}

static void check_kept_channels(const struct tensorize *tensorize, struct plan *plan)
{
    int channels = plan->shape.channels;

    if (tensorize->channels && channels != tensorize->channels)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "it has %d channels, but --mean or --std has %d values",
                  channels, tensorize->channels);
    if (tensorize->groups && channels % tensorize->groups != 0)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "--group-norm %d must divide its %d channels",
                  tensorize->groups, channels);
}

void tensorize_plan_pixels(const struct tensorize *tensorize, struct plan *plan)
{
    enum sample_type type;

    if (tensorize->keeps_channels)
        check_kept_channels(tensorize, plan);
    else
        plan_channels(plan, tensorize->channels);
    if (!dtype_is_scaled(tensorize->dtype) && sample_from_dtype(tensorize->dtype, &type)) {
        plan_depth(plan, type);
        return;
    }
    /* For plain u8 pixels, one look-up does all of the arithmetic. */
    if (plan->shape.type == SAMPLE_U8 && plan->shape.channels <= MAX_COLOR_CHANNELS &&
        tensorize->size.width == 0 && tensorize->groups == 0)
        return;

    double typed = tensorize->scaling.divide;
    float divisor = (float)(typed ? typed : sample_max(plan->shape.type));

    plan_to_float(plan);
    plan_points(plan, &(struct point_stage){
                          .map = divide_row, .state = &divisor, .state_size = sizeof divisor });
    if (tensorize->size.width)
        plan_bicubic(plan, tensorize->size, tensorize->align_corners);
}

/* As in mean 123.7 and std 58.4, which are meant for levels from 0 to 255. */
static bool scales_levels(const struct tensorize *tensorize)
{
    for (int c = 0; c < scaled_channels(tensorize); c++) {
        if (tensorize->scaling.mean[c] > 1.5 || tensorize->scaling.std[c] > 10)
            return true;
    }
    return false;
}

static void plan_warnings(const struct tensorize *tensorize, struct plan *plan)
{
    if (!dtype_is_scaled(tensorize->dtype))
        plan_watch_range(plan);
    else if (plan->shape.type == SAMPLE_F32)
        plan_watch_finite(plan);
    else if (tensorize->scaling.divide == 0 && scales_levels(tensorize))
        plan_warn(plan, "--mean or --std suits levels up to 255, but pixels are first scaled to "
                        "0..1; add --divide 1");
}

/* A mask takes its fill. An image's zeros are only written as it is stored, after the scaling. */
static void plan_padding(const struct arrangement *arrangement, struct plan *plan)
{
    struct rect content = arrangement->content;
    struct extent size = arrangement->piece;

    if (plan->options->mask) {
        plan_frame(plan, (struct rect){ -content.x, -content.y, size.width, size.height },
                   (struct numbers){ 0 });
        return;
    }
    plan_clip(plan);
    plan_move(plan, matrix_translate(content.x, content.y));
    plan->padded_size = size;
}

void tensorize_plan(struct plan *plan, const void *args)
{
    const struct tensorize *tensorize = args;

    if (plan->options->mask) {
        plan_mask(tensorize, plan);
    } else {
        plan_warnings(tensorize, plan);
        if (tensorize->form != FORM_TILES)
            tensorize_plan_pixels(tensorize, plan);
    }

    struct arrangement arrangement = arrangement_of(tensorize, plan);

    if (plan->tiling && tensorize->form != FORM_TILES && !plan->options->mask)
        plan_warn(plan, "only a grid just before tensorize gives tiles; this one gives its canvas");
    arrangement_check(&arrangement, plan);
    if (tensorize->pad_to.width || tensorize->pad_multiple)
        plan_padding(&arrangement, plan);
}
