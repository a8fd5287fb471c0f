/* Class names by id. A zeroed list is empty and ready. */
#ifndef ITEMS_LABELS_CLASS_LIST_H
#define ITEMS_LABELS_CLASS_LIST_H

#include "base/name_set.h"

struct class_list {
    const char *path;      /* of the file that it came from, or NULL */
    struct name_set names; /* a name may stand twice in a list, as "crane" does in ImageNet's */
    struct buffer entries; /* the names in order, a heading included */
    struct buffer places;  /* for each of `names`, its place among the entries */
    size_t heading;        /* how many entries look like a title or a header, and are no classes */
};

/* Reads one class a line, a table whose header names a class column, or JSON. Borrows `path`. */
enum imgpre_status class_list_read(struct class_list *list, const char *path,
                                   struct imgpre_error *error);

/* What looked like a heading is classes after all if the data uses any of it. */
void class_list_confirm_heading(struct class_list *list, const struct name_set *used);

/* Gives the name, which is copied, the next id. */
enum imgpre_status class_list_add(struct class_list *list, const char *name,
                                  struct imgpre_error *error);

/* Fills an empty list with the names in bytewise order. */
enum imgpre_status class_list_sort(struct class_list *list, const struct name_set *used,
                                   struct imgpre_error *error);

size_t class_list_count(const struct class_list *list);
const char *class_list_name(const struct class_list *list, size_t id);

/* Fails if the name is not in the list exactly once. */
enum imgpre_status class_list_find(const struct class_list *list, const char *name, size_t length,
                                   int64_t *id, struct imgpre_error *error);

void class_list_free(struct class_list *list);

#endif
