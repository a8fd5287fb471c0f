/* Which columns of a table, or members of a JSON record, hold the names and the labels. */
#ifndef ITEMS_LABELS_LABEL_COLUMNS_H
#define ITEMS_LABELS_LABEL_COLUMNS_H

#include "items/labels/label_rows.h"

/* What a header may call each column, for csv_is_word: the surest words first, and then NULL. */
extern const char *const name_column_words[];
extern const char *const label_column_words[];

bool is_column_word(const char *cell, const char *const *words);

struct headings {
    const char *const *names;
    size_t count;
};

/* Both fail, without a place in the file, unless the choice is clear. */
enum imgpre_status find_name_column(struct headings headings, size_t *column,
                                    struct imgpre_error *error);

/* Adds each one's number to `columns`, as a size_t, and its heading to reader->columns. */
enum imgpre_status find_label_columns(const struct label_reader *reader, struct headings headings,
                                      size_t name_column, struct buffer *columns,
                                      struct imgpre_error *error);

#endif
