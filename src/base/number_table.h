/* Rows of numbers, as read from a user's text file. */
#ifndef BASE_NUMBER_TABLE_H
#define BASE_NUMBER_TABLE_H

#include <stddef.h>

struct number_table {
    size_t rows, columns; /* each at least 1 */
    const double *values; /* row by row, all finite */
    const size_t *lines;  /* the line of the file that each row came from, for messages */
};

#endif
