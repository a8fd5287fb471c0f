/* The detectors: DETR's family, OWL and TextNet. */
#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

enum { YOLOS_PATCH = 16 };

static void add_detr_ending(struct hf_model *model, struct hf_scaling scaling, bool pads)
{
    hf_pass_over(model, "format");
    hf_pass_over(model, "do_convert_annotations");
    hf_pass_over(model, "return_segmentation_masks");
    hf_add_scaling(model, scaling);
    if (hf_switch(model, "do_pad", pads)) {
        hf_add_pad_size(model, "pad_size", (struct extent){ 0 });
        hf_add_arrays(model, "pixel_mask");
    }
}

/* The older name of do_pad. */
static bool detr_pads(struct hf_model *model)
{
    return hf_switch(model, "pad_and_return_pixel_mask", true);
}

static struct hf_size detr_size(struct hf_model *model)
{
    return hf_capped_size(model, model->class.size.longest);
}

void hf_detr(struct hf_model *model)
{
    struct hf_size size = detr_size(model);

    if (hf_switch(model, "do_resize", true))
        hf_add_resize_to(model, size);
    add_detr_ending(model, hf_scaling(model, 1.0 / 255), detr_pads(model));
}

void hf_yolos(struct hf_model *model)
{
    struct hf_size size = detr_size(model);

    if (!size.shortest || !size.longest || !hf_switch(model, "do_resize", true)) {
        hf_detr(model);
        return;
    }
    hf_add_resize(model, "--short %d --max-long %d --rule yolos --multiple %d --round down",
                  size.shortest, size.longest, YOLOS_PATCH);
    add_detr_ending(model, hf_scaling(model, 1.0 / 255), detr_pads(model));
}

void hf_rt_detr(struct hf_model *model)
{
    hf_add_geometry(model, hf_resize_only(model));
    add_detr_ending(model, hf_scaling(model, 1.0 / 255), false);
}

void hf_rf_detr(struct hf_model *model)
{
    struct hf_size size = detr_size(model);
    struct hf_scaling scaling = hf_scaling(model, 1.0 / 255);

    scaling.is_fused = false;
    if (hf_switch(model, "do_resize", true)) {
        if (hf_switch(model, "do_rescale", true))
            hf_add_floats(model);
        hf_add_resize_to(model, size);
    }
    add_detr_ending(model, scaling, detr_pads(model));
}

/* "rescale" is an older name of do_rescale, and overrides it. */
static void check_owl_rescale(struct hf_model *model)
{
    bool rescales = hf_switch(model, "do_rescale", true);

    if (hf_switch(model, "rescale", rescales) != rescales)
        hf_refuse(model, "rescale contradicts do_rescale; put its value there, and remove it");
}

void hf_owlvit(struct hf_model *model)
{
    check_owl_rescale(model);
    hf_base(model);
}

/* Both back ends blur and then interpolate, whatever `resample` says. */
void hf_owlv2(struct hf_model *model)
{
    struct hf_scaling scaling = hf_scaling(model, 1.0 / 255);
    struct extent size = hf_exact_size(model);

    check_owl_rescale(model);
    scaling.is_fused = false;
    if (hf_switch(model, "do_pad", true))
        hf_add_step(model, "pad --square --anchor top-left");
    if (hf_switch(model, "do_resize", true)) {
        if (!hf_switch(model, "do_rescale", true))
            hf_refuse(model, "do_resize without do_rescale is not implemented");
        hf_add_floats(model);
        hf_add_step(model, "resize --size %dx%d --filter bilinear --like %s", size.width,
                    size.height,
                    model->is_torchvision ? "torchvision --antialias gauss" : "skimage");
    }
    hf_add_scaling(model, scaling);
}

void hf_textnet(struct hf_model *model)
{
    int side = hf_size(model).shortest;
    int multiple = hf_side(model, "size_divisor", 32);

    if (hf_switch(model, "do_resize", true)) {
        if (side == 0)
            hf_refuse(model, "this class needs a size with shortest_edge");
        hf_add_resize(model, "--short %d --multiple %d --round up", side, multiple);
    }
    hf_add_crop(model);
    hf_add_tensorize(model);
}
