/*
 * Text for standard output, laid out for people. Columns have fixed widths and the one cell that
 * may hold any bytes comes last, so rows line up as they stream, whatever the names are.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "cli/terminal.h"

struct column {
    const char *title; /* NULL in a table without a heading */
    int width;         /* 0 for the last column, which takes any text */
    bool is_right_aligned;
};

/* On a terminal too narrow for the columns, each row is a title with its cells below it. */
struct table {
    const struct column *columns;
    int last;
    int stacked_width; /* 0 if the columns fit */
};

struct table table_of(const struct column *columns);

void table_add_heading(struct buffer *out, const struct table *table);

/* `cells` are ASCII, but for the last. `style` is for those before it. */
void table_add_row(struct buffer *out, const struct table *table, const char *const *cells,
                   enum style style);

/* A line of "KEY  VALUE". On a terminal, a long value wraps between words. */
void table_add_field(struct buffer *out, const char *key, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Writes the text to standard output, and empties it. */
enum imgpre_status print_buffer(struct buffer *text, struct imgpre_error *error);

#endif
