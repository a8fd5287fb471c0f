/* Giving each item a class id: from its folder or from a table, by --labels and --classes. */
#ifndef ITEMS_LABELS_LABELS_H
#define ITEMS_LABELS_LABELS_H

#include <stdbool.h>

#include "base/status.h"

struct labels;

/*
 * Reads the files that the options name. `source` is "dirs" or a table's path; `class_file` may be
 * NULL. Messages start with the file and line. On failure *labels is NULL.
 */
enum imgpre_status labels_open(struct labels **labels, const char *source, const char *class_file,
                               struct imgpre_error *error);

/* NULL is allowed. */
void labels_free(struct labels *labels);

/* False if ids can be given without seeing every name first, as a stream requires. */
bool labels_need_list(const struct labels *labels);

/* Notes an item of the whole list. The name must outlive `labels`. */
enum imgpre_status labels_note(struct labels *labels, const char *name, struct imgpre_error *error);

/* True if the label that an item was packed with is its label: under "dirs", it is. */
bool labels_take_packed(const struct labels *labels);

/* In place of labels_note, for such an item. Its class may be NULL, or must outlive `labels`. */
enum imgpre_status labels_note_packed(struct labels *labels, int64_t packed_id,
                                      const char *class_name, struct imgpre_error *error);

/* Fixes the class ids. Called once, after every item is noted (or none, for a stream). */
enum imgpre_status labels_settle(struct labels *labels, struct imgpre_error *error);

/* Fails, saying why, if the item has no label. Threads may call this at once. */
enum imgpre_status labels_find(const struct labels *labels, const char *name, int64_t *id,
                               struct imgpre_error *error);

/* The same for a packed item. Its id stands, unless --classes numbers its class anew. */
enum imgpre_status labels_find_packed(const struct labels *labels, int64_t packed_id,
                                      const char *class_name, int64_t *id,
                                      struct imgpre_error *error);

/* The class names, by id. There are none when a table gives integer ids and there is no list. */
size_t labels_class_count(const struct labels *labels);
const char *labels_class_name(const struct labels *labels, size_t id);

#endif
