/* The affine step: from its options to one matrix and a size. */
#include <math.h>

#include "base/portable_math.h"
#include "engine/stages/fill.h"
#include "engine/stages/orient.h"
#include "engine/stages/warp.h"
#include "steps/step.h"

struct affine {
    struct numbers translate, scale, shear, matrix;
    double rotate;
    struct warp_style style;
    struct extent size;
    bool expand;

    bool has_moves;
    struct matrix map; /* the moves so far, about the centre; or --matrix, about the origin */
};

static void add_move(struct affine *affine, struct matrix move)
{
    affine->map = affine->has_moves ? matrix_then(affine->map, move) : move;
    affine->has_moves = true;
}

static void add_translation(void *args)
{
    struct affine *affine = args;

    add_move(affine, matrix_translate(affine->translate.values[0], affine->translate.values[1]));
}

static void add_rotation(void *args)
{
    struct affine *affine = args;
    double radians = fmod(affine->rotate, 360) * (M_PI / 180);
    double cosine, sine;

    portable_sincos(radians, &sine, &cosine);
    if (fmod(affine->rotate, 90) == 0) {
        cosine = rint(cosine);
        sine = rint(sine);
    }
    add_move(affine, matrix_affine(cosine, sine, 0, -sine, cosine, 0));
}

static void add_scaling(void *args)
{
    struct affine *affine = args;
    struct numbers scale = affine->scale;

    add_move(affine, matrix_scale(scale.values[0], scale.values[scale.count - 1]));
}

static void add_shear(void *args)
{
    struct affine *affine = args;

    add_move(affine, matrix_affine(1, affine->shear.values[0], 0, affine->shear.values[1], 1, 0));
}

static const char *const peer_names[] = { "opencv", "pillow", NULL };
static const char *const border_names[] = { "constant", "replicate", "reflect", NULL };

static const struct param params[] = {
    { .name = "translate",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct affine, translate),
      .value_name = "X,Y",
      .min_count = 2,
      .max_count = 2,
      .typed = add_translation,
      .help = "move right by X pixels and down by Y" },
    { .name = "rotate",
      .type = PARAM_REAL,
      .offset = offsetof(struct affine, rotate),
      .value_name = "DEG",
      .typed = add_rotation,
      .help = "turn anticlockwise" },
    { .name = "scale",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct affine, scale),
      .value_name = "FX[,FY]",
      .max_count = 2,
      .typed = add_scaling,
      .percent = PERCENT_OF_ONE,
      .help = "enlarge by these factors; a negative one mirrors" },
    { .name = "shear",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct affine, shear),
      .value_name = "SX,SY",
      .min_count = 2,
      .max_count = 2,
      .typed = add_shear,
      .help = "add SX y to x, and SY x to y" },
    { .name = "matrix",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct affine, matrix),
      .value_name = "A,B,...",
      .help = "the whole transform instead, as 6 or 9 numbers" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct affine, style.filter),
      .choices = warp_filter_names,
      .default_text = "bilinear",
      .help = "how to sample between pixels" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct affine, style.like),
      .choices = peer_names,
      .default_text = "opencv",
      .help = "whose pixels to reproduce" },
    { .name = "border",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct affine, style.border),
      .choices = border_names,
      .default_text = "constant",
      .help = "what lies outside the image" },
    { .name = "fill",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct affine, style.fill),
      .value_name = "V[,V...]",
      .max_count = MAX_CHANNELS,
      .default_text = "0",
      .percent = PERCENT_OF_COLOR,
      .help = FILL_HELP },
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct affine, size),
      .value_name = "WxH",
      .group = 1,
      .help = "the size of the result, if not the input's; the top left corner stays" },
    { .name = "expand",
      .type = PARAM_FLAG,
      .offset = offsetof(struct affine, expand),
      .group = 1,
      .help = "make the result just large enough for the whole image" },
    { 0 },
};

static struct matrix typed_matrix(struct numbers numbers)
{
    const double *v = numbers.values;
    struct matrix matrix;

    if (numbers.count == 6)
        return matrix_affine(v[0], v[1], v[2], v[3], v[4], v[5]);

    double divisor = v[2] == 0 && v[5] == 0 && v[8] != 0 ? v[8] : 1;

    /* The typed matrix multiplies row vectors, and ours columns. */
    for (int i = 0; i < 9; i++)
        matrix.at[i % 3][i / 3] = v[i] / divisor;
    return matrix;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct affine *affine = args;
    int count = affine->matrix.count;
    struct matrix inverse;

    if (!count && !affine->has_moves && affine->size.width)
        add_move(affine, matrix_identity());
    if (!count && !affine->has_moves)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "say how to move, with --translate, --rotate, --scale, --shear or --matrix");
    if (count && affine->has_moves)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--matrix cannot be combined with --translate, --rotate, --scale or --shear");
    if (count && count != 6 && count != 9)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--matrix takes 6 or 9 numbers, not %d",
                    count);
    if (count)
        affine->map = typed_matrix(affine->matrix);
    if (affine->style.like == WARP_LIKE_PILLOW &&
        (affine->style.border != WARP_CONSTANT || matrix_has_perspective(&affine->map)))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--like pillow takes no perspective, and no --border but constant");
    if (!warp_invert(&affine->map, &inverse))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "%s is singular (it flattens the image to a line) or too extreme to invert",
                    count ? "--matrix" : "the transform that --scale or --shear makes");
    return IMGPRE_OK;
}

/* The offsets are formed as in OpenCV's getRotationMatrix2D. */
static struct matrix about_centre(struct matrix map, struct shape shape)
{
    double x = (shape.width - 1) / 2.0;
    double y = (shape.height - 1) / 2.0;

    map.at[0][2] += (1 - map.at[0][0]) * x - map.at[0][1] * y;
    map.at[1][2] += (1 - map.at[1][1]) * y - map.at[1][0] * x;
    return map;
}

/* Whether the matrix only mirrors, turns by quarters and shifts. */
static bool find_orientation(const struct matrix *map, enum orientation *orientation)
{
    static const int linear_parts[][4] = {
        [ORIENT_UPRIGHT] = { 1, 0, 0, 1 },      [ORIENT_FLIP_HORIZONTAL] = { -1, 0, 0, 1 },
        [ORIENT_HALF_TURN] = { -1, 0, 0, -1 },  [ORIENT_FLIP_VERTICAL] = { 1, 0, 0, -1 },
        [ORIENT_TRANSPOSE] = { 0, 1, 1, 0 },    [ORIENT_TURN_CLOCKWISE] = { 0, -1, 1, 0 },
        [ORIENT_TRANSVERSE] = { 0, -1, -1, 0 }, [ORIENT_TURN_ANTICLOCKWISE] = { 0, 1, -1, 0 },
    };

    for (size_t i = ORIENT_UPRIGHT; i < COUNT_OF(linear_parts); i++) {
        bool same = !matrix_has_perspective(map);

        for (int j = 0; j < 4; j++)
            same &= fabs(map->at[j / 2][j % 2] - linear_parts[i][j]) < 1e-14;
        if (same) {
            *orientation = (enum orientation)i;
            return true;
        }
    }
    return false;
}

/* Finds the size that holds the image's corners, and shifts the map to centre them in it. */
static bool expand(struct plan *plan, enum warp_peer like, struct matrix *map, struct extent *size)
{
    double low[3] = { INFINITY, INFINITY, INFINITY };
    double high[3] = { -INFINITY, -INFINITY, -INFINITY };

    for (int corner = 0; corner < 4; corner++) {
        double x = (corner & 1 ? plan->shape.width : 0) - 0.5;
        double y = (corner & 2 ? plan->shape.height : 0) - 0.5;
        double depth = map->at[2][0] * x + map->at[2][1] * y + map->at[2][2];

        for (int i = 0; i < 3; i++) {
            double value =
                i < 2 ? (map->at[i][0] * x + map->at[i][1] * y + map->at[i][2]) / depth : depth;

            low[i] = fmin(low[i], value);
            high[i] = fmax(high[i], value);
        }
    }
    if (low[2] <= 0 && high[2] >= 0)
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "--matrix sends part of the image to infinity; use --size instead of --expand");

    /* A rounding error must not add a row or column. */
    double width = fmax(ceil(high[0] - low[0] - 1e-6), 1);
    double height = fmax(ceil(high[1] - low[1] - 1e-6), 1);

    /* Pillow keeps every pixel of the input's grid that the corners reach into. */
    if (like == WARP_LIKE_PILLOW) {
        width = fmax(ceil(high[0] + 0.5 - 1e-6) - floor(low[0] + 0.5 + 1e-6), 1);
        height = fmax(ceil(high[1] + 0.5 - 1e-6) - floor(low[1] + 0.5 + 1e-6), 1);
    }
    if (!plan_check_size(plan, width, height))
        return false;
    *size = (struct extent){ (int)width, (int)height };
    *map = matrix_then(*map, matrix_translate((width - 1 - low[0] - high[0]) / 2,
                                              (height - 1 - low[1] - high[1]) / 2));
    return true;
}

static void plan_affine(struct plan *plan, const void *args)
{
    const struct affine *affine = args;
    struct shape in = plan->shape;
    struct matrix map = affine->has_moves ? about_centre(affine->map, in) : affine->map;
    struct extent size = affine->size.width ? affine->size : (struct extent){ in.width, in.height };
    enum orientation orientation;

    if (affine->expand && find_orientation(&map, &orientation))
        plan_orient(plan, orientation);
    else if (!affine->expand || expand(plan, affine->style.like, &map, &size))
        plan_warp(plan, map, size, &affine->style);
}

static bool keeps_size(const void *args)
{
    const struct affine *affine = args;

    return !affine->size.width && !affine->expand;
}

static const char *const examples[] = {
    "imgpre affine --rotate 90 --expand photo.jpg -o turned.png",
    "imgpre affine --rotate -2.5 --filter bicubic --fill 255 scans/ -o straight/",
    "imgpre affine --scale 1.2 --translate 10,0 --border reflect photo.jpg -o moved.png",
    "imgpre affine --rotate -10..10 --scale 0.9..1.1 photos/ -o shaken/",
    "imgpre affine --matrix 1,0,0.001,0,1,0,0,0,1 --expand photo.jpg -o perspective.png",
    NULL,
};

const struct step_type step_affine = {
    .name = "affine",
    .manual = {
        .summary = "rotate, shift, scale or shear, or apply a matrix",
        .description =
            "--translate, --rotate, --scale and --shear act in the order typed, each as often as "
            "it is typed, about the centre ((W-1)/2, (H-1)/2). --matrix maps source to output "
            "about the origin, which is the centre of the top left pixel. Six numbers are OpenCV's "
            "2x3 matrix. Nine are T in [x y 1] T, row by row, and may hold a perspective:\n\n"
            "  a,b,c,d,e,f        x' = ax + by + c,  y' = dx + ey + f\n"
            "  a,b,c,d,e,f,g,h,i  x' = (ax + dy + g) / w,  y' = (bx + ey + h) / w,\n"
            "                     w = cx + fy + i\n\n"
            "Each output pixel is sampled where the inverse puts it, to 1/32 of a pixel; bicubic "
            "has a = -0.75. Colour is weighted by alpha. Nothing prevents aliasing, so shrink with "
            "resize first. --expand centres the result, which undoes any translation; with it, "
            "quarter turns and mirrors are exact.\n\n"
            "--like pillow samples as Pillow, and so torchvision on Pillow images, does: at exact "
            "positions, with a = -1, and rounding down. What lies outside is --fill, with no blend "
            "at the edge. Its bilinear and bicubic are slower.\n\n"
            "Otherwise each tap outside the image reads --fill (constant), the edge (replicate: "
            "aa|abc) or its mirror image (reflect: cb|abc). " FILL_MANUAL,
        .matches = "OpenCV 4.13 warpAffine; bicubic within 1. With --like pillow, Pillow's "
                   "rotate and affine transform: nearest exactly, up to 8192 pixels a side, and "
                   "the others within 1 where there is no alpha",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct affine),
    .geometric = true,
    .takes_bands = true,
    .keeps_size = keeps_size,
    .setup = setup,
    .plan = plan_affine,
};
