/* One image at a time through a chain, on memory that is reused. Zero it and set `threads`. */
#ifndef CHAIN_WORKER_H
#define CHAIN_WORKER_H

#include "chain/chain.h"
#include "engine/engine.h"

struct imgpre_worker {
    int threads;
    struct arena arena;
    struct source source; /* the caller opens it before worker_open */

    /* About the open image. */
    const struct imgpre_chain *chain; /* NULL if there is none */
    struct reader reader;             /* its `info` is valid for pixels too */
    struct view pixels;               /* the source, if it has no reader */
    struct extent upright;            /* the source's size, once it is oriented */
    struct plan plan;                 /* the caller may add stages before worker_run */
    struct imgpre_error error;        /* for callers that pass none of their own */
};

/* Reads the header of worker->source and plans the chain. Later failures also go to `error`. */
enum imgpre_status worker_open(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                               struct imgpre_error *error);

/* The same for pixels in memory, which are borrowed. */
enum imgpre_status worker_open_image(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                                     const struct image *image, struct imgpre_error *error);

/* Once for each open. */
enum imgpre_status worker_run(struct imgpre_worker *worker, const struct target *target);

/* Closes the image and the source. Safe at any time. */
void worker_close(struct imgpre_worker *worker);
void worker_free(struct imgpre_worker *worker);

#endif
