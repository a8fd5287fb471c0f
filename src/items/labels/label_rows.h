/* Finding the names and the labels in a user's table, which is cells or JSON. */
#ifndef ITEMS_LABELS_LABEL_ROWS_H
#define ITEMS_LABELS_LABEL_ROWS_H

#include "base/name_set.h"
#include "io/text/csv.h"
#include "items/labels/label.h"
#include "items/labels/label_text.h"

/* A row in doubt is data if it names an input. Otherwise it must not make a class. */
enum row_doubt {
    ROW_SURE,
    ROW_UNCLEAR, /* nothing tells it from a header in unknown words, or from a note */
    ROW_HEADING, /* it stands where a title or a sum does */
};

struct label_line {
    const char *name;
    const char *label; /* may be empty */
    size_t line;
    enum row_doubt doubt;
};

struct label_reader {
    const char *path;
    enum label_type type;
    const char *chosen;       /* --label-column, or NULL */
    struct name_set *columns; /* gets the headings that hold the labels, in order */
    enum imgpre_status (*visit)(void *context, const struct label_line *row,
                                struct imgpre_error *error);
    void *context;
};

/* Both visit each row. Their messages start with the path, and the line where there is one. */
enum imgpre_status label_cells_read(const struct label_reader *reader, struct csv *csv,
                                    struct imgpre_error *error);
enum imgpre_status label_json_read(const struct label_reader *reader, const char *text,
                                   struct imgpre_error *error);

#endif
