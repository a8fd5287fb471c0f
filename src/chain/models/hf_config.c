#include "chain/models/hf_config.h"

#include <cJSON.h>
#include <math.h>
#include <string.h>

#include "base/image.h"
#include "base/number.h"
#include "chain/models/hf_processors.h"
#include "io/text/text_tables.h"

enum { LONGEST_SIDE = 1 << 16, CONVNEXT_STRETCHES_FROM = 384 };

/* A short side, or both sides. All zero: no such step. */
struct sides {
    int shortest, width, height;
};

struct geometry {
    struct sides resize, crop;
    int resample;
};

/* Like Python, this takes null for absent. */
static const cJSON *get(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);

    return cJSON_IsNull(item) ? NULL : item;
}

/* The readers leave the default in place if the key is absent. */
static enum imgpre_status read_switch(const cJSON *config, const char *key, bool *is_on,
                                      struct imgpre_error *error)
{
    const cJSON *item = cJSON_GetObjectItem(config, key);

    if (item && !cJSON_IsBool(item) && !cJSON_IsNull(item))
        return fail(error, IMGPRE_ERR_DATA, "%s must be true or false", key);
    if (item)
        *is_on = cJSON_IsTrue(item);
    return IMGPRE_OK;
}

static enum imgpre_status read_factor(const cJSON *config, const char *key, double *factor,
                                      struct imgpre_error *error)
{
    const cJSON *item = get(config, key);

    if (item)
        *factor = cJSON_GetNumberValue(item);
    if (item && !(*factor >= 1e-9 && *factor <= 1e9))
        return fail(error, IMGPRE_ERR_DATA, "%s must be a number above 0", key);
    return IMGPRE_OK;
}

static bool read_integer(const cJSON *item, int low, int high, int *value)
{
    double number = cJSON_GetNumberValue(item);

    if (!(number >= low && number <= high) || number != floor(number))
        return false;
    *value = (int)number;
    return true;
}

static bool read_side(const cJSON *item, int *side)
{
    return read_integer(item, 1, LONGEST_SIDE, side);
}

static struct sides square(int side)
{
    return (struct sides){ .width = side, .height = side };
}

static struct sides short_side(int side)
{
    return (struct sides){ .shortest = side };
}

/* `from_number` says what a bare number means. */
static bool parse_sides(const cJSON *item, struct sides (*from_number)(int), struct sides *sides)
{
    int side;

    *sides = (struct sides){ 0 };
    if (read_side(item, &side)) {
        *sides = from_number(side);
        return true;
    }
    if (cJSON_IsArray(item))
        return cJSON_GetArraySize(item) == 2 && read_side(item->child, &sides->height) &&
               read_side(item->child->next, &sides->width);
    if (get(item, "shortest_edge"))
        return read_side(get(item, "shortest_edge"), &sides->shortest);
    return read_side(get(item, "height"), &sides->height) &&
           read_side(get(item, "width"), &sides->width);
}

static enum imgpre_status read_sides(const cJSON *config, const char *key,
                                     struct sides (*from_number)(int), int fallback,
                                     struct sides *sides, struct imgpre_error *error)
{
    const cJSON *item = get(config, key);

    *sides = from_number(fallback);
    if (item && !parse_sides(item, from_number, sides))
        return fail(error, IMGPRE_ERR_DATA,
                    "%s must be a whole number from 1 to %d, or hold such numbers as "
                    "shortest_edge or as height and width",
                    key, LONGEST_SIDE);
    return IMGPRE_OK;
}

/* Keeps a side in range, where a later step refuses it if it is too large. */
static int to_side(double side)
{
    return (int)fmax(1, fmin(side, MAX_SIDE));
}

static enum imgpre_status apply_sizing(const cJSON *config, const struct hf_processor *processor,
                                       struct geometry *geometry, struct imgpre_error *error)
{
    struct sides *resize = &geometry->resize;
    double crop_pct = processor->crop_pct;
    int side = resize->shortest;

    if (crop_pct > 0)
        TRY(read_factor(config, "crop_pct", &crop_pct, error));

    if (processor->sizing == HF_CONVNEXT) {
        if (side == 0)
            return fail(error, IMGPRE_ERR_DATA, "this class needs a size with shortest_edge");
        if (side < CONVNEXT_STRETCHES_FROM)
            geometry->crop = square(side);
        *resize = geometry->crop.width ? short_side(to_side(side / crop_pct)) : square(side);
    } else if (processor->sizing == HF_LEVIT && side > 0) {
        *resize = short_side(to_side(256.0 / 224 * side));
    } else if (processor->sizing == HF_POOLFORMER && resize->width == resize->height) {
        *resize = short_side(to_side(max_int(side, resize->width) / crop_pct));
    } else if (processor->sizing == HF_POOLFORMER) {
        resize->width = to_side(resize->width / crop_pct);
        resize->height = to_side(resize->height / crop_pct);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_resize(const cJSON *config, const struct hf_processor *processor,
                                      struct geometry *geometry, struct imgpre_error *error)
{
    const cJSON *resample = get(config, "resample");
    bool resizes = true;
    bool is_square = false;

    geometry->resample = processor->resample;
    TRY(read_switch(config, "do_resize", &resizes, error));
    if (!resizes)
        return IMGPRE_OK;
    if (resample && !read_integer(resample, HF_NEAREST, HF_BOX, &geometry->resample))
        return fail(error, IMGPRE_ERR_DATA,
                    "resample must be 0 (nearest), 1 (Lanczos), 2 (bilinear), 3 (bicubic) "
                    "or 4 (box)");
    if (get(get(config, "size"), "longest_edge"))
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "a size with longest_edge is not implemented");

    TRY(read_sides(config, "size", processor->sizing == HF_SQUARE ? square : short_side,
                   processor->size, &geometry->resize, error));
    TRY(read_switch(config, "use_square_size", &is_square, error));
    if (is_square && geometry->resize.shortest)
        geometry->resize = square(geometry->resize.shortest);
    return apply_sizing(config, processor, geometry, error);
}

static enum imgpre_status read_crop(const cJSON *config, const struct hf_processor *processor,
                                    struct geometry *geometry, struct imgpre_error *error)
{
    bool crops = processor->crop > 0;

    if (crops)
        TRY(read_switch(config, "do_center_crop", &crops, error));
    if (crops)
        TRY(read_sides(config, "crop_size", square, processor->crop, &geometry->crop, error));
    if (geometry->crop.shortest)
        return fail(error, IMGPRE_ERR_DATA, "crop_size must hold height and width");
    return IMGPRE_OK;
}

/* Rounded down, like a preset's. */
static int scale_side(int side, int to, int from)
{
    return side ? to_side(floor((double)side * to / from)) : 0;
}

static void scale_geometry(struct geometry *geometry, int size)
{
    struct sides *resize = &geometry->resize;
    struct sides crop = geometry->crop;

    if (crop.width) {
        resize->shortest = scale_side(resize->shortest, size, min_int(crop.width, crop.height));
        resize->width = scale_side(resize->width, size, crop.width);
        resize->height = scale_side(resize->height, size, crop.height);
    } else {
        *resize = resize->shortest ? short_side(size) : square(size);
    }
    if (crop.width || resize->shortest)
        geometry->crop = square(size);
}

static void add_sides(struct buffer *chain, struct sides sides)
{
    buffer_printf(chain, "%d", sides.shortest ? sides.shortest : sides.width);
    if (sides.height != sides.width)
        buffer_printf(chain, "x%d", sides.height);
}

static void add_geometry(struct buffer *chain, const struct geometry *geometry)
{
    static const char *const filters[] = { "nearest", "lanczos", "bilinear", "bicubic", "box" };

    if (geometry->resize.shortest || geometry->resize.width) {
        buffer_add_text(chain, geometry->resize.shortest ? "resize --short " : "resize --size ");
        add_sides(chain, geometry->resize);
        buffer_printf(chain, " --filter %s + ", filters[geometry->resample]);
    }
    if (geometry->crop.width) {
        buffer_add_text(chain, "crop --center ");
        add_sides(chain, geometry->crop);
        buffer_add_text(chain, " --round floor + ");
    }
}

/* Adds an option with one number, or with one for each channel. */
static enum imgpre_status add_channels(struct buffer *chain, const char *option,
                                       const cJSON *config, const char *key,
                                       const double fallback[3], struct imgpre_error *error)
{
    const cJSON *item = get(config, key);
    int count = item ? 1 : 3;

    if (item && cJSON_IsArray(item)) {
        count = cJSON_GetArraySize(item);
        item = item->child;
    }
    if (count != 1 && count != 3)
        return fail(error, IMGPRE_ERR_DATA, "%s must hold 1 or 3 numbers, not %d", key, count);

    buffer_printf(chain, " %s ", option);
    for (int i = 0; i < count; i++) {
        double value = item ? cJSON_GetNumberValue(item) : fallback[i];

        if (!isfinite(value))
            return fail(error, IMGPRE_ERR_DATA, "%s must hold only numbers", key);
        buffer_printf(chain, "%s%s", i ? "," : "", number_format(value).text);
        item = item ? item->next : NULL;
    }
    return IMGPRE_OK;
}

static enum imgpre_status add_tensorize(struct buffer *chain, const cJSON *config,
                                        const struct hf_processor *processor,
                                        struct imgpre_error *error)
{
    const struct hf_normalisation *defaults = processor->normalisation;
    bool flips = processor->flips_channels;
    bool rescales = true;
    bool normalises = true;
    double factor = 1.0 / 255;

    if (flips)
        TRY(read_switch(config, "do_flip_channel_order", &flips, error));
    TRY(read_switch(config, "do_rescale", &rescales, error));
    TRY(read_factor(config, "rescale_factor", &factor, error));
    TRY(read_switch(config, "do_normalize", &normalises, error));

    double divisor = rescales ? 1 / factor : 1;

    buffer_add_text(chain, flips ? "tensorize --order bgr" : "tensorize");
    /* Without --divide, 16-bit files are scaled by their own maximum. */
    if ((float)divisor != 255)
        buffer_printf(chain, " --divide %s", number_format(divisor).text);
    if (normalises && defaults) {
        TRY(add_channels(chain, "--mean", config, "image_mean", defaults->mean, error));
        TRY(add_channels(chain, "--std", config, "image_std", defaults->std, error));
    }
    return buffer_status(chain, error);
}

static bool is_plain_switch(const char *key)
{
    static const char *const known[] = { "do_resize", "do_center_crop", "do_rescale",
                                         "do_normalize", "do_convert_rgb" };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(key, known[i]) == 0)
            return true;
    }
    return false;
}

/* Early ViT models name no class. Their rules serve if nothing depends on which class it is. */
static enum imgpre_status assume_processor(const cJSON *config, struct hf_processor *processor,
                                           struct imgpre_error *error)
{
    const cJSON *size = get(config, "size");
    bool has_crop = get(config, "crop_size");
    bool is_plain = size && !get(config, "crop_pct") && !(has_crop && cJSON_IsNumber(size)) &&
                    (has_crop || !cJSON_IsTrue(get(config, "do_center_crop")));

    for (const cJSON *item = config->child; item; item = item->next) {
        if (cJSON_IsTrue(item) && strncmp(item->string, "do_", 3) == 0)
            is_plain &= is_plain_switch(item->string);
    }
    if (!is_plain)
        return fail(error, IMGPRE_ERR_DATA,
                    "it has no image_processor_type, and its rules depend on the class; "
                    "give a model's preprocessor_config.json, or add that key");
    TRY(hf_processor_find("ViTImageProcessor", processor, error));
    processor->crop = has_crop ? processor->size : 0;
    return IMGPRE_OK;
}

static enum imgpre_status find_processor(const cJSON *config, struct hf_processor *processor,
                                         struct imgpre_error *error)
{
    const cJSON *type = get(config, "image_processor_type");

    if (!cJSON_IsObject(config))
        return fail(error, IMGPRE_ERR_DATA, "it must hold a JSON object");
    if (!type)
        type = get(config, "feature_extractor_type");
    if (!type)
        return assume_processor(config, processor, error);
    if (!cJSON_IsString(type))
        return fail(error, IMGPRE_ERR_DATA, "%s must be a class name", type->string);
    return hf_processor_find(type->valuestring, processor, error);
}

static enum imgpre_status expand(const cJSON *root, int size, struct buffer *chain,
                                 struct imgpre_error *error)
{
    /* A processor_config.json holds the same keys one level down. */
    const cJSON *inner = get(root, "image_processor");
    const cJSON *config = inner ? inner : root;
    struct hf_processor processor;
    struct geometry geometry = { 0 };

    TRY(find_processor(config, &processor, error));
    TRY(read_resize(config, &processor, &geometry, error));
    TRY(read_crop(config, &processor, &geometry, error));
    if (size > 0)
        scale_geometry(&geometry, size);
    add_geometry(chain, &geometry);
    return add_tensorize(chain, config, &processor, error);
}

enum imgpre_status hf_config_expand(const char *path, int size, struct buffer *chain_text,
                                    struct imgpre_error *error)
{
    cJSON *root;

    TRY(json_read(path, &root, error));

    enum imgpre_status status = expand(root, size, chain_text, error);

    if (status != IMGPRE_OK)
        error_prefix(error, "%s", path);
    cJSON_Delete(root);
    return status;
}
