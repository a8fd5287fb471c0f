/* The text of one label: whether it is a gap or a number, and its parts. */
#ifndef ITEMS_LABELS_LABEL_TEXT_H
#define ITEMS_LABELS_LABEL_TEXT_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/status.h"

/* Ends each part of a label that came in parts: as several cells, rows or elements of an array. */
#define LABEL_PART_END '\x1f'

/* True if it says "no label". "NA" can be a class among names, but not among numbers. */
bool label_is_gap(const char *label, bool among_numbers);

/* Takes "3" and "-1", and also "3.0", "3,0" and "3e+00", as a column of floats is written. */
bool label_as_integer(const char *label, int64_t *value);

/* Takes 1, 0 and -1, and true and false in any letter case as 1 and 0. */
bool label_as_flag(const char *label, int64_t *flag);

/* True for "[1, 2]" and "['cat']", as Python prints a list. */
bool label_is_bracketed(const char *label);

struct label_parts {
    const char **at;
    size_t count;
};

/* The parts live in `arena`, without the spaces, brackets and quotes around them. */
enum imgpre_status label_split(const char *label, char separator, struct arena *arena,
                               struct label_parts *parts, struct imgpre_error *error);

#endif
