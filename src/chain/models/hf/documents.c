/* Donut and Nougat, which lay a page on a canvas of one size. */
#include <cJSON.h>

#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

/* Gives whether it added a thumbnail, whose filter the caller must then add. */
static bool add_resizing(struct hf_model *model, struct extent canvas)
{
    if (hf_switch(model, "do_align_long_axis", false) && canvas.width != canvas.height)
        hf_add_step(model, "turn --to %s", canvas.width < canvas.height ? "portrait" : "landscape");
    if (hf_switch(model, "do_resize", true))
        hf_add_resize(model, "--short %d", min_int(canvas.width, canvas.height));
    if (!hf_switch(model, "do_thumbnail", true))
        return false;
    hf_add_step(model, "resize --fit %dx%d --rule donut", canvas.width, canvas.height);
    return true;
}

/* Without both resizes a page may be too large. torchvision then crops it, and Pillow fails. */
static void add_canvas(struct hf_model *model, struct extent canvas)
{
    if (!hf_switch(model, "do_pad", true))
        return;
    if (hf_switch(model, "do_resize", true) && hf_switch(model, "do_thumbnail", true))
        hf_add_step(model, "pad --size %dx%d", canvas.width, canvas.height);
    else
        hf_add_step(model, "crop --center %dx%d --round ceil", canvas.width, canvas.height);
}

void hf_donut(struct hf_model *model)
{
    struct extent canvas = hf_exact_size(model);
    enum hf_resample resample = hf_resample(model);

    /* Its list has the width first. */
    if (cJSON_IsArray(hf_value(model, "size")))
        canvas = (struct extent){ canvas.height, canvas.width };
    /* Pillow's back end takes the 0 of nearest for no filter at all. */
    if (resample == HF_NEAREST && !model->is_torchvision)
        resample = HF_BICUBIC;

    if (add_resizing(model, canvas))
        hf_add_filter(model, resample);
    add_canvas(model, canvas);
    hf_add_crop(model);
    hf_add_tensorize(model);
}

void hf_nougat(struct hf_model *model)
{
    struct extent canvas = hf_exact_size(model);

    if (hf_switch(model, "do_crop_margin", true))
        hf_add_step(model, "trim --like %s", model->is_torchvision ? "torchvision" : "pillow");
    if (add_resizing(model, canvas)) {
        hf_add_filter(model, HF_BICUBIC);
        if (!model->is_torchvision)
            hf_add_options(model, "--reducing-gap 2");
    }
    add_canvas(model, canvas);
    hf_add_tensorize(model);
}
