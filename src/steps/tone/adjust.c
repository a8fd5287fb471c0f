/* The adjust step: its options, in the order typed. */
#include "steps/tone/adjust.h"

#include "engine/stages/watch.h"
#include "steps/step.h"

enum { MOST_ADJUSTMENTS = 16 };

struct adjustment {
    void (*plan)(struct plan *plan, double amount);
    double amount;
};

struct adjust {
    double brightness, contrast, saturation, hue, sharpness;
    bool autocontrast;

    struct adjustment typed[MOST_ADJUSTMENTS];
    int count; /* may be more than fit */
};

static void add(struct adjust *adjust, void (*plan)(struct plan *, double), double amount)
{
    if (adjust->count < MOST_ADJUSTMENTS)
        adjust->typed[adjust->count] = (struct adjustment){ plan, amount };
    adjust->count++;
}

static void add_brightness(void *args)
{
    add(args, plan_brightness, ((struct adjust *)args)->brightness);
}

static void add_contrast(void *args)
{
    add(args, plan_contrast, ((struct adjust *)args)->contrast);
}

static void add_saturation(void *args)
{
    add(args, plan_saturation, ((struct adjust *)args)->saturation);
}

static void add_hue(void *args)
{
    add(args, plan_hue, ((struct adjust *)args)->hue);
}

static void add_sharpness(void *args)
{
    add(args, plan_sharpness, ((struct adjust *)args)->sharpness);
}

/* It has no amount, and no plan here: it alone takes floats of any range. */
static void add_autocontrast(void *args)
{
    add(args, NULL, 0);
}

#define FACTOR(field, text)                                                                \
    {                                                                                      \
        .name = #field, .type = PARAM_REAL, .offset = offsetof(struct adjust, field),      \
        .value_name = "F", .min = 0, .max = ADJUST_MOST_FACTOR, .percent = PERCENT_OF_ONE, \
        .typed = add_##field, .help = (text)                                               \
    }

static const struct param params[] = {
    FACTOR(brightness, "0 gives black, and 1 changes nothing"),
    FACTOR(contrast, "0 gives the image's mean gray"),
    FACTOR(saturation, "0 gives each pixel's gray"),
    { .name = "hue",
      .type = PARAM_REAL,
      .offset = offsetof(struct adjust, hue),
      .value_name = "H",
      .min = -0.5,
      .max = 0.5,
      .percent = PERCENT_OF_ONE,
      .typed = add_hue,
      .help = "turn hues by this share of the circle, from -0.5 to 0.5" },
    FACTOR(sharpness, "0 gives a slight blur"),
    { .name = "autocontrast",
      .type = PARAM_FLAG,
      .offset = offsetof(struct adjust, autocontrast),
      .typed = add_autocontrast,
      .help = "make each channel's least value black, and its greatest white" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct adjust *adjust = args;

    if (adjust->count == 0)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say what to change, with --brightness, --contrast, --saturation, --hue, "
                    "--sharpness or --autocontrast");
    if (adjust->count > MOST_ADJUSTMENTS)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "takes at most %d options; put the rest in another adjust", MOST_ADJUSTMENTS);
    return IMGPRE_OK;
}

static void plan_adjust(struct plan *plan, const void *args)
{
    const struct adjust *adjust = args;

    if (adjust->typed[0].plan)
        plan_watch_range(plan);
    for (const struct adjustment *next = adjust->typed; next < adjust->typed + adjust->count;
         next++) {
        if (next->plan)
            next->plan(plan, next->amount);
        else
            plan_autocontrast(plan);
    }
    plan->traits.is_signed = false;
}

static const char *const examples[] = {
    "imgpre adjust --brightness 1.2 --saturation 0.8 photo.jpg -o lighter.png",
    "imgpre adjust --autocontrast --sharpness 2 photos/ -o crisp/",
    NULL,
};

const struct step_type step_adjust = {
    .name = "adjust",
    .manual = {
        .summary = "change brightness, contrast, saturation, hue or sharpness",
        .description =
            "The options act in the order typed. A factor F turns v into base + F * (v - base), so "
            "1 changes nothing and more exaggerates. The base of --sharpness is the mean of 3x3 "
            "pixels with the centre counted five times; the image's outermost pixels stay.\n\n"
            "Alpha stays, and gray has no saturation or hue to change. u8 has Pillow's arithmetic: "
            "results are rounded down, and --hue goes through 8-bit HSV, which moves colours by a "
            "few levels even at 0. u16 and f32 use the exact formulas, and f32 is clamped to 0..1.",
        .matches = "Pillow's ImageEnhance and autocontrast, and so torchvision's "
                   "adjust_brightness, adjust_contrast, adjust_saturation, adjust_hue and "
                   "adjust_sharpness on Pillow images, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct adjust),
    .setup = setup,
    .plan = plan_adjust,
};
