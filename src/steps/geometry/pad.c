/* The pad step. */
#include "engine/stages/extend.h"
#include "engine/stages/fill.h"
#include "engine/stages/frame.h"
#include "steps/step.h"

enum pad_border { PAD_CONSTANT, PAD_REPLICATE, PAD_REFLECT, PAD_SYMMETRIC };

struct pad {
    struct extent size;
    int multiple;
    bool square;
    int at_least;
    int anchor;
    enum pad_border border;
    struct numbers fill;
};

/* Three rows of three. */
static const char *const anchor_names[] = {
    "top-left", "top",         "top-right", "left",         "center",
    "right",    "bottom-left", "bottom",    "bottom-right", NULL,
};
static const char *const border_names[] = { "constant", "replicate", "reflect", "symmetric", NULL };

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
    { .name = "square",
      .type = PARAM_FLAG,
      .offset = offsetof(struct pad, square),
      .group = 1,
      .help = "pad the shorter side to the length of the longer" },
    { .name = "at-least",
      .type = PARAM_INT,
      .offset = offsetof(struct pad, at_least),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .help = "add at least this many columns, and as many rows" },
    { .name = "anchor",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct pad, anchor),
      .choices = anchor_names,
      .default_text = "center",
      .help = "where the image lies on the canvas" },
    { .name = "border",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct pad, border),
      .choices = border_names,
      .default_text = "constant",
      .help = "what lies outside the image" },
    { .name = "fill",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct pad, fill),
      .value_name = "V[,V...]",
      .max_count = MAX_CHANNELS,
      .default_text = "0",
      .percent = PERCENT_OF_COLOR,
      .help = FILL_HELP },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct pad *pad = args;

    if (!pad->size.width && !pad->multiple && !pad->square && !pad->at_least)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say which size, with --size, --multiple, --square or --at-least");
    if (pad->border != PAD_CONSTANT && param_given(setup->options, "fill"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--fill goes with --border constant");
    return IMGPRE_OK;
}

static struct extent padded_size(const struct pad *pad, struct shape in)
{
    int width = max_int(in.width + pad->at_least, pad->size.width);
    int height = max_int(in.height + pad->at_least, pad->size.height);

    if (pad->square)
        return (struct extent){ max_int(width, height), max_int(width, height) };
    if (pad->multiple)
        return (struct extent){ divide_up(width, pad->multiple) * pad->multiple,
                                divide_up(height, pad->multiple) * pad->multiple };
    return (struct extent){ width, height };
}

static void plan_pad(struct plan *plan, const void *args)
{
    static const enum border borders[] = { [PAD_REPLICATE] = BORDER_REPLICATE,
                                           [PAD_REFLECT] = BORDER_REFLECT,
                                           [PAD_SYMMETRIC] = BORDER_SYMMETRIC };
    const struct pad *pad = args;
    struct shape in = plan->shape;
    struct extent size = padded_size(pad, in);

    if (!plan_check_size(plan, size.width, size.height))
        return;

    /* None, one or both halves of the padding go before the image. */
    struct rect frame = { (in.width - size.width) * (pad->anchor % 3) / 2,
                          (in.height - size.height) * (pad->anchor / 3) / 2, size.width,
                          size.height };

    if (pad->border == PAD_CONSTANT)
        plan_frame(plan, frame, pad->fill);
    else
        plan_extend(plan, frame, borders[pad->border]);
}

static const char *const examples[] = {
    "imgpre resize --fit 640 + pad --size 640 --fill 114 photos/ -o letterboxed/",
    "imgpre pad --multiple 32 --anchor top-left --border reflect photo.jpg -o padded.png",
    "imgpre pad --square --fill 255,255,255 photo.jpg -o square.png",
    NULL,
};

const struct step_type step_pad = {
    .name = "pad",
    .manual = {
        .summary = "add a border, up to a size or a square",
        .description =
            "Where the image is centred, the odd pixel goes after it: to the right, or below. A "
            "side that is already long enough stays as it is; add crop --center for one exact "
            "size.\n\n"
            "Before a row abc, replicate puts aa, reflect puts cb, and symmetric puts ba. A "
            "constant border is --fill.\n\n" FILL_MANUAL,
        .matches = "numpy.pad, where replicate is called edge",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct pad),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_pad,
};
