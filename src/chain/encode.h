/* Ending a chain in an image file. */
#ifndef CHAIN_ENCODE_H
#define CHAIN_ENCODE_H

#include "chain/worker.h"

struct encoding {
    const struct image_format *format;
    const char *extension; /* one of the format's */
    struct write_options options;
    bool is_in_place; /* it replaces the original, and so takes back all that stood in that */
};

/* Fits the current result to the format, and warns if that loses something. */
enum imgpre_status encode_plan(struct worker *worker, const struct encoding *encoding);

/* Then runs it into `sink`, and flushes that. */
enum imgpre_status encode_run(struct worker *worker, const struct encoding *encoding,
                              struct sink *sink);

/* Fails if this format can hold none of the chain's results. For use before any input is read. */
enum imgpre_status encode_check(const struct imgpre_chain *chain, const struct encoding *encoding,
                                struct imgpre_error *error);

#endif
