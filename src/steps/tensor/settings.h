/* What tensorize is asked to do. */
#ifndef STEPS_TENSOR_SETTINGS_H
#define STEPS_TENSOR_SETTINGS_H

#include <math.h>

#include "engine/options/param.h"
#include "kernels/planar.h"

enum channel_order { ORDER_RGB, ORDER_BGR };
enum layout { LAYOUT_NCHW, LAYOUT_NHWC };
enum hf_backend { BACKEND_PILLOW, BACKEND_TORCHVISION };

enum arithmetic {
    ARITHMETIC_DIVIDE,
    ARITHMETIC_MULTIPLY,
    ARITHMETIC_DOUBLE,
    ARITHMETIC_FUSED,
    ARITHMETIC_BF16,
};

enum tensor_form { FORM_PICTURE, FORM_PATCHES, FORM_TILES };

extern const char *const form_names[];

/* Leaves room among MAX_ARRAYS for the pixels, labels, masks and boxes. */
enum { MAX_SIDE_ARRAYS = 5 };

/* Output channel c is (v / divide - mean[c]) / std[c], with each step in f32. */
struct scaling {
    double divide; /* 0 for the white of each image's depth */
    double mean[MAX_CHANNELS], std[MAX_CHANNELS];
};

/* An i8 value q stands for (q - zero_point) * scale. */
struct quantising {
    double scale;
    int zero_point;
};

struct side_array {
    const struct side_array_kind *kind;
    enum imgpre_dtype dtype;
};

/* What --hf-config says that its steps cannot. */
struct processor {
    const char *class_name; /* static */
    bool pads_batch;        /* to its largest image */
};

struct tensorize {
    /* As typed. */
    int preset; /* the chain puts steps and options in the place of these three */
    const char *hf_config;
    enum hf_backend hf_backend;
    int channels_choice;
    enum channel_order order;
    double divide;
    struct extent size;
    bool align_corners;
    double offset;
    struct numbers mean, std;
    bool std_twice;
    enum arithmetic arithmetic;
    bool reduce_labels;
    int groups;
    double eps;
    const char *gamma_text, *beta_text;
    bool unbiased;
    int dtype_choice;
    struct quantising quantising;
    enum layout layout;
    struct extent pad_to;
    int pad_multiple;
    bool pad_center;
    int patch, patch_merge, patch_frames, patch_pool;
    int slots, nest;
    const char *side_arrays_text;

    /* Worked out from that. */
    enum tensor_form form;
    bool keeps_channels;     /* --channels all */
    int channels;            /* then 0, unless --mean or --std tell how many there must be */
    enum imgpre_dtype dtype; /* 0 if each mask keeps its own */
    struct scaling scaling;  /* applied to floats, and only recorded for integers */
    float *gamma, *beta;
    struct level_tables levels; /* the scaled value of each u8 level, for up to four channels */
    struct side_array side_arrays[MAX_SIDE_ARRAYS];
    int side_array_count;
    struct processor processor;
};

/* How many have a mean and std. */
static inline int scaled_channels(const struct tensorize *tensorize)
{
    return tensorize->channels ? tensorize->channels : MAX_CHANNELS;
}

/* The output channel that holds `channel` of the pixels; and, as well, the other way round. */
static inline int reorder_channel(int channel, int channels, enum channel_order order)
{
    return order == ORDER_BGR && channels >= 3 && channel < 3 ? 2 - channel : channel;
}

/* As ONNX's QuantizeLinear: halves go to the even side. */
static inline int8_t quantise(float value, struct quantising quantising)
{
    float level = rintf(value / (float)quantising.scale) + (float)quantising.zero_point;

    return (int8_t)(level > INT8_MAX ? INT8_MAX : level > INT8_MIN ? level : INT8_MIN);
}

#endif
