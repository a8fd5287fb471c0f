/* Which items of the list a run takes, and in what order: --sample, --shuffle and --part. */
#ifndef ITEMS_SELECTION_H
#define ITEMS_SELECTION_H

#include "items/list.h"
#include "items/options.h"

struct selection {
    size_t *order;       /* indices into the list, for the whole job: all of its parts */
    size_t whole_count;  /* of those */
    size_t first, count; /* this part's share of them */
};

enum imgpre_status selection_make(struct selection *selection, const struct item_list *list,
                                  const struct batch_options *options, struct imgpre_error *error);
void selection_free(struct selection *selection);

#endif
