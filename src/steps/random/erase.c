/* The erase step: a filled rectangle, either random or typed. */
#include <math.h>

#include "engine/stages/fill.h"
#include "steps/random/draw.h"
#include "steps/random/options.h"
#include "steps/step.h"

enum { ATTEMPTS = 10 };

struct erase {
    struct numbers scale, ratio, box, fill;
    const char *fill_option;
};

static const struct param params[] = {
    { .name = "scale",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct erase, scale),
      .value_name = "MIN,MAX",
      .default_text = "0.02,0.33",
      .max = 1,
      .min_count = 2,
      .max_count = 2,
      .is_interval = true,
      .percent = PERCENT_OF_ONE,
      .help = "the share of the image's area that is erased" },
    { .name = "ratio",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct erase, ratio),
      .value_name = "MIN,MAX",
      .default_text = "0.3,3.3",
      .positive = true,
      .max = MAX_SIDE,
      .min_count = 2,
      .max_count = 2,
      .is_interval = true,
      .help = "its height over its width" },
    { .name = "box",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct erase, box),
      .value_name = "X,Y,W,H",
      .min = -MAX_SIDE,
      .max = MAX_SIDE,
      .whole = true,
      .min_count = 4,
      .max_count = 4,
      .help = "erase this rectangle instead of a random one" },
    { .name = "fill",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct erase, fill),
      .value_name = "V[,V...]",
      .max_count = MAX_CHANNELS,
      .default_text = "0",
      .percent = PERCENT_OF_COLOR,
      .help = "the colour of the rectangle" },
    { 0 },
};

static bool is_random(const void *args)
{
    return ((const struct erase *)args)->box.count == 0;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct erase *erase = args;
    const char *drawing =
        param_first_given(setup->options, (const char *[]){ "scale", "ratio", NULL });

    if (is_random(erase)) {
        TRY(check_interval(erase->scale, "scale", setup->error));
        TRY(check_interval(erase->ratio, "ratio", setup->error));
        return option_as_typed(setup, "fill", &erase->fill_option);
    }
    if (drawing)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s cannot be combined with --box",
                    drawing);
    if (erase->box.values[2] < 1 || erase->box.values[3] < 1)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--box needs a width and a height of at least 1");
    return IMGPRE_OK;
}

static void draw_erase(struct draw *draw, const void *args)
{
    const struct erase *erase = args;
    struct extent image = draw_size(draw);
    double whole_area = (double)image.width * image.height;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double area =
            whole_area * draw_uniform(draw, erase->scale.values[0], erase->scale.values[1]);
        double ratio = draw_log_uniform(draw, erase->ratio.values[0], erase->ratio.values[1]);
        double height = rint(sqrt(area * ratio));
        double width = rint(sqrt(area / ratio));

        if (!(width < image.width && height < image.height))
            continue;

        int x = draw_integer(draw, 0, image.width - (int)width);
        int y = draw_integer(draw, 0, image.height - (int)height);

        if (width > 0 && height > 0)
            draw_step(draw, "erase --box %d,%d,%d,%d%s", x, y, (int)width, (int)height,
                      erase->fill_option);
        return;
    }
}

struct patch {
    struct rect rect;
    union pixel fill;
};

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct patch *patch = stage->state;
    int left = max_int(patch->rect.x, dst->rect.x);
    int right = min_int(rect_right(patch->rect), rect_right(dst->rect));
    int bottom = min_int(rect_bottom(patch->rect), rect_bottom(dst->rect));

    (void)scratch;
    view_copy(dst, src);
    for (int y = max_int(patch->rect.y, dst->rect.y); left < right && y < bottom; y++)
        fill_pixels(view_at(dst, left, y), &patch->fill, (size_t)(right - left), dst->pixel_size);
}

static void plan_erase(struct plan *plan, const void *args)
{
    const struct erase *erase = args;
    const double *box = erase->box.values;
    struct patch patch = { { (int)box[0], (int)box[1], (int)box[2], (int)box[3] },
                           plan_fill(plan, erase->fill) };

    plan_add(plan, &(struct stage){
                       .access = ACCESS_POINT,
                       .state = &patch,
                       .state_size = sizeof patch,
                       .run = run,
                   });
}

static const char *const examples[] = {
    "imgpre erase --chance 0.5 photos/ -o holed/",
    "imgpre random-crop --size 224 + erase --chance 0.25 --fill 124,116,104 + tensorize photos/ -o "
    "x.npy",
    "imgpre erase --box 10,20,64,16 --fill white page.png -o blanked.png",
    NULL,
};

const struct step_type step_erase = {
    .name = "erase",
    .manual = {
        .summary = "paint over a random rectangle, or a given one",
        .description =
            "Draws an area, uniform within --scale, and a ratio, uniform in its logarithm. The "
            "first of ten such rectangles that is smaller than the image both ways gets a random "
            "place, and is drawn as erase --box. If none fits, nothing is erased. Masks and "
            "annotations stay as they are.\n\n"
            "Like any step it always acts unless it has a --chance; torchvision's default is "
            "--chance 0.5. A recipe that erases to 0 after normalising is filling with the mean "
            "colour: --fill 124,116,104 for ImageNet. For zeros to the bit, put 'convert --depth "
            "f32 +' first, and give --fill the values of tensorize --mean.\n\n" FILL_MANUAL,
        .matches = "torchvision RandomErasing: its distribution and, for a given draw, its pixels",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct erase),
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_erase,
    .draw = draw_erase,
    .is_random = is_random,
};
