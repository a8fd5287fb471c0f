/* resize --rule. A size hangs on the order of these operations: do not simplify them. */
#include <math.h>

#include "steps/resize/sizing.h"

static struct real_size times(struct real_size size, double factor)
{
    return (struct real_size){ size.width * factor, size.height * factor };
}

static struct real_size over(struct real_size size, double divisor)
{
    return (struct real_size){ size.width / divisor, size.height / divisor };
}

static struct real_size floored(struct real_size size)
{
    return (struct real_size){ floor(size.width), floor(size.height) };
}

/* Sides that lie as those of `in` do. */
static struct real_size oriented_like(struct real_size in, double shorter, double longer)
{
    return in.width < in.height ? (struct real_size){ shorter, longer }
                                : (struct real_size){ longer, shorter };
}

/* With `may_keep`, an image whose short side is right stays as it is, even past the cap. */
static struct real_size capped_short_side(const struct sizing *sizing, struct real_size in,
                                          bool may_keep)
{
    double shorter = fmin(in.width, in.height);
    double longer = fmax(in.width, in.height);
    double target = sizing->short_side;

    if (longer / shorter * target > sizing->max_long)
        target = sizing->max_long * shorter / longer;
    if (may_keep && rint(target) == shorter)
        return in;
    return oriented_like(in, rint(target), floor(target * longer / shorter));
}

static struct real_size detr(const struct sizing *sizing, struct real_size in)
{
    return capped_short_side(sizing, in, true);
}

static struct real_size yolos(const struct sizing *sizing, struct real_size in)
{
    return capped_short_side(sizing, in, in.width >= in.height);
}

static struct real_size sam(const struct sizing *sizing, struct real_size in)
{
    struct real_size size = times(in, sizing->long_side / fmax(in.width, in.height));

    return floored((struct real_size){ size.width + 0.5, size.height + 0.5 });
}

static struct real_size transformers_fit(const struct sizing *sizing, struct real_size in)
{
    return floored(times(in, fmin(sizing->fit.width / in.width, sizing->fit.height / in.height)));
}

/* How many times too large the image is for the box. */
static double overflow(struct real_size in, struct extent box)
{
    return fmax(in.width / box.width, in.height / box.height);
}

static struct real_size timm_fit(const struct sizing *sizing, struct real_size in)
{
    return over(in, overflow(in, sizing->fit));
}

static struct real_size timm_cover(const struct sizing *sizing, struct real_size in)
{
    return over(in, fmin(in.width / sizing->cover.width, in.height / sizing->cover.height));
}

static struct real_size dpt(const struct sizing *sizing, struct real_size in)
{
    double across = sizing->size.width / in.width;
    double down = sizing->size.height / in.height;

    return times(in, fabs(1 - across) < fabs(1 - down) ? across : down);
}

/* The rounding error decides a size that lies halfway between two multiples. */
static struct real_size dpt_stretch(const struct sizing *sizing, struct real_size in)
{
    return (struct real_size){ sizing->size.width / in.width * in.width,
                               sizing->size.height / in.height * in.height };
}

static struct real_size donut(const struct sizing *sizing, struct real_size in)
{
    struct real_size size = { fmin(in.width, sizing->fit.width),
                              fmin(in.height, sizing->fit.height) };

    if (in.height > in.width)
        size.width = in.width * size.height / in.height;
    else if (in.width > in.height)
        size.height = in.height * size.width / in.width;
    return floored(size);
}

static struct real_size pixtral(const struct sizing *sizing, struct real_size in)
{
    return floored(over(in, fmax(overflow(in, sizing->fit), 1)));
}

static struct real_size glm4v(const struct sizing *sizing, struct real_size in)
{
    return floored(times(in, fmax(sizing->multiple / fmin(in.width, in.height), 1)));
}

static struct real_size covering_patches(struct real_size size, double patch)
{
    return (struct real_size){ ceil(size.width / patch) * patch,
                               ceil(size.height / patch) * patch };
}

/* Bisects for the largest scale within the budget. */
static struct real_size siglip2(const struct sizing *sizing, struct real_size in)
{
    const double precision = 1e-5;
    double fitting = precision / 10;
    double too_large = 100;

    while (too_large - fitting >= precision) {
        double scale = (fitting + too_large) / 2;
        struct real_size size = covering_patches(times(in, scale), sizing->multiple);

        if (size.width * size.height <= (double)sizing->max_area)
            fitting = scale;
        else
            too_large = scale;
    }
    return covering_patches(times(in, fitting), sizing->multiple);
}

static struct real_size gemma4(const struct sizing *sizing, struct real_size in)
{
    double budget = (double)sizing->max_area;
    double cell = sizing->multiple;
    struct real_size cells = floored(over(times(in, sqrt(budget / (in.width * in.height))), cell));

    if (cells.width == 0 || cells.height == 0) {
        double aspect = floor(fmax(in.width, in.height) / fmin(in.width, in.height));

        cells = oriented_like(in, 1, fmin(aspect, floor(budget / (cell * cell))));
    }
    return times(cells, cell);
}

static double shorter_side_for(struct real_size in, double longer)
{
    double aspect = in.width / in.height;

    return floor(in.width >= in.height ? longer / aspect : longer * aspect);
}

static struct real_size idefics3(const struct sizing *sizing, struct real_size in)
{
    double shorter = shorter_side_for(in, sizing->long_side);
    struct real_size size =
        oriented_like(in, fmax(shorter + fmod(shorter, 2), 1), sizing->long_side);

    if (fmax(size.width, size.height) <= sizing->max_long)
        return size;
    return oriented_like(size, shorter_side_for(size, sizing->max_long), sizing->max_long);
}

static struct real_size idefics3_tiles(const struct sizing *sizing, struct real_size in)
{
    double longer = ceil(fmax(in.width, in.height) / sizing->multiple) * sizing->multiple;

    return covering_patches(oriented_like(in, shorter_side_for(in, longer), longer),
                            sizing->multiple);
}

const char *const size_rule_names[] = {
    "detr",           "yolos", "sam",     "hf-fit", "timm-fit", "timm-cover", "dpt",
    "dpt-stretch",    "donut", "pixtral", "glm4v",  "siglip2",  "gemma4",     "idefics3",
    "idefics3-tiles", NULL,
};

const struct size_rule size_rules[] = {
    { detr, { "short", "max-long" } },
    { yolos, { "short", "max-long" } },
    { sam, { "long" } },
    { transformers_fit, { "fit" } },
    { timm_fit, { "fit" } },
    { timm_cover, { "cover" } },
    { dpt, { "size" } },
    { dpt_stretch, { "size" } },
    { donut, { "fit" } },
    { pixtral, { "fit" } },
    { glm4v, { "multiple" } },
    { siglip2, { "multiple", "max-area" } },
    { gemma4, { "multiple", "max-area" } },
    { idefics3, { "long", "max-long" } },
    { idefics3_tiles, { "multiple" } },
};

_Static_assert(COUNT_OF(size_rules) + 1 == COUNT_OF(size_rule_names), "each rule has a name");
