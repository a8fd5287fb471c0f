/* The vision-language models that cut an image into a grid of tiles. */
#include <cJSON.h>

#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

enum { MOST_TILES = 1024, IDEFICS_LONGEST_SIDE = 4096 };

static void add_grid(struct hf_model *model, struct extent tile)
{
    hf_add_step(model, "grid --tile %dx%d", tile.width, tile.height);
    hf_add_filter(model, hf_resample(model));
}

static void require_switch(struct hf_model *model, const char *key)
{
    if (!hf_switch(model, key, true))
        hf_refuse(model, "%s cannot do without %s", model->class.name, key);
}

static struct extent square_tile(struct hf_model *model)
{
    struct extent tile = hf_exact_size(model);

    if (tile.width != tile.height)
        hf_refuse(model, "size must be a square");
    return tile;
}

/* False if the config has none. */
static bool add_pinpoints(struct hf_model *model)
{
    const cJSON *list = hf_value(model, "image_grid_pinpoints");
    bool is_right = cJSON_IsArray(list) && list->child;

    for (const cJSON *pair = is_right ? list->child : NULL; pair && is_right; pair = pair->next) {
        struct extent canvas = { 0 };

        is_right = cJSON_IsArray(pair) && cJSON_GetArraySize(pair) == 2 &&
                   hf_read_side(pair->child, &canvas.height) &&
                   hf_read_side(pair->child->next, &canvas.width);
        buffer_printf(model->chain, "%s%dx%d", pair == list->child ? " --canvases " : ",",
                      canvas.width, canvas.height);
    }
    if (list && !is_right)
        hf_refuse(model, "image_grid_pinpoints must be a list of heights and widths");
    return list != NULL;
}

/* Each tile goes through the resize and the crop, which may only mend one that is cut short. */
static void add_llava_grid(struct hf_model *model)
{
    struct hf_size size = hf_size(model);
    int side = size.width ? size.height : size.shortest;
    int crop_side = model->class.crop ? model->class.crop : side;
    struct extent crop = hf_extent(model, "crop_size", (struct extent){ crop_side, crop_side });

    if (side == 0 || size.longest || size.width != size.height || crop.width != side ||
        crop.height != side)
        hf_refuse(model, "size and crop_size must be the same square");
    require_switch(model, "do_resize");
    if (!hf_switch(model, "do_center_crop", hf_has_trait(model, HF_CROPS)) && !size.width)
        hf_refuse(model, "a size with shortest_edge needs do_center_crop");

    add_grid(model, crop);
    hf_add_options(model, "--rule llava --thumbnail first%s", size.width ? "" : " --edges cover");
}

static void add_llava_ending(struct hf_model *model, const char *arrays)
{
    hf_pass_over(model, "do_pad"); /* without it, images that differ make no batch at all */
    hf_add_tensorize(model);
    hf_add_options(model, "--nest 1");
    hf_add_arrays(model, arrays);
}

void hf_llava_next(struct hf_model *model)
{
    add_llava_grid(model);
    if (!add_pinpoints(model))
        hf_add_options(model, "--canvases 672x336,336x672,672x672,336x1008,1008x336");
    add_llava_ending(model, "image_sizes");
}

void hf_llava_onevision(struct hf_model *model)
{
    enum { TILE = 384, ACROSS = 6 };

    add_llava_grid(model);
    if (!add_pinpoints(model)) {
        for (int i = 0; i < ACROSS * ACROSS; i++)
            buffer_printf(model->chain, "%s%dx%d", i == 0 ? " --canvases " : ",",
                          (i % ACROSS + 1) * TILE, (i / ACROSS + 1) * TILE);
    }
    add_llava_ending(model, "image_sizes,batch_num_images");
}

static void add_idefics_resize(struct hf_model *model)
{
    struct hf_size size = hf_size(model);

    if (size.longest)
        hf_add_resize(model, "--long %d --max-long %d --rule idefics3", size.longest,
                      IDEFICS_LONGEST_SIDE);
    else if (size.width)
        hf_add_resize_to(model, size);
    else
        hf_refuse(model, "size must hold longest_edge, or height and width");
}

void hf_idefics3(struct hf_model *model)
{
    int side = hf_size_of(model, "max_image_size", (struct hf_size){ .longest = 364 }).longest;
    bool has_mask = hf_switch(model, "do_pad", true);
    bool has_counts = hf_switch(model, "return_row_col_info", false);
    const char *mask = model->is_torchvision ? "pixel_attention_mask:f32" : "pixel_attention_mask";

    if (side == 0)
        hf_refuse(model, "max_image_size must hold longest_edge");
    if (hf_switch(model, "do_resize", true))
        add_idefics_resize(model);
    if (hf_switch(model, "do_image_splitting", true))
        hf_add_resize(model, "--multiple %d --rule idefics3-tiles", side);
    else
        hf_add_resize(model, "--size %d", side);
    add_grid(model, (struct extent){ side, side });
    hf_add_options(model, "--thumbnail last");

    hf_add_tensorize(model);
    hf_add_options(model, "--nest 1");
    if (has_mask)
        hf_add_options(model, "--arrays %s%s", mask, has_counts ? ",rows,cols" : "");
    else if (has_counts)
        hf_add_arrays(model, "rows,cols");
}

void hf_got_ocr2(struct hf_model *model)
{
    int most = hf_integer(model, "max_patches", 1, MOST_TILES, 12);
    int fewest = hf_integer(model, "min_patches", 1, most, 1);

    if (hf_switch(model, "crop_to_patches", false)) {
        hf_pass_over(model, "do_resize"); /* the tiles have their size already */
        add_grid(model, hf_exact_size(model));
        hf_add_options(model, "--rule internvl --min-tiles %d --max-tiles %d --thumbnail last",
                       fewest, most);
    } else {
        hf_add_geometry(model, hf_resize_only(model));
    }
    hf_add_tensorize(model);
    hf_add_arrays(model, "num_patches");
}

void hf_mllama(struct hf_model *model)
{
    int most = hf_integer(model, "max_image_tiles", 1, MOST_TILES, 4);

    require_switch(model, "do_resize");
    require_switch(model, "do_pad");
    add_grid(model, square_tile(model));
    hf_add_options(model, "--rule mllama --max-tiles %d", most);
    hf_add_tensorize(model);
    hf_add_options(model, "--slots %d --nest 2", most);
    hf_add_arrays(model, "aspect_ratio_ids,aspect_ratio_mask,num_tiles");
}

void hf_llama4(struct hf_model *model)
{
    struct hf_scaling scaling = hf_scaling(model, 1.0 / 255);

    require_switch(model, "do_resize");
    add_grid(model, square_tile(model));
    hf_add_options(model, "--rule %s --max-tiles %d --thumbnail last",
                   hf_switch(model, "resize_to_max_canvas", false) ? "llama4-largest" : "llama4",
                   hf_integer(model, "max_patches", 1, MOST_TILES, 16));

    if (scaling.mean.count && !hf_switch(model, "do_rescale", true))
        hf_refuse(model, "do_normalize needs do_rescale");
    scaling.is_fused = false;
    hf_add_scaling(model, scaling);
    if (scaling.mean.count)
        hf_add_options(model, "--arithmetic bf16 --dtype bf16");
    hf_add_arrays(model, "aspect_ratios");
}
