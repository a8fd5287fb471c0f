/* A loader's options, and reading them from its chain and words. */
#ifndef BATCH_LOADER_OPTIONS_H
#define BATCH_LOADER_OPTIONS_H

#include "chain/chain.h"
#include "items/options.h"

struct loader_options {
    struct batch_options items;
    int batch_size;
    int prefetch;
    int jobs;
    bool drop_last;
    uint64_t given_count; /* the caller has this many items, and gives any on request */
    bool is_stream;       /* ... or gives them in order, until there are no more */
};

static inline bool items_are_given(const struct loader_options *options)
{
    return options->given_count || options->is_stream;
}

/* Fills zeroed options and settles a new chain. An option may be in its text or in the words. */
enum imgpre_status loader_parse(struct loader_options *options, struct imgpre_chain *chain,
                                const char *text, const char *const *words,
                                struct imgpre_error *error);

#endif
