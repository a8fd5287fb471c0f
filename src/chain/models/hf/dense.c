/* Models that give a value for each pixel: depth, height, and super-resolution. */
#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

struct dpt_defaults {
    bool resizes, keeps_aspect;
    int multiple, pad_multiple;
    bool may_crop;
};

static void add_dpt(struct hf_model *model, struct dpt_defaults defaults)
{
    struct extent size = hf_exact_size(model);
    bool keeps_aspect = hf_switch(model, "keep_aspect_ratio", defaults.keeps_aspect);
    int multiple = hf_side(model, "ensure_multiple_of", defaults.multiple);
    int pad_multiple = hf_side(model, "size_divisor", defaults.pad_multiple);

    if (hf_switch(model, "do_resize", defaults.resizes))
        hf_add_resize(model, "--size %dx%d --multiple %d --rule %s", size.width, size.height,
                      multiple, keeps_aspect ? "dpt" : "dpt-stretch");
    if (defaults.may_crop)
        hf_add_crop(model);
    hf_add_tensorize(model);
    if (hf_switch(model, "do_pad", hf_has_trait(model, HF_PADS)) && pad_multiple > 1)
        hf_add_options(model, "--pad-multiple %d --pad-center", pad_multiple);
}

/* Only one back end obeys do_center_crop. */
void hf_dpt(struct hf_model *model)
{
    add_dpt(model, (struct dpt_defaults){ true, false, 1, 1, .may_crop = model->is_torchvision });
    hf_add_reduce_labels(model);
}

void hf_chmv2(struct hf_model *model)
{
    add_dpt(model, (struct dpt_defaults){ false, true, 16, 16, .may_crop = true });
    hf_add_reduce_labels(model);
}

void hf_prompt_depth_anything(struct hf_model *model)
{
    hf_pass_over(model, "prompt_scale_to_meter");
    add_dpt(model, (struct dpt_defaults){ true, false, 1, 1, .may_crop = false });
}

/* It resizes last, which to within rounding is the same. */
void hf_depth_pro(struct hf_model *model)
{
    if (hf_switch(model, "do_resize", true)) {
        if (hf_resample(model) != HF_BILINEAR)
            hf_refuse(model, "resample must be 2 (bilinear) for this class");
        if (!hf_switch(model, "do_rescale", true) && !hf_switch(model, "do_normalize", true))
            hf_refuse(model, "do_resize without do_rescale or do_normalize is not implemented");
        hf_add_floats(model);
        hf_add_resize_to(model, hf_size(model));
        hf_add_options(model, "--antialias off");
    }
    hf_add_tensorize(model);
}

void hf_glpn(struct hf_model *model)
{
    int multiple = hf_side(model, "size_divisor", 32);

    if (hf_switch(model, "do_resize", true))
        hf_add_resize(model, "--multiple %d --round down", multiple);
    hf_add_tensorize(model);
}

/* A side that is a multiple already grows to the next. pad_size is size_divisor's older name. */
void hf_swin2sr(struct hf_model *model)
{
    int multiple = hf_side(model, "size_divisor", hf_side(model, "pad_size", 8));

    if (hf_switch(model, "do_pad", true))
        hf_add_step(model, "pad --multiple %d --at-least 1 --anchor top-left --border symmetric",
                    multiple);
    hf_add_scaling(model, hf_rescaling(model, 1.0 / 255));
}
