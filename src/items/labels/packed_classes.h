/* The classes that shards were packed with, gathered from their items. Starts zeroed. */
#ifndef ITEMS_LABELS_PACKED_CLASSES_H
#define ITEMS_LABELS_PACKED_CLASSES_H

#include "items/labels/class_list.h"

struct packed_classes {
    bool has_any;
    struct buffer names; /* by id; NULL where no item has that id */
};

/* Borrows `name`, which may be NULL. Fails if the id already has another name. */
enum imgpre_status packed_classes_note(struct packed_classes *classes, int64_t id, const char *name,
                                       struct imgpre_error *error);

/* Fills an empty list. A class that these shards happen to lack is named by its id. */
enum imgpre_status packed_classes_list(const struct packed_classes *classes,
                                       struct class_list *list, struct imgpre_error *error);

void packed_classes_free(struct packed_classes *classes);

#endif
