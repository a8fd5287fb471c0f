/* The crop step. */
#include "engine/stages/frame.h"
#include "steps/random/draw.h"
#include "steps/step.h"

enum rounding { ROUND_EVEN, ROUND_FLOOR, ROUND_CEIL };
enum odd_pad { ODD_PAD_AFTER, ODD_PAD_BEFORE };

struct crop {
    struct extent center, random;
    enum rounding round;
    enum odd_pad odd_pad;
    struct numbers box;
};

static const char *const rounding_names[] = { "even", "floor", "ceil", NULL };
static const char *const odd_pad_names[] = { "after", "before", NULL };

static const struct param params[] = {
    { .name = "center",
      .type = PARAM_SIZE,
      .offset = offsetof(struct crop, center),
      .value_name = "WxH",
      .group = 1,
      .help = "keep this much of the middle" },
    { .name = "random",
      .type = PARAM_SIZE,
      .offset = offsetof(struct crop, random),
      .value_name = "WxH",
      .group = 1,
      .help = "keep this much, from a random place" },
    { .name = "round",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct crop, round),
      .choices = rounding_names,
      .default_text = "even",
      .help = "where --center starts when the margin is odd" },
    { .name = "odd-pad",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct crop, odd_pad),
      .choices = odd_pad_names,
      .default_text = "after",
      .help = "where the odd pixel goes when --center pads a smaller image" },
    { .name = "box",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct crop, box),
      .value_name = "X,Y,W,H",
      .min = -MAX_SIDE,
      .max = MAX_SIDE,
      .whole = true,
      .min_count = 4,
      .max_count = 4,
      .group = 1,
      .help = "keep W columns from X, and H rows from Y" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct crop *crop = args;

    if (crop->center.width)
        return IMGPRE_OK;
    if (!crop->box.count && !crop->random.width)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say what to keep, with --center or --box, or with --random");
    if (crop->box.count && (crop->box.values[2] < 1 || crop->box.values[3] < 1))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--box needs a width and a height of at least 1");
    if (crop->round != ROUND_EVEN || crop->odd_pad != ODD_PAD_AFTER)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s goes with --center, not --%s",
                    crop->round != ROUND_EVEN ? "round" : "odd-pad",
                    crop->box.count ? "box" : "random");
    return IMGPRE_OK;
}

static int centred_start(int side, int kept, const struct crop *crop)
{
    int margin = side - kept;

    if (margin < 0)
        return (margin - (crop->odd_pad == ODD_PAD_BEFORE)) / 2;
    if (crop->round == ROUND_EVEN)
        return margin / 2 + (margin % 4 == 3);
    return (margin + (crop->round == ROUND_CEIL)) / 2;
}

static struct rect kept_rect(const struct crop *crop, struct shape shape)
{
    const double *box = crop->box.values;
    struct extent size = crop->center;

    if (crop->box.count)
        return (struct rect){ (int)box[0], (int)box[1], (int)box[2], (int)box[3] };
    return (struct rect){ centred_start(shape.width, size.width, crop),
                          centred_start(shape.height, size.height, crop), size.width, size.height };
}

static void plan_crop(struct plan *plan, const void *args)
{
    struct shape shape = plan->shape;
    struct rect kept = kept_rect(args, shape);

    if (kept.x >= shape.width || kept.y >= shape.height || rect_right(kept) <= 0 ||
        rect_bottom(kept) <= 0)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "--box %d,%d,%d,%d lies outside the %dx%d image", kept.x,
                  kept.y, kept.width, kept.height, shape.width, shape.height);
    else
        plan_frame(plan, kept, (struct numbers){ 0 });
}

static bool is_random(const void *args)
{
    const struct crop *crop = args;

    return crop->random.width > 0;
}

static int random_start(struct draw *draw, int side, int kept)
{
    return draw_integer(draw, min_int(side - kept, 0), max_int(side - kept, 0));
}

static void draw_crop(struct draw *draw, const void *args)
{
    const struct crop *crop = args;
    int x = random_start(draw, draw_size(draw).width, crop->random.width);
    int y = random_start(draw, draw_size(draw).height, crop->random.height);

    draw_step(draw, "crop --box %d,%d,%d,%d", x, y, crop->random.width, crop->random.height);
}

static const char *const examples[] = {
    "imgpre crop --center 224 photos/ -o centres/",
    "imgpre crop --box 10,20,64,48 photo.jpg -o detail.png",
    "imgpre resize --short 72 + crop --random 64 --seed 1 photos/ -o patches/",
    NULL,
};

const struct step_type step_crop = {
    .name = "crop",
    .manual = {
        .summary = "cut out a rectangle",
        .description =
            "--center starts at (side - kept) / 2. A half is rounded to even, as in torchvision, "
            "or with --round floor down, as in Hugging Face's processors.\n\n"
            "Whatever lies outside the image is 0 in every channel. A smaller image is thus "
            "padded, with the odd pixel after it, as in torchvision; Hugging Face's Pillow "
            "processors put it before. --random gives it a random place in the result. A --box "
            "that misses the image altogether fails.",
        .matches = "torchvision center_crop, crop, and RandomCrop with pad_if_needed",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct crop),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_crop,
    .draw = draw_crop,
    .is_random = is_random,
};
