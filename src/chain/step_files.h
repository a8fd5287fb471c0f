/* Reading the files that steps name, and remembering them for input protection and resuming. */
#ifndef CHAIN_STEP_FILES_H
#define CHAIN_STEP_FILES_H

#include "chain/chain.h"

/* What a step's setup gets, less its own options. */
struct step_setup step_files_setup(struct imgpre_chain *chain, struct imgpre_error *error);

/* Notes that the chain has read `path`. */
enum imgpre_status step_files_note(struct imgpre_chain *chain, const char *path,
                                   struct imgpre_error *error);

/* Reads `count` floats for `option`: a list with commas (one value serves all), or a .npy file. */
enum imgpre_status step_files_vector(struct imgpre_chain *chain, const char *option,
                                     const char *text, size_t count, float **values,
                                     struct imgpre_error *error);

#endif
