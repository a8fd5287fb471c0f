/* Changes of sample type. */
#include "engine/stages/no_data.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"

struct retype {
    enum sample_type to;
    float scale; /* the integer that stands for a float's 1 */
};

static void retype_row(const struct point_row *row)
{
    const struct retype *retype = row->state;
    const struct pixel_kernels *kernels = &row->dsp->pixel;
    size_t count = point_row_samples(row);

    if (row->in.type == SAMPLE_F32 && retype->to == SAMPLE_U8)
        kernels->float_to_u8(row->dst, row->src, count, retype->scale);
    else if (row->in.type == SAMPLE_F32)
        kernels->float_to_u16(row->dst, row->src, count, retype->scale);
    else if (retype->to == SAMPLE_U8)
        kernels->narrow(row->dst, row->src, count);
    else if (retype->to == SAMPLE_U16)
        kernels->widen(row->dst, row->src, count);
    else if (row->in.type == SAMPLE_U8)
        kernels->u8_to_float(row->dst, row->src, count, retype->scale);
    else
        kernels->u16_to_float(row->dst, row->src, count, retype->scale);
}

static void plan_retype(struct plan *plan, enum sample_type type, double scale)
{
    struct retype retype = { type, (float)scale };

    if (plan->shape.type == type)
        return;
    plan_points(plan, &(struct point_stage){
                          .map = retype_row,
                          .out = shape_with_type(plan->shape, type),
                          .state = &retype,
                          .state_size = sizeof retype,
                      });
}

/* Narrowing gives other samples the same value. */
static void retype_no_data(struct plan *plan, enum sample_type type)
{
    double *value = &plan->traits.no_data.value;

    if (type < plan->shape.type)
        plan_lose_no_data(plan);
    else if (type > plan->shape.type)
        *value = (float)(*value * sample_max(type) / sample_max(plan->shape.type));
}

void plan_depth(struct plan *plan, enum sample_type type)
{
    if (plan->traits.is_signed && type != SAMPLE_F32) {
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "%s cannot hold signed values; keep f32 and write .npy, .pfm or .tiff, or leave "
                  "out --signed",
                  sample_name(type));
        return;
    }
    retype_no_data(plan, type);
    plan_retype(plan, type, sample_max(type == SAMPLE_F32 ? plan->shape.type : type));
}

void plan_to_float(struct plan *plan)
{
    plan_retype(plan, SAMPLE_F32, 1);
}

void plan_from_float(struct plan *plan, enum sample_type type)
{
    plan_retype(plan, type, 1);
}

struct weighting {
    float opaque;
    bool undo;
};

static void weight_row(const struct point_row *row)
{
    const struct weighting weighting = *(const struct weighting *)row->state;
    const float *src = row->src;
    float *dst = row->dst;
    int colors = shape_colors(row->in);

    for (size_t i = 0; i < row->pixels; i++, src += colors + 1, dst += colors + 1) {
        float alpha = src[colors];
        float weight = alpha / weighting.opaque;

        if (weighting.undo)
            weight = alpha > 0 ? weighting.opaque / alpha : 0;
        for (int c = 0; c < colors; c++)
            dst[c] = src[c] * weight;
        dst[colors] = alpha;
    }
}

static void plan_weighting(struct plan *plan, enum sample_type type, bool undo)
{
    struct weighting weighting = { (float)sample_max(type), undo };

    if (!plan->shape.has_alpha)
        return;
    plan_points(plan, &(struct point_stage){
                          .map = weight_row,
                          .state = &weighting,
                          .state_size = sizeof weighting,
                      });
}

void plan_to_weighted_float(struct plan *plan)
{
    enum sample_type type = plan->shape.type;

    plan_to_float(plan);
    plan_weighting(plan, type, false);
}

void plan_from_weighted_float(struct plan *plan, enum sample_type type)
{
    plan_weighting(plan, type, true);
    plan_from_float(plan, type);
}
