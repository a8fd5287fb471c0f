/* What the files that steps name held. A step with ranges is set up again for each image. */
#ifndef CHAIN_LOADED_FILES_H
#define CHAIN_LOADED_FILES_H

#include "chain/chain.h"

/* False unless the chain has read this path, as such. */
bool loaded_image(const struct imgpre_chain *chain, const char *path, struct image *image);
bool loaded_table(const struct imgpre_chain *chain, const char *path, struct number_table *table);

/* For setups on any thread, once the chain is settled. It opens no file, and warns no more. */
struct step_setup loaded_files_setup(const struct imgpre_chain *chain, struct arena *arena,
                                     struct imgpre_error *error);

#endif
