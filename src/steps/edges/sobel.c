#include "steps/edges/gradient.h"

static void sobel_plan(struct plan *plan, const void *args)
{
    plan_gradient(plan, args, GRADIENT_SOBEL);
}

static const char *const examples[] = {
    "imgpre sobel photo.jpg -o edges.png",
    "imgpre gauss -s 1.5 + sobel --axis x --signed photo.jpg -o dx.npy",
    NULL,
};

const struct step_type step_sobel = {
    .name = "sobel",
    .manual = {
        .summary = "find edges by Sobel's gradient",
        .description =
            "Runs gray, then lays these masks over each pixel. x goes across the columns; "
            "textbooks whose x is the row call that derivative g_y.\n\n"
            "       -1  0  1         -1 -2 -1\n"
            "  dx:  -2  0  2    dy:   0  0  0\n"
            "       -1  0  1          1  2  1\n\n" GRADIENT_MANUAL,
        .matches = "OpenCV Sobel",
        .examples = examples,
    },
    .params = gradient_params,
    .args_size = sizeof(struct gradient),
    .setup = gradient_setup,
    .plan = sobel_plan,
};
