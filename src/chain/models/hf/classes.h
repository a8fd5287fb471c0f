/* The image processors of transformers whose rules are implemented. */
#ifndef CHAIN_MODELS_HF_CLASSES_H
#define CHAIN_MODELS_HF_CLASSES_H

#include "chain/models/hf/model.h"

/* Not a class of transformers, but read in the same way. */
extern const struct hf_class hf_timm_class;

/* By a class name such as "CLIPImageProcessorFast". */
enum imgpre_status hf_class_find(const char *class_name, struct hf_class *class,
                                 struct imgpre_error *error);

#endif
