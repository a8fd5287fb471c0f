#include "steps/resize/resampling.h"

#include "engine/reduction.h"
#include "steps/resize/float_taps.h"

const char *const resize_filter_names[] = {
    "nearest", "box", "bilinear", "bicubic", "lanczos", NULL
};
const char *const resize_peer_names[] = { "pillow", "opencv", "torchvision", "skimage", NULL };

enum imgpre_status resampling_check(const struct resampling *how, struct imgpre_error *error)
{
    bool is_torchvision = how->like == LIKE_TORCHVISION;

    if (how->antialias != ANTIALIAS_ON && !(is_torchvision && how->filter == FILTER_BILINEAR))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--antialias needs --like torchvision --filter bilinear; for PyTorch's plain "
                    "bicubic there is resize-bicubic");
    if (is_torchvision && (how->filter == FILTER_BOX || how->filter == FILTER_LANCZOS))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--like torchvision takes --filter nearest, bilinear or bicubic");
    if (how->like == LIKE_SKIMAGE && how->filter != FILTER_BILINEAR)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--like skimage needs --filter bilinear");
    if (how->reducing_gap > 0 && how->like != LIKE_PILLOW)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--reducing-gap goes with --like pillow");
    return IMGPRE_OK;
}

static enum axis_filter torchvision_filter(const struct resampling *how, const struct plan *plan)
{
    bool is_cubic = how->filter == FILTER_BICUBIC;

    if (how->filter == FILTER_NEAREST || plan->options->mask)
        return AXIS_TORCH_NEAREST;
    if (how->antialias != ANTIALIAS_ON)
        return AXIS_TORCH_LINEAR;
    if (plan->shape.type == SAMPLE_U8)
        return is_cubic ? AXIS_BICUBIC : AXIS_BILINEAR;
    return is_cubic ? AXIS_TORCH_BICUBIC : AXIS_TORCH_BILINEAR;
}

/* `steps` is the input pixels for each output pixel, across and down. */
static enum axis_filter choose_filter(const struct resampling *how, const struct plan *plan,
                                      const double steps[2])
{
    static const enum axis_filter filters[][5] = {
        [LIKE_PILLOW] = { AXIS_NEAREST, AXIS_BOX, AXIS_BILINEAR, AXIS_BICUBIC, AXIS_LANCZOS },
        [LIKE_OPENCV] = { AXIS_CV_NEAREST, AXIS_CV_AREA, AXIS_CV_LINEAR, AXIS_CV_CUBIC,
                          AXIS_CV_LANCZOS },
        [LIKE_SKIMAGE] = { [FILTER_BILINEAR] = AXIS_SKIMAGE_LINEAR },
    };
    enum axis_filter filter = filters[how->like][how->filter];

    if (how->like == LIKE_TORCHVISION)
        return torchvision_filter(how, plan);
    /* Every filter but OpenCV's nearest samples the image at the centres of the output pixels. */
    if (plan->options->mask && filter != AXIS_CV_NEAREST)
        return AXIS_NEAREST;
    if (filter == AXIS_CV_AREA && (steps[0] < 1 || steps[1] < 1))
        return AXIS_CV_AREA_GROWING;
    if (filter == AXIS_CV_AREA && steps[0] == 2 && steps[1] == 2)
        return AXIS_CV_LINEAR; /* the same mean, rounded once */
    return filter;
}

/* The axis after blocks were averaged. As in Pillow, a smaller last block counts in full. */
static struct axis axis_of_blocks(const struct axis *axis, int block)
{
    struct axis made = axis_make(axis->filter, divide_up(axis->inputs, block), axis->start / block,
                                 (float)((axis->end - axis->start) / block), axis->outputs);

    made.end = made.inputs;
    return made;
}

static void plan_reducing_gap(struct plan *plan, struct axes *axes, double gap)
{
    struct extent block = { max_int((int)(axes->x.step / gap), 1),
                            max_int((int)(axes->y.step / gap), 1) };

    if (plan->shape.type != SAMPLE_U8 || plan->shape.has_alpha ||
        (block.width == 1 && block.height == 1))
        return;
    plan_block_means(plan, block);
    axes->x = axis_of_blocks(&axes->x, block.width);
    axes->y = axis_of_blocks(&axes->y, block.height);
}

static void plan_stages(struct plan *plan, struct axes *axes, const struct resampling *how)
{
    enum axis_filter filter = axes->x.filter;
    bool has_short_taps =
        filter == AXIS_CV_AREA_GROWING || filter == AXIS_CV_LINEAR || filter == AXIS_CV_CUBIC;

    if (axis_is_unchanged(&axes->x) && axis_is_unchanged(&axes->y))
        return;
    if (axis_is_nearest(&axes->x)) {
        plan_resize_nearest(plan, axes);
        return;
    }
    plan_blend(plan);
    if (how->reducing_gap > 0)
        plan_reducing_gap(plan, axes, how->reducing_gap);
    if (how->antialias == ANTIALIAS_GAUSS || how->like == LIKE_SKIMAGE)
        blur_against_aliasing(axes);
    if (has_short_taps && plan->shape.type == SAMPLE_U8)
        plan_resize_short_taps(plan, axes);
    else
        plan_resize_passes(plan, axes, how->like);
}

void plan_resize_to(struct plan *plan, struct extent size, const struct resampling *how)
{
    plan_move(plan, matrix_scale((double)size.width / plan->shape.width,
                                 (double)size.height / plan->shape.height));

    struct area picture = plan_reduce(plan, size);
    double steps[2] = { picture.width / size.width, picture.height / size.height };
    enum axis_filter filter = choose_filter(how, plan, steps);
    struct axes axes = {
        axis_make(filter, plan->shape.width, picture.x, picture.width, size.width),
        axis_make(filter, plan->shape.height, picture.y, picture.height, size.height),
    };

    plan_stages(plan, &axes, how);
}
