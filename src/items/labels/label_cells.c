/* Label tables as CSV and its kin. No row that could be data is left out: it is marked in doubt. */
#include <string.h>

#include "io/text/text_file.h"
#include "items/labels/label_columns.h"
#include "items/names.h"

struct sheet {
    const struct label_reader *reader;
    struct csv *csv;

    size_t columns, name_column;
    struct buffer label_columns; /* of size_t */
    bool is_ragged;              /* the label goes on to the end of its row */
    size_t header_line;          /* 0 if there is none */
    size_t first_image_line;     /* of the first name with an image's extension, or 0 */

    bool has_data;
    struct buffer name, label, headings;
};

static size_t first_label_column(const struct sheet *sheet)
{
    return *(const size_t *)sheet->label_columns.data;
}

static size_t find_image_column(const struct csv *csv)
{
    for (size_t column = 0; column < csv->count; column++) {
        if (is_image_or_npy(csv_cell(csv, column)))
            return column;
    }
    return CSV_NO_COLUMN;
}

static bool has_column(const struct csv *csv, const char *const *words)
{
    while (*words && csv_find_word(csv, 0, *words) == CSV_NO_COLUMN)
        words++;
    return *words != NULL;
}

static bool names_both_columns(const struct csv *csv)
{
    return has_column(csv, name_column_words) && has_column(csv, label_column_words) &&
           find_image_column(csv) == CSV_NO_COLUMN;
}

/* The current row is the header. The names' column may be known already. */
static enum imgpre_status take_header(struct sheet *sheet, size_t name_column,
                                      struct imgpre_error *error)
{
    const struct csv *csv = sheet->csv;
    enum imgpre_status status = IMGPRE_OK;

    for (size_t column = 0; column < csv->count; column++)
        buffer_add(&sheet->headings, &(const char *){ csv_cell(csv, column) }, sizeof(char *));
    TRY(buffer_status(&sheet->headings, error));

    const struct headings headings = { sheet->headings.data, csv->count };

    sheet->header_line = csv->row.line;
    sheet->columns = csv->count;
    sheet->name_column = name_column;
    if (name_column == CSV_NO_COLUMN)
        status = find_name_column(headings, &sheet->name_column, error);
    if (status == IMGPRE_OK)
        status = find_label_columns(sheet->reader, headings, sheet->name_column,
                                    &sheet->label_columns, error);
    if (status != IMGPRE_OK)
        error_at_line(error, csv->path, csv->row.line);
    return status;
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

/* Makes the current row the first with an image's name, else the last of the sample. */
static bool find_model_row(struct csv *csv)
{
    struct csv_place model = { 0 };

    csv_rewind(csv, choose_separator(csv));
    for (int row = 0; row < CSV_SAMPLE_ROWS && csv_next(csv); row++) {
        if (csv_filled_count(csv) < 2)
            continue;
        if (find_image_column(csv) != CSV_NO_COLUMN)
            return true;
        model = csv->row;
    }
    if (model.at)
        csv->next = model;
    return model.at && csv_next(csv);
}

/* Makes the current row a header in other words: one as wide as the model, and above it. */
static bool find_other_header(struct csv *csv, size_t *name_column)
{
    struct csv_place model = csv->row, header = { 0 };
    size_t width = csv->count;

    *name_column = find_image_column(csv);
    csv_rewind(csv, csv->separator);
    for (int row = 0; row < CSV_HEADING_ROWS && csv_next(csv) && csv->row.at < model.at; row++) {
        if (csv->count < width)
            continue;
        if (has_column(csv, name_column_words)) {
            *name_column = CSV_NO_COLUMN;
            return true;
        }
        if (*name_column != CSV_NO_COLUMN)
            header = csv->row;
    }
    csv->next = header.at ? header : model;
    return csv_next(csv) && header.at;
}

/* Without a header, the current row shows the layout. */
static enum imgpre_status take_model(struct sheet *sheet, struct imgpre_error *error)
{
    const struct csv *csv = sheet->csv;
    size_t first = csv_filled_from(csv, 0);
    size_t image = find_image_column(csv);
    bool is_label_first = image == csv->count - 1;
    size_t label_column = is_label_first ? first : csv_filled_from(csv, first + 1);

    sheet->name_column = is_label_first ? image : first;
    sheet->columns = csv->count;
    sheet->is_ragged = sheet->reader->type != LABEL_CLASS && !is_label_first &&
                       (image == first || image == CSV_NO_COLUMN);
    if (csv->separator == ' ' && image != CSV_NO_COLUMN && !is_label_first) {
        label_column = 1;
        sheet->columns = 2;
    } else if (csv_filled_count(csv) > 2 && !sheet->is_ragged) {
        return fail_at_line(error, csv->path, csv->row.line,
                            "which of its %zu cells are the name and the label is unclear; "
                            "head those two columns 'name' and 'label'",
                            csv_filled_count(csv));
    }
    buffer_add(&sheet->label_columns, &label_column, sizeof label_column);
    return buffer_status(&sheet->label_columns, error);
}

static enum imgpre_status find_columns(struct sheet *sheet, struct imgpre_error *error)
{
    const struct label_reader *reader = sheet->reader;
    struct csv *csv = sheet->csv;
    size_t name_column = CSV_NO_COLUMN;

    if (csv_find_header(csv, names_both_columns))
        return take_header(sheet, name_column, error);

    bool has_model = find_model_row(csv);

    TRY(csv_status(csv, error));
    if (!has_model)
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: no row holds a name and a label, as in cat.jpg,cat", csv->path);

    /* "my photo.jpg golden retriever" is only two cells. */
    bool is_wide =
        csv_filled_count(csv) > 2 && (csv->separator != ' ' || reader->type != LABEL_CLASS);

    if ((is_wide || reader->chosen) && find_other_header(csv, &name_column))
        return take_header(sheet, name_column, error);
    if (reader->chosen)
        return fail(error, IMGPRE_ERR_DATA, "%s: --label-column needs a header, such as name,%.60s",
                    csv->path, reader->chosen);
    return take_model(sheet, error);
}

static const char *join_words(struct buffer *out, const struct csv *csv, size_t from, size_t to)
{
    buffer_truncate(out, 0);
    for (size_t column = from; column < to; column++)
        buffer_printf(out, "%s%s", column > from ? " " : "", csv_cell(csv, column));
    return buffer_text(out);
}

static const char *gather_label(struct sheet *sheet)
{
    const struct csv *csv = sheet->csv;
    const size_t *columns = sheet->label_columns.data;
    size_t count = sheet->label_columns.size / sizeof *columns;

    if (sheet->is_ragged && csv->count > columns[0])
        count = csv->count - columns[0];
    if (count == 1)
        return csv_cell(csv, columns[0]);
    buffer_truncate(&sheet->label, 0);
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&sheet->label,
                        csv_cell(csv, sheet->is_ragged ? columns[0] + i : columns[i]));
        buffer_add_char(&sheet->label, LABEL_PART_END);
    }
    return buffer_text(&sheet->label);
}

/* False if the row has too many cells. Its texts last until the next row. */
static bool take_row(struct sheet *sheet, struct label_line *row)
{
    const struct csv *csv = sheet->csv;
    bool has_spaces = csv->separator == ' ' && sheet->columns == 2 && sheet->name_column == 0;
    size_t image = has_spaces && csv->count > 2 ? find_image_column(csv) : CSV_NO_COLUMN;

    *row = (struct label_line){ csv_cell(csv, sheet->name_column), gather_label(sheet),
                                csv->row.line };
    if (image == CSV_NO_COLUMN)
        return csv->count <= sheet->columns || sheet->is_ragged;

    /* In "my photo.jpg golden retriever", the extension shows where the name ends. */
    row->name = join_words(&sheet->name, csv, 0, image + 1);
    row->label = join_words(&sheet->label, csv, image + 1, csv->count);
    return true;
}

static size_t find_first_image_line(struct sheet *sheet)
{
    struct csv *csv = sheet->csv;

    csv_rewind(csv, csv->separator);
    for (int i = 0; i < CSV_HEADING_ROWS && csv_next(csv); i++) {
        struct label_line row;

        take_row(sheet, &row);
        if (is_image_or_npy(row.name) && *row.label)
            return row.line;
    }
    return 0;
}

/* Joined files repeat their header. */
static bool is_header(const struct sheet *sheet, const struct label_line *row)
{
    if (row->line == sheet->header_line)
        return true;
    if (is_image_or_npy(row->name) || !is_column_word(row->name, name_column_words))
        return false;

    const char *cell = csv_cell(sheet->csv, first_label_column(sheet));
    size_t number;

    return is_column_word(cell, label_column_words) ||
           name_set_find(sheet->reader->columns, cell, strlen(cell), &number);
}

static enum row_doubt judge_row(const struct sheet *sheet, const struct label_line *row, bool fits)
{
    if (is_image_or_npy(row->name))
        return ROW_SURE;
    if (row->line < sheet->header_line || row->line < sheet->first_image_line ||
        csv_is_word(row->name, "total sum"))
        return ROW_HEADING;
    if (sheet->has_data)
        return sheet->first_image_line ? ROW_UNCLEAR : ROW_SURE;
    if (is_column_word(row->name, name_column_words) || strchr("([", *row->name))
        return ROW_HEADING;
    if (sheet->header_line)
        return ROW_SURE;
    if (!fits || !*row->label || csv_is_word(row->label, "label labels class"))
        return ROW_HEADING;
    return ROW_UNCLEAR;
}

static enum imgpre_status read_row(struct sheet *sheet, struct imgpre_error *error)
{
    const struct csv *csv = sheet->csv;
    struct label_line row;
    bool fits = take_row(sheet, &row);

    TRY(buffer_status(&sheet->name, error));
    TRY(buffer_status(&sheet->label, error));
    if (!*row.name || is_header(sheet, &row))
        return IMGPRE_OK;
    row.doubt = judge_row(sheet, &row, fits);
    sheet->has_data |= row.doubt != ROW_HEADING;
    if (fits)
        return sheet->reader->visit(sheet->reader->context, &row, error);
    if (row.doubt == ROW_HEADING)
        return IMGPRE_OK;
    return fail_at_line(error, csv->path, row.line,
                        "%zu cells where %zu are due; put a cell that holds '%c' in double quotes",
                        csv->count, sheet->columns, csv->separator);
}

static enum imgpre_status read_sheet(struct sheet *sheet, struct imgpre_error *error)
{
    struct csv *csv = sheet->csv;

    TRY(find_columns(sheet, error));
    if (sheet->reader->type == LABEL_MULTI && sheet->reader->columns->count == 1)
        sheet->is_ragged = first_label_column(sheet) == sheet->columns - 1;
    sheet->first_image_line = find_first_image_line(sheet);
    csv_rewind(csv, csv->separator);
    while (csv_next(csv))
        TRY(read_row(sheet, error));
    return csv_status(csv, error);
}

enum imgpre_status label_cells_read(const struct label_reader *reader, struct csv *csv,
                                    struct imgpre_error *error)
{
    struct sheet sheet = { .reader = reader, .csv = csv };
    enum imgpre_status status = read_sheet(&sheet, error);

    buffer_free(&sheet.label_columns);
    buffer_free(&sheet.name);
    buffer_free(&sheet.label);
    buffer_free(&sheet.headings);
    return status;
}
