/* The flip step. */
#include "engine/stages/orient.h"
#include "steps/step.h"

struct flip {
    bool horizontal, vertical;
};

static const struct param params[] = {
    { .name = "horizontal",
      .type = PARAM_FLAG,
      .offset = offsetof(struct flip, horizontal),
      .help = "swap left and right" },
    { .name = "vertical",
      .type = PARAM_FLAG,
      .offset = offsetof(struct flip, vertical),
      .help = "swap top and bottom" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct flip *flip = args;

    if (flip->horizontal || flip->vertical)
        return IMGPRE_OK;
    return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                "say which way, with --horizontal, --vertical or both");
}

static void plan_flip(struct plan *plan, const void *args)
{
    const struct flip *flip = args;

    if (flip->horizontal && flip->vertical)
        plan_orient(plan, ORIENT_HALF_TURN);
    else
        plan_orient(plan, flip->horizontal ? ORIENT_FLIP_HORIZONTAL : ORIENT_FLIP_VERTICAL);
}

static const char *const examples[] = {
    "imgpre flip --horizontal photos/ -o mirrored/",
    "imgpre flip --horizontal --chance 0.5 photos/ -o some-mirrored/",
    "imgpre flip --horizontal --vertical page.png -o turned.png",
    NULL,
};

const struct step_type step_flip = {
    .name = "flip",
    .manual = {
        .summary = "mirror the image",
        .description = "--horizontal takes column x from column W - 1 - x, and --vertical row y "
                       "from row H - 1 - y. Both together make a half turn. For quarter turns, use "
                       "affine --rotate 90 --expand.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct flip),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .keeps_size = step_always,
    .setup = setup,
    .plan = plan_flip,
};
