/* Numbers in tables, whose decimal mark is a point or a comma. */
#ifndef IO_TEXT_DECIMAL_H
#define IO_TEXT_DECIMAL_H

#include <stdbool.h>

#include "base/status.h"

/* A finite number with either mark, and perhaps a typographer's minus sign. */
bool decimal_parse(const char *cell, double *value);

/* What follows the minus sign, if there is one. */
const char *decimal_after_minus(const char *number);

/* What a file's numbers show of its marks. Starts zeroed. */
struct decimal_marks {
    size_t point_line, comma_line; /* where each was first seen; 0 if nowhere */
    bool has_sure_comma;           /* one that cannot mark thousands */
};

void decimal_marks_note(struct decimal_marks *marks, const char *number, size_t line);

/* Fails if the file mixes the marks, or its commas could all mark thousands. */
enum imgpre_status decimal_marks_check(const struct decimal_marks *marks, const char *path,
                                       struct imgpre_error *error);

/* True for "1,234" or "-12.000", whose mark could be either kind. */
bool decimal_could_be_thousands(const char *number);

/* True for "1,234,567.5" and "250 000", if `mark` is their comma or space. */
bool decimal_is_grouped(const char *text, char mark);

#endif
