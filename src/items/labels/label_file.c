#include "items/labels/label_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/path.h"
#include "codecs/image_format.h"
#include "io/text/csv.h"
#include "io/text/text_file.h"

/* What a header may call each column, the surest words first. */
static const char *const name_words[] = {
    "path paths filepath fullpath relativepath relpath imagepath imgpath",
    "file files filename filenames fname imagefile imagefilename imagename imgname",
    "image images img photo picture",
    "name names imageid imgid",
    "id key",
    NULL,
};
static const char *const label_words[] = {
    "label labels",
    "labelid labelindex classid classindex classidx categoryid target",
    "class classes classname labelname category categoryname",
    "species breed diagnosis tag type y",
    NULL,
};

struct sheet {
    struct csv csv;
    size_t name_column, label_column, columns;
    bool has_header;
    struct buffer name, label;
};

/* As numpy.savetxt writes: 2.000e+00. Without its sign, "2e5" is more likely a code. */
static bool exponent_as_integer(const char *label, int64_t *value)
{
    double number;

    if (!number_parse(label, &number) || fabs(number) > 0x1p53 || number != floor(number))
        return false;
    *value = (int64_t)number;
    return true;
}

bool label_as_integer(const char *label, int64_t *value)
{
    if (strchr(label, '+'))
        return exponent_as_integer(label, value);

    bool is_negative = *label == '-';
    uint64_t size;

    label += is_negative;
    if (!number_scan_unsigned(&label, &size) || size > INT64_MAX)
        return false;
    if ((*label == '.' || *label == ',') && label[1] == '0')
        label += 1 + strspn(label + 1, "0");
    *value = is_negative ? -(int64_t)size : (int64_t)size;
    return *label == '\0';
}

static bool is_integer(const char *label)
{
    int64_t value;

    return label_as_integer(label, &value);
}

static bool is_image_name(const char *cell)
{
    const char *extension = path_extension(cell);

    return *extension && image_format_by_extension(extension + 1, NULL);
}

static size_t find_image_column(const struct csv *csv)
{
    for (size_t column = 0; column < csv->count; column++) {
        if (is_image_name(csv_cell(csv, column)))
            return column;
    }
    return CSV_NO_COLUMN;
}

/* The column with the surest word. *rival is a second one that is as sure, or CSV_NO_COLUMN. */
static size_t find_column(const struct csv *csv, const char *const *words, size_t *rival)
{
    for (*rival = CSV_NO_COLUMN; *words; words++) {
        size_t column = csv_find_word(csv, 0, *words);

        if (column != CSV_NO_COLUMN) {
            *rival = csv_find_word(csv, column + 1, *words);
            return column;
        }
    }
    return CSV_NO_COLUMN;
}

static bool has_column(const struct csv *csv, const char *const *words)
{
    size_t rival;

    return find_column(csv, words, &rival) != CSV_NO_COLUMN;
}

static bool names_both_columns(const struct csv *csv)
{
    return has_column(csv, name_words) && has_column(csv, label_words) &&
           find_image_column(csv) == CSV_NO_COLUMN;
}

static enum imgpre_status pick_column(const struct csv *csv, const char *const *words,
                                      const char *role, size_t *column, struct imgpre_error *error)
{
    size_t rival;

    *column = find_column(csv, words, &rival);
    if (rival != CSV_NO_COLUMN)
        return fail_at_line(error, csv->path, csv->row.line,
                            "both '%s' and '%s' could hold the %ss; call only one of them '%.*s'",
                            csv_cell(csv, *column), csv_cell(csv, rival), role,
                            (int)strcspn(words[0], " "), words[0]);
    return IMGPRE_OK;
}

/* The first separator that splits most of the later rows, where no title is. */
static char choose_separator(struct csv *csv)
{
    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        bool splits[CSV_SAMPLE_ROWS];
        size_t rows = 0;
        size_t split_rows = 0;

        csv_rewind(csv, *separator);
        while (rows < CSV_SAMPLE_ROWS && csv_next(csv))
            splits[rows++] = csv->count > 1;
        for (size_t row = rows / 2; row < rows; row++)
            split_rows += splits[row];
        if (2 * split_rows >= rows - rows / 2)
            return *separator;
    }
    return ',';
}

/* Takes the columns from the first row that has an image's name, else from the last row seen. */
static enum imgpre_status guess_columns(struct sheet *sheet, struct imgpre_error *error)
{
    struct csv *csv = &sheet->csv;
    size_t filled = 0;
    size_t line = 0;

    for (int row = 0; row < CSV_SAMPLE_ROWS && csv_next(csv); row++) {
        if (csv_filled_count(csv) < 2)
            continue;

        size_t first = csv_filled_from(csv, 0);
        size_t image = find_image_column(csv);
        bool is_label_first = image == csv->count - 1;

        filled = csv_filled_count(csv);
        line = csv->row.line;
        sheet->columns = csv->count;
        sheet->name_column = is_label_first ? image : first;
        sheet->label_column = is_label_first ? first : csv->count - 1;
        if (image != CSV_NO_COLUMN && csv->separator == ' ' && !is_label_first) {
            sheet->label_column = 1;
            filled = sheet->columns = 2;
        }
        if (image != CSV_NO_COLUMN)
            break;
    }
    TRY(csv_status(csv, error));
    if (filled == 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: no row holds a name and a label, as in cat.jpg,cat", csv->path);
    if (filled > 2)
        return fail_at_line(error, csv->path, line,
                            "which of its %zu cells are the name and the label is unclear; "
                            "head those two columns 'name' and 'label'",
                            filled);
    return IMGPRE_OK;
}

static void join_words(struct buffer *out, const struct csv *csv, size_t from, size_t to)
{
    buffer_truncate(out, 0);
    for (size_t column = from; column < to; column++) {
        if (column > from)
            buffer_add_char(out, ' ');
        buffer_add_text(out, csv_cell(csv, column));
    }
}

/* False if the row has too many cells. Its texts last until the next row. */
static bool take_row(struct sheet *sheet, struct label_line *row)
{
    const struct csv *csv = &sheet->csv;
    bool has_spaces = csv->separator == ' ' && sheet->columns == 2 && sheet->name_column == 0;
    size_t image = has_spaces && csv->count > 2 ? find_image_column(csv) : CSV_NO_COLUMN;

    *row = (struct label_line){ csv_cell(csv, sheet->name_column),
                                csv_cell(csv, sheet->label_column), csv->row.line };
    if (image == CSV_NO_COLUMN)
        return csv->count <= sheet->columns;

    /* In "my photo.jpg golden retriever", the extension shows where the name ends. */
    join_words(&sheet->name, csv, 0, image + 1);
    join_words(&sheet->label, csv, image + 1, csv->count);
    row->name = buffer_text(&sheet->name);
    row->label = buffer_text(&sheet->label);
    return true;
}

static bool is_word_among(const char *cell, const char *const *words)
{
    while (*words && !csv_is_word(cell, *words))
        words++;
    return *words != NULL;
}

enum row_kind { ROW_DATA, ROW_HEADING, ROW_UNCLEAR };

/* Compares a row that names no image file with those below, and comes back to it. */
static enum row_kind compare_with_later_rows(struct sheet *sheet, const char *label)
{
    struct csv *csv = &sheet->csv;
    struct csv_place place = csv->row;
    bool has_same = false, has_images = false, has_integers = false, has_words = false;
    struct label_line later;

    for (int row = 0; row < CSV_SAMPLE_ROWS && csv_next(csv); row++) {
        take_row(sheet, &later);
        has_same |= strcmp(later.label, label) == 0;
        has_images |= is_image_name(later.name);
        has_integers |= is_integer(later.label);
        has_words |= *later.label && !is_integer(later.label);
    }
    csv->next = place;
    if (has_same || (is_integer(label) && !has_words))
        return ROW_DATA;
    if (has_images || (has_integers && !has_words && !sheet->has_header))
        return ROW_HEADING;
    return sheet->has_header ? ROW_DATA : ROW_UNCLEAR;
}

/* Tells the first row of data from a title, or a header in unknown words. */
static enum row_kind judge_row(struct sheet *sheet)
{
    struct label_line row;
    bool fits = take_row(sheet, &row);
    char label[256];

    if (find_image_column(&sheet->csv) != CSV_NO_COLUMN)
        return ROW_DATA;
    if (!sheet->has_header && (!fits || !*row.name || !*row.label))
        return ROW_HEADING;
    if (!is_integer(row.label) &&
        (is_word_among(row.name, name_words) ||
         (!sheet->has_header && csv_is_word(row.label, "label labels class"))))
        return ROW_HEADING;

    snprintf(label, sizeof label, "%s", row.label);

    enum row_kind kind = compare_with_later_rows(sheet, label);

    csv_next(&sheet->csv);
    return kind;
}

/* Joined files repeat their header, and spreadsheets end in a sum. */
static bool is_furniture(const struct label_line *row)
{
    if (is_word_among(row->label, label_words))
        return is_word_among(row->name, name_words);
    return csv_is_word(row->name, "total sum") && (!*row->label || is_integer(row->label));
}

static enum imgpre_status read_rows(struct sheet *sheet, label_visitor *visit, void *context,
                                    struct imgpre_error *error)
{
    struct csv *csv = &sheet->csv;
    enum row_kind kind = ROW_HEADING;

    for (size_t count = 0; csv_next(csv); count++) {
        struct label_line row;

        kind = kind == ROW_HEADING && count < CSV_HEADING_ROWS ? judge_row(sheet) : ROW_DATA;
        if (kind == ROW_HEADING)
            continue;
        if (!take_row(sheet, &row))
            return fail_at_line(error, csv->path, csv->row.line,
                                "%zu cells where %zu are due; put a cell that holds '%c' in "
                                "double quotes",
                                csv->count, sheet->columns, csv->separator);
        TRY(buffer_status(&sheet->name, error));
        TRY(buffer_status(&sheet->label, error));
        row.could_be_header = kind == ROW_UNCLEAR;
        if (*row.name && (is_image_name(row.name) || !is_furniture(&row)))
            TRY(visit(context, &row, error));
    }
    return csv_status(csv, error);
}

static enum imgpre_status find_columns(struct sheet *sheet, struct imgpre_error *error)
{
    struct csv *csv = &sheet->csv;

    sheet->has_header = csv_find_header(csv, names_both_columns);
    if (sheet->has_header) {
        sheet->columns = csv->count;
        TRY(pick_column(csv, name_words, "name", &sheet->name_column, error));
        return pick_column(csv, label_words, "label", &sheet->label_column, error);
    }
    csv_rewind(csv, choose_separator(csv));
    TRY(guess_columns(sheet, error));
    csv_rewind(csv, csv->separator);
    return IMGPRE_OK;
}

enum imgpre_status label_file_read(const char *path, label_visitor *visit, void *context,
                                   struct imgpre_error *error)
{
    struct sheet sheet = { 0 };
    enum imgpre_status status = csv_open(&sheet.csv, path, TEXT_LIST_LIMIT, error);

    if (status == IMGPRE_OK)
        status = find_columns(&sheet, error);
    if (status == IMGPRE_OK)
        status = read_rows(&sheet, visit, context, error);
    csv_close(&sheet.csv);
    buffer_free(&sheet.name);
    buffer_free(&sheet.label);
    return status;
}
