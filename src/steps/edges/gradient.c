#include "steps/edges/gradient.h"

#include "engine/stages/pixels.h"
#include "engine/stages/stencil.h"
#include "kernels/dsp.h"

enum { NORM_L2, NORM_L1 };
enum { AXIS_X, AXIS_Y };

static const char *const norm_names[] = { "l2", "l1", NULL };
static const char *const axis_names[] = { "x", "y", NULL };

const struct param gradient_params[] = {
    { .name = "norm",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct gradient, norm),
      .help = "how the two derivatives make a magnitude",
      .default_text = "l2",
      .choices = norm_names,
      .group = 1 },
    { .name = "axis",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct gradient, axis),
      .help = "give one absolute derivative instead",
      .choices = axis_names,
      .group = 1 },
    { .name = "signed",
      .type = PARAM_FLAG,
      .offset = offsetof(struct gradient, is_signed),
      .help = "with --axis: keep its sign, as f32" },
    { 0 },
};

enum imgpre_status gradient_setup(void *args, const struct step_setup *setup)
{
    struct gradient *gradient = args;
    bool has_axis = param_given(setup->options, "axis");

    if (gradient->is_signed && !has_axis)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--signed needs --axis x or --axis y, for a magnitude has no sign");
    if (gradient->is_signed)
        gradient->measure = gradient->axis == AXIS_X ? GRADIENT_SIGNED_X : GRADIENT_SIGNED_Y;
    else if (has_axis)
        gradient->measure = gradient->axis == AXIS_X ? GRADIENT_X : GRADIENT_Y;
    else
        gradient->measure = gradient->norm == NORM_L2 ? GRADIENT_L2 : GRADIENT_L1;
    return IMGPRE_OK;
}

struct gradient_state {
    enum gradient_mask mask;
    enum gradient_measure measure;
};

static void gradient_run(const struct stage *stage, const struct view *dst, const struct view *src,
                         void *scratch)
{
    const struct gradient_state *state = stage->state;
    const struct edge_kernels *kernels = &stage->dsp->edge;
    struct stencil_reader reader =
        stencil_reader_at(stage, src, scratch, dst->rect.y, BORDER_REFLECT);

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct stencil rows = stencil_read(&reader);
        void *row = view_row(dst, y);

        if (stage->in.type == SAMPLE_U8)
            kernels->gradient_u8(row, &rows, dst->rect.width, state->mask, state->measure);
        else
            kernels->gradient_f32(row, &rows, dst->rect.width, state->mask, state->measure);
    }
}

void plan_gradient(struct plan *plan, const struct gradient *gradient, enum gradient_mask mask)
{
    struct gradient_state state = { mask, gradient->measure };
    enum sample_type type = gradient->is_signed ? SAMPLE_F32 : plan->shape.type;

    plan_channels(plan, 1);
    if (type != SAMPLE_U8)
        plan_to_float(plan);
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WINDOW,
                       .state = &state,
                       .state_size = sizeof state,
                       .radius = { 1, 1 },
                       .prepare = stencil_prepare,
                       .run = gradient_run,
                   });
    if (type == SAMPLE_U16)
        plan_from_float(plan, type);
    plan->traits.is_binary = false;
    plan->traits.is_signed = gradient->is_signed;
}
