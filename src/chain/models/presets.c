/* --preset and --hf-config: each is the text of a chain, which is parsed like any other. */
#include <math.h>
#include <string.h>

#include "base/dtype.h"
#include "chain/models/hf_config.h"
#include "chain/step_files.h"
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

const char *const preset_names[] = { "imagenet", "imagenet-v2", "dinov2", "clip",
                                     "vit",      "siglip",      "yolo",   NULL };

/* In the order of their names. */
static const struct preset presets[] = {
    { CENTRE_CROP, 224, 256, "bilinear", IMAGENET_SCALING },
    { CENTRE_CROP, 224, 232, "bilinear", IMAGENET_SCALING },
    { CENTRE_CROP, 224, 256, "bicubic", IMAGENET_SCALING },
    { CENTRE_CROP, 224, 224, "bicubic", CLIP_SCALING },
    { STRETCH, 224, 0, "bilinear", "--mean 0.5 --std 0.5" },
    { STRETCH, 224, 0, "bicubic", "--mean 0.5 --std 0.5" },
    { LETTERBOX, 640, 0, "bilinear", "" },
};

_Static_assert(COUNT_OF(presets) + 1 == COUNT_OF(preset_names), "each preset has a name");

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

static enum imgpre_status write_expansion(struct imgpre_chain *chain, struct buffer *text,
                                          struct imgpre_error *error)
{
    const struct tensorize *typed = chain->tensorize;
    const struct preset *preset = &presets[typed->preset];
    bool is_letterbox = !typed->hf_config && preset->geometry == LETTERBOX;

    /* The letterbox's gray is an 8-bit value, and OpenCV reads every file as 8 bits. */
    buffer_printf(text, "convert --channels %d%s + ", typed->channels,
                  is_letterbox ? " --depth 8" : "");
    if (!typed->hf_config) {
        write_preset(text, preset, typed->size);
        return buffer_status(text, error);
    }

    if (typed->size.width != typed->size.height)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--size must be a square beside --hf-config");
    TRY(hf_config_expand(typed->hf_config, typed->size.width, text, error));
    TRY(step_files_note(chain, typed->hf_config, error));
    return buffer_status(text, error);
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

/* Takes the preset's value of an option, unless the user typed one. */
static void inherit(struct tensorize *typed, const struct tensorize *preset, const char *name,
                    size_t size)
{
    const struct param *param = param_find(tensorize_params, name);

    if (param_given(&typed->options, name) || !param_given(&preset->options, name))
        return;
    memcpy((char *)typed + param->offset, (const char *)preset + param->offset, size);

    /* The recipe must parse again, and an integer dtype takes no typed scaling. */
    if (dtype_is_float(typed->dtype) || strcmp(name, "order") == 0)
        param_note_given(&typed->options, param);
}

static enum imgpre_status add_expansion(struct imgpre_chain *chain, const char *text,
                                        struct imgpre_error *error)
{
    struct tensorize *typed = chain->tensorize;

    chain->tensorize = NULL;
    TRY(chain_add_text(chain, text, error));

    struct tensorize *preset = chain->tensorize;

    chain->tensorize = typed;
    inherit(typed, preset, "order", sizeof typed->order);
    if (typed->order != preset->order) {
        TRY(reverse(&preset->mean, &chain->arena, error));
        TRY(reverse(&preset->std, &chain->arena, error));
    }
    TRY(fit_channels(&preset->mean, typed->channels, 0, &chain->arena, error));
    TRY(fit_channels(&preset->std, typed->channels, 1, &chain->arena, error));
    inherit(typed, preset, "divide", sizeof typed->divide);
    inherit(typed, preset, "mean", sizeof typed->mean);
    inherit(typed, preset, "std", sizeof typed->std);

    typed->size = (struct extent){ 0 };
    param_forget(&typed->options, "size");
    param_forget(&typed->options, "preset");
    param_forget(&typed->options, "hf-config");
    return IMGPRE_OK;
}

enum imgpre_status tensorize_expand_preset(struct imgpre_chain *chain, struct imgpre_error *error)
{
    if (!chain->tensorize->hf_config && !param_given(&chain->tensorize->options, "preset"))
        return IMGPRE_OK;

    struct buffer text = { 0 };
    enum imgpre_status status = write_expansion(chain, &text, error);

    if (status == IMGPRE_OK)
        status = add_expansion(chain, buffer_text(&text), error);
    buffer_free(&text);
    return status;
}
