/* A size hangs on the order and the precision of these operations: do not simplify them. */
#include "steps/resize/grid_rules.h"

#include <math.h>

static double area_of(struct extent size)
{
    return (double)size.width * size.height;
}

static struct canvas in_corner(struct extent canvas, struct extent picture)
{
    return (struct canvas){ canvas, { 0, 0, picture.width, picture.height } };
}

static struct canvas pad(const struct grid_choices *choices, struct extent in)
{
    struct extent tile = choices->tile;

    return in_corner((struct extent){ divide_up(in.width, tile.width) * tile.width,
                                      divide_up(in.height, tile.height) * tile.height },
                     in);
}

static struct canvas internvl(const struct grid_choices *choices, struct extent in)
{
    struct extent tile = choices->tile;
    struct extent best = { 0 };
    double least_gap = INFINITY;

    for (int i = 0; i < choices->count; i++) {
        struct extent canvas = choices->canvases[i];
        double columns = (double)canvas.width / tile.width;
        double rows = (double)canvas.height / tile.height;
        double gap = fabs((double)in.width / in.height - columns / rows);

        if (gap < least_gap || (gap == least_gap && area_of(in) > area_of(canvas) / 2)) {
            best = canvas;
            least_gap = gap;
        }
    }
    return in_corner(best, best);
}

static double scale_to_fit(struct extent in, struct extent box)
{
    return fmin((double)box.width / in.width, (double)box.height / in.height);
}

static int side_within(double side, int most)
{
    return (int)fmax(fmin(side, most), 1);
}

/* One side is the box's, and `round` makes the other whole. */
static struct extent fitted(struct extent in, struct extent box, double (*round)(double))
{
    double across = (double)box.width / in.width;
    double down = (double)box.height / in.height;

    if (across < down)
        return (struct extent){ box.width, side_within(round(in.height * across), box.height) };
    return (struct extent){ side_within(round(in.width * down), box.width), box.height };
}

static struct canvas llava(const struct grid_choices *choices, struct extent in)
{
    struct extent best = { 0 };
    double most_kept = -1;

    for (int i = 0; i < choices->count; i++) {
        struct extent canvas = choices->canvases[i];
        double scale = scale_to_fit(in, canvas);
        double kept = fmin(floor(in.width * scale) * floor(in.height * scale), area_of(in));

        if (kept > most_kept || (kept == most_kept && area_of(canvas) < area_of(best))) {
            best = canvas;
            most_kept = kept;
        }
    }

    struct extent picture = fitted(in, best, ceil);

    return (struct canvas){ best,
                            { (best.width - picture.width) / 2, (best.height - picture.height) / 2,
                              picture.width, picture.height } };
}

static double in_double(double value)
{
    return value;
}

static double in_float(double value)
{
    return (float)value;
}

/* The smallest canvas of those that shrink the image least, and then enlarge it least or most. */
static struct extent canvas_by_scale(const struct grid_choices *choices, struct extent in,
                                     double (*precision)(double), bool enlarges_most)
{
    struct extent best = { 0 };
    double best_scale = 0;

    for (int i = 0; i < choices->count; i++) {
        struct extent canvas = choices->canvases[i];
        double scale = precision(scale_to_fit(in, canvas));
        bool wants_larger = best_scale < 1 || enlarges_most;
        bool is_better = wants_larger ? scale > best_scale : scale >= 1 && scale < best_scale;

        if (is_better || (scale == best_scale && area_of(canvas) < area_of(best))) {
            best = canvas;
            best_scale = scale;
        }
    }
    return best;
}

/* The image's own size, but at least a tile and at most the canvas. */
static struct extent modest_box(struct extent in, struct extent tile, struct extent canvas)
{
    return (struct extent){ min_int(max_int(in.width, tile.width), canvas.width),
                            min_int(max_int(in.height, tile.height), canvas.height) };
}

static struct canvas mllama(const struct grid_choices *choices, struct extent in)
{
    struct extent canvas = canvas_by_scale(choices, in, in_double, false);

    return in_corner(canvas, fitted(in, modest_box(in, choices->tile, canvas), floor));
}

/* Llama 4 works in f32 on each axis where the canvas, which is a tensor there, sets the box. */
static struct canvas llama4_within(struct extent in, struct extent canvas, struct extent box,
                                   bool is_width_f32, bool is_height_f32)
{
    double (*horizontal)(double) = is_width_f32 ? in_float : in_double;
    double (*vertical)(double) = is_height_f32 ? in_float : in_double;
    double (*compared)(double) = is_width_f32 || is_height_f32 ? in_float : in_double;
    double across = horizontal((double)box.width / in.width);
    double down = vertical((double)box.height / in.height);

    if (compared(across) < compared(down))
        box.height = side_within(floor(horizontal(in.height * across)), box.height);
    else
        box.width = side_within(floor(vertical(in.width * down)), box.width);
    return in_corner(canvas, box);
}

static struct canvas llama4(const struct grid_choices *choices, struct extent in)
{
    struct extent canvas = canvas_by_scale(choices, in, in_float, false);

    return llama4_within(in, canvas, modest_box(in, choices->tile, canvas), canvas.width < in.width,
                         canvas.height < in.height);
}

static struct canvas llama4_largest(const struct grid_choices *choices, struct extent in)
{
    struct extent canvas = canvas_by_scale(choices, in, in_float, true);

    return llama4_within(in, canvas, canvas, true, true);
}

const char *const grid_rule_names[] = {
    "pad", "internvl", "llava", "mllama", "llama4", "llama4-largest", NULL,
};

struct canvas (*const grid_rules[])(const struct grid_choices *, struct extent) = {
    pad, internvl, llava, mllama, llama4, llama4_largest,
};

_Static_assert(COUNT_OF(grid_rules) + 1 == COUNT_OF(grid_rule_names), "each rule has a name");
