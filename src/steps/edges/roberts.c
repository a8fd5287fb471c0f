#include "steps/edges/gradient.h"

static void roberts_plan(struct plan *plan, const void *args)
{
    plan_gradient(plan, args, GRADIENT_ROBERTS);
}

static const char *const examples[] = {
    "imgpre roberts photo.jpg -o edges.png",
    "imgpre roberts --norm l1 + threshold -t 40 photo.jpg -o outline.png",
    NULL,
};

const struct step_type step_roberts = {
    .name = "roberts",
    .manual = {
        .summary = "find edges by Roberts' cross",
        .description =
            "Runs gray, then lays these masks with their lower right corner over each pixel. Here "
            "x and y name the two diagonals.\n\n"
            "  dx:  -1  0    dy:   0 -1\n"
            "        0  1          1  0\n\n" GRADIENT_MANUAL,
        .matches = "OpenCV filter2D",
        .examples = examples,
    },
    .params = gradient_params,
    .args_size = sizeof(struct gradient),
    .setup = gradient_setup,
    .plan = roberts_plan,
};
