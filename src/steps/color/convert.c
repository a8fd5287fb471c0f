/* Changes depth and channel count. */
#include <string.h>

#include "engine/stages/pixels.h"
#include "engine/stages/watch.h"
#include "steps/step.h"

enum { DEPTH_ONE_BIT = SAMPLE_F32 + 1 };

struct convert {
    int depth; /* an enum sample_type, or DEPTH_ONE_BIT */
    bool has_depth;
    int channels; /* 0 keeps them */
};

static const char *const depths[] = {
    [SAMPLE_U8] = "8", [SAMPLE_U16] = "16", [SAMPLE_F32] = "f32", [DEPTH_ONE_BIT] = "1", NULL,
};

static void note_depth(void *args)
{
    struct convert *convert = args;

    convert->has_depth = true;
}

static const struct param params[] = {
    { .name = "depth",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct convert, depth),
      .choices = depths,
      .typed = note_depth,
      .help = "bits a sample, or f32 for floats from 0 to 1" },
    { .name = "channels",
      .type = PARAM_INT,
      .offset = offsetof(struct convert, channels),
      .value_name = "N",
      .min = 1,
      .max = MAX_COLOR_CHANNELS,
      .help = "1 for gray, 2 for gray and alpha, 3 for RGB, 4 for RGBA" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct convert *convert = args;

    if (convert->depth == DEPTH_ONE_BIT && convert->channels > 1)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--depth 1 is black and white, with one channel; drop --channels");
    return IMGPRE_OK;
}

static void plan_one_bit(struct plan *plan)
{
    struct byte_tables halves = { 0 };

    memset(halves.channel[0] + 128, UINT8_MAX, 128);
    plan_channels(plan, 1);
    plan_clamped_depth(plan, SAMPLE_U8);
    plan_byte_tables(plan, &halves);
    plan->traits.is_binary = plan->traits.is_one_bit = true;
}

static void plan_convert(struct plan *plan, const void *args)
{
    const struct convert *convert = args;

    if (convert->depth == DEPTH_ONE_BIT) {
        plan_one_bit(plan);
        return;
    }
    plan->traits.is_one_bit &= !convert->has_depth;

    enum sample_type type =
        convert->has_depth ? (enum sample_type)convert->depth : plan->shape.type;

    /* Channels mix at the finer of the two depths. */
    if (type > plan->shape.type)
        plan_depth(plan, type);
    if (convert->channels) {
        plan_channels(plan, convert->channels);
        plan->traits.assumes_alpha = false;
    }
    plan_clamped_depth(plan, type);
}

static const char *const examples[] = {
    "imgpre convert photo.jpg -o photo.png",
    "imgpre convert --channels 3 --depth 8 scans/ -f jpeg -o rgb/",
    "imgpre convert --depth f32 photo.jpg -o photo.npy",
    "imgpre convert --depth 1 --dpi 300 page.png -o page.tif",
    NULL,
};

const struct step_type step_convert = {
    .name = "convert",
    .manual = {
        .summary = "change the file format, depth or channels",
        .description =
            "With neither option the pixels stay as they are, and are only encoded again.\n\n"
            "White stays white: 8 bits widen to 16 as v * 257, and 16 narrow as round(v / 257). "
            "Integers become floats as v / 255 or v / 65535. Floats are scaled back, rounded half "
            "to even and clamped, and NaN becomes 0; the result of --signed is refused.\n\n"
            "Colour becomes gray as in the gray step, and gray becomes colour by repetition. Added "
            "alpha is opaque; where alpha goes, --alpha decides. With both options, the channels "
            "change at the finer of the two depths.\n\n"
            "--depth 1 makes black of the grays below 128, and white of the rest, with no dither; "
            "put threshold before it to choose better. PNG then has one bit a pixel, and TIFF is "
            "Group 4, which parts at 128 again any grays that later steps make. Other formats and "
            "tensors get bytes of 0 and 255.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct convert),
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_convert,
};
