/*
 * A table of names and labels, and which of its rows an item's name means. A row may leave out the
 * item's extension or leading folders, or have more folders than the item, if that is unambiguous.
 * Names are compared in composed form. A zeroed table is empty and ready.
 */
#ifndef ITEMS_LABELS_LABEL_TABLE_H
#define ITEMS_LABELS_LABEL_TABLE_H

#include <stdatomic.h>

#include "items/labels/label_rows.h"
#include "items/options.h"

struct label_row {
    const char *name;
    const char *claimant; /* the first item that was noted to mean this row */
    uint32_t length, line;
    uint32_t label;        /* its number in the table's `labels` */
    uint8_t doubt;         /* an enum row_doubt */
    bool is_contested;     /* a second item means it too */
    atomic_bool was_found; /* by label_table_find: a stream's items are not noted */
};

struct label_table {
    const char *path;
    struct name_set labels;
    struct name_set columns; /* the headings above them, if any */
    bool are_columns_chosen;

    struct buffer rows; /* sorted by their names, read backwards */
    struct arena names;
    struct buffer spare;
    bool has_other_encoding;
};

/* Borrows options->labels. */
enum imgpre_status label_table_read(struct label_table *table, const struct batch_options *options,
                                    struct imgpre_error *error);

/* Borrows `name`. */
enum imgpre_status label_table_note(struct label_table *table, const char *name,
                                    struct imgpre_error *error);

static inline size_t label_table_row_count(const struct label_table *table)
{
    return table->rows.size / sizeof(struct label_row);
}

/* After the last note: whether the row is data. */
static inline bool label_row_counts(const struct label_row *row)
{
    return row->doubt == ROW_SURE || row->claimant;
}

/* Threads may call this at once. */
enum imgpre_status label_table_find(const struct label_table *table, const char *name,
                                    const struct label_row **row, struct imgpre_error *error);

/* Whether any row could mean this name. */
bool label_table_has(const struct label_table *table, const char *name);

void label_table_free(struct label_table *table);

#endif
