#include "io/text/number_file.h"

#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/size.h"
#include "io/text/csv.h"
#include "io/text/decimal.h"
#include "io/text/text_file.h"

enum { MOST_NAMED = 4 };

#define DIGITS "0123456789"

/* What a header may call the columns, in the order that the steps want them. */
static const char *const layouts[][MOST_NAMED + 1] = {
    { "in input x from old level value position pos", "r red", "g green", "b blue" },
    { "r red", "g green", "b blue" },
    { "in input x from old", "out output y to new" },
};

static const char value_words[] = "value values out output level";

struct sheet {
    struct csv csv;
    size_t named[MOST_NAMED]; /* the columns that a header picked */
    size_t named_count;
    size_t first_column, columns;
    struct buffer values, lines;
    struct decimal_marks marks;
};

static bool is_number(const char *cell)
{
    double value;

    return decimal_parse(cell, &value);
}

/* A number, or an attempt at one, which must not be passed over as a title. */
static bool is_like_number(const char *cell)
{
    bool starts_as_number = strspn(cell + strspn(cell, "+-."), DIGITS) > 0;

    return (starts_as_number && !strchr(cell, ' ')) || is_number(cell) ||
           csv_is_word(cell, "nan inf infinity na n/a null div/0! value! ref! num!");
}

static size_t count_cells(const struct csv *csv, bool (*is_wanted)(const char *cell))
{
    size_t count = 0;

    for (size_t column = 0; column < csv->count; column++)
        count += is_wanted(csv_cell(csv, column));
    return count;
}

static bool is_number_row(const struct csv *csv)
{
    return count_cells(csv, is_number) == csv_filled_count(csv);
}

/* Gives the number of columns found, or 0 if the row is no known header. */
static size_t find_named_columns(const struct csv *csv, size_t columns[MOST_NAMED])
{
    if (count_cells(csv, is_number) > 0)
        return 0;
    for (size_t layout = 0; layout < COUNT_OF(layouts); layout++) {
        const char *const *words = layouts[layout];
        size_t count = 0;

        while (words[count] &&
               (columns[count] = csv_find_word(csv, 0, words[count])) != CSV_NO_COLUMN)
            count++;
        if (!words[count])
            return count;
    }
    return 0;
}

static bool is_known_header(const struct csv *csv)
{
    size_t columns[MOST_NAMED];

    /* "Curve from scan to print" is a title. */
    size_t count = find_named_columns(csv, columns);

    return count > 0 && (csv->separator != ' ' || csv->count <= count + 1);
}

static size_t count_split_number_rows(struct csv *csv, char separator)
{
    size_t count = 0;

    csv_rewind(csv, separator);
    for (int row = 0; row < CSV_SAMPLE_ROWS && csv_next(csv); row++)
        count += csv->count > 1 && is_number_row(csv);
    return count;
}

/*
 * "0,5" is two cells unless the file shows that it is one: by a fraction such as ",05", by whole
 * numbers among fractions without a needless zero, or by a header of one word directly above.
 */
static bool is_one_column_of_decimal_commas(struct csv *csv)
{
    bool has_whole = false, has_padded = false, has_leading_zero = false, has_one_heading = false;
    bool has_numbers = false;
    size_t heading_line = 0;

    csv_rewind(csv, CSV_ONE_COLUMN);
    for (int row = 0; row < CSV_SAMPLE_ROWS && csv_next(csv); row++) {
        const char *cell = csv_cell(csv, 0);
        const char *comma = strchr(cell, ',');

        if (!is_number(cell)) {
            if (has_numbers || (comma && is_like_number(cell)))
                return false;
            heading_line = csv_is_word(cell, value_words) ? csv->row.line : 0;
            continue;
        }
        has_one_heading |= csv->row.line == heading_line + 1 && heading_line > 0;
        has_numbers = true;
        has_whole |= !comma;
        has_padded |= comma && cell[strlen(cell) - 1] == '0';
        has_leading_zero |=
            comma && cell[0] == '0' && cell[1] == ',' && comma[1] == '0' && comma[2];
    }
    return has_leading_zero || has_one_heading || (has_whole && !has_padded);
}

static char choose_separator(struct csv *csv)
{
    char best = CSV_ONE_COLUMN;
    size_t best_count = 0;

    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        size_t count = count_split_number_rows(csv, *separator);

        if (count > best_count) {
            best = *separator;
            best_count = count;
        }
    }
    return best == ',' && is_one_column_of_decimal_commas(csv) ? CSV_ONE_COLUMN : best;
}

static bool has_value_column(const struct csv *csv)
{
    return csv->separator != ' ' && csv_find_word(csv, 0, value_words) != CSV_NO_COLUMN;
}

static bool is_unit(const char *cell)
{
    return *cell == '(' || *cell == '[' || strcmp(cell, "-") == 0;
}

/* Notes the columns of the current row, a header, and moves past any row of units below it. */
static enum imgpre_status take_header(struct sheet *sheet, struct imgpre_error *error)
{
    struct csv *csv = &sheet->csv;

    sheet->columns = csv->count;
    sheet->named_count = find_named_columns(csv, sheet->named);
    if (sheet->named_count == 0)
        sheet->named[sheet->named_count++] = csv_find_word(csv, 0, value_words);
    for (size_t i = 0; i < sheet->named_count; i++) {
        const char *name = csv_cell(csv, sheet->named[i]);

        for (size_t column = sheet->named[i] + 1; column < csv->count; column++) {
            if (strcasecmp(csv_cell(csv, column), name) == 0)
                return fail_at_line(error, csv->path, csv->row.line,
                                    "two columns are called '%.60s'; keep one", name);
        }
    }
    if (csv_next(csv) && count_cells(csv, is_unit) < csv_filled_count(csv))
        csv->next = csv->row;
    return IMGPRE_OK;
}

/* Makes a header the current row if it names the only column of numbers. */
static bool find_value_header(struct csv *csv)
{
    if (!csv_find_header(csv, has_value_column)) {
        csv_rewind(csv, CSV_ONE_COLUMN);
        return csv_next(csv) && has_value_column(csv);
    }

    struct csv_place header = csv->row;
    bool has_one_number = csv_next(csv) && count_cells(csv, is_number) == 1;

    csv->next = header;
    return csv_next(csv) && has_one_number;
}

/* Moves to just before the data. A flawed row directly above the first good one is data too. */
static void skip_heading(struct csv *csv)
{
    struct csv_place start = csv->next;
    size_t flawed_count = 0;

    while (csv_next(csv) && !is_number_row(csv)) {
        bool is_flawed = 2 * count_cells(csv, is_like_number) >= csv_filled_count(csv);

        if (!is_flawed)
            start = csv->next;
        flawed_count = is_flawed ? csv->count : 0;
    }
    csv->next = csv->count > flawed_count ? csv->row : start;
}

static bool holds_only_numbers(const char *line)
{
    size_t count = 0;
    double value;

    for (line += strspn(line, CSV_SEPARATORS "\""); number_scan(&line, &value); count++) {
        if (*line && !strchr(CSV_SEPARATORS "\"\n", *line))
            return false;
        line += strspn(line, CSV_SEPARATORS "\"");
    }
    return count > 1 && (*line == '\n' || *line == '\0');
}

/* What lies above the data is left out, which numbers must never be. */
static enum imgpre_status check_heading(const struct csv *csv, struct imgpre_error *error)
{
    for (struct csv_place place = csv->first; place.at < csv->next.at; place.line++) {
        if (holds_only_numbers(place.at))
            return fail_at_line(error, csv->path, place.line,
                                "these numbers stand above the header, or are parted otherwise "
                                "than those below");
        place.at += strcspn(place.at, "\n") + 1;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_number(struct sheet *sheet, size_t column,
                                      struct imgpre_error *error)
{
    const struct csv *csv = &sheet->csv;
    const char *cell = csv_cell(csv, column);
    double value;

    if (*cell == '\0')
        return fail_at_line(error, csv->path, csv->row.line, "column %zu is empty", column + 1);
    if (!decimal_parse(cell, &value))
        return fail_at_line(error, csv->path, csv->row.line, "'%.60s' is not a number", cell);

    decimal_marks_note(&sheet->marks, cell, csv->row.line);
    buffer_add(&sheet->values, &value, sizeof value);
    return IMGPRE_OK;
}

static enum imgpre_status read_row(struct sheet *sheet, struct imgpre_error *error)
{
    const struct csv *csv = &sheet->csv;

    if (sheet->named_count > 0) {
        if (csv->count > sheet->columns)
            return fail_at_line(error, csv->path, csv->row.line,
                                "%zu cells under a header of %zu; with decimal commas, "
                                "part the cells by semicolons",
                                csv->count, sheet->columns);
        for (size_t i = 0; i < sheet->named_count; i++)
            TRY(read_number(sheet, sheet->named[i], error));
        return IMGPRE_OK;
    }

    if (sheet->columns == 0) {
        sheet->first_column = csv_filled_from(csv, 0);
        sheet->columns = csv->count - sheet->first_column;
    }
    for (size_t column = min_size(sheet->first_column, csv_filled_from(csv, 0));
         column < csv->count; column++)
        TRY(read_number(sheet, column, error));
    if (csv_filled_count(csv) != sheet->columns)
        return fail_at_line(error, csv->path, csv->row.line,
                            "the count of numbers is %zu here, and %zu in the rows above",
                            csv_filled_count(csv), sheet->columns);
    return IMGPRE_OK;
}

static enum imgpre_status read_table(struct sheet *sheet, struct arena *arena,
                                     struct number_table *table, struct imgpre_error *error)
{
    struct csv *csv = &sheet->csv;

    if (csv_find_header(csv, is_known_header) || find_value_header(csv)) {
        TRY(take_header(sheet, error));
    } else {
        csv_rewind(csv, choose_separator(csv));
        skip_heading(csv);
    }
    TRY(check_heading(csv, error));
    while (csv_next(csv)) {
        TRY(read_row(sheet, error));
        buffer_add(&sheet->lines, &csv->row.line, sizeof csv->row.line);
    }
    TRY(csv_status(csv, error));
    TRY(buffer_status(&sheet->values, error));
    TRY(buffer_status(&sheet->lines, error));
    TRY(decimal_marks_check(&sheet->marks, csv->path, error));
    if (sheet->lines.size == 0)
        return fail(error, IMGPRE_ERR_DATA, "%s: it holds no rows of numbers", csv->path);

    *table = (struct number_table){
        .rows = sheet->lines.size / sizeof *table->lines,
        .columns = sheet->named_count ? sheet->named_count : sheet->columns,
        .values = arena_copy(arena, sheet->values.data, sheet->values.size),
        .lines = arena_copy(arena, sheet->lines.data, sheet->lines.size),
    };
    return table->values && table->lines ? IMGPRE_OK : fail_memory(error);
}

enum imgpre_status number_table_read(const char *path, struct arena *arena,
                                     struct number_table *table, struct imgpre_error *error)
{
    struct sheet sheet = { 0 };
    enum imgpre_status status = csv_open(&sheet.csv, path, TEXT_SMALL_LIMIT, error);

    if (status == IMGPRE_OK)
        status = read_table(&sheet, arena, table, error);
    csv_close(&sheet.csv);
    buffer_free(&sheet.values);
    buffer_free(&sheet.lines);
    return status;
}
