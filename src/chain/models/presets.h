/* --preset and --hf-config: each stands for the text of a chain, which is parsed like any other. */
#ifndef CHAIN_MODELS_PRESETS_H
#define CHAIN_MODELS_PRESETS_H

#include "steps/step.h"

/* Whether these options of tensorize name a model. */
bool preset_is_named(const struct param_set *typed);

/*
 * Adds the text that takes the place of that tensorize, whose options are setup->options: the
 * model's steps, and a tensorize with the model's options and then the typed ones.
 */
enum imgpre_status preset_expand(const struct step_setup *setup, struct buffer *text);

/*
 * Gives the options parsed from that text what no text says. Integers are stored unscaled, so the
 * model's scaling is kept for the record, but must not count as typed: the recipe must parse again.
 */
void preset_settle(const struct param_set *typed, struct param_set *expanded);

#endif
