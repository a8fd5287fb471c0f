/* timm's pretrained_cfg, and the transform that it makes of it for evaluation. */
#include <cJSON.h>
#include <math.h>

#include "chain/models/hf/parts.h"
#include "chain/models/hf/rules.h"

enum crop_mode { CROP_CENTER, CROP_SQUASH, CROP_BORDER };

static const char *const crop_modes[] = { "center", "squash", "border", NULL };
static const char *const filters[] = { "bicubic", "bilinear", "nearest", "lanczos", "box", NULL };

static const char *const of_the_network[] = {
    "architecture",
    "tag",
    "custom_load",
    "fixed_input_size",
    "min_input_size",
    "num_classes",
    "num_features",
    "label_offset",
    "label_names",
    "labels",
    "pool_size",
    "test_pool_size",
    "first_conv",
    "classifier",
    "license",
    "origin_url",
    "paper_ids",
    "paper_name",
    "description",
    "notes",
    "url",
    "file",
    "hf_hub_id",
    "hf_hub_filename",
    "label_descriptions",
    "global_pool",
};

/* Gives the number of channels. */
static int read_input_size(struct hf_model *model, struct extent *size)
{
    const cJSON *list = hf_value(model, "input_size");
    int numbers[3] = { 3, 224, 224 };
    bool is_valid = !list || (cJSON_IsArray(list) && cJSON_GetArraySize(list) == 3);

    for (int i = 0; list && is_valid && i < 3; i++)
        is_valid = hf_read_side(cJSON_GetArrayItem(list, i), &numbers[i]);
    if (!is_valid || (numbers[0] != 1 && numbers[0] != 3))
        hf_refuse(model, "input_size must hold 1 or 3 channels, a height and a width");
    *size = (struct extent){ numbers[2], numbers[1] };
    return numbers[0];
}

static void add_resize(struct hf_model *model, enum crop_mode mode, struct extent size)
{
    double crop_pct = hf_factor(model, "crop_pct", 0.875);
    double width = floor(size.width / crop_pct);
    double height = floor(size.height / crop_pct);
    const char *filter = filters[hf_choice(model, "interpolation", filters, 0)];

    if (mode == CROP_SQUASH) {
        hf_add_step(model, "resize --size %.0fx%.0f", width, height);
    } else if (mode == CROP_BORDER) {
        hf_add_step(model, "resize --fit %.0fx%.0f --rule timm-fit", width, height);
    } else if (width == height) {
        hf_add_step(model, "resize --short %.0f", width);
    } else {
        hf_add_step(model, "resize --cover %.0fx%.0f --rule timm-cover", width, height);
        filter = "bilinear"; /* timm does not pass its interpolation on here */
    }
    hf_add_options(model, "--filter %s", filter);
}

static void add_border(struct hf_model *model, struct extent size, struct hf_channels mean)
{
    for (int i = 0; i < mean.count; i++)
        mean.values[i] = rint(255 * mean.values[i]);
    hf_add_byte_padding(model, mean);
    hf_add_options(model, "--size %dx%d", size.width, size.height);
}

void hf_timm(struct hf_model *model)
{
    enum crop_mode mode = (enum crop_mode)hf_choice(model, "crop_mode", crop_modes, CROP_CENTER);
    const struct hf_normalisation *defaults = model->class.normalisation;
    struct hf_scaling scaling = { .factor = 1.0 / 255,
                                  .mean = hf_channels(model, "mean", defaults->mean),
                                  .std = hf_channels(model, "std", defaults->std) };
    struct extent size;
    int channels = read_input_size(model, &size);

    if (model->typed_size)
        size = (struct extent){ model->typed_size, model->typed_size };
    model->typed_size = 0;
    for (size_t i = 0; i < COUNT_OF(of_the_network); i++)
        hf_pass_over(model, of_the_network[i]);

    if (channels == 1)
        hf_add_step(model, "convert --channels 1");
    add_resize(model, mode, size);
    if (mode == CROP_BORDER)
        add_border(model, size, scaling.mean);
    hf_add_step(model, "crop --center %dx%d", size.width, size.height);
    hf_add_scaling(model, scaling);
    if (channels == 1)
        hf_add_options(model, "--channels 1");
}
