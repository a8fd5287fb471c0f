/*
 * A table of names and labels, and which of its rows an item's name means. A row may leave out the
 * item's extension or leading folders, or have more folders than the item, if that is unambiguous.
 * A zeroed table is empty and ready.
 */
#ifndef ITEMS_LABELS_LABEL_TABLE_H
#define ITEMS_LABELS_LABEL_TABLE_H

#include "base/name_set.h"

struct label_row {
    const char *name;
    const char *claimant; /* the first item that was noted to mean this row */
    uint32_t length, line;
    uint32_t label;    /* its number in the table's `labels` */
    bool is_contested; /* a second item means it too */
};

struct label_table {
    const char *path;
    struct name_set labels;
    struct buffer label_lines; /* where each label first stands, as size_t */

    struct buffer rows; /* sorted by their names, read backwards */
    struct arena names;
    size_t unclear_line; /* of a first row that could be a header, or 0 */
    bool has_other_encoding;
};

/* Borrows `path`. */
enum imgpre_status label_table_read(struct label_table *table, const char *path,
                                    struct imgpre_error *error);

/* Borrows `name`. */
void label_table_note(struct label_table *table, const char *name);

/* After the last note: refuses a first row that could be a header and that no item means. */
enum imgpre_status label_table_check_first_row(const struct label_table *table,
                                               struct imgpre_error *error);

enum imgpre_status label_table_find(const struct label_table *table, const char *name,
                                    const struct label_row **row, struct imgpre_error *error);

void label_table_free(struct label_table *table);

#endif
