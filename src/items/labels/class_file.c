/* The file that --classes names. */
#include <cJSON.h>
#include <string.h>

#include "base/path.h"
#include "io/text/csv.h"
#include "io/text/json_file.h"
#include "io/text/text_file.h"
#include "items/labels/class_list.h"
#include "items/labels/label_text.h"

enum { MOST_HEADING_ROWS = 6 };

/* Headers that some data sets have as classes. */
static const char plain_words[] = "class label category name";
static const char name_words[] = "class classes classname classnames label labels labelname "
                                 "category categories categoryname name names";
static const char id_words[] = "id index idx classid classindex labelid categoryid";

static enum imgpre_status add_json_names(struct class_list *list, const cJSON *root,
                                         struct imgpre_error *error)
{
    const cJSON *names = cJSON_IsArray(root) ? root : cJSON_GetObjectItem(root, "classes");

    if (!cJSON_IsArray(names))
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: it has no \"classes\" array, as the .json of a tensor with labels has",
                    list->path);
    for (const cJSON *name = names->child; name; name = name->next) {
        if (!cJSON_IsString(name))
            return fail(error, IMGPRE_ERR_DATA, "%s: class %zu is not a string", list->path,
                        class_list_count(list));
        TRY(class_list_add(list, name->valuestring, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_json(struct class_list *list, const struct buffer *text,
                                    struct imgpre_error *error)
{
    cJSON *root;

    TRY(json_parse(list->path, buffer_text(text), &root, error));

    enum imgpre_status status = add_json_names(list, root, error);

    cJSON_Delete(root);
    return status;
}

/* With a comma, "name, given" could be a class; beside an id column it is a header. */
static bool is_table_header(const struct csv *csv)
{
    return csv_find_word(csv, 0, name_words) != CSV_NO_COLUMN &&
           (csv_find_word(csv, 0, id_words) != CSV_NO_COLUMN ||
            (csv->separator != ' ' && csv->row.at == csv->first.at) || csv->separator == '\t');
}

/* "class id" and "name, given" can stand in a plain list too. Comes back to the header. */
static bool has_rows_below(struct csv *csv)
{
    struct csv_place header = csv->row;
    size_t id_column = csv_find_word(csv, 0, id_words);
    bool has_rows = csv_next(csv);
    int64_t id;

    if (has_rows && csv->separator == ' ')
        has_rows = label_as_integer(csv_cell(csv, id_column), &id);
    else if (has_rows)
        has_rows = memchr(csv->row.at, csv->separator, (size_t)(csv->next.at - csv->row.at));
    csv->next = header;
    return !csv_next(csv) || has_rows;
}

static enum imgpre_status read_table(struct class_list *list, struct csv *csv,
                                     struct imgpre_error *error)
{
    size_t name_column = csv_find_word(csv, 0, name_words);
    size_t id_column = csv_find_word(csv, 0, id_words);
    size_t other_column = csv_find_word(csv, name_column + 1, name_words);
    size_t columns = csv->count;

    if (other_column != CSV_NO_COLUMN)
        return fail_at_line(error, csv->path, csv->row.line,
                            "both '%s' and '%s' could hold the class names; keep one",
                            csv_cell(csv, name_column), csv_cell(csv, other_column));
    while (csv_next(csv)) {
        int64_t id;

        if (csv->count > columns)
            return fail_at_line(error, csv->path, csv->row.line,
                                "%zu cells under a header of %zu; put a name that holds '%c' in "
                                "double quotes",
                                csv->count, columns, csv->separator);
        if (*csv_cell(csv, name_column) == '\0')
            return fail_at_line(error, csv->path, csv->row.line, "the row has no class name");
        if (label_as_integer(csv_cell(csv, id_column), &id) &&
            (uint64_t)id != class_list_count(list))
            return fail_at_line(error, csv->path, csv->row.line,
                                "the id is %s where %zu is due; ids count from 0, in order",
                                csv_cell(csv, id_column), class_list_count(list));
        TRY(class_list_add(list, csv_cell(csv, name_column), error));
    }
    return csv_status(csv, error);
}

struct heading {
    size_t rows, line;
    enum heading_kind kind;
};

/* A heading ends with a header's word, or is a phrase that a blank line sets apart from a block. */
static struct heading find_heading(struct csv *csv)
{
    struct heading title = { 0 };
    size_t previous_line = 0;

    csv_rewind(csv, CSV_ONE_COLUMN);
    for (size_t row = 0; row < MOST_HEADING_ROWS && csv_next(csv); row++) {
        const char *cell = csv_cell(csv, 0);
        bool is_apart = row == 0 || csv->row.line > previous_line + 1;

        if (csv_is_word(cell, plain_words))
            return (struct heading){ row + 1, csv->row.line,
                                     is_apart ? HEADING_LIKELY : HEADING_UNCLEAR };
        if (csv_is_word(cell, name_words))
            return (struct heading){ row + 1, csv->row.line,
                                     is_apart ? HEADING_SURE : HEADING_LIKELY };
        if (row == 1 && is_apart)
            title = (struct heading){ 1, previous_line, HEADING_UNCLEAR };
        if (!strchr(cell, ' '))
            break;
        previous_line = csv->row.line;
    }

    size_t last_line = csv->row.line;
    bool is_block = !csv_next(csv) || csv->row.line == last_line + 1;

    return is_block ? title : (struct heading){ 0 };
}

static enum imgpre_status read_lines(struct class_list *list, struct csv *csv,
                                     struct imgpre_error *error)
{
    struct heading heading = find_heading(csv);

    csv_rewind(csv, CSV_ONE_COLUMN);
    while (csv_next(csv))
        TRY(class_list_add(list, csv_cell(csv, 0), error));
    TRY(csv_status(csv, error));

    /* With nothing below it, it heads nothing. */
    if (heading.rows < class_list_count(list) || heading.kind == HEADING_SURE) {
        list->heading = heading.rows;
        list->heading_line = heading.line;
        list->heading_kind = heading.kind;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_any(struct class_list *list, struct csv *csv,
                                   struct imgpre_error *error)
{
    TRY(text_file_read(list->path, TEXT_SMALL_LIMIT, &csv->text, error));
    if (path_ends_with(list->path, ".json") || looks_like_json(buffer_text(&csv->text)))
        return read_json(list, &csv->text, error);
    TRY(csv_begin(csv, list->path, error));
    if (csv_find_header(csv, is_table_header) && has_rows_below(csv))
        return read_table(list, csv, error);
    return read_lines(list, csv, error);
}

enum imgpre_status class_list_read(struct class_list *list, const char *path,
                                   struct imgpre_error *error)
{
    struct csv csv = { 0 };

    list->path = path;

    enum imgpre_status status = read_any(list, &csv, error);

    csv_close(&csv);
    if (status == IMGPRE_OK && class_list_count(list) == 0)
        return fail(error, IMGPRE_ERR_DATA, "%s: it lists no classes", path);
    return status;
}
