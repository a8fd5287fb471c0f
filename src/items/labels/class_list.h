/* Class names by id. A zeroed list is empty and ready. */
#ifndef ITEMS_LABELS_CLASS_LIST_H
#define ITEMS_LABELS_CLASS_LIST_H

#include "base/name_set.h"
#include "items/labels/label.h"
#include "items/observer.h"

/* A name may stand twice in a list, as "crane" does in ImageNet's. */
struct class_index {
    struct name_set names;
    struct buffer places; /* for each of them, its place among the entries */
};

struct class_list {
    const char *path;      /* of the file that it came from, or NULL */
    struct buffer entries; /* the names in order, a heading included */
    struct class_index exact, composed;
    struct buffer spare;

    /* The first entries, if they look like a title or a header. */
    size_t heading;
    size_t heading_line; /* of the last of them */
    enum heading_kind {
        HEADING_SURE,
        HEADING_LIKELY,  /* it ends in a header's word that could also be a class */
        HEADING_UNCLEAR, /* it could as well be classes */
    } heading_kind;
};

/* Reads one class a line, a table whose header names a class column, or JSON. Borrows `path`. */
enum imgpre_status class_list_read(struct class_list *list, const char *path,
                                   struct imgpre_error *error);

/*
 * What looked like a heading is classes after all if the data uses any of it. If not, a likely one
 * draws a warning, and an unclear one is refused.
 */
enum imgpre_status class_list_settle(struct class_list *list, const struct name_set *used,
                                     const struct observer *observer, struct imgpre_error *error);

/* Gives the name, which is copied, the next id. */
enum imgpre_status class_list_add(struct class_list *list, const char *name,
                                  struct imgpre_error *error);

/* Fills an empty list with the names in bytewise order. Two spellings of a name are one class. */
enum imgpre_status class_list_sort(struct class_list *list, const struct name_set *used,
                                   struct imgpre_error *error);

size_t class_list_count(const struct class_list *list);
const char *class_list_name(const struct class_list *list, size_t id);

bool class_list_has(const struct class_list *list, const char *name);

/* Fails if the name is not in the list exactly once, as it is spelt or else when composed. */
enum imgpre_status class_list_find(const struct class_list *list, const char *name, int64_t *id,
                                   struct imgpre_error *error);

/* Fails if a file gave the classes, and has none with this id. */
enum imgpre_status class_list_check_id(const struct class_list *list, int64_t id,
                                       struct imgpre_error *error);

/* The id with its name, if the list has one. */
struct label class_list_label(const struct class_list *list, int64_t id);

/* Sorts a vector's ids, drops repeats, and fills any names. Fails if an id is past its width. */
enum imgpre_status class_list_finish_vector(const struct class_list *list,
                                            struct label_vector *vector,
                                            struct imgpre_error *error);

void class_list_free(struct class_list *list);

#endif
