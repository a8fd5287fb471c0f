/* Hugging Face's preprocessor_config.json, as a chain of steps. */
#ifndef CHAIN_MODELS_HF_CONFIG_H
#define CHAIN_MODELS_HF_CONFIG_H

#include "base/buffer.h"

/*
 * Adds the text of the chain that the file stands for. It ends in `tensorize` and has no leading
 * `convert`. A nonzero `size` scales the geometry so that the result is size x size.
 * Messages start with the path.
 */
enum imgpre_status hf_config_expand(const char *path, int size, struct buffer *chain_text,
                                    struct imgpre_error *error);

#endif
