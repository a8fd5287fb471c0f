/*
 * Rows of cells, in the dialects that spreadsheets, scripts and people write.
 * Cells lose their quotes and the spaces around them. Rows that say nothing are passed over: blank
 * ones, rules of dashes, code fences, and comments after "# ".
 * A failure ends the rows: ask csv_status then.
 */
#ifndef IO_TEXT_CSV_H
#define IO_TEXT_CSV_H

#include <stdint.h>

#include "base/buffer.h"

enum {
    CSV_LINE_LIMIT = 1 << 20, /* bytes */
    CSV_HEADING_ROWS = 32,    /* a title and a header lie within this many rows */
    CSV_SAMPLE_ROWS = 256,    /* a dialect is judged by this many */
};

/* The likeliest first. A space stands for any run of spaces and tabs. */
#define CSV_SEPARATORS "\t;,| "
#define CSV_ONE_COLUMN '\n'
#define CSV_NO_COLUMN SIZE_MAX

struct csv_place {
    const char *at;
    size_t line;
};

struct csv {
    const char *path; /* for messages */
    char separator;
    struct csv_place next; /* may be saved, and put back to read rows again */

    struct csv_place row; /* where the current row starts */
    size_t count;         /* its cells, up to the last that is not empty */

    struct buffer text, cells, cell_offsets;
    struct csv_place first;
    size_t open_quote_line;
};

/* A NULL path is standard input. Call csv_close even after a failure. */
enum imgpre_status csv_open(struct csv *csv, const char *path, size_t limit,
                            struct imgpre_error *error);
void csv_close(struct csv *csv);

/* In place of csv_open, for a zeroed `csv` whose `text` was filled by text_file_read. */
enum imgpre_status csv_begin(struct csv *csv, const char *path, struct imgpre_error *error);

/* Goes back to before the first row. */
void csv_rewind(struct csv *csv, char separator);

bool csv_next(struct csv *csv);
enum imgpre_status csv_status(const struct csv *csv, struct imgpre_error *error);

/* Valid until the next row. Empty past the last cell. */
const char *csv_cell(const struct csv *csv, size_t column);

/* The first column from `column` on whose cell is not empty, or CSV_NO_COLUMN. */
size_t csv_filled_from(const struct csv *csv, size_t column);
size_t csv_filled_count(const struct csv *csv);

/*
 * Whether `cell` is one of `words`, which are lower case and parted by spaces. Letter case,
 * spaces, punctuation and a remark in brackets do not count: "File Name (jpg)" is "filename".
 */
bool csv_is_word(const char *cell, const char *words);

/* The first column from `column` on whose cell is one of `words`, or CSV_NO_COLUMN. */
size_t csv_find_word(const struct csv *csv, size_t column, const char *words);

/*
 * Looks among the first rows, with each separator, for one of several cells that `is_header`
 * accepts. If there is one, it becomes the current row.
 */
bool csv_find_header(struct csv *csv, bool (*is_header)(const struct csv *csv));

#endif
