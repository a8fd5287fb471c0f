/* Classes that are the first folders of the items' names. */
#ifndef ITEMS_LABELS_CLASS_FOLDERS_H
#define ITEMS_LABELS_CLASS_FOLDERS_H

#include "items/labels/class_list.h"
#include "items/list.h"

/* Adds the item's class to `used`, if it has one. */
enum imgpre_status class_folders_note(struct name_set *used, const char *item_name,
                                      struct imgpre_error *error);

/* Fills an empty list. Warns of whatever makes the ids other than they would be elsewhere. */
enum imgpre_status class_folders_list(const struct name_set *used, const struct item_list *items,
                                      struct class_list *classes, const struct observer *observer,
                                      struct imgpre_error *error);

enum imgpre_status class_folders_find(const struct class_list *classes, const char *item_name,
                                      struct label *label, struct imgpre_error *error);

#endif
