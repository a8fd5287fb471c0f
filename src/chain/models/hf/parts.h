/* The parts that many rules share. A rule adds its steps, then tensorize, then its options. */
#ifndef CHAIN_MODELS_HF_PARTS_H
#define CHAIN_MODELS_HF_PARTS_H

#include "chain/models/hf/model.h"

/* Adds a step before tensorize. */
void hf_add_step(struct hf_model *model, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds options to the step before, or to tensorize. */
void hf_add_options(struct hf_model *model, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds --filter and --like, for the back end. */
void hf_add_filter(struct hf_model *model, enum hf_resample resample);

/* Adds a resize with these options, and the config's filter. */
void hf_add_resize(struct hf_model *model, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, as the base class resizes to a size of any kind. */
void hf_add_resize_to(struct hf_model *model, struct hf_size size);

/* For a class that resizes after it has rescaled. */
void hf_add_floats(struct hf_model *model);

/* The crop that do_center_crop and crop_size ask for, or zero. */
struct extent hf_crop(struct hf_model *model);

/* A resize and a centre crop. Either may be zero. */
struct hf_geometry {
    struct hf_size resize;
    struct extent crop;
};

/* By do_resize and size, and no crop. */
struct hf_geometry hf_resize_only(struct hf_model *model);

/* By those, and hf_crop. */
struct hf_geometry hf_resize_and_crop(struct hf_model *model);

/* Rounded down, to a side that an image can have. */
int hf_whole_side(double side);

/* Obeys --size too. */
void hf_add_geometry(struct hf_model *model, struct hf_geometry geometry);

/* Adds the config's crop, if any, to an image of any size. */
void hf_add_crop(struct hf_model *model);

struct hf_scaling {
    double factor;                /* 1 without do_rescale */
    struct hf_channels mean, std; /* none without do_normalize */
    bool is_fused;                /* torchvision's back end folds the factor into those two */
};

/* By do_rescale and rescale_factor, whose default is `factor`. */
struct hf_scaling hf_rescaling(struct hf_model *model, double factor);

/* By those, and do_normalize, image_mean and image_std. */
struct hf_scaling hf_scaling(struct hf_model *model, double factor);

/* Adds tensorize, with the back end's arithmetic. */
void hf_add_scaling(struct hf_model *model, struct hf_scaling scaling);

/* The same, by hf_scaling with a factor of 1/255. */
void hf_add_tensorize(struct hf_model *model);

/* Adds an option with a number for each channel, if there are any. */
void hf_add_channels(struct hf_model *model, const char *option, struct hf_channels channels);

/* Adds a pad step, without its size, whose `fill` is in 8-bit levels. */
void hf_add_byte_padding(struct hf_model *model, struct hf_channels fill);

/* Has tensorize pad to the size at `key`, or `fallback`; with neither, the batch is padded. */
void hf_add_pad_size(struct hf_model *model, const char *key, struct extent fallback);

/* These add tensorize's options of the same names. */
void hf_add_arrays(struct hf_model *model, const char *names);
void hf_add_reduce_labels(struct hf_model *model);

#endif
