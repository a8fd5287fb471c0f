/* The resize step: which size, and by which arithmetic. */
#include <math.h>

#include "engine/reduction.h"
#include "steps/resize/stages.h"
#include "steps/step.h"

enum filter { FILTER_NEAREST, FILTER_BOX, FILTER_BILINEAR, FILTER_BICUBIC, FILTER_LANCZOS };
enum peer { LIKE_PILLOW, LIKE_OPENCV };

struct resize {
    struct extent size, fit;
    int short_side, long_side;
    double scale;
    enum filter filter;
    bool no_upscale;
    enum peer like;
};

static const char *const filter_names[] = {
    "nearest", "box", "bilinear", "bicubic", "lanczos", NULL
};
static const char *const peer_names[] = { "pillow", "opencv", NULL };

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct resize, size),
      .value_name = "WxH",
      .group = 1,
      .help = "stretch to exactly this size" },
    { .name = "short",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, short_side),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .group = 1,
      .help = "make the shorter side this long, keeping the proportions" },
    { .name = "long",
      .type = PARAM_INT,
      .offset = offsetof(struct resize, long_side),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .group = 1,
      .help = "make the longer side this long, keeping the proportions" },
    { .name = "fit",
      .type = PARAM_SIZE,
      .offset = offsetof(struct resize, fit),
      .value_name = "WxH",
      .group = 1,
      .help = "make the largest image that fits this size, keeping the proportions" },
    { .name = "scale",
      .type = PARAM_REAL,
      .offset = offsetof(struct resize, scale),
      .value_name = "F",
      .positive = true,
      .group = 1,
      .help = "multiply both sides by this" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, filter),
      .choices = filter_names,
      .default_text = "bicubic",
      .help = "how to weigh the input pixels" },
    { .name = "no-upscale",
      .type = PARAM_FLAG,
      .offset = offsetof(struct resize, no_upscale),
      .help = "never make a side longer" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct resize, like),
      .choices = peer_names,
      .default_text = "pillow",
      .help = "whose pixels to reproduce" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct resize *resize = args;

    if (resize->size.width || resize->fit.width || resize->short_side || resize->long_side ||
        resize->scale > 0)
        return IMGPRE_OK;
    return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                "say which size, with --size, --short, --long, --fit or --scale");
}

/* Multiplying first keeps whole and half results exact. */
static double scaled_side(const struct resize *resize, struct extent in, double side)
{
    struct extent fit = resize->fit;

    if (resize->short_side)
        return floor(side * resize->short_side / min_int(in.width, in.height));
    if (resize->long_side)
        return rint(side * resize->long_side / max_int(in.width, in.height));
    if (fit.width)
        return rint(fmin(side * fit.width / in.width, side * fit.height / in.height));
    return rint(side * resize->scale);
}

static bool choose_size(struct plan *plan, const struct resize *resize, struct extent in,
                        struct extent *out)
{
    double width = resize->size.width;
    double height = resize->size.height;

    if (!resize->size.width) {
        width = fmax(scaled_side(resize, in, in.width), 1);
        height = fmax(scaled_side(resize, in, in.height), 1);
    }
    if (resize->no_upscale) {
        width = fmin(width, in.width);
        height = fmin(height, in.height);
    }
    if (!plan_check_size(plan, width, height))
        return false;
    *out = (struct extent){ (int)width, (int)height };
    return true;
}

/* `steps` is the input pixels for each output pixel, across and down. */
static enum axis_filter choose_filter(const struct resize *resize, bool is_mask,
                                      const double steps[2])
{
    static const enum axis_filter filters[][5] = {
        [LIKE_PILLOW] = { AXIS_NEAREST, AXIS_BOX, AXIS_BILINEAR, AXIS_BICUBIC, AXIS_LANCZOS },
        [LIKE_OPENCV] = { AXIS_CV_NEAREST, AXIS_CV_AREA, AXIS_CV_LINEAR, AXIS_CV_CUBIC,
                          AXIS_CV_LANCZOS },
    };
    enum axis_filter filter = filters[resize->like][resize->filter];

    /* Every filter but OpenCV's nearest samples the image at the centres of the output pixels. */
    if (is_mask && filter != AXIS_CV_NEAREST)
        return AXIS_NEAREST;
    if (filter == AXIS_CV_AREA && (steps[0] < 1 || steps[1] < 1))
        return AXIS_CV_AREA_GROWING;
    if (filter == AXIS_CV_AREA && steps[0] == 2 && steps[1] == 2)
        return AXIS_CV_LINEAR; /* the same mean, rounded once */
    return filter;
}

static void plan_stages(struct plan *plan, const struct axes *axes, enum peer like)
{
    enum axis_filter filter = axes->x.filter;
    bool has_short_taps =
        filter == AXIS_CV_AREA_GROWING || filter == AXIS_CV_LINEAR || filter == AXIS_CV_CUBIC;

    if (axis_is_unchanged(&axes->x) && axis_is_unchanged(&axes->y))
        return;
    if (filter == AXIS_NEAREST || filter == AXIS_CV_NEAREST) {
        plan_resize_nearest(plan, axes);
        return;
    }
    plan->traits.is_binary = false;
    if (has_short_taps && plan->shape.type == SAMPLE_U8)
        plan_resize_short_taps(plan, axes);
    else
        plan_resize_passes(plan, axes, like == LIKE_PILLOW);
}

static void plan_resize(struct plan *plan, const void *args)
{
    const struct resize *resize = args;
    struct extent in = { plan->shape.width, plan->shape.height };
    struct extent out;

    if (!choose_size(plan, resize, in, &out))
        return;
    plan_move(plan, matrix_scale((double)out.width / in.width, (double)out.height / in.height));

    struct area picture = plan_reduce(plan, out);
    double steps[2] = { picture.width / out.width, picture.height / out.height };
    enum axis_filter filter = choose_filter(resize, plan->options->mask, steps);
    struct axes axes = {
        axis_make(filter, plan->shape.width, picture.x, picture.width, out.width),
        axis_make(filter, plan->shape.height, picture.y, picture.height, out.height),
    };

    plan_stages(plan, &axes, resize->like);
}

static const char *const examples[] = {
    "imgpre resize --long 512 --no-upscale photos/ -o small/",
    "imgpre resize --short 256 --filter bilinear + crop --center 224 photo.jpg -o input.png",
    "imgpre resize --size 320x240 --like opencv --filter bilinear photo.jpg -o frame.png",
    "imgpre resize --short 256 --mask masks/ -o small-masks/",
    NULL,
};

const struct step_type step_resize = {
    .name = "resize",
    .manual = {
        .summary = "change the size, with Pillow's or OpenCV's pixels",
        .description =
            "--short rounds the other side down, as torchvision does; --long, --fit and --scale "
            "round half to even. No side falls below 1. With s input pixels for each output "
            "pixel, output i is centred on input (i + 0.5) s - 0.5.\n\n"
            "Like Pillow, the kernel is widened by s when shrinking, which prevents aliasing: a "
            "box, a triangle, a cubic with a = -0.5, or Lanczos with 3 lobes. Taps outside the "
            "image are dropped and the rest scaled to sum to 1. Colour is weighted by alpha.\n\n"
            "Like OpenCV, the kernel keeps its width: 2 taps, a cubic with a = -0.75, or Lanczos "
            "with 4 lobes. Only box (INTER_AREA) prevents aliasing, and only if neither side "
            "grows. Nearest takes input floor(i s). Taps outside the image read its edge. Alpha "
            "is a channel like any other.\n\n"
            "f32 results are not clamped, so bicubic and lanczos may overshoot.",
        .matches = "Pillow 12.3 Image.resize, alpha too. With --like opencv, cv2.resize: nearest "
                   "and bilinear exactly; box, bicubic and lanczos within 1",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct resize),
    .geometric = true,
    .setup = setup,
    .plan = plan_resize,
};
