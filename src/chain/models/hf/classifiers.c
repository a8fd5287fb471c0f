/* The base class, and those that only change its sizes or its scaling. */
#include <math.h>

#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

enum { CONVNEXT_STRETCHES_FROM = 384 };

static void add_padding(struct hf_model *model, struct extent fallback)
{
    if (hf_switch(model, "do_pad", hf_has_trait(model, HF_PADS)))
        hf_add_pad_size(model, "pad_size", fallback);
}

static void add_base(struct hf_model *model, struct hf_geometry geometry)
{
    hf_add_geometry(model, geometry);
    hf_add_tensorize(model);
    add_padding(model, (struct extent){ 0 });
}

void hf_base(struct hf_model *model)
{
    add_base(model, hf_resize_and_crop(model));
}

void hf_chameleon(struct hf_model *model)
{
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_scaling(model, hf_scaling(model, 0.0078));
    add_padding(model, (struct extent){ 0 });
}

void hf_pi0(struct hf_model *model)
{
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_tensorize(model);
    add_padding(model, (struct extent){ 224, 224 });
}

/* The base class, where a `side` that is not zero overrides the size. */
static void add_base_with_side(struct hf_model *model, int side)
{
    struct hf_geometry geometry = hf_resize_and_crop(model);

    if (side && hf_switch(model, "do_resize", true))
        geometry.resize = (struct hf_size){ side, side };
    add_base(model, geometry);
}

/* The square has the class's size, whatever the config's is. */
void hf_clip(struct hf_model *model)
{
    bool is_square = hf_switch(model, "use_square_size", false);

    add_base_with_side(model, is_square ? model->class.size.shortest : 0);
}

void hf_idefics(struct hf_model *model)
{
    hf_pass_over(model, "image_num_channels");
    add_base_with_side(model, hf_side(model, "image_size", 0));
}

void hf_convnext(struct hf_model *model)
{
    struct hf_geometry geometry = hf_resize_only(model);
    double crop_pct = hf_factor(model, "crop_pct", 0.875);
    int side = geometry.resize.shortest;

    if (side >= CONVNEXT_STRETCHES_FROM)
        geometry.resize = (struct hf_size){ side, side };
    else if (side > 0)
        geometry =
            (struct hf_geometry){ { .shortest = hf_whole_side(side / crop_pct) }, { side, side } };
    else if (hf_switch(model, "do_resize", true))
        hf_refuse(model, "this class needs a size with shortest_edge");
    hf_add_geometry(model, geometry);
    hf_add_crop(model);
    hf_add_tensorize(model);
}

void hf_levit(struct hf_model *model)
{
    struct hf_geometry geometry = hf_resize_and_crop(model);
    int side = geometry.resize.shortest;

    if (side > 0)
        geometry.resize = (struct hf_size){ .shortest = hf_whole_side(256.0 / 224 * side) };
    add_base(model, geometry);
}

/* A square stands for its short side. */
static struct hf_size poolformer_size(struct hf_size size, double crop_pct)
{
    int side = max_int(size.shortest, size.width);

    if (side == 0)
        return size;
    if (size.width == size.height)
        return (struct hf_size){ .shortest = hf_whole_side(side / crop_pct) };
    return (struct hf_size){ hf_whole_side(size.width / crop_pct),
                             hf_whole_side(size.height / crop_pct) };
}

void hf_poolformer(struct hf_model *model)
{
    struct hf_geometry geometry = hf_resize_and_crop(model);

    if (!hf_is_null(model, "crop_pct"))
        geometry.resize = poolformer_size(geometry.resize, hf_factor(model, "crop_pct", 0.9));
    add_base(model, geometry);
}

void hf_dinov3(struct hf_model *model)
{
    struct hf_scaling scaling = hf_scaling(model, 1.0 / 255);

    scaling.is_fused = false;
    if (hf_switch(model, "do_resize", true) && hf_switch(model, "do_rescale", true))
        hf_add_floats(model);
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_scaling(model, scaling);
}

void hf_efficientnet(struct hf_model *model)
{
    struct hf_scaling scaling = hf_scaling(model, 1.0 / 255);
    bool has_offset =
        hf_switch(model, "rescale_offset", false) && hf_switch(model, "do_rescale", true);
    bool has_top = hf_switch(model, "include_top", true);
    bool normalises = scaling.std.count > 0;

    /* The top divides by the std once more, or for the first time. */
    if (has_top && !normalises)
        scaling.std = hf_channels(model, "image_std", model->class.normalisation->std);
    scaling.is_fused &= !has_offset;
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_scaling(model, scaling);
    if (has_offset)
        hf_add_options(model, "--offset -1");
    if (has_top && normalises)
        hf_add_options(model, "--std-twice");
}

void hf_llava(struct hf_model *model)
{
    if (hf_switch(model, "do_pad", false)) {
        struct hf_channels fill =
            hf_channels(model, "image_mean", model->class.normalisation->mean);

        for (int i = 0; i < fill.count; i++)
            fill.values[i] = trunc(fill.values[i] * 255);
        hf_add_byte_padding(model, fill);
        hf_add_options(model, "--square");
    }
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_tensorize(model);
}

void hf_gemma3(struct hf_model *model)
{
    if (hf_switch(model, "do_pan_and_scan", false))
        hf_refuse(model, "do_pan_and_scan is not implemented");
    hf_pass_over(model, "pan_and_scan_min_crop_size");
    hf_pass_over(model, "pan_and_scan_max_num_crops");
    hf_pass_over(model, "pan_and_scan_min_ratio_to_activate");
    hf_add_geometry(model, hf_resize_only(model));
    hf_add_tensorize(model);
    hf_add_arrays(model, "num_crops");
}
