#include "io/text/csv.h"

#include <string.h>
#include <strings.h>

#include "io/text/text_file.h"

enum { LONGEST_WORD = 32 };

#define NO_BREAK_SPACE "\xc2\xa0"

static enum imgpre_status check_line_lengths(const struct csv *csv, struct imgpre_error *error)
{
    const char *at = buffer_text(&csv->text);

    for (size_t line = 1; *at; line++) {
        size_t length = strcspn(at, "\n");

        if (length > CSV_LINE_LIMIT) {
            error_set(error, "it is past the limit of %d MB for a line", CSV_LINE_LIMIT >> 20);
            error_at_line(error, csv->path, line);
            return IMGPRE_ERR_LIMIT;
        }
        at += length + (at[length] == '\n');
    }
    return IMGPRE_OK;
}

enum imgpre_status csv_open(struct csv *csv, const char *path, size_t limit,
                            struct imgpre_error *error)
{
    *csv = (struct csv){ 0 };
    TRY(text_file_read(path, limit, &csv->text, error));
    return csv_begin(csv, path, error);
}

enum imgpre_status csv_begin(struct csv *csv, const char *path, struct imgpre_error *error)
{
    const char *text = buffer_text(&csv->text);
    bool has_excel_hint = strncasecmp(text, "sep=", 4) == 0 && strcspn(text, "\n") == 5;

    csv->path = text_file_name(path);
    csv->first = (struct csv_place){ has_excel_hint ? text + 5 : text, 1 };
    csv_rewind(csv, CSV_ONE_COLUMN);
    return check_line_lengths(csv, error);
}

void csv_close(struct csv *csv)
{
    buffer_free(&csv->text);
    buffer_free(&csv->cells);
    buffer_free(&csv->cell_offsets);
}

void csv_rewind(struct csv *csv, char separator)
{
    csv->separator = separator;
    csv->next = csv->first;
    csv->open_quote_line = 0;
}

/* The length of the padding character at `at`, or 0. */
static size_t padding_at(const struct csv *csv, const char *at)
{
    if (*at == ' ' || (*at == '\t' && csv->separator != '\t'))
        return 1;
    return at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1] ? 2 : 0;
}

static const char *skip_padding(const struct csv *csv, const char *at)
{
    for (size_t length; (length = padding_at(csv, at)) > 0;)
        at += length;
    return at;
}

/* Where the cell that goes on at `at` ends, if quotes play no part. */
static const char *plain_end(const struct csv *csv, const char *at)
{
    const char ends[] = { '\n', csv->separator, csv->separator == ' ' ? '\t' : '\0', '\0' };

    return at + strcspn(at, ends);
}

/* Takes padding off the end, and from a lone column the empty cells that a spreadsheet adds. */
static const char *trim_end(const struct csv *csv, const char *start, const char *end)
{
    for (;;) {
        bool is_empty_cell =
            csv->separator == CSV_ONE_COLUMN && end - start > 1 && strchr(",;", end[-1]);

        if (end > start && (is_empty_cell || padding_at(csv, end - 1) == 1))
            end--;
        else if (end - start >= 2 && padding_at(csv, end - 2) == 2)
            end -= 2;
        else
            return end;
    }
}

static const char *closing_quote(const char *opening)
{
    const char *quote = strchr(opening + 1, '"');

    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    return quote;
}

/* False if the quote at `opening` is only a part of the cell's text. */
static bool read_quoted(struct csv *csv, const char *opening)
{
    const char *closing = closing_quote(opening);
    bool leaves_line = !closing || memchr(opening, '\n', (size_t)(closing - opening));

    if (leaves_line && csv->separator == CSV_ONE_COLUMN)
        return false;

    const char *end = closing ? plain_end(csv, closing + 1) : NULL;

    if (!closing || trim_end(csv, closing, end) != closing + 1) {
        if (leaves_line)
            csv->open_quote_line = csv->next.line;
        return false;
    }
    for (const char *at = opening + 1; at < closing; at += *at == '"' ? 2 : 1) {
        buffer_add_char(&csv->cells, *at);
        csv->next.line += *at == '\n';
    }
    csv->next.at = end;
    return true;
}

static void read_cell(struct csv *csv)
{
    const char *start = skip_padding(csv, csv->next.at);
    size_t offset = csv->cells.size;

    if (*start != '"' || !read_quoted(csv, start)) {
        csv->next.at = plain_end(csv, start);
        buffer_add(&csv->cells, start, (size_t)(trim_end(csv, start, csv->next.at) - start));
    }
    buffer_add(&csv->cell_offsets, &offset, sizeof offset);
    if (csv->cells.size > offset)
        csv->count = csv->cell_offsets.size / sizeof offset;
    buffer_add_char(&csv->cells, '\0');
}

static void read_cells(struct csv *csv)
{
    buffer_truncate(&csv->cells, 0);
    buffer_truncate(&csv->cell_offsets, 0);
    read_cell(csv);
    while (*csv->next.at && *csv->next.at != '\n') {
        csv->next.at++;
        read_cell(csv);
    }
}

/* A lone mark is kept: in a list of characters, "," and "#" are classes. */
static bool says_nothing(const char *line)
{
    size_t length = strcspn(line, "\n");

    if (strncmp(line, "```", 3) == 0)
        return true;
    if (strncmp(line, "# ", 2) == 0)
        return strspn(line + 1, " ") < length - 1;
    if (length > 1 && strspn(line, ",;\t ") == length)
        return true;
    return length > 2 && strspn(line, "-=+:|,;\t ") == length;
}

static bool has_failed(const struct csv *csv)
{
    return csv->open_quote_line || csv->cells.failed || csv->cell_offsets.failed;
}

bool csv_next(struct csv *csv)
{
    csv->count = 0;
    while (csv->count == 0 && *csv->next.at && !has_failed(csv)) {
        csv->row = csv->next;
        if (says_nothing(csv->next.at))
            csv->next.at += strcspn(csv->next.at, "\n");
        else
            read_cells(csv);
        csv->next.at += *csv->next.at == '\n';
        csv->next.line++;
    }
    if (has_failed(csv))
        csv->count = 0;
    return csv->count > 0;
}

enum imgpre_status csv_status(const struct csv *csv, struct imgpre_error *error)
{
    if (csv->open_quote_line)
        return fail_at_line(error, csv->path, csv->open_quote_line, "a quote is never closed");
    return has_failed(csv) ? fail_memory(error) : IMGPRE_OK;
}

const char *csv_cell(const struct csv *csv, size_t column)
{
    const size_t *offsets = csv->cell_offsets.data;

    return column < csv->count ? buffer_text(&csv->cells) + offsets[column] : "";
}

size_t csv_filled_from(const struct csv *csv, size_t column)
{
    for (; column < csv->count; column++) {
        if (*csv_cell(csv, column))
            return column;
    }
    return CSV_NO_COLUMN;
}

size_t csv_filled_count(const struct csv *csv)
{
    size_t count = 0;

    for (size_t column = 0; column < csv->count; column++)
        count += *csv_cell(csv, column) != '\0';
    return count;
}

bool csv_is_word(const char *cell, const char *words)
{
    char word[LONGEST_WORD];
    size_t length = 0;

    for (; *cell && *cell != '(' && *cell != '['; cell++) {
        if (length == sizeof word)
            return false;
        if (!strchr(" _-.:#*", *cell))
            word[length++] = *cell;
    }
    while (*words) {
        size_t word_length = strcspn(words, " ");

        if (word_length == length && strncasecmp(words, word, length) == 0)
            return true;
        words += word_length + (words[word_length] == ' ');
    }
    return false;
}

size_t csv_find_word(const struct csv *csv, size_t column, const char *words)
{
    for (; column < csv->count; column++) {
        if (csv_is_word(csv_cell(csv, column), words))
            return column;
    }
    return CSV_NO_COLUMN;
}

/* A title such as "Image labels" only looks like a header: the row below must split as well. */
static bool splits_next_row(struct csv *csv)
{
    struct csv_place header = csv->row;
    size_t count = csv->count;
    bool splits = !csv_next(csv) || csv->count >= count;

    csv->open_quote_line = 0;
    csv->next = header;
    return csv_next(csv) && splits;
}

bool csv_find_header(struct csv *csv, bool (*is_header)(const struct csv *csv))
{
    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        csv_rewind(csv, *separator);
        for (int row = 0; row < CSV_HEADING_ROWS && csv_next(csv); row++) {
            if (csv->count > 1 && is_header(csv) && (*separator != ' ' || splits_next_row(csv)))
                return true;
        }
    }
    return false;
}
