/* The vision-language models that keep an image's proportions, and cut it into patches. */
#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

enum { LARGEST_PATCH = 1024, LARGEST_BLOCK = 16, MOST_PATCHES = 1 << 20 };

static int patch_side(struct hf_model *model, int fallback)
{
    return hf_integer(model, "patch_size", 1, LARGEST_PATCH, fallback);
}

/* Qwen2-VL's patches, which last some frames and are ordered by the blocks that will merge. */
struct merging {
    int patch, merge, frames;
};

static struct merging merging_of(struct hf_model *model)
{
    return (struct merging){ patch_side(model, 14),
                             hf_integer(model, "merge_size", 1, LARGEST_BLOCK, 2),
                             hf_integer(model, "temporal_patch_size", 1, LARGEST_BLOCK, 2) };
}

static void add_merged_patches(struct hf_model *model, struct merging merging)
{
    hf_add_tensorize(model);
    hf_add_options(model, "--patch %d --patch-merge %d --patch-frames %d", merging.patch,
                   merging.merge, merging.frames);
    hf_add_arrays(model, "image_grid_thw");
}

static void check_areas(struct hf_model *model, struct hf_size size)
{
    if (!size.shortest || !size.longest)
        hf_refuse(model, "size must hold shortest_edge and longest_edge, which are areas here");
}

/* Qwen2.5-VL's own config has the two older keys beside its size, and again within it. */
static struct hf_size qwen_areas(struct hf_model *model)
{
    bool has_both = hf_value(model, "min_pixels") && hf_value(model, "max_pixels");
    struct hf_size size = has_both ? model->class.size : hf_size(model);

    size.shortest = hf_integer(model, "min_pixels", 1, INT32_MAX, size.shortest);
    size.longest = hf_integer(model, "max_pixels", 1, INT32_MAX, size.longest);
    check_areas(model, size);
    return size;
}

void hf_qwen2_vl(struct hf_model *model)
{
    struct merging merging = merging_of(model);
    struct hf_size areas = qwen_areas(model);

    if (hf_switch(model, "do_resize", true))
        hf_add_resize(model, "--multiple %d --min-area %d --max-area %d",
                      merging.patch * merging.merge, areas.shortest, areas.longest);
    add_merged_patches(model, merging);
}

/* Its areas count every frame. */
void hf_glm4v(struct hf_model *model)
{
    struct merging merging = merging_of(model);
    struct hf_size volumes = hf_size(model);
    int frames = merging.frames;

    check_areas(model, volumes);
    if (volumes.shortest % frames != 0 || volumes.longest % frames != 0)
        hf_refuse(model, "size must hold multiples of temporal_patch_size");
    if (hf_switch(model, "do_resize", true))
        hf_add_resize(model, "--multiple %d --min-area %d --max-area %d --rule glm4v",
                      merging.patch * merging.merge, volumes.shortest / frames,
                      volumes.longest / frames);
    add_merged_patches(model, merging);
}

static void add_slotted_patches(struct hf_model *model, const char *rule, int patch, int block,
                                int slots)
{
    if (hf_switch(model, "do_resize", true))
        hf_add_resize(model, "--multiple %d --max-area %lld --rule %s", patch * block,
                      (long long)slots * patch * patch, rule);
    hf_add_tensorize(model);
    hf_add_options(model, "--layout nhwc --patch %d --slots %d", patch, slots);
}

void hf_siglip2(struct hf_model *model)
{
    add_slotted_patches(model, "siglip2", patch_side(model, 16), 1,
                        hf_integer(model, "max_num_patches", 1, MOST_PATCHES, 256));
    hf_add_arrays(model, "pixel_attention_mask:i32,spatial_shapes");
}

void hf_gemma4(struct hf_model *model)
{
    int pool = hf_integer(model, "pooling_kernel_size", 1, LARGEST_BLOCK, 3);
    int tokens = hf_integer(model, "max_soft_tokens", 1, MOST_PATCHES / (pool * pool), 280);

    add_slotted_patches(model, "gemma4", patch_side(model, 16), pool, tokens * pool * pool);
    hf_add_options(model, "--patch-pool %d", pool);
    hf_add_arrays(model, "image_position_ids,num_soft_tokens_per_image");
}

/* Its model cuts the patches. */
void hf_pixtral(struct hf_model *model)
{
    struct extent patch = hf_extent(model, "patch_size", (struct extent){ 16, 16 });
    struct hf_size size = hf_size(model);
    struct extent box = size.longest ? (struct extent){ size.longest, size.longest }
                                     : (struct extent){ size.width, size.height };

    if (patch.width != patch.height)
        hf_refuse(model, "a patch_size that is not square is not implemented");
    if (!box.width)
        hf_refuse(model, "size must hold longest_edge, or height and width");
    if (hf_switch(model, "do_resize", true))
        hf_add_resize(model, "--fit %dx%d --rule pixtral --multiple %d --round up", box.width,
                      box.height, patch.width);
    /* That back end would report the size from before the crop. */
    if (model->is_torchvision && hf_crop(model).width)
        hf_refuse(model, "do_center_crop needs --hf-backend pillow");
    hf_add_crop(model);
    hf_add_tensorize(model);
    hf_add_arrays(model, "image_sizes");
    model->pads_batch = true;
}
