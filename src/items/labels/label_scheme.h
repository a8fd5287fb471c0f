/* What the texts of a table's labels mean. The whole table decides, so that all read alike. */
#ifndef ITEMS_LABELS_LABEL_SCHEME_H
#define ITEMS_LABELS_LABEL_SCHEME_H

#include "items/labels/class_list.h"
#include "items/labels/label_table.h"

/* Set the first three, and leave the rest to label_survey. */
struct label_scheme {
    enum label_type type;
    const struct label_table *table;
    struct class_list *classes;

    char separator;   /* between a label's parts */
    bool are_numbers; /* gaps aside */
    bool are_ids;     /* and not names of classes */
    bool are_flags;   /* a label has a 0 or a 1 for each class */
    size_t width;     /* the count of floats, or of classes that an item may have at once */
};

/* A name in the list of classes is one part, whatever marks it holds. */
enum imgpre_status label_scheme_split(const struct label_scheme *scheme, const char *text,
                                      struct arena *arena, struct label_parts *parts,
                                      struct imgpre_error *error);

/* A vector lives in `arena`. Threads may call this at once. */
enum imgpre_status label_scheme_read(const struct label_scheme *scheme, const char *text,
                                     struct arena *arena, struct label *label,
                                     struct imgpre_error *error);

#endif
