/* The turn step. */
#include "engine/stages/orient.h"
#include "steps/step.h"

enum format { FORMAT_PORTRAIT, FORMAT_LANDSCAPE };

struct turn {
    enum format to;
    bool anticlockwise;
};

static const char *const format_names[] = { "portrait", "landscape", NULL };

static const struct param params[] = {
    { .name = "to",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct turn, to),
      .choices = format_names,
      .default_text = "portrait",
      .help = "how every image shall lie" },
    { .name = "anticlockwise",
      .type = PARAM_FLAG,
      .offset = offsetof(struct turn, anticlockwise),
      .help = "turn to the left, not to the right" },
    { 0 },
};

static void plan_turn(struct plan *plan, const void *args)
{
    const struct turn *turn = args;
    struct shape in = plan->shape;

    if (turn->to == FORMAT_PORTRAIT ? in.width > in.height : in.height > in.width)
        plan_orient(plan, turn->anticlockwise ? ORIENT_TURN_ANTICLOCKWISE : ORIENT_TURN_CLOCKWISE);
}

static const char *const examples[] = {
    "imgpre turn --to portrait scans/ -o portrait/",
    NULL,
};

const struct step_type step_turn = {
    .name = "turn",
    .manual = {
        .summary = "make every image portrait, or every image landscape",
        .description = "An image that lies the other way gets a quarter turn. The others, and "
                       "squares, stay as they are.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct turn),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .plan = plan_turn,
};
