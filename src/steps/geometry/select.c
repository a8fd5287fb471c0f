/* The select step. */
#include "steps/step.h"

struct select {
    int min_side, max_side;
    double max_aspect;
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
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct select *select = args;

    if (!select->min_side && !select->max_side && select->max_aspect == 0)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say what to take, with --min-side, --max-side or --max-aspect");
    if (select->max_side && select->min_side > select->max_side)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--min-side is above --max-side, so no image could be taken");
    return IMGPRE_OK;
}

/* NULL if the image is taken. */
static const char *broken_limit(const struct select *select, struct shape shape)
{
    int shorter = min_int(shape.width, shape.height);
    int longer = max_int(shape.width, shape.height);

    if (shorter < select->min_side)
        return "below --min-side";
    if (select->max_side && longer > select->max_side)
        return "above --max-side";
    if (select->max_aspect > 0 && (double)longer / shorter > select->max_aspect)
        return "above --max-aspect";
    return NULL;
}

static void plan_select(struct plan *plan, const void *args)
{
    const char *limit = broken_limit(args, plan->shape);

    if (!limit)
        return;
    plan_fail(plan, IMGPRE_ERR_SHAPE, "%dx%d is %s", plan->shape.width, plan->shape.height, limit);
    plan->is_passed_over = true;
}

static const char *const examples[] = {
    "imgpre select --min-side 64 --max-aspect 2 + resize --short 64 photos/ -o usable/",
    "imgpre select --max-side 4096 + pack photos/ -o shards/ --manifest chosen.jsonl",
    NULL,
};

const struct step_type step_select = {
    .name = "select",
    .manual = {
        .summary = "pass over images by their size",
        .description =
            "Judges the size that an image has at this place in the chain, from its header "
            "alone. One that is passed over is never decoded, and is no failure: it is counted "
            "apart, leaves the exit status 0 even under --strict, and has the status "
            "\"passed-over\" and a reason in the manifest.\n\n"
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
