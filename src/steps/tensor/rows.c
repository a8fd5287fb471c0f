#include "steps/tensor/rows.h"

#include "base/dtype.h"
#include "engine/engine.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"
#include "steps/resize/bicubic.h"
#include "steps/tensor/levels.h"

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

static void plan_mask(const struct tensorize *tensorize, struct plan *plan)
{
    if (tensorize->dtype == IMGPRE_U8 && plan->shape.type != SAMPLE_U8)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "its 16-bit labels need --dtype u16 or i64");
    if (tensorize->size.width)
        plan_bicubic(plan, tensorize->size, tensorize->align_corners);
    if (tensorize->reduce_labels)
        plan_reduce_labels(plan);
}

void tensorize_plan(struct plan *plan, const void *args)
{
    const struct tensorize *tensorize = args;
    enum sample_type type;

    if (plan->options->mask) {
        plan_mask(tensorize, plan);
        return;
    }
    plan_channels(plan, tensorize->channels);
    if (!dtype_is_float(tensorize->dtype) && sample_from_dtype(tensorize->dtype, &type)) {
        plan_depth(plan, type);
        return;
    }
    /* For plain u8 pixels, one look-up does all of the arithmetic. */
    if (plan->shape.type == SAMPLE_U8 && tensorize->size.width == 0 && tensorize->groups == 0)
        return;

    double typed = tensorize->scaling.divide;
    float divisor = (float)(typed ? typed : sample_max(plan->shape.type));

    plan_to_float(plan);
    plan_points(plan, &(struct point_stage){
                          .map = divide_row, .state = &divisor, .state_size = sizeof divisor });
    if (tensorize->size.width)
        plan_bicubic(plan, tensorize->size, tensorize->align_corners);
}

static enum imgpre_dtype dtype_of(const struct tensorize *tensorize, const struct plan *plan)
{
    return tensorize->dtype ? tensorize->dtype : sample_dtype(plan->shape.type);
}

static void describe(const void *args, const struct plan *plan, struct result_arrays *result)
{
    const struct tensorize *tensorize = args;

    *result = arrays_of_image(plan->shape, dtype_of(tensorize, plan),
                              tensorize->layout == LAYOUT_NCHW ? IMGPRE_NCHW : IMGPRE_NHWC);
}

/* One sample of a tensor, being filled. */
struct sample {
    const struct tensorize *tensorize;
    const struct dsp *dsp;
    struct shape shape; /* of the rows that arrive */
    enum imgpre_dtype dtype;
    uint8_t *data;
};

static struct planes row_planes(const struct sample *sample, int y)
{
    struct shape shape = sample->shape;
    bool is_planar = sample->tensorize->layout == LAYOUT_NCHW;
    size_t channel_step = is_planar ? (size_t)shape.width * (size_t)shape.height : 1;
    struct planes planes = { .step = is_planar ? 1 : (size_t)shape.channels,
                             .channels = shape.channels };

    for (int channel = 0; channel < shape.channels; channel++) {
        size_t c = (size_t)reorder_channel(channel, shape.channels, sample->tensorize->order);
        size_t index = c * channel_step + (size_t)y * (size_t)shape.width * planes.step;

        planes.channel[channel] = sample->data + index * dtype_size(sample->dtype);
    }
    return planes;
}

static void store_floats(const struct sample *sample, const struct planes *dst, const float *src)
{
    const struct scaling *scaling = &sample->tensorize->scaling;
    size_t channels = (size_t)dst->channels;

    for (size_t channel = 0; channel < channels; channel++) {
        int c = reorder_channel((int)channel, dst->channels, sample->tensorize->order);
        float mean = (float)scaling->mean[c];
        float std = (float)scaling->std[c];
        float *out = dst->channel[channel];

        for (size_t x = 0; x < (size_t)sample->shape.width; x++)
            out[x * dst->step] = (src[x * channels + channel] - mean) / std;
    }
}

/* u8 or u16 samples, unscaled, into u16 or i64. */
static void store_integers(const struct sample *sample, const struct planes *dst, const void *src)
{
    size_t channels = (size_t)dst->channels;

    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t x = 0; x < (size_t)sample->shape.width; x++) {
            size_t i = x * channels + channel;
            uint16_t value = sample->shape.type == SAMPLE_U8 ? ((const uint8_t *)src)[i]
                                                             : ((const uint16_t *)src)[i];

            if (sample->dtype == IMGPRE_U16)
                ((uint16_t *)dst->channel[channel])[x * dst->step] = value;
            else
                ((int64_t *)dst->channel[channel])[x * dst->step] = value;
        }
    }
}

static enum imgpre_status store_rows(void *context, const struct view *rows,
                                     struct imgpre_error *error)
{
    const struct sample *sample = context;
    const struct planar_kernels *kernels = &sample->dsp->planar;
    size_t width = (size_t)rows->rect.width;

    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        struct planes planes = row_planes(sample, y);
        const void *row = view_row(rows, y);

        if (sample->shape.type == SAMPLE_F32)
            store_floats(sample, &planes, row);
        else if (sample->dtype == IMGPRE_F32)
            kernels->look_up_32(&planes, row, width, &sample->tensorize->levels);
        else if (dtype_is_float(sample->dtype))
            kernels->look_up_16(&planes, row, width, &sample->tensorize->levels);
        else if (sample->dtype == IMGPRE_U8)
            kernels->split_8(&planes, row, width);
        else
            store_integers(sample, &planes, row);
    }
    return IMGPRE_OK;
}

static struct imgpre_tensor describe_vector(float *data, int length)
{
    return (struct imgpre_tensor){
        .data = data, .dtype = IMGPRE_F32, .rank = 1, .shape = { length }, .strides = { 1 }
    };
}

static enum imgpre_status normalise_groups(const struct sample *sample, struct plan *plan)
{
    const struct tensorize *tensorize = sample->tensorize;
    struct shape shape = sample->shape;
    bool is_planar = tensorize->layout == LAYOUT_NCHW;
    const int64_t nchw[] = { 1, shape.channels, shape.height, shape.width };
    const int64_t nhwc[] = { 1, shape.height, shape.width, shape.channels };
    struct imgpre_tensor x;
    struct imgpre_tensor gamma = describe_vector(tensorize->gamma, shape.channels);
    struct imgpre_tensor beta = describe_vector(tensorize->beta, shape.channels);
    const struct imgpre_group_norm args = { .x = &x,
                                            .gamma = gamma.data ? &gamma : NULL,
                                            .beta = beta.data ? &beta : NULL,
                                            .n = 1,
                                            .c = shape.channels,
                                            .hxw = (int64_t)shape.width * shape.height,
                                            .groups = tensorize->groups,
                                            .eps = tensorize->eps,
                                            .unbiased = tensorize->unbiased };
    struct imgpre_tensor out;
    struct imgpre_tensor mean;
    struct imgpre_tensor rstd;
    struct imgpre_executor executor;
    float statistics[2][MAX_CHANNELS];

    TRY(imgpre_tensor_init(&x, sample->data, IMGPRE_F32, is_planar ? IMGPRE_NCHW : IMGPRE_NHWC, 4,
                           is_planar ? nchw : nhwc, plan->error));
    TRY(imgpre_group_norm_shape(&args, &out, &mean, &rstd, plan->error));
    mean.data = statistics[0];
    rstd.data = statistics[1];
    TRY(imgpre_group_norm_prepare(&args, &x, &mean, &rstd, 1, &executor, plan->error));

    void *workspace = plan_alloc(plan, 1, executor.workspace_size);

    if (workspace)
        imgpre_execute(&executor, workspace);
    return plan->status;
}

static enum imgpre_status run(const void *args, struct plan *plan, void *const data[MAX_ARRAYS])
{
    const struct tensorize *tensorize = args;
    struct shape shape = plan->shape;
    enum imgpre_dtype dtype = dtype_of(tensorize, plan);
    size_t count = size_mul((size_t)shape.height, (size_t)shape.width * (size_t)shape.channels);
    struct sample sample = { tensorize, plan->dsp, shape, dtype, data[0] };

    /* Floats are narrowed last, so that they are rounded only once. */
    if (shape.type == SAMPLE_F32 && dtype != IMGPRE_F32) {
        sample.dtype = IMGPRE_F32;
        sample.data = plan_alloc(plan, count, sizeof(float));
    }
    TRY(engine_run(plan, &(struct target){ .put = store_rows, .context = &sample }));
    if (tensorize->groups)
        TRY(normalise_groups(&sample, plan));
    if (sample.data != data[0])
        plan->dsp->tensor.narrow(data[0], (const float *)sample.data, count, dtype);
    return IMGPRE_OK;
}

const struct step_sink tensorize_sink = { describe, run };
