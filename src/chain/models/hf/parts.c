#include "chain/models/hf/parts.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"

/* Rules write numbers and names of their own, and no text from the config. */
enum { LONGEST_TEXT = 256 };

static void add_text(struct hf_model *model, const char *prefix, const char *format,
                     va_list arguments) PRINTF_LIKE(3, 0);

static void add_text(struct hf_model *model, const char *prefix, const char *format,
                     va_list arguments)
{
    char text[LONGEST_TEXT];

    vsnprintf(text, sizeof text, format, arguments);
    buffer_printf(model->chain, "%s%s", prefix, text);
}

void hf_add_step(struct hf_model *model, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_text(model, " + ", format, arguments);
    va_end(arguments);
}

void hf_add_options(struct hf_model *model, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_text(model, " ", format, arguments);
    va_end(arguments);
}

void hf_add_filter(struct hf_model *model, enum hf_resample resample)
{
    static const char *const filters[] = { "nearest", "lanczos", "bilinear", "bicubic", "box" };

    if (!model->is_torchvision) {
        hf_add_options(model, "--filter %s", filters[resample]);
        return;
    }
    if (resample == HF_BOX)
        hf_refuse(model, "resample 4 (box) needs --hf-backend pillow");
    /* torchvision has no Lanczos before 0.27, and transformers then takes bicubic. */
    hf_add_options(model, "--filter %s --like torchvision",
                   filters[resample == HF_LANCZOS ? HF_BICUBIC : resample]);
}

void hf_add_resize(struct hf_model *model, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_text(model, " + resize ", format, arguments);
    va_end(arguments);
    hf_add_filter(model, hf_resample(model));
}

void hf_add_resize_to(struct hf_model *model, struct hf_size size)
{
    if (size.shortest && size.longest)
        hf_add_resize(model, "--short %d --max-long %d --rule detr", size.shortest, size.longest);
    else if (size.shortest)
        hf_add_resize(model, "--short %d", size.shortest);
    else if (size.max_width)
        hf_add_resize(model, "--fit %dx%d --rule hf-fit", size.max_width, size.max_height);
    else if (size.width)
        hf_add_resize(model, "--size %dx%d", size.width, size.height);
    else
        hf_refuse(model, "%s takes no size with only longest_edge", model->class.name);
}

void hf_add_floats(struct hf_model *model)
{
    hf_add_step(model, "convert --depth f32");
    model->is_in_floats = true;
}

struct extent hf_crop(struct hf_model *model)
{
    int side = model->class.crop;

    if (!hf_switch(model, "do_center_crop", hf_has_trait(model, HF_CROPS)))
        return (struct extent){ 0 };
    return hf_extent(model, "crop_size", (struct extent){ side, side });
}

struct hf_geometry hf_resize_only(struct hf_model *model)
{
    struct hf_geometry geometry = { 0 };

    if (hf_switch(model, "do_resize", true))
        geometry.resize = hf_size(model);
    return geometry;
}

struct hf_geometry hf_resize_and_crop(struct hf_model *model)
{
    struct hf_geometry geometry = hf_resize_only(model);

    geometry.crop = hf_crop(model);
    return geometry;
}

int hf_whole_side(double side)
{
    return (int)fmax(1, fmin(side, MAX_SIDE));
}

static int scale_side(int side, int to, int from)
{
    return side ? hf_whole_side((double)side * to / from) : 0;
}

static void scale_geometry(struct hf_geometry *geometry, int size)
{
    struct hf_size *resize = &geometry->resize;
    struct extent crop = geometry->crop;

    if (crop.width) {
        resize->shortest = scale_side(resize->shortest, size, min_int(crop.width, crop.height));
        resize->width = scale_side(resize->width, size, crop.width);
        resize->height = scale_side(resize->height, size, crop.height);
    } else if (resize->shortest) {
        resize->shortest = size;
    } else {
        resize->width = resize->height = size;
    }
    if (crop.width || resize->shortest)
        geometry->crop = (struct extent){ size, size };
}

static void add_crop(struct hf_model *model, struct extent crop, bool may_pad)
{
    if (!crop.width)
        return;
    hf_add_step(model, "crop --center %dx%d --round floor", crop.width, crop.height);
    if (may_pad && !model->is_torchvision)
        hf_add_options(model, "--odd-pad before");
}

void hf_add_crop(struct hf_model *model)
{
    add_crop(model, hf_crop(model), true);
}

void hf_add_geometry(struct hf_model *model, struct hf_geometry geometry)
{
    const struct hf_size *resize = &geometry.resize;
    bool is_capped = resize->longest || resize->max_width;

    if (model->typed_size && !is_capped) {
        scale_geometry(&geometry, model->typed_size);
        model->typed_size = 0;
    }
    if (is_capped || resize->shortest || resize->width)
        hf_add_resize_to(model, *resize);
    add_crop(model, geometry.crop,
             is_capped || max_int(resize->shortest, resize->width) < geometry.crop.width ||
                 max_int(resize->shortest, resize->height) < geometry.crop.height);
}

struct hf_scaling hf_rescaling(struct hf_model *model, double factor)
{
    bool rescales = hf_switch(model, "do_rescale", true);

    return (struct hf_scaling){ rescales ? hf_factor(model, "rescale_factor", factor) : 1 };
}

struct hf_scaling hf_scaling(struct hf_model *model, double factor)
{
    const struct hf_normalisation *defaults = model->class.normalisation;
    struct hf_scaling scaling = hf_rescaling(model, factor);

    if (hf_switch(model, "do_normalize", !hf_has_trait(model, HF_UNNORMALISED))) {
        scaling.mean = hf_channels(model, "image_mean", defaults ? defaults->mean : NULL);
        scaling.std = hf_channels(model, "image_std", defaults ? defaults->std : NULL);
        scaling.is_fused = model->is_torchvision;
    }
    return scaling;
}

/* Whether dividing in f32 gives each level what multiplying in double does. */
static bool division_serves(double factor)
{
    for (int level = 0; level < 256; level++) {
        if ((float)level / (float)(1 / factor) != (float)(level * factor))
            return false;
    }
    return true;
}

/* NULL for tensorize's own. */
static const char *arithmetic_of(const struct hf_model *model, struct hf_scaling scaling)
{
    if (model->is_in_floats || scaling.factor == 1)
        return NULL;
    if (model->is_torchvision)
        return scaling.is_fused ? "fused" : "multiply";
    return division_serves(scaling.factor) ? NULL : "double";
}

void hf_add_channels(struct hf_model *model, const char *option, struct hf_channels channels)
{
    for (int i = 0; i < channels.count; i++) {
        if (i == 0)
            hf_add_options(model, "%s", option);
        buffer_printf(model->chain, "%c%s", i ? ',' : ' ', number_format(channels.values[i]).text);
    }
}

void hf_add_byte_padding(struct hf_model *model, struct hf_channels fill)
{
    hf_add_step(model, "convert --depth 8 + pad");
    hf_add_channels(model, "--fill", fill);
}

void hf_add_scaling(struct hf_model *model, struct hf_scaling scaling)
{
    const char *arithmetic = arithmetic_of(model, scaling);
    double divisor = 1 / scaling.factor;
    bool is_usual = arithmetic ? divisor == 255 : (float)divisor == 255;

    hf_add_step(model, "tensorize");
    /* Without --divide, 16-bit files are scaled by their own maximum. */
    if (!is_usual)
        hf_add_options(model, "--divide %s",
                       number_format(model->is_in_floats ? divisor / 255 : divisor).text);
    hf_add_channels(model, "--mean", scaling.mean);
    hf_add_channels(model, "--std", scaling.std);
    if (arithmetic)
        hf_add_options(model, "--arithmetic %s", arithmetic);
}

void hf_add_tensorize(struct hf_model *model)
{
    hf_add_scaling(model, hf_scaling(model, 1.0 / 255));
}

void hf_add_pad_size(struct hf_model *model, const char *key, struct extent fallback)
{
    if (hf_value(model, key) || (fallback.width && !hf_is_null(model, key))) {
        struct extent size = hf_extent(model, key, fallback);

        hf_add_options(model, "--pad-to %dx%d", size.width, size.height);
    } else {
        model->pads_batch = true;
    }
}

void hf_add_arrays(struct hf_model *model, const char *names)
{
    hf_add_options(model, "--arrays %s", names);
}

void hf_add_reduce_labels(struct hf_model *model)
{
    if (hf_switch(model, "do_reduce_labels", false))
        hf_add_options(model, "--reduce-labels");
}
