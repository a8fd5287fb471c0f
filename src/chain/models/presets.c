#include "chain/models/presets.h"

#include <math.h>
#include <string.h>

#include "base/dtype.h"
#include "chain/models/hf_config.h"
#include "engine/options/scanner.h"
#include "steps/tensor/tensorize.h"

#define IMAGENET_SCALING "--mean 0.485,0.456,0.406 --std 0.229,0.224,0.225"
#define CLIP_SCALING "--mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711"

/* Eight decimals, so that the recipe shows 0.449 and not 0.44899999999999995. */
enum { AVERAGE_PRECISION = 100000000 };

enum geometry { CENTRE_CROP, STRETCH, LETTERBOX };

struct preset {
    enum geometry geometry;
    int size;
    int short_side; /* before a centre crop */
    const char *filter;
    const char *scaling;
};

static const struct preset presets[] = {
    [PRESET_IMAGENET] = { CENTRE_CROP, 224, 256, "bilinear", IMAGENET_SCALING },
    [PRESET_IMAGENET_V2] = { CENTRE_CROP, 224, 232, "bilinear", IMAGENET_SCALING },
    [PRESET_DINOV2] = { CENTRE_CROP, 224, 256, "bicubic", IMAGENET_SCALING },
    [PRESET_CLIP] = { CENTRE_CROP, 224, 224, "bicubic", CLIP_SCALING },
    [PRESET_VIT] = { STRETCH, 224, 0, "bilinear", "--mean 0.5 --std 0.5" },
    [PRESET_SIGLIP] = { STRETCH, 224, 0, "bicubic", "--mean 0.5 --std 0.5" },
    [PRESET_YOLO] = { LETTERBOX, 640, 0, "bilinear", "" },
};

static void write_preset(struct buffer *text, const struct preset *preset, struct extent size)
{
    int width = size.width ? size.width : preset->size;
    int height = size.height ? size.height : preset->size;
    /* Rounded down, as in timm. */
    long long short_side = (long long)max_int(width, height) * preset->short_side / preset->size;

    switch (preset->geometry) {
    case CENTRE_CROP:
        buffer_printf(text, "resize --short %lld --filter %s + crop --center %dx%d", short_side,
                      preset->filter, width, height);
        break;
    case STRETCH:
        buffer_printf(text, "resize --size %dx%d --filter %s", width, height, preset->filter);
        break;
    case LETTERBOX:
        buffer_printf(text, "resize --fit %dx%d --filter %s --like opencv", width, height,
                      preset->filter);
        buffer_printf(text, " + pad --size %dx%d --fill 114", width, height);
        break;
    }
    buffer_printf(text, " + tensorize %s", preset->scaling);
}

static enum imgpre_status write_model(const struct step_setup *setup, struct buffer *text)
{
    const struct tensorize *typed = setup->options->args;
    const struct preset *preset = &presets[typed->preset];
    bool is_letterbox = !typed->hf_config && preset->geometry == LETTERBOX;
    struct imgpre_error *error = setup->error;

    /* The letterbox's gray is an 8-bit value, and OpenCV reads every file as 8 bits. */
    buffer_printf(text, "convert --channels %d%s", typed->channels,
                  is_letterbox ? " --depth 8" : "");
    if (!typed->hf_config) {
        buffer_add_text(text, " + ");
        write_preset(text, preset, typed->size);
        return buffer_status(text, error);
    }

    if (typed->size.width != typed->size.height)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--size must be a square beside --hf-config");
    return hf_config_expand(setup, text);
}

/* A preset's mean and std belong to colours, so they follow a typed --order. */
static enum imgpre_status reverse(struct numbers *numbers, struct arena *arena,
                                  struct imgpre_error *error)
{
    if (numbers->count != 3)
        return IMGPRE_OK;

    const double reversed[] = { numbers->values[2], numbers->values[1], numbers->values[0] };

    numbers->values = arena_copy(arena, reversed, sizeof reversed);
    return numbers->values ? IMGPRE_OK : fail_memory(error);
}

/* Gray takes the average of a preset's three values, as in timm, and alpha is left unscaled. */
static enum imgpre_status fit_channels(struct numbers *numbers, int channels, double neutral,
                                       struct arena *arena, struct imgpre_error *error)
{
    if (numbers->count != 3 || channels == 3)
        return IMGPRE_OK;

    const double *rgb = numbers->values;
    double fitted[] = { rgb[0], rgb[1], rgb[2], neutral };

    if (channels == 1)
        fitted[0] = round((rgb[0] + rgb[1] + rgb[2]) / 3 * AVERAGE_PRECISION) / AVERAGE_PRECISION;
    *numbers = (struct numbers){ arena_copy(arena, fitted, sizeof fitted), channels };
    return numbers->values ? IMGPRE_OK : fail_memory(error);
}

/* Moves the options of the tensorize that ends `text` into `model`. */
static enum imgpre_status take_options(struct buffer *text, struct param_set *model,
                                       const struct step_setup *setup)
{
    const char *start = buffer_text(text);
    const char *options = strstr(start, step_tensorize.name) + strlen(step_tensorize.name);
    struct param_set *const none[] = { NULL };
    struct scanner scanner = { .common = none, .arena = setup->arena, .error = setup->error };
    bool has_more;

    TRY(split_words(options, setup->arena, &scanner.words, setup->error));
    buffer_truncate(text, (size_t)(options - start));
    return scan_step(&scanner, model, &has_more);
}

static enum imgpre_status fit_scaling(struct tensorize *model, const struct step_setup *setup)
{
    const struct tensorize *typed = setup->options->args;

    if (param_given(setup->options, "order") && typed->order != model->order) {
        TRY(reverse(&model->mean, setup->arena, setup->error));
        TRY(reverse(&model->std, setup->arena, setup->error));
    }
    TRY(fit_channels(&model->mean, typed->channels, 0, setup->arena, setup->error));
    return fit_channels(&model->std, typed->channels, 1, setup->arena, setup->error);
}

bool preset_is_named(const struct param_set *typed)
{
    return param_given(typed, "preset") || param_given(typed, "hf-config");
}

enum imgpre_status preset_expand(const struct step_setup *setup, struct buffer *text)
{
    static const char *const used_up[] = { "preset", "hf-config", "size" };
    struct param_set typed = *setup->options;
    struct tensorize model = { 0 };
    struct param_set model_options;

    TRY(tensorize_read_types(typed.args, setup));
    TRY(write_model(setup, text));
    TRY(param_set_init(&model_options, tensorize_params, &model, setup->arena, setup->error));
    TRY(take_options(text, &model_options, setup));
    TRY(fit_scaling(&model, setup));

    for (size_t i = 0; i < COUNT_OF(used_up); i++)
        param_forget(&typed, used_up[i]);
    if (param_given(setup->options, "hf-config"))
        param_forget(&typed, "hf-backend");
    /* Of an option that is given twice, the later stands. */
    param_set_format(text, &model_options);
    param_set_format(text, &typed);
    return buffer_status(text, setup->error);
}

void preset_settle(const struct param_set *typed, struct param_set *expanded)
{
    static const char *const scaling[] = { "divide", "offset",    "mean",
                                           "std",    "std-twice", "arithmetic" };
    const struct tensorize *tensorize = typed->args;
    struct tensorize *ending = expanded->args;

    ending->processor = tensorize->processor;
    for (size_t i = 0; i < COUNT_OF(scaling) && !dtype_is_scaled(tensorize->dtype); i++) {
        if (!param_given(typed, scaling[i]))
            param_forget(expanded, scaling[i]);
    }
}
