/* The masks of a run: those of --masks, or those that lie beside the images in tars. */
#ifndef ITEMS_COMPANIONS_MASK_SET_H
#define ITEMS_COMPANIONS_MASK_SET_H

#include "items/companions/companions.h"
#include "items/companions/mask_map.h"
#include "items/companions/partners.h"

#define MASKS_ARRAY "masks"

/* Zero it, and open it. Call mask_set_free whatever the result. */
struct mask_set {
    bool has_any;
    struct partners partners; /* has no folder without --masks */
    bool has_map;
    struct mask_map map;
    uint64_t hash; /* of all that says what becomes of a mask */
};

/* `list` holds the run's items. Any failure but one of memory is the command line's. */
enum imgpre_status mask_set_open(struct mask_set *masks, const struct companion_options *options,
                                 const struct item_list *list, const struct observer *observer,
                                 struct imgpre_error *error);
void mask_set_free(struct mask_set *masks);

/* The item's file under --masks. Fails if it has none. Threads may call this at once. */
enum imgpre_status mask_set_find(const struct mask_set *masks, const struct item *item,
                                 const struct item **file, struct imgpre_error *error);

#endif
