/* An item's mask on its way through the same geometry as its image, result by result. */
#ifndef BATCH_MASK_WORKER_H
#define BATCH_MASK_WORKER_H

#include "chain/worker.h"
#include "engine/stages/orient.h"
#include "items/companions/mask_set.h"

/* Zero it. It must not move while it is open. */
struct mask_worker {
    struct worker worker; /* its current result is that of the image's worker */
    struct source source;
    struct imgpre_error name; /* for messages */
    bool is_plain_png;        /* with no map to go through, so that its bytes may be copied */

    struct imgpre_chain chain; /* borrows all that it has from the image's */
    struct step turn, ending;
    struct tensorize tensorize;
    enum orientation orientation;
    struct arena arena;
};

/* For a mask that is only copied, and so may be in colour. Reads the header in `source`. */
enum imgpre_status mask_worker_check_size(struct mask_worker *mask, struct worker *image,
                                          struct imgpre_error *error);

/*
 * Checks mask->source, which the caller has opened and named, against the open `image`, and plans
 * its first result. `map` may be NULL. Later failures also go to `error`.
 */
enum imgpre_status mask_worker_open(struct mask_worker *mask, struct worker *image,
                                    const struct mask_map *map, struct imgpre_error *error);

static inline bool mask_worker_is_open(const struct mask_worker *mask)
{
    return worker_is_open(&mask->worker);
}

/* Runs the current result into `labels`, which has room for its pixels in `dtype`. */
enum imgpre_status mask_worker_run(struct mask_worker *mask, enum imgpre_dtype dtype, void *labels);

/* Safe at any time. */
void mask_worker_close(struct mask_worker *mask);
void mask_worker_free(struct mask_worker *mask);

#endif
