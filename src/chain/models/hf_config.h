/* A model's configuration from Hugging Face, as a chain of steps. */
#ifndef CHAIN_MODELS_HF_CONFIG_H
#define CHAIN_MODELS_HF_CONFIG_H

#include "steps/step.h"

/*
 * Adds the text of the chain that tensorize's --hf-config stands for; its options are those of
 * `setup`. The text ends in `tensorize`. Messages start with the path of the file.
 */
enum imgpre_status hf_config_expand(const struct step_setup *setup, struct buffer *chain_text);

#endif
