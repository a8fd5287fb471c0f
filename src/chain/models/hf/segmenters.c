/* The classes that also prepare label images. */
#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

void hf_beit(struct hf_model *model)
{
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_tensorize(model);
    hf_add_reduce_labels(model);
}

void hf_segformer(struct hf_model *model)
{
    hf_add_geometry(model, hf_resize_only(model));
    hf_add_tensorize(model);
    hf_add_reduce_labels(model);
}

void hf_mobilevit(struct hf_model *model)
{
    hf_add_geometry(model, hf_resize_and_crop(model));
    hf_add_scaling(model, hf_rescaling(model, 1.0 / 255));
    if (hf_switch(model, "do_flip_channel_order", true))
        hf_add_options(model, "--order bgr");
    hf_add_reduce_labels(model);
}

/* It pads, and makes a pixel_mask, whatever do_pad says. */
void hf_maskformer(struct hf_model *model)
{
    struct hf_size size = hf_capped_size(model, 0);
    int multiple = hf_integer(model, "size_divisor", 0, HF_LONGEST_SIDE, 32);

    if (!hf_value(model, "size"))
        size.longest = hf_side(model, "max_size", size.longest);
    if (hf_switch(model, "do_resize", true)) {
        hf_add_resize_to(model, size);
        if (multiple > 1)
            hf_add_options(model, "--multiple %d --round up", multiple);
    }
    hf_pass_over(model, "ignore_index");
    hf_pass_over(model, "num_labels");
    hf_pass_over(model, "_max_size");
    hf_pass_over(model, "do_pad");
    hf_add_tensorize(model);
    hf_add_pad_size(model, "pad_size", (struct extent){ 0 });
    hf_add_arrays(model, "pixel_mask");
    hf_add_reduce_labels(model);
}

/* SAM's label images have a size of their own. */
static struct hf_size sam_size(struct hf_model *model, struct hf_size of_masks)
{
    of_masks = hf_size_of(model, "mask_size", of_masks);
    hf_pass_over(model, "mask_pad_size");
    return model->is_mask ? of_masks : hf_size(model);
}

void hf_sam(struct hf_model *model)
{
    int side = sam_size(model, (struct hf_size){ .longest = 256 }).longest;
    int padded = model->is_mask ? 256 : 1024;

    if (hf_switch(model, "do_resize", true)) {
        if (side == 0)
            hf_refuse(model, "this class needs a size with longest_edge");
        hf_add_resize(model, "--long %d --rule sam", side);
    }
    if (hf_switch(model, "do_center_crop", false))
        hf_refuse(model, "do_center_crop is not implemented for this class");
    hf_add_tensorize(model);
    if (hf_switch(model, "do_pad", true))
        hf_add_pad_size(model, model->is_mask ? "mask_pad_size" : "pad_size",
                        (struct extent){ padded, padded });
    hf_add_arrays(model, "original_sizes,reshaped_input_sizes");
}

static void add_later_sam(struct hf_model *model, int mask_side)
{
    struct hf_geometry geometry = hf_resize_and_crop(model);
    struct hf_size size = sam_size(model, (struct hf_size){ mask_side, mask_side });

    if (hf_switch(model, "do_resize", true))
        geometry.resize = size;
    hf_add_geometry(model, geometry);
    hf_add_tensorize(model);
    if (hf_switch(model, "do_pad", false))
        hf_add_pad_size(model, "pad_size", (struct extent){ 0 });
    hf_add_arrays(model, "original_sizes");
}

void hf_sam2(struct hf_model *model)
{
    add_later_sam(model, 256);
}

void hf_sam3(struct hf_model *model)
{
    add_later_sam(model, 288);
}
