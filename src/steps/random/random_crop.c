/* The random-crop step. */
#include <math.h>

#include "steps/random/draw.h"
#include "steps/random/options.h"
#include "steps/resize/resampling.h"
#include "steps/step.h"

enum { ATTEMPTS = 10 };

struct random_crop {
    struct extent size;
    struct numbers scale, ratio;
    struct resampling how;
};

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct random_crop, size),
      .value_name = "WxH",
      .help = "the size of the result" },
    { .name = "scale",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct random_crop, scale),
      .value_name = "MIN,MAX",
      .default_text = "0.08,1",
      .max = MAX_SIDE,
      .min_count = 2,
      .max_count = 2,
      .is_interval = true,
      .percent = PERCENT_OF_ONE,
      .help = "the share of the image's area that is kept" },
    { .name = "ratio",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct random_crop, ratio),
      .value_name = "MIN,MAX",
      .positive = true,
      .max = MAX_SIDE,
      .min_count = 2,
      .max_count = 2,
      .is_interval = true,
      .help = "its width over its height, if not from 3/4 to 4/3" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct random_crop, how.filter),
      .choices = resize_filter_names,
      .default_text = "bilinear",
      .help = "how to weigh the input pixels" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct random_crop, how.like),
      .choices = resize_peer_names,
      .default_text = "pillow",
      .help = "whose resize to reproduce" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    static const double usual_ratio[] = { 3.0 / 4, 4.0 / 3 };
    struct random_crop *crop = args;

    if (!crop->size.width)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "say how large the result is, with --size");
    if (!crop->ratio.count)
        crop->ratio = (struct numbers){ usual_ratio, COUNT_OF(usual_ratio) };
    TRY(check_interval(crop->scale, "scale", setup->error));
    TRY(check_interval(crop->ratio, "ratio", setup->error));
    return resampling_check(&crop->how, setup->error);
}

/* As much of the middle as has a ratio within the limits. */
static struct rect middle_of(struct extent image, const double ratio[2])
{
    double own_ratio = (double)image.width / image.height;
    struct extent kept = image;

    if (own_ratio < ratio[0])
        kept.height = (int)fmax(rint(image.width / ratio[0]), 1);
    else if (own_ratio > ratio[1])
        kept.width = (int)fmax(rint(image.height * ratio[1]), 1);
    return (struct rect){ (image.width - kept.width) / 2, (image.height - kept.height) / 2,
                          kept.width, kept.height };
}

static struct rect draw_box(struct draw *draw, const struct random_crop *crop)
{
    struct extent image = draw_size(draw);
    double whole_area = (double)image.width * image.height;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double area = whole_area * draw_uniform(draw, crop->scale.values[0], crop->scale.values[1]);
        double ratio = draw_log_uniform(draw, crop->ratio.values[0], crop->ratio.values[1]);
        double width = rint(sqrt(area * ratio));
        double height = rint(sqrt(area / ratio));

        if (width >= 1 && width <= image.width && height >= 1 && height <= image.height) {
            int x = draw_integer(draw, 0, image.width - (int)width);
            int y = draw_integer(draw, 0, image.height - (int)height);

            return (struct rect){ x, y, (int)width, (int)height };
        }
    }
    return middle_of(image, crop->ratio.values);
}

static void draw_crop(struct draw *draw, const void *args)
{
    const struct random_crop *crop = args;
    struct rect box = draw_box(draw, crop);
    bool names_peer = crop->how.like != LIKE_PILLOW;

    draw_step(draw, "crop --box %d,%d,%d,%d", box.x, box.y, box.width, box.height);
    draw_step(draw, "resize --size %dx%d --filter %s%s%s", crop->size.width, crop->size.height,
              resize_filter_names[crop->how.filter], names_peer ? " --like " : "",
              names_peer ? resize_peer_names[crop->how.like] : "");
}

static const char *const examples[] = {
    "imgpre random-crop --size 224 --seed 7 photos/ -o crops/",
    "imgpre random-crop --size 96 --scale 0.05,0.4 --copies 8 photos/ -o views/",
    NULL,
};

const struct step_type step_random_crop = {
    .name = "random-crop",
    .manual = {
        .summary = "cut out a random rectangle, and resize it",
        .description =
            "Draws an area, uniform within --scale, and a ratio, uniform in its logarithm. The "
            "first of ten such rectangles that fits the image gets a random place. If none fits, "
            "the middle is kept, cut to the nearest ratio allowed.\n\n"
            "It is drawn as crop --box and resize, so only that part of a JPEG is decoded. For a "
            "rectangle of one size, with no resize, use crop --random.",
        .matches = "torchvision RandomResizedCrop: its distribution and, for a given rectangle, "
                   "its pixels on Pillow images or, with --like torchvision, on tensors",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct random_crop),
    .geometric = true,
    .setup = setup,
    .draw = draw_crop,
};
