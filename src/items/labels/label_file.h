/* Finding the names and the labels in a user's table. */
#ifndef ITEMS_LABELS_LABEL_FILE_H
#define ITEMS_LABELS_LABEL_FILE_H

#include <stdbool.h>

#include "base/status.h"

struct label_line {
    const char *name;
    const char *label; /* may be empty */
    size_t line;
    bool could_be_header; /* nothing in the file tells it from a header in unknown words */
};

typedef enum imgpre_status label_visitor(void *context, const struct label_line *row,
                                         struct imgpre_error *error);

enum imgpre_status label_file_read(const char *path, label_visitor *visit, void *context,
                                   struct imgpre_error *error);

/* Takes "3" and "-1", and also "3.0", "3,0" and "3e+00", as a column of floats is written. */
bool label_as_integer(const char *label, int64_t *value);

#endif
