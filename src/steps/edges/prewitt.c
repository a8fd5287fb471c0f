#include "steps/edges/gradient.h"

static void prewitt_plan(struct plan *plan, const void *args)
{
    plan_gradient(plan, args, GRADIENT_PREWITT);
}

static const char *const examples[] = {
    "imgpre prewitt photo.jpg -o edges.png",
    "imgpre prewitt --axis y page.png -o lines.png",
    NULL,
};

const struct step_type step_prewitt = {
    .name = "prewitt",
    .manual = {
        .summary = "find edges by Prewitt's gradient",
        .description =
            "Runs gray, then lays these masks over each pixel. x goes across the columns, and y "
            "down the rows.\n\n"
            "       -1  0  1         -1 -1 -1\n"
            "  dx:  -1  0  1    dy:   0  0  0\n"
            "       -1  0  1          1  1  1\n\n" GRADIENT_MANUAL,
        .matches = "OpenCV filter2D",
        .examples = examples,
    },
    .params = gradient_params,
    .args_size = sizeof(struct gradient),
    .setup = gradient_setup,
    .plan = prewitt_plan,
};
