/* Giving each item its label: from its folder, from a table, or from the shard that holds it. */
#ifndef ITEMS_LABELS_LABELS_H
#define ITEMS_LABELS_LABELS_H

#include "items/labels/label.h"
#include "items/list.h"
#include "items/observer.h"
#include "items/options.h"

struct labels;

/*
 * Reads the files that --labels and --classes name, and borrows the options. Messages start with
 * the file and line. On failure *labels is NULL. Without --labels, only items that were packed
 * with a label have one, and the others do not fail.
 */
enum imgpre_status labels_open(struct labels **labels, const struct batch_options *options,
                               struct imgpre_error *error);

/* NULL is allowed. */
void labels_free(struct labels *labels);

/* True if an item comes from a shard with labels. Of a stream, only the first can tell. */
bool has_packed_labels(const struct item_list *items);

/* Fixes what the labels mean, and warns of classes and rows without images. Borrows the items. */
enum imgpre_status labels_settle(struct labels *labels, const struct item_list *items,
                                 const struct observer *observer, struct imgpre_error *error);

/*
 * Fails, saying why, if the item has no label. A vector lives in `arena`, or as long as the item.
 * Threads may call this at once.
 */
enum imgpre_status labels_find(const struct labels *labels, const struct item *item,
                               struct arena *arena, struct label *label,
                               struct imgpre_error *error);

/* labels_settle does this for a list. Of a stream it can be known only at the end. */
void labels_warn_of_unused_rows(const struct labels *labels, const struct observer *observer);

enum label_type labels_type(const struct labels *labels);

/* The count of floats, or of the classes of which an item may have several. */
size_t labels_width(const struct labels *labels);

/* The class names, by id. There are none when a table gives integer ids and there is no list. */
size_t labels_class_count(const struct labels *labels);
const char *labels_class_name(const struct labels *labels, size_t id);

#endif
