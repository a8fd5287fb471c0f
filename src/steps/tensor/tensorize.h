/* The tensorize step, which ends a chain in one sample of a tensor. */
#ifndef STEPS_TENSOR_TENSORIZE_H
#define STEPS_TENSOR_TENSORIZE_H

#include "steps/step.h"
#include "steps/tensor/settings.h"

enum preset_name {
    PRESET_IMAGENET,
    PRESET_IMAGENET_V2,
    PRESET_DINOV2,
    PRESET_CLIP,
    PRESET_VIT,
    PRESET_SIGLIP,
    PRESET_YOLO,
};

extern const struct step_type step_tensorize;
extern const struct param tensorize_params[];
extern const char *const order_names[];
extern const char *const layout_names[];
extern const char *const preset_names[];

/* Reads the typed channels and dtype, and refuses the options for floats beside integers. */
enum imgpre_status tensorize_read_types(struct tensorize *tensorize,
                                        const struct step_setup *setup);

#endif
