/* The bucket step. */
#include <math.h>

#include "engine/stages/frame.h"
#include "steps/resize/resampling.h"
#include "steps/step.h"

enum { LARGEST_BUCKET = 16384 };

struct bucket {
    int size, multiple;
    struct resampling how;
};

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_INT,
      .offset = offsetof(struct bucket, size),
      .value_name = "N",
      .min = 1,
      .max = LARGEST_BUCKET,
      .help = "make each image of at most N x N pixels" },
    { .name = "multiple",
      .type = PARAM_INT,
      .offset = offsetof(struct bucket, multiple),
      .value_name = "M",
      .min = 1,
      .max = LARGEST_BUCKET,
      .default_text = "64",
      .help = "make both sides multiples of this" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct bucket, how.filter),
      .choices = resize_filter_names,
      .default_text = "bicubic",
      .help = "how to weigh the input pixels" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct bucket *bucket = args;

    if (!bucket->size)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "say how large, with --size");
    if (bucket->multiple > bucket->size)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--size %d is below --multiple %d; give a smaller --multiple", bucket->size,
                    bucket->multiple);
    return IMGPRE_OK;
}

/* How many times one aspect is the other. */
static double mismatch(double a, double b)
{
    return fmax(a / b, b / a);
}

/* For an aspect of 1 or more. */
static struct extent nearest_wide_bucket(const struct bucket *bucket, double aspect)
{
    int multiple = bucket->multiple;
    int area = bucket->size * bucket->size;
    int square = bucket->size / multiple * multiple;
    struct extent best = { square, square };

    for (int height = square; height > 0; height -= multiple) {
        int width = area / height / multiple * multiple;
        bool could_be_taller = height + multiple <= area / width;

        if (!could_be_taller && mismatch(aspect, (double)width / height) <
                                    mismatch(aspect, (double)best.width / best.height))
            best = (struct extent){ width, height };
    }
    return best;
}

static struct extent choose_bucket(const struct bucket *bucket, struct shape image)
{
    struct extent wide = nearest_wide_bucket(bucket, mismatch(image.width, image.height));

    return image.width >= image.height ? wide : (struct extent){ wide.height, wide.width };
}

static void plan_bucket(struct plan *plan, const void *args)
{
    const struct bucket *bucket = args;
    struct shape in = plan->shape;
    struct extent size = choose_bucket(bucket, in);
    double width = fmax(size.width, rint((double)in.width * size.height / in.height));
    double height = fmax(size.height, rint((double)in.height * size.width / in.width));

    if (!plan_check_size(plan, width, height))
        return;
    plan_resize_to(plan, (struct extent){ (int)width, (int)height }, &bucket->how);
    plan_frame(plan,
               (struct rect){ ((int)width - size.width) / 2, ((int)height - size.height) / 2,
                              size.width, size.height },
               (struct numbers){ 0 });
}

static const char *const examples[] = {
    "imgpre bucket --size 256 photos/ -o bucketed/",
    "imgpre select --min-side 64 + bucket --size 128 --multiple 16 + pack photos/ -o shards/",
    NULL,
};

const struct step_type step_bucket = {
    .name = "bucket",
    .manual = {
        .summary = "resize and crop to the nearest of a few aspect ratios",
        .description =
            "For training on batches of one size without stretching. The buckets are the sizes "
            "whose sides are multiples, and of which neither could grow without the area passing "
            "N x N; and the largest such square. For 1024 they are 1024x1024, 1088x960, 1152x896, "
            "1216x832, 1344x768 and so on, and the same upright.\n\n"
            "An image takes the bucket whose aspect is nearest to its own, by ratio. It is "
            "resized to cover that, as by resize, and its middle is kept, starting at "
            "(side - kept) / 2 rounded down. Small images are enlarged; put select before this "
            "step to leave them out.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct bucket),
    .geometric = true,
    .takes_bands = true,
    .setup = setup,
    .plan = plan_bucket,
};
