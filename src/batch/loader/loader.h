/* What all of a loader's epochs share: its chain, its options and its list of items. */
#ifndef BATCH_LOADER_LOADER_H
#define BATCH_LOADER_LOADER_H

#include "batch/batch.h"
#include "batch/loader/options.h"
#include "imgpre_loader.h"

struct survey;

/* Zero it. It must not move, and only `survey` changes once it is open. */
struct imgpre_loader {
    struct imgpre_chain *chain;
    struct loader_options options;
    struct batch items;

    bool groups_sizes;               /* as the chain has buckets */
    bool sizes_are_drawn;            /* so that a survey holds for only one epoch */
    uint64_t copies;                 /* the results of each item; 0 if only a survey can tell */
    _Atomic(struct survey *) survey; /* one allocation, from the first epoch to finish it */

    struct imgpre_loader_info info;
    struct observer observer;
    struct buffer warnings;
};

/* Call loader_close whatever the result. */
enum imgpre_status loader_open(struct imgpre_loader *loader, const char *chain,
                               const char *const *words, struct imgpre_error *error);
void loader_close(struct imgpre_loader *loader);

/* For an epoch in one of so many processes. */
int loader_threads(const struct imgpre_loader *loader, int workers);

/* Then every part has the same number of batches. */
static inline bool loader_has_parts(const struct imgpre_loader *loader)
{
    return loader->options.items.part_text != NULL;
}

#endif
