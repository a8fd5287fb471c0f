#include "items/labels/class_list.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "base/size.h"
#include "io/text/csv.h"
#include "io/text/text_file.h"
#include "io/text/text_tables.h"

enum { MOST_HEADING_ROWS = 6 };

#define REPEATED SIZE_MAX

static const char name_words[] = "class classes classname classnames label labels labelname "
                                 "category categories categoryname name names";
static const char id_words[] = "id index idx classid classindex labelid categoryid";

static size_t entry_count(const struct class_list *list)
{
    return list->entries.size / sizeof(const char *);
}

static const char *entry_at(const struct class_list *list, size_t place)
{
    const char *const *entries = list->entries.data;

    return entries[place];
}

enum imgpre_status class_list_add(struct class_list *list, const char *name,
                                  struct imgpre_error *error)
{
    size_t place = entry_count(list);
    size_t known = list->names.count;
    size_t number;

    TRY(name_set_add(&list->names, name, strlen(name), &number, error));
    if (number == known)
        buffer_add(&list->places, &place, sizeof place);
    else
        ((size_t *)list->places.data)[number] = REPEATED;
    name = name_set_at(&list->names, number);
    buffer_add(&list->entries, &name, sizeof name);
    TRY(buffer_status(&list->places, error));
    return buffer_status(&list->entries, error);
}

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
                        entry_count(list));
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

/* A pipe has no extension. "[UNK]" is a class, and so is a lone bracket. */
static bool is_json(const char *text)
{
    const char *opening = text + strspn(text, " \t\n");

    if (*opening != '{' && *opening != '[')
        return false;

    char next = opening[1 + strspn(opening + 1, " \t\n")];

    return next == '"' || next == '{';
}

/* With a comma, "name, given" could be a class; beside an id column it is a header. */
static bool is_table_header(const struct csv *csv)
{
    return csv_find_word(csv, 0, name_words) != CSV_NO_COLUMN &&
           (csv_find_word(csv, 0, id_words) != CSV_NO_COLUMN ||
            (csv->separator != ' ' && csv->row.at == csv->first.at) || csv->separator == '\t');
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
        uint64_t id;

        if (csv->count > columns)
            return fail_at_line(error, csv->path, csv->row.line,
                                "%zu cells under a header of %zu; put a name that holds '%c' in "
                                "double quotes",
                                csv->count, columns, csv->separator);
        if (*csv_cell(csv, name_column) == '\0')
            return fail_at_line(error, csv->path, csv->row.line, "the row has no class name");
        if (number_parse_unsigned(csv_cell(csv, id_column), &id) && id != entry_count(list))
            return fail_at_line(error, csv->path, csv->row.line,
                                "the id is %s where %zu is due; ids count from 0, in order",
                                csv_cell(csv, id_column), entry_count(list));
        TRY(class_list_add(list, csv_cell(csv, name_column), error));
    }
    return csv_status(csv, error);
}

/* A heading ends with a header word, or is phrases that a blank line sets apart from a block. */
static size_t count_heading_rows(struct csv *csv)
{
    size_t title_rows = 0;
    size_t previous_line = 0;

    csv_rewind(csv, CSV_ONE_COLUMN);
    for (size_t row = 0; row < MOST_HEADING_ROWS && csv_next(csv); row++) {
        const char *cell = csv_cell(csv, 0);

        if (csv_is_word(cell, name_words))
            return row + 1;
        if (row == 1 && csv->row.line > previous_line + 1)
            title_rows = 1;
        if (!strchr(cell, ' '))
            break;
        previous_line = csv->row.line;
    }

    size_t last_line = csv->row.line;

    return !csv_next(csv) || csv->row.line == last_line + 1 ? title_rows : 0;
}

static enum imgpre_status read_lines(struct class_list *list, struct csv *csv,
                                     struct imgpre_error *error)
{
    size_t heading = count_heading_rows(csv);

    csv_rewind(csv, CSV_ONE_COLUMN);
    while (csv_next(csv))
        TRY(class_list_add(list, csv_cell(csv, 0), error));
    list->heading = min_size(heading, entry_count(list));
    return csv_status(csv, error);
}

static enum imgpre_status read_any(struct class_list *list, struct csv *csv,
                                   struct imgpre_error *error)
{
    TRY(text_file_read(list->path, TEXT_SMALL_LIMIT, &csv->text, error));
    if (path_ends_with(list->path, ".json") || is_json(buffer_text(&csv->text)))
        return read_json(list, &csv->text, error);
    TRY(csv_begin(csv, list->path, error));
    if (csv_find_header(csv, is_table_header))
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

void class_list_confirm_heading(struct class_list *list, const struct name_set *used)
{
    for (size_t place = 0; place < list->heading; place++) {
        const char *name = entry_at(list, place);
        size_t number;

        if (name_set_find(used, name, strlen(name), &number))
            list->heading = 0;
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

enum imgpre_status class_list_sort(struct class_list *list, const struct name_set *used,
                                   struct imgpre_error *error)
{
    const char **sorted = calloc(used->count + 1, sizeof *sorted);
    enum imgpre_status status = IMGPRE_OK;

    if (!sorted)
        return fail_memory(error);
    for (size_t i = 0; i < used->count; i++)
        sorted[i] = name_set_at(used, i);
    qsort(sorted, used->count, sizeof *sorted, compare_names);
    for (size_t i = 0; i < used->count && status == IMGPRE_OK; i++)
        status = class_list_add(list, sorted[i], error);
    free(sorted);
    return status;
}

size_t class_list_count(const struct class_list *list)
{
    return entry_count(list) - list->heading;
}

const char *class_list_name(const struct class_list *list, size_t id)
{
    return entry_at(list, list->heading + id);
}

/* JSON cannot hold bytes that are not UTF-8, so an earlier tensor's list spells them \xNN. */
static bool find_as_in_json(const struct class_list *list, const char *name, size_t length,
                            size_t *number)
{
    struct buffer spelled = { 0 };

    for (const char *at = name; at < name + length;) {
        uint32_t code_point;
        size_t size = utf8_decode(at, &code_point);

        if (size > 0)
            buffer_add(&spelled, at, size);
        else
            buffer_printf(&spelled, "\\x%02x", (uint8_t)*at);
        at += max_size(size, 1);
    }

    bool is_found =
        !spelled.failed && name_set_find(&list->names, buffer_text(&spelled), spelled.size, number);

    buffer_free(&spelled);
    return is_found;
}

enum imgpre_status class_list_find(const struct class_list *list, const char *name, size_t length,
                                   int64_t *id, struct imgpre_error *error)
{
    const char *where = list->path ? list->path : "the list of classes";
    const size_t *places = list->places.data;
    int shown = (int)min_size(length, 200);
    size_t number;
    bool is_found = name_set_find(&list->names, name, length, &number) ||
                    find_as_in_json(list, name, length, &number);

    if (!is_found || places[number] < list->heading)
        return fail(error, IMGPRE_ERR_DATA, "its class '%.*s' is not in %s", shown, name, where);
    if (places[number] == REPEATED)
        return fail(error, IMGPRE_ERR_DATA, "its class '%.*s' stands more than once in %s", shown,
                    name, where);
    *id = (int64_t)(places[number] - list->heading);
    return IMGPRE_OK;
}

void class_list_free(struct class_list *list)
{
    name_set_free(&list->names);
    buffer_free(&list->entries);
    buffer_free(&list->places);
}
