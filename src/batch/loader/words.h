/* From a loader's chain and words to its options. */
#ifndef BATCH_LOADER_WORDS_H
#define BATCH_LOADER_WORDS_H

#include "batch/loader/loader.h"

/* Fills the chain and both sets of options. Any option may stand in the chain or in the words. */
enum imgpre_status loader_parse(struct imgpre_loader *loader, const char *chain,
                                const char *const *words, struct imgpre_error *error);

#endif
