/* The select step. */
#include "base/samples.h"
#include "engine/look.h"
#include "engine/stages/no_data.h"
#include "steps/step.h"

struct select {
    int min_side, max_side;
    double max_aspect, min_data;
};

static const struct param params[] = {
    { .name = "min-side",
      .type = PARAM_INT,
      .offset = offsetof(struct select, min_side),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .help = "take images whose shorter side is at least this" },
    { .name = "max-side",
      .type = PARAM_INT,
      .offset = offsetof(struct select, max_side),
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .help = "take images whose longer side is at most this" },
    { .name = "max-aspect",
      .type = PARAM_REAL,
      .offset = offsetof(struct select, max_aspect),
      .value_name = "R",
      .min = 1,
      .max = MAX_SIDE,
      .help = "take images whose longer side is at most R times the shorter" },
    { .name = "min-data",
      .type = PARAM_REAL,
      .offset = offsetof(struct select, min_data),
      .value_name = "F",
      .max = 1,
      .help = "take images in which at least this share of the pixels is not empty" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct select *select = args;

    if (!select->min_side && !select->max_side && select->max_aspect == 0 &&
        !param_given(setup->options, "min-data"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say what to take, with --min-side, --max-side, --max-aspect or --min-data");
    if (select->max_side && select->min_side > select->max_side)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--min-side is above --max-side, so no image could be taken");
    return IMGPRE_OK;
}

static bool is_empty(const void *pixel, struct shape shape, float no_data)
{
    if (shape.has_alpha && sample_load(pixel, (size_t)shape.channels - 1, shape.type) == 0)
        return true;
    for (int c = 0; c < shape_colors(shape); c++) {
        double value = sample_load(pixel, (size_t)c, shape.type);

        if (value != no_data && !isnan(value))
            return false;
    }
    return true;
}

/* 1 where there are no pixels to judge: a mask is taken because its image was. */
static double share_of_data(struct plan *plan)
{
    const struct view *pixels = plan_look(plan);
    struct shape shape = plan->shape;
    struct no_data no_data = plan->traits.no_data;
    uint64_t count = 0;

    if (!pixels)
        return 1;
    plan_warn_of_lost_no_data(plan);
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++)
            count += !is_empty(view_at(pixels, x, y), shape,
                               no_data.is_declared ? (float)no_data.value : 0);
    }
    return (double)count / ((double)shape.width * shape.height);
}

/* NULL if the image is taken. */
static const char *broken_limit(const struct select *select, struct plan *plan)
{
    int shorter = min_int(plan->shape.width, plan->shape.height);
    int longer = max_int(plan->shape.width, plan->shape.height);

    if (shorter < select->min_side)
        return "below --min-side";
    if (select->max_side && longer > select->max_side)
        return "above --max-side";
    if (select->max_aspect > 0 && (double)longer / shorter > select->max_aspect)
        return "above --max-aspect";
    if (select->min_data > 0 && share_of_data(plan) < select->min_data)
        return "too empty for --min-data";
    return NULL;
}

static void plan_select(struct plan *plan, const void *args)
{
    const char *limit = broken_limit(args, plan);

    if (!limit)
        return;
    plan_fail(plan, IMGPRE_ERR_SHAPE, "%dx%d is %s", plan->shape.width, plan->shape.height, limit);
    plan->is_passed_over = true;
}

static const char *const examples[] = {
    "imgpre select --min-side 64 --max-aspect 2 + resize --short 64 photos/ -o usable/",
    "imgpre select --max-side 4096 + pack photos/ -o shards/ --manifest chosen.jsonl",
    "imgpre tile --size 128 + select --min-data 0.5 scene.tif -o tiles/",
    NULL,
};

const struct step_type step_select = {
    .name = "select",
    .manual = {
        .summary = "leave out images or tiles by size, or for being empty",
        .description =
            "Judges the size that an image has at this place in the chain, from its header "
            "alone. One that is passed over is never decoded, and is no failure: it is counted "
            "apart, leaves the exit status 0 even under --strict, and has the status "
            "\"passed-over\" and a reason in the manifest.\n\n"
            "Only --min-data decodes the image. A pixel is empty if it is fully transparent, or "
            "if each band has NaN or the no-data value that a TIFF declares; where none is "
            "declared, that is 0.\n\n"
            "After tile it judges each tile. Those that it passes over are left out with their "
            "masks, and have no line in the manifest.\n\n"
            "A chain of nothing but select puts the images' own bytes into a folder, a tar or "
            "pack's shards, undecoded, unless an option such as -f says how to encode them.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct select),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_select,
};
