/* Reading a mask map, from a table or a JSON object. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "io/text/csv.h"
#include "io/text/json_file.h"
#include "io/text/text_file.h"
#include "items/companions/mask_map.h"

enum { COLOR_PARTS = 3, MOST_ROWS = 1 << 20 };

enum key_kind { KEY_ID, KEY_COLOR, KEY_REST };

/* What a row maps from. */
struct key {
    enum key_kind kind;
    uint32_t value;
};

struct columns {
    size_t from[COLOR_PARTS]; /* only the first, unless a colour takes three */
    size_t to;
    bool has_three;
    bool has_header;
};

static const char from_words[] = "from old oldid source sourceid value pixelvalue";
static const char color_words[] = "color colour colorrgb colourrgb rgb hex";
static const char to_words[] = "to new newid target targetid trainid";
static const char id_words[] = "id index label labelid class classid";
static const char *const part_words[COLOR_PARTS] = { "r red", "g green", "b blue" };

/* Spreadsheets write 7 as "7.0", but "1.000" may be a thousand. */
static bool parse_whole(const char *text, uint32_t largest, uint32_t *value)
{
    const char *point = strchr(text, '.');
    double number;

    if (!number_parse(text, &number) || number < 0 || number > largest ||
        (point && strlen(point) == strlen(".000")))
        return false;
    *value = (uint32_t)number;
    return *value == number;
}

static bool parse_hex_color(const char *text, uint32_t *color)
{
    if (text[0] != '#' || strlen(text + 1) != 6 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return false;
    *color = (uint32_t)strtoul(text + 1, NULL, 16);
    return true;
}

/* "128 64 0", "128,64,0" or "(128, 64, 0)". */
static bool parse_decimal_color(const char *text, uint32_t *color)
{
    *color = 0;
    text += strspn(text, "([");
    for (int i = 0; i < COLOR_PARTS; i++) {
        uint64_t part;

        text += strspn(text, i ? ",; " : " ");
        if (!number_scan_unsigned(&text, &part) || part > UINT8_MAX)
            return false;
        *color = *color << 8 | (uint32_t)part;
    }
    return text[strspn(text, " )]")] == '\0';
}

static enum imgpre_status parse_key(const char *text, struct key *key, struct imgpre_error *error)
{
    *key = (struct key){ KEY_REST };
    if (parse_whole(text, LARGEST_MASK_LABEL, &key->value))
        key->kind = KEY_ID;
    else if (parse_hex_color(text, &key->value) || parse_decimal_color(text, &key->value))
        key->kind = KEY_COLOR;
    else if (strcmp(text, "*") != 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "'%.60s' is no id from 0 to %d, no colour such as #804000, and no *", text,
                    LARGEST_MASK_LABEL);
    return IMGPRE_OK;
}

static enum imgpre_status add_entry(struct mask_map *map, struct key key, const char *label_text,
                                    struct imgpre_error *error)
{
    uint32_t label;

    if (!parse_whole(label_text, LARGEST_MASK_LABEL, &label))
        return fail(error, IMGPRE_ERR_DATA, "the label '%.60s' is no whole number from 0 to %d",
                    label_text, LARGEST_MASK_LABEL);
    map->largest = (uint16_t)max_size(map->largest, label);
    if (key.kind == KEY_REST) {
        if (map->has_rest && map->rest != label)
            return fail(error, IMGPRE_ERR_DATA, "* has two labels");
        map->has_rest = true;
        map->rest = (uint16_t)label;
        return IMGPRE_OK;
    }

    const struct mask_map_entry entry = { key.value, (uint16_t)label };

    if (map->entries.size && map->has_colors != (key.kind == KEY_COLOR))
        return fail(error, IMGPRE_ERR_DATA, "a map takes ids or colours, but not both");
    if (map->entries.size == MOST_ROWS * sizeof entry)
        return fail(error, IMGPRE_ERR_LIMIT, "a map has at most %d rows", MOST_ROWS);
    map->has_colors = key.kind == KEY_COLOR;
    buffer_add(&map->entries, &entry, sizeof entry);
    return buffer_status(&map->entries, error);
}

static enum imgpre_status add_json_members(struct mask_map *map, const cJSON *root,
                                           struct imgpre_error *error)
{
    for (const cJSON *member = root->child; member; member = member->next) {
        struct number_text number = number_format(cJSON_IsNumber(member) ? member->valuedouble : 0);
        struct key key;

        TRY(parse_key(member->string, &key, error));
        if (!cJSON_IsNumber(member) && !cJSON_IsString(member))
            return fail(error, IMGPRE_ERR_DATA, "the label of '%.60s' is no number",
                        member->string);
        TRY(add_entry(map, key, cJSON_IsString(member) ? member->valuestring : number.text, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_json(struct mask_map *map, const char *path, const char *text,
                                    struct imgpre_error *error)
{
    cJSON *root;

    TRY(json_parse(path, text, &root, error));

    enum imgpre_status status = add_json_members(map, root, error);

    if (status != IMGPRE_OK)
        error_prefix(error, "%s", path);
    cJSON_Delete(root);
    return status;
}

/* "id" is what is mapped from in "id,trainId", and what is mapped to in "r,g,b,id". */
static struct columns columns_of_header(const struct csv *csv)
{
    struct columns columns = { .to = csv_find_word(csv, 0, to_words), .has_header = true };
    size_t id = csv_find_word(csv, 0, id_words);

    columns.has_three = true;
    for (int i = 0; i < COLOR_PARTS; i++) {
        columns.from[i] = csv_find_word(csv, 0, part_words[i]);
        columns.has_three &= columns.from[i] != CSV_NO_COLUMN;
    }
    if (!columns.has_three)
        columns.from[0] = csv_find_word(csv, 0, color_words);
    if (columns.from[0] == CSV_NO_COLUMN)
        columns.from[0] = csv_find_word(csv, 0, from_words);

    if (columns.from[0] == CSV_NO_COLUMN)
        columns.from[0] = id;
    else if (columns.to == CSV_NO_COLUMN)
        columns.to = id;
    return columns;
}

static bool is_header(const struct csv *csv)
{
    struct columns columns = columns_of_header(csv);

    return columns.from[0] != CSV_NO_COLUMN && columns.to != CSV_NO_COLUMN;
}

/* Cityscapes' table has an id, a colour and a trainId. */
static enum imgpre_status check_header(const struct csv *csv, struct columns columns,
                                       struct imgpre_error *error)
{
    const char *const rivals[] = { from_words, color_words, to_words, "id labelid classid" };

    for (size_t column = 0; column < csv->count; column++) {
        for (size_t i = 0; i < COUNT_OF(rivals); i++) {
            if (column != columns.from[0] && column != columns.to &&
                csv_is_word(csv_cell(csv, column), rivals[i]))
                return fail_at_line(error, csv->path, csv->row.line,
                                    "beside '%s' and '%s', '%s' could be meant too; keep two",
                                    csv_cell(csv, columns.from[0]), csv_cell(csv, columns.to),
                                    csv_cell(csv, column));
        }
    }
    return IMGPRE_OK;
}

static bool is_value(const char *cell)
{
    struct key key;
    double number;

    return parse_key(cell, &key, NULL) == IMGPRE_OK || number_parse(cell, &number);
}

/* Gives the first of the columns that hold values, and returns how many there are. */
static size_t find_values(const struct csv *csv, size_t found[COLOR_PARTS + 1])
{
    size_t count = 0;

    for (size_t column = 0; column < csv->count; column++) {
        if (!is_value(csv_cell(csv, column)))
            continue;
        if (count <= COLOR_PARTS)
            found[count] = column;
        count++;
    }
    return count;
}

/* Without a header a row is FROM TO or R G B TO, among any names. */
static enum imgpre_status columns_of_row(const struct csv *csv, struct columns *columns,
                                         struct imgpre_error *error)
{
    size_t found[COLOR_PARTS + 1] = { 0 };
    size_t values = find_values(csv, found);

    if (values != 2 && values != COLOR_PARTS + 1)
        return fail(error, IMGPRE_ERR_DATA,
                    "a row is FROM,TO or R,G,B,TO, but this one has %zu such value%s", values,
                    values == 1 ? "" : "s");
    *columns = (struct columns){ .from = { found[0], found[1], found[2] },
                                 .to = found[values - 1],
                                 .has_three = values > 2 };
    return IMGPRE_OK;
}

static enum imgpre_status key_of_row(const struct csv *csv, struct columns columns, struct key *key,
                                     struct imgpre_error *error)
{
    const char *first = csv_cell(csv, columns.from[0]);

    if (!columns.has_three || strcmp(first, "*") == 0)
        return parse_key(first, key, error);

    *key = (struct key){ KEY_COLOR };
    for (int i = 0; i < COLOR_PARTS; i++) {
        const char *cell = csv_cell(csv, columns.from[i]);
        uint32_t part;

        if (!parse_whole(cell, UINT8_MAX, &part))
            return fail(error, IMGPRE_ERR_DATA, "'%.60s' is no part of a colour, from 0 to 255",
                        cell);
        key->value = key->value << 8 | part;
    }
    return IMGPRE_OK;
}

static enum imgpre_status add_row(struct mask_map *map, const struct csv *csv,
                                  struct columns columns, struct imgpre_error *error)
{
    struct key key;

    if (!columns.has_header)
        TRY(columns_of_row(csv, &columns, error));
    TRY(key_of_row(csv, columns, &key, error));
    return add_entry(map, key, csv_cell(csv, columns.to), error);
}

/* Any value makes it one, so that a damaged first row is not taken for a title. */
static bool is_map_row(const struct csv *csv)
{
    size_t found[COLOR_PARTS + 1];
    size_t values = find_values(csv, found);

    /* A title may have a year among its words. */
    if (csv->separator == ' ')
        return values > 1 || (values == 1 && csv->count == 2);
    return values > 0 && csv->count > 1;
}

/* Leaves `csv` before the first row that is more than a title, with a separator that splits it. */
static void find_first_row(struct csv *csv)
{
    struct csv_place first = { .line = SIZE_MAX };
    char chosen = ',';

    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        csv_rewind(csv, *separator);
        for (int row = 0; row < CSV_HEADING_ROWS && csv_next(csv); row++) {
            if (is_map_row(csv) && csv->row.line < first.line) {
                first = csv->row;
                chosen = *separator;
            }
        }
    }
    csv_rewind(csv, chosen);
    if (first.at)
        csv->next = first;
}

static enum imgpre_status read_table(struct mask_map *map, struct csv *csv,
                                     struct imgpre_error *error)
{
    struct columns columns = { 0 };

    if (csv_find_header(csv, is_header)) {
        columns = columns_of_header(csv);
        TRY(check_header(csv, columns, error));
    } else {
        find_first_row(csv);
    }
    while (csv_next(csv)) {
        enum imgpre_status status = add_row(map, csv, columns, error);

        if (status != IMGPRE_OK) {
            error_at_line(error, csv->path, csv->row.line);
            return status;
        }
    }
    return csv_status(csv, error);
}

static enum imgpre_status read_any(struct mask_map *map, const char *path, struct csv *csv,
                                   struct imgpre_error *error)
{
    TRY(text_file_read(path, TEXT_SMALL_LIMIT, &csv->text, error));

    const char *text = buffer_text(&csv->text);

    if (text[strspn(text, " \t\n")] == '{')
        return read_json(map, path, text, error);
    TRY(csv_begin(csv, path, error));
    return read_table(map, csv, error);
}

static enum imgpre_status sort_entries(struct mask_map *map, const char *path,
                                       struct imgpre_error *error)
{
    struct mask_map_entry *entries = map->entries.data;
    size_t count = map->entries.size / sizeof *entries;

    if (count == 0)
        return fail(error, IMGPRE_ERR_DATA, "%s: it maps no id and no colour", path);
    qsort(entries, count, sizeof *entries, compare_mask_map_entries);
    for (size_t i = 1; i < count; i++) {
        unsigned from = entries[i].from;

        if (from == entries[i - 1].from && entries[i].to != entries[i - 1].to)
            return map->has_colors
                       ? fail(error, IMGPRE_ERR_DATA, "%s: #%06x has two labels", path, from)
                       : fail(error, IMGPRE_ERR_DATA, "%s: %u has two labels", path, from);
    }
    return IMGPRE_OK;
}

enum imgpre_status mask_map_read(struct mask_map *map, const char *path, struct imgpre_error *error)
{
    struct csv csv = { 0 };
    enum imgpre_status status = read_any(map, path, &csv, error);

    csv_close(&csv);
    return status == IMGPRE_OK ? sort_entries(map, path, error) : status;
}
