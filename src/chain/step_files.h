/* Reading the files that steps name, and remembering them for input protection and resuming. */
#ifndef CHAIN_STEP_FILES_H
#define CHAIN_STEP_FILES_H

#include "chain/chain.h"

/* What the setup of the step with these options gets. */
struct step_setup step_files_setup(struct imgpre_chain *chain, const struct param_set *options,
                                   struct imgpre_error *error);

/* Reads `count` floats for `option`: a list with commas (one value serves all), or a .npy file. */
enum imgpre_status step_files_vector(struct imgpre_chain *chain, const char *option,
                                     const char *text, size_t count, float **values,
                                     struct imgpre_error *error);

#endif
