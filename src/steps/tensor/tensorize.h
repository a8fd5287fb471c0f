/* The tensorize ending: from a chain's pixels to one sample of a tensor. */
#ifndef STEPS_TENSOR_TENSORIZE_H
#define STEPS_TENSOR_TENSORIZE_H

#include "chain/worker.h"

enum channel_order { ORDER_RGB, ORDER_BGR };
enum layout { LAYOUT_NCHW, LAYOUT_NHWC };

extern const char *const order_names[];
extern const char *const layout_names[];

/* Output channel c is (v / divide - mean[c]) / std[c], with each step in f32. */
struct scaling {
    double divide; /* 0 for the white of each image's depth */
    double mean[MAX_CHANNELS], std[MAX_CHANNELS];
};

struct tensorize {
    struct param_set options;

    /* As typed. */
    int preset;
    const char *hf_config;
    int channels_choice;
    enum channel_order order;
    double divide;
    struct extent size;
    bool align_corners;
    struct numbers mean, std;
    int groups;
    double eps;
    const char *gamma_text, *beta_text;
    bool unbiased;
    int dtype_choice;
    enum layout layout;

    /* Worked out from that. */
    int channels;
    enum imgpre_dtype dtype; /* 0 if each mask keeps its own */
    struct scaling scaling;  /* applied to floats, and only recorded for integers */
    float *gamma, *beta;
    struct level_tables levels; /* the scaled value of each u8 level, by source channel */
};

extern const struct param tensorize_params[];
extern const char *const preset_names[];

/* These three run in order. The first looks at what the user typed, before a preset adds to it. */
enum imgpre_status tensorize_check_typed(struct imgpre_chain *chain, struct imgpre_error *error);

/* Turns --preset or --hf-config into steps and options. */
enum imgpre_status tensorize_expand_preset(struct imgpre_chain *chain, struct imgpre_error *error);

/* Checks the options against each other, and works out what follows from them. */
enum imgpre_status tensorize_setup(struct imgpre_chain *chain, struct imgpre_error *error);

void tensorize_plan(const struct tensorize *tensorize, struct plan *plan);

/* The output channel that holds `channel` of the pixels; and, as well, the other way round. */
static inline int reorder_channel(int channel, int channels, enum channel_order order)
{
    return order == ORDER_BGR && channels >= 3 && channel < 3 ? 2 - channel : channel;
}

/* What the open image will become: a tensor sample if the chain ends so, or else pixels. */
struct imgpre_result worker_result(const struct imgpre_worker *worker);

/* Runs the open image into `out`, which has room for that result. */
enum imgpre_status worker_run_packed(struct imgpre_worker *worker, void *out);

#endif
