/* The labels that shards were packed with, gathered from their items. Starts zeroed. */
#ifndef ITEMS_LABELS_PACKED_LABELS_H
#define ITEMS_LABELS_PACKED_LABELS_H

#include "items/labels/class_list.h"

struct packed_labels {
    bool has_any;
    enum label_type type;
    size_t width;
    struct buffer names; /* by id; NULL where no item has that id */
};

/* Fails if the label is of another kind than those before it. */
enum imgpre_status packed_labels_note(struct packed_labels *packed, const struct label *label,
                                      struct imgpre_error *error);

/* Borrows the names of the label's classes. Fails if an id already has another. */
enum imgpre_status packed_labels_note_names(struct packed_labels *packed, const struct label *label,
                                            struct imgpre_error *error);

/* Fills an empty list. A class that these shards happen to lack is named by its id. */
enum imgpre_status packed_labels_list(const struct packed_labels *packed, struct class_list *list,
                                      struct imgpre_error *error);

/* Ids stand, unless a file of classes numbers them anew. Threads may call this at once. */
enum imgpre_status packed_labels_read(const struct packed_labels *packed,
                                      const struct class_list *classes, const struct label *stored,
                                      struct arena *arena, struct label *label,
                                      struct imgpre_error *error);

void packed_labels_free(struct packed_labels *packed);

#endif
