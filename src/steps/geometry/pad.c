/* The pad step. */
#include "engine/stages/fill.h"
#include "engine/stages/frame.h"
#include "steps/step.h"

struct pad {
    struct extent size;
    int multiple;
    struct numbers fill;
};

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct pad, size),
      .value_name = "WxH",
      .group = 1,
      .help = "pad to at least this size" },
    { .name = "multiple",
      .type = PARAM_INT,
      .offset = offsetof(struct pad, multiple),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .group = 1,
      .help = "pad each side to the next multiple of this" },
    { .name = "fill",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct pad, fill),
      .value_name = "V[,V...]",
      .max_count = MAX_CHANNELS,
      .default_text = "0",
      .help = FILL_HELP },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct pad *pad = args;

    if (pad->size.width || pad->multiple)
        return IMGPRE_OK;
    return fail(setup->error, IMGPRE_ERR_ARGUMENT, "say which size, with --size or --multiple");
}

static int padded_side(int side, int least, int multiple)
{
    return multiple ? divide_up(side, multiple) * multiple : max_int(side, least);
}

static void plan_pad(struct plan *plan, const void *args)
{
    const struct pad *pad = args;
    struct shape in = plan->shape;
    int width = padded_side(in.width, pad->size.width, pad->multiple);
    int height = padded_side(in.height, pad->size.height, pad->multiple);
    struct rect frame = { (in.width - width) / 2, (in.height - height) / 2, width, height };

    if (plan_check_size(plan, width, height))
        plan_frame(plan, frame, pad->fill);
}

static const char *const examples[] = {
    "imgpre resize --fit 640 + pad --size 640 --fill 114 photos/ -o letterboxed/",
    "imgpre pad --multiple 32 --fill 255,255,255 photo.jpg -o padded.png",
    NULL,
};

const struct step_type step_pad = {
    .name = "pad",
    .manual = {
        .summary = "centre the image on a larger canvas",
        .description =
            "The odd pixel goes after the image: to the right, or below. A side that is already "
            "long enough stays as it is; add crop --center for one exact size.\n\n" FILL_MANUAL,
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct pad),
    .geometric = true,
    .setup = setup,
    .plan = plan_pad,
};
