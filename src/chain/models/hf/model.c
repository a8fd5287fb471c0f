#include "chain/models/hf/model.h"

#include <cJSON.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Any class may have these. They change no pixel, or only through a switch that is reported. */
static const char *const inert_keys[] = {
    "image_processor_type",
    "feature_extractor_type",
    "processor_class",
    "_valid_processor_keys",
    "return_tensors",
    "device",
    "disable_grouping",
    "image_seq_length",
    "do_convert_rgb",
    "size",
    "default_to_square",
    "resample",
    "crop_size",
    "pad_size",
    "rescale_factor",
    "image_mean",
    "image_std",
};

void hf_refuse(struct hf_model *model, const char *format, ...)
{
    va_list arguments;

    if (model->status != IMGPRE_OK)
        return;
    va_start(arguments, format);
    error_set_list(model->error, format, arguments);
    va_end(arguments);
    model->status = IMGPRE_ERR_DATA;
}

/* Of a key that is there twice, the later stands, as in Python. */
static const cJSON *find(const cJSON *object, const char *key)
{
    const cJSON *found = NULL;

    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item;
         item = item->next) {
        if (strcasecmp(item->string, key) == 0)
            found = item;
    }
    return found;
}

const cJSON *hf_member(const cJSON *object, const char *key)
{
    const cJSON *item = find(object, key);

    return cJSON_IsNull(item) ? NULL : item;
}

bool hf_is_null(const struct hf_model *model, const char *key)
{
    return cJSON_IsNull(find(model->config, key));
}

static bool was_read(const struct hf_model *model, const char *key)
{
    for (int i = 0; i < model->read_count; i++) {
        if (strcasecmp(model->read[i]->string, key) == 0)
            return true;
    }
    return false;
}

const cJSON *hf_value(struct hf_model *model, const char *key)
{
    const cJSON *item = hf_member(model->config, key);

    if (item && !was_read(model, key) && model->read_count < HF_MOST_KEYS)
        model->read[model->read_count++] = item;
    return item;
}

bool hf_switch(struct hf_model *model, const char *key, bool fallback)
{
    const cJSON *item = hf_value(model, key);

    if (item && !cJSON_IsBool(item))
        hf_refuse(model, "%s must be true or false", key);
    return item ? cJSON_IsTrue(item) : fallback && !hf_is_null(model, key);
}

static bool read_integer(const cJSON *item, int lowest, int highest, int *value)
{
    double number = cJSON_GetNumberValue(item);

    if (!(number >= lowest && number <= highest) || number != floor(number))
        return false;
    *value = (int)number;
    return true;
}

int hf_integer(struct hf_model *model, const char *key, int lowest, int highest, int fallback)
{
    const cJSON *item = hf_value(model, key);
    int value = fallback;

    if (item && !read_integer(item, lowest, highest, &value))
        hf_refuse(model, "%s must be a whole number from %d to %d", key, lowest, highest);
    return value;
}

int hf_side(struct hf_model *model, const char *key, int fallback)
{
    return hf_integer(model, key, 1, HF_LONGEST_SIDE, fallback);
}

double hf_factor(struct hf_model *model, const char *key, double fallback)
{
    const cJSON *item = hf_value(model, key);
    double factor = cJSON_GetNumberValue(item);

    if (factor >= 1e-9 && factor <= 1e9)
        return factor;
    if (item)
        hf_refuse(model, "%s must be a number above 0", key);
    return fallback;
}

int hf_choice(struct hf_model *model, const char *key, const char *const *choices, int fallback)
{
    const cJSON *item = hf_value(model, key);
    struct buffer known = { 0 };

    if (!item)
        return fallback;
    for (int i = 0; choices[i]; i++) {
        if (cJSON_IsString(item) && strcmp(item->valuestring, choices[i]) == 0)
            return i;
    }
    for (int i = 0; choices[i]; i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", choices[i]);
    hf_refuse(model, "%s must be one of %s", key, buffer_text(&known));
    buffer_free(&known);
    return fallback;
}

struct hf_channels hf_channels(struct hf_model *model, const char *key, const double *fallback)
{
    const cJSON *item = hf_value(model, key);
    int count = cJSON_IsArray(item) ? cJSON_GetArraySize(item) : 1;
    struct hf_channels channels = { .count = 1 };

    if (!item && fallback)
        return (struct hf_channels){ { fallback[0], fallback[1], fallback[2] }, 3 };
    if (!item || (count != 1 && count != 3)) {
        hf_refuse(model, "%s must hold 1 or 3 numbers, not %d", key, item ? count : 0);
        return channels;
    }

    channels.count = count;
    for (int i = 0; i < count; i++) {
        double value =
            cJSON_GetNumberValue(cJSON_IsArray(item) ? cJSON_GetArrayItem(item, i) : item);

        if (isfinite(value))
            channels.values[i] = value;
        else
            hf_refuse(model, "%s must hold only numbers", key);
    }
    return channels;
}

bool hf_read_side(const cJSON *item, int *side)
{
    return read_integer(item, 1, HF_LONGEST_SIDE, side);
}

static bool read_pair(const cJSON *object, const char *first_key, int *first,
                      const char *second_key, int *second)
{
    return hf_read_side(hf_member(object, first_key), first) &&
           hf_read_side(hf_member(object, second_key), second);
}

static int count_members(const cJSON *object)
{
    int count = 0;

    for (const cJSON *item = object->child; item; item = item->next)
        count += !cJSON_IsNull(item);
    return count;
}

static bool read_size(const cJSON *item, struct hf_size *size)
{
    const cJSON *shortest = hf_member(item, "shortest_edge");
    const cJSON *longest = hf_member(item, "longest_edge");

    if (cJSON_IsNumber(item))
        return hf_read_side(item, &size->width) && hf_read_side(item, &size->height);
    if (cJSON_IsArray(item))
        return cJSON_GetArraySize(item) == 2 && hf_read_side(item->child, &size->height) &&
               hf_read_side(item->child->next, &size->width);
    /* Keys of two kinds contradict each other. */
    if (count_members(item) != (!shortest != !longest ? 1 : 2))
        return false;
    if (shortest || longest)
        return (!shortest || read_integer(shortest, 1, INT_MAX, &size->shortest)) &&
               (!longest || read_integer(longest, 1, INT_MAX, &size->longest));
    if (hf_member(item, "max_height"))
        return read_pair(item, "max_height", &size->max_height, "max_width", &size->max_width);
    return read_pair(item, "height", &size->height, "width", &size->width);
}

struct hf_size hf_size_of(struct hf_model *model, const char *key, struct hf_size fallback)
{
    const cJSON *item = hf_value(model, key);
    struct hf_size size = { 0 };

    if (item && read_size(item, &size))
        return size;
    if (item)
        hf_refuse(model,
                  "%s must be a whole number from 1 to %d, or hold such numbers as height and "
                  "width, shortest_edge or longest_edge, or max_height and max_width",
                  key, HF_LONGEST_SIDE);
    return fallback;
}

struct extent hf_extent(struct hf_model *model, const char *key, struct extent fallback)
{
    struct hf_size size =
        hf_size_of(model, key, (struct hf_size){ fallback.width, fallback.height });

    if (size.width)
        return (struct extent){ size.width, size.height };
    hf_refuse(model, "%s must hold height and width", key);
    return (struct extent){ 1, 1 };
}

struct hf_size hf_size(struct hf_model *model)
{
    struct hf_size size = hf_size_of(model, "size", model->class.size);
    bool is_square = hf_switch(model, "default_to_square", !hf_has_trait(model, HF_SHORT_SIDE));

    if (!is_square && cJSON_IsNumber(hf_value(model, "size")))
        return (struct hf_size){ .shortest = size.width };
    return size;
}

struct extent hf_exact_size(struct hf_model *model)
{
    struct hf_size size = model->class.size;

    return hf_extent(model, "size", (struct extent){ size.width, size.height });
}

struct hf_size hf_capped_size(struct hf_model *model, int cap)
{
    struct hf_size size = hf_size_of(model, "size", model->class.size);

    if (!cJSON_IsNumber(hf_value(model, "size")))
        return size;
    return (struct hf_size){ .shortest = size.width, .longest = hf_side(model, "max_size", cap) };
}

enum hf_resample hf_resample(struct hf_model *model)
{
    const cJSON *item = hf_value(model, "resample");
    int resample = (int)model->class.resample;

    if (item && !read_integer(item, HF_NEAREST, HF_BOX, &resample))
        hf_refuse(model, "resample must be 0 (nearest), 1 (Lanczos), 2 (bilinear), 3 (bicubic) "
                         "or 4 (box)");
    return (enum hf_resample)resample;
}

static bool is_inert(const cJSON *item)
{
    for (size_t i = 0; i < COUNT_OF(inert_keys); i++) {
        if (strcasecmp(item->string, inert_keys[i]) == 0)
            return true;
    }
    if (strcmp(item->string, "data_format") == 0 && cJSON_IsString(item))
        return strcmp(item->valuestring, "channels_first") == 0;
    return cJSON_IsNull(item) || cJSON_IsFalse(item);
}

void hf_list_unread_keys(const struct hf_model *model, struct buffer *list)
{
    for (const cJSON *item = model->config->child; item; item = item->next) {
        if (!is_inert(item) && !was_read(model, item->string))
            buffer_printf(list, "%s%.60s", list->size ? ", " : "", item->string);
    }
}
