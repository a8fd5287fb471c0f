/* The Hugging Face image processors whose rules are implemented, with their defaults. */
#ifndef CHAIN_MODELS_HF_PROCESSORS_H
#define CHAIN_MODELS_HF_PROCESSORS_H

#include <stdbool.h>

#include "base/status.h"

/* Pillow's numbers for its filters. */
enum hf_resample { HF_NEAREST, HF_LANCZOS, HF_BILINEAR, HF_BICUBIC, HF_BOX };

enum hf_sizing {
    HF_SQUARE,     /* a bare number is both sides */
    HF_SHORT_SIDE, /* a bare number is the short side */
    HF_CONVNEXT,   /* the short side over crop_pct, then a crop; from 384 on, a stretch */
    HF_LEVIT,      /* the short side times 256/224 */
    HF_POOLFORMER, /* the size over crop_pct; a square stands for its short side */
};

struct hf_normalisation {
    double mean[3], std[3];
};

struct hf_processor {
    const char *name; /* what comes before "ImageProcessor" */
    enum hf_sizing sizing;
    int size;
    enum hf_resample resample;
    int crop;                                     /* 0 if the class has no crop_size */
    const struct hf_normalisation *normalisation; /* NULL if the class does not normalise */
    double crop_pct;
    bool flips_channels;
};

/* By a class name such as "CLIPImageProcessorFast". The refusal lists the known ones. */
enum imgpre_status hf_processor_find(const char *class_name, struct hf_processor *processor,
                                     struct imgpre_error *error);

#endif
