/* The resize step: its options. */
#include "steps/resize/resampling.h"
#include "steps/resize/sizing.h"
#include "steps/step.h"

struct resize {
    struct sizing sizing;
    int rule;
    struct resampling how;
};

static const char *const antialias_names[] = { "on", "off", "gauss", NULL };
static const char *const round_names[] = { "nearest", "down", "up", NULL };

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct resize, sizing.size),
      .value_name = "WxH",
      .group = 1,
      .help = "stretch to exactly this size" },
    { .name = "short",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, sizing.short_side),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .group = 1,
      .help = "make the shorter side this long, keeping the proportions" },
    { .name = "long",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, sizing.long_side),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .group = 1,
      .help = "make the longer side this long, keeping the proportions" },
    { .name = "width",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, sizing.width),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .group = 1,
      .help = "make the image this wide, keeping the proportions" },
    { .name = "height",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, sizing.height),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .help = "make the image this high, keeping the proportions" },
    { .name = "fit",
      .type = PARAM_SIZE,
      .offset = offsetof(struct resize, sizing.fit),
      .value_name = "WxH",
      .group = 1,
      .help = "make the largest image that fits this size, keeping the proportions" },
    { .name = "cover",
      .type = PARAM_SIZE,
      .offset = offsetof(struct resize, sizing.cover),
      .value_name = "WxH",
      .group = 1,
      .help = "make the smallest image that covers this size, keeping the proportions" },
    { .name = "scale",
      .type = PARAM_REAL,
      .offset = offsetof(struct resize, sizing.scale),
      .value_name = "F",
      .positive = true,
      .group = 1,
      .percent = PERCENT_OF_ONE,
      .help = "multiply both sides by this" },
    { .name = "max-long",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, sizing.max_long),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .help = "then shrink until the longer side is at most this long" },
    { .name = "multiple",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, sizing.multiple),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .help = "then make each side a multiple of this" },
    { .name = "round",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, sizing.round),
      .choices = round_names,
      .default_text = "nearest",
      .help = "which multiple" },
    { .name = "min-area",
      .type = PARAM_COUNT,
      .offset = offsetof(struct resize, sizing.min_area),
      .value_name = "N",
      .positive = true,
      .help = "then enlarge an image that has fewer pixels than this" },
    { .name = "max-area",
      .type = PARAM_COUNT,
      .offset = offsetof(struct resize, sizing.max_area),
      .value_name = "N",
      .positive = true,
      .help = "then shrink an image that has more pixels than this" },
    { .name = "rule",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, rule),
      .choices = size_rule_names,
      .value_name = "NAME",
      .help = "work the size out as this model's own code does" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, how.filter),
      .choices = resize_filter_names,
      .default_text = "bicubic",
      .help = "how to weigh the input pixels" },
    { .name = "no-upscale",
      .type = PARAM_FLAG,
      .offset = offsetof(struct resize, sizing.no_upscale),
      .help = "never make a side longer" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, how.like),
      .choices = resize_peer_names,
      .default_text = "pillow",
      .help = "whose pixels to reproduce" },
    { .name = "antialias",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, how.antialias),
      .choices = antialias_names,
      .default_text = "on",
      .help = "how --like torchvision prevents aliasing" },
    { .name = "reducing-gap",
      .type = PARAM_REAL,
      .offset = offsetof(struct resize, how.reducing_gap),
      .value_name = "G",
      .min = 1,
      .max = MAX_SIDE,
      .help = "first average whole blocks, leaving at least this much to shrink" },
    { 0 },
};

static enum imgpre_status setup_rule(struct resize *resize, const struct step_setup *setup)
{
    static const char *const replaced[] = { "size", "short", "long",  "width",   "height",
                                            "fit",  "cover", "scale", "max-long" };
    const struct size_rule *rule = &size_rules[resize->rule];
    const char *name = size_rule_names[resize->rule];
    struct param_set unread = *setup->options;

    for (size_t i = 0; i < COUNT_OF(rule->needs) && rule->needs[i]; i++) {
        if (!param_given(&unread, rule->needs[i]))
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--rule %s needs --%s", name,
                        rule->needs[i]);
        param_forget(&unread, rule->needs[i]);
    }
    for (size_t i = 0; i < COUNT_OF(replaced); i++) {
        if (param_given(&unread, replaced[i]))
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--rule %s takes no --%s", name,
                        replaced[i]);
    }
    resize->sizing.rule = rule;
    return IMGPRE_OK;
}

static enum imgpre_status setup_sizing(struct sizing *sizing, const struct step_setup *setup)
{
    static const char *const sizes[] = { "size", "short", "long", "fit", "cover", "scale", NULL };
    static const char *const limits[] = { "max-long", "multiple", "min-area", "max-area", NULL };
    const char *size = param_first_given(setup->options, sizes);

    if (!size && !sizing->width && !sizing->height && !param_first_given(setup->options, limits))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say which size, with --size, --short, --long, --fit or --scale, or another "
                    "option that --help lists");
    if (size && sizing->height)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s and --height exclude each other",
                    size);
    if (!sizing->multiple && param_given(setup->options, "round"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--round needs --multiple");
    if (sizing->max_area && sizing->min_area > sizing->max_area)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--min-area must be at most --max-area");
    if (sizing->width && sizing->height)
        sizing->size = (struct extent){ sizing->width, sizing->height };
    return IMGPRE_OK;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct resize *resize = args;

    if (param_given(setup->options, "rule"))
        TRY(setup_rule(resize, setup));
    TRY(setup_sizing(&resize->sizing, setup));
    return resampling_check(&resize->how, setup->error);
}

static void plan_resize(struct plan *plan, const void *args)
{
    const struct resize *resize = args;
    struct extent in = { plan->shape.width, plan->shape.height };
    struct real_size size = sizing_apply(&resize->sizing, in);

    if (plan_check_size(plan, size.width, size.height))
        plan_resize_to(plan, (struct extent){ (int)size.width, (int)size.height }, &resize->how);
}

static const char *const examples[] = {
    "imgpre resize --long 512 --no-upscale photos/ -o small/",
    "imgpre resize --short 256 --filter bilinear + crop --center 224 photo.jpg -o input.png",
    "imgpre resize --size 320x240 --like opencv --filter bilinear photo.jpg -o frame.png",
    "imgpre resize --cover 320x240 + crop --center 320x240 photos/ -o filled/",
    "imgpre resize --short 800 --max-long 1333 --like torchvision photo.jpg -o detect.png",
    "imgpre resize --max-area 200000 --multiple 28 photos/ -o budget/",
    "imgpre resize --short 256 --mask masks/ -o small-masks/",
    NULL,
};

const struct step_type step_resize = {
    .name = "resize",
    .manual = {
        .summary = "change the size, as Pillow, OpenCV or torchvision does",
        .description =
            "--short and --max-long round the other side down, as torchvision does; the others "
            "round half to even. --width with --height is --size. No side falls below 1, or below "
            "--multiple.\n\n"
            "--max-long, --multiple and the areas adjust that size or, alone, the image's own. An "
            "image above --max-area is scaled to that area and its sides rounded down; one below "
            "--min-area is scaled and rounded up. With --multiple, this is Qwen2-VL's rule.\n\n"
            "Many models reach their size by arithmetic of their own, often a pixel from this. "
            "--rule repeats it, with these options:\n\n"
            "  detr, yolos        --short --max-long\n"
            "  sam                --long; halves round up\n"
            "  hf-fit, timm-fit   --fit; transformers rounds down\n"
            "  timm-cover         --cover\n"
            "  dpt                --size; fits or covers, whichever scales less\n"
            "  dpt-stretch        --size\n"
            "  donut, pixtral     --fit; they only shrink\n"
            "  glm4v              --multiple; first enlarges an image below it\n"
            "  siglip2, gemma4    --multiple --max-area; they fill the area\n"
            "  idefics3           --long --max-long; the other side is even\n"
            "  idefics3-tiles     --multiple\n\n"
            "With s input pixels for each output pixel, output i is centred on input "
            "(i + 0.5) s - 0.5.\n\n"
            "Like Pillow, the kernel is widened by s when shrinking, which prevents aliasing: a "
            "box, a triangle, a cubic with a = -0.5, or Lanczos with 3 lobes. Taps outside the "
            "image are dropped and the rest scaled to sum to 1. Colour is weighted by alpha. "
            "--reducing-gap applies, as there, to 8-bit images without alpha.\n\n"
            "Like torchvision, the kernels are Pillow's, with coarser weights on 8 bits, and "
            "nearest is NEAREST_EXACT. --antialias off keeps the triangle narrow. Like skimage, "
            "and with --antialias gauss as in OWLv2, a Gaussian of sigma (s - 1) / 2 comes before "
            "that narrow triangle. Only Pillow weighs colour by alpha.\n\n"
            "Like OpenCV, the kernel keeps its width: 2 taps, a cubic with a = -0.75, or Lanczos "
            "with 4 lobes. Only box (INTER_AREA) prevents aliasing, and only if neither side "
            "grows. Nearest takes input floor(i s). Taps outside the image read its edge.\n\n"
            "f32 results are not clamped, so bicubic and lanczos may overshoot.",
        .matches = "Pillow 12.3 Image.resize, alpha too. With --like opencv, cv2.resize: nearest "
                   "and bilinear exactly; box, bicubic and lanczos within 1. With --like "
                   "torchvision, its v2 resize of tensors on x86-64: 8 bits exactly, but within 1 "
                   "under --antialias off; f32 within 1e-6",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct resize),
    .geometric = true,
    .takes_bands = true,
    .setup = setup,
    .plan = plan_resize,
};
