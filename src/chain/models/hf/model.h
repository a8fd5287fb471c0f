/*
 * A model's image processor: its class, and the settings that override the class's defaults.
 *
 * The first failure sticks to the model, and a reader then gives its fallback, so a rule reads
 * and writes without checking. A key that no rule has read is reported to the user.
 */
#ifndef CHAIN_MODELS_HF_MODEL_H
#define CHAIN_MODELS_HF_MODEL_H

#include "base/buffer.h"
#include "base/image.h"

struct cJSON;
struct hf_model;

enum { HF_LONGEST_SIDE = 1 << 16, HF_MOST_KEYS = 64 };

/* Pillow's numbers for its filters. */
enum hf_resample { HF_NEAREST, HF_LANCZOS, HF_BILINEAR, HF_BICUBIC, HF_BOX };

/* One of transformers' size dictionaries. What it lacks is zero. */
struct hf_size {
    int width, height;
    int shortest, longest; /* Qwen's family keeps areas here */
    int max_width, max_height;
};

struct hf_normalisation {
    double mean[3], std[3];
};

enum hf_trait {
    HF_NO_PILLOW = 1 << 0, /* the class lacks that back end */
    HF_NO_TORCHVISION = 1 << 1,
    HF_SHORT_SIDE = 1 << 2, /* a bare number as the size is the short side, and not both */
    /* Switches that are not as most classes have them, unless the config says so. */
    HF_CROPS = 1 << 3,
    HF_PADS = 1 << 4,
    HF_UNNORMALISED = 1 << 5,
};

struct hf_class {
    const char *name; /* what comes before "ImageProcessor" */
    /* Reads the config, and writes the chain that does the same. */
    void (*rule)(struct hf_model *model);
    enum hf_resample resample;
    const struct hf_normalisation *normalisation; /* NULL if there is no default */
    struct hf_size size;
    int crop; /* the side of the default crop_size */
    unsigned traits;
};

struct hf_model {
    struct hf_class class;
    const struct cJSON *config;
    bool is_torchvision; /* the back end; or else Pillow */
    bool is_mask;        /* the chain is for label images */
    int typed_size;      /* --size; a rule that obeys it sets it to 0 */
    bool pads_batch;     /* a rule sets it if the class pads a batch's images to the largest */

    struct buffer *chain;
    bool is_in_floats; /* the steps so far have made the pixels f32 */

    const struct cJSON *read[HF_MOST_KEYS];
    int read_count;
    enum imgpre_status status;
    struct imgpre_error *error;
};

static inline bool hf_has_trait(const struct hf_model *model, enum hf_trait trait)
{
    return model->class.traits & trait;
}

void hf_refuse(struct hf_model *model, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL if it is absent or null. */
const struct cJSON *hf_member(const struct cJSON *object, const char *key);

/* The same in the config; and the key counts as read. */
const struct cJSON *hf_value(struct hf_model *model, const char *key);

/* Whether the config holds null there, which overrides a default. */
bool hf_is_null(const struct hf_model *model, const char *key);

/* For a key that changes no pixel of the result. */
static inline void hf_pass_over(struct hf_model *model, const char *key)
{
    hf_value(model, key);
}

/* Null is off. */
bool hf_switch(struct hf_model *model, const char *key, bool fallback);

/* From `lowest` to `highest`. */
int hf_integer(struct hf_model *model, const char *key, int lowest, int highest, int fallback);

/* From 1 to HF_LONGEST_SIDE. The first is false for anything else. */
bool hf_read_side(const struct cJSON *item, int *side);
int hf_side(struct hf_model *model, const char *key, int fallback);

/* Above 0. */
double hf_factor(struct hf_model *model, const char *key, double fallback);

/* An index into `choices`, which ends with NULL. */
int hf_choice(struct hf_model *model, const char *key, const char *const *choices, int fallback);

/* One number, or one for each colour. */
struct hf_channels {
    double values[3];
    int count;
};

/* Without a `fallback`, the key must be there. */
struct hf_channels hf_channels(struct hf_model *model, const char *key, const double *fallback);

/* A dictionary, a list of height and width, or a number, which is a square. */
struct hf_size hf_size_of(struct hf_model *model, const char *key, struct hf_size fallback);

/* The same, where only a height and a width will do; and something must give them. */
struct extent hf_extent(struct hf_model *model, const char *key, struct extent fallback);

/* The keys "size" and "resample", with the class's defaults. */
struct hf_size hf_size(struct hf_model *model);
enum hf_resample hf_resample(struct hf_model *model);

/* The size, where only a height and a width will do. */
struct extent hf_exact_size(struct hf_model *model);

/* The size, where a bare number is the short side, and max_size or else `cap` caps the long one. */
struct hf_size hf_capped_size(struct hf_model *model, int cap);

/* Adds, with commas, each key that is set to something and that nothing has read. */
void hf_list_unread_keys(const struct hf_model *model, struct buffer *list);

#endif
