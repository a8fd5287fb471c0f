/*
 * Label tables as JSON: records, one a line or in an array, or one object from names to labels.
 * Only one record at a time is held as a tree.
 */
#include <cJSON.h>
#include <string.h>

#include "base/number.h"
#include "io/text/json_file.h"
#include "io/text/text_file.h"
#include "items/labels/label_columns.h"

#define SPACES " \t\r\n"
#define FORMS "records such as {\"file_name\": \"a.jpg\", \"label\": 3}"

struct parser {
    const struct label_reader *reader;
    struct json_walk walk;
    const char *counted; /* `line` is that of this place */
    size_t line;

    struct buffer name_key; /* the first record decides it, and reader->columns */
    struct buffer name, label, headings, columns;
};

/* Moves to the next character that counts, and gives it. */
static char peek(struct parser *parser)
{
    parser->walk.at += strspn(parser->walk.at, SPACES);
    parser->line += text_line_at(parser->counted, parser->walk.at) - 1;
    parser->counted = parser->walk.at;
    return *parser->walk.at;
}

static bool take(struct parser *parser, char wanted)
{
    bool is_there = peek(parser) == wanted;

    parser->walk.at += is_there;
    return is_there;
}

static enum imgpre_status expect(struct parser *parser, char wanted, struct imgpre_error *error)
{
    if (take(parser, wanted))
        return IMGPRE_OK;
    if (*parser->walk.at == '\0')
        return fail_at_line(error, parser->walk.path, parser->line, "the JSON is cut short");
    return fail_at_line(error, parser->walk.path, parser->line, "not valid JSON: '%c' is due",
                        wanted);
}

static void add_trimmed(struct buffer *out, const char *text)
{
    const char *start = text + strspn(text, SPACES);
    size_t length = strlen(start);

    while (length > 0 && strchr(SPACES, start[length - 1]))
        length--;
    buffer_add(out, start, length);
}

/* As a cell would spell it. False for an array or an object. */
static bool add_scalar(struct buffer *out, const cJSON *value)
{
    if (cJSON_IsString(value))
        add_trimmed(out, value->valuestring);
    else if (cJSON_IsNumber(value))
        buffer_add_text(out, number_format(value->valuedouble).text);
    else if (cJSON_IsBool(value))
        buffer_add_text(out, cJSON_IsTrue(value) ? "true" : "false");
    else if (!value || cJSON_IsNull(value))
        buffer_add_text(out, "n/a");
    else
        return false;
    return true;
}

static enum imgpre_status add_label(struct parser *parser, const char *key, const cJSON *value,
                                    struct imgpre_error *error)
{
    struct buffer *label = &parser->label;
    bool takes_list = parser->reader->type != LABEL_CLASS;
    bool is_flat = true;

    if (cJSON_IsArray(value)) {
        for (const cJSON *part = value->child; part; part = part->next) {
            is_flat &= add_scalar(label, part);
            buffer_add_char(label, LABEL_PART_END);
        }
    } else {
        is_flat = add_scalar(label, value);
        if (parser->reader->columns->count > 1)
            buffer_add_char(label, LABEL_PART_END);
    }
    if (!is_flat)
        return fail(error, IMGPRE_ERR_DATA,
                    "\"%.60s\" is nested too deep for a label; give " FORMS
                    ", and boxes as --annotations",
                    key);
    if (cJSON_IsArray(value) && !takes_list)
        return fail(error, IMGPRE_ERR_DATA, "\"%.60s\" is a list; give --label-type multi or float",
                    key);
    return IMGPRE_OK;
}

static enum imgpre_status list_keys(struct parser *parser, const cJSON *record,
                                    struct headings *keys, struct imgpre_error *error)
{
    buffer_truncate(&parser->headings, 0);
    for (const cJSON *member = record->child; member; member = member->next)
        buffer_add(&parser->headings, &member->string, sizeof member->string);
    *keys = (struct headings){ parser->headings.data, parser->headings.size / sizeof(char *) };
    return buffer_status(&parser->headings, error);
}

static enum imgpre_status choose_keys(struct parser *parser, const cJSON *record,
                                      struct imgpre_error *error)
{
    struct headings keys;
    size_t name_column;

    TRY(list_keys(parser, record, &keys, error));
    TRY(find_name_column(keys, &name_column, error));
    buffer_add_text(&parser->name_key, keys.names[name_column]);
    TRY(buffer_status(&parser->name_key, error));
    return find_label_columns(parser->reader, keys, name_column, &parser->columns, error);
}

/* This and take_pair fill parser->name and parser->label. */
static enum imgpre_status take_record(struct parser *parser, const cJSON *record,
                                      struct imgpre_error *error)
{
    const struct name_set *keys = parser->reader->columns;

    if (!cJSON_IsObject(record))
        return fail(error, IMGPRE_ERR_DATA, "this is no record; give " FORMS);
    if (keys->count == 0)
        TRY(choose_keys(parser, record, error));

    const char *name_key = buffer_text(&parser->name_key);
    const cJSON *name = cJSON_GetObjectItem(record, name_key);

    if (!cJSON_IsString(name) && !cJSON_IsNumber(name))
        return fail(error, IMGPRE_ERR_DATA, "the record has no name under \"%.60s\"", name_key);
    if (cJSON_IsString(name))
        buffer_add_text(&parser->name, name->valuestring);
    else
        add_scalar(&parser->name, name);
    for (size_t i = 0; i < keys->count; i++) {
        const char *key = name_set_at(keys, i);

        TRY(add_label(parser, key, cJSON_GetObjectItemCaseSensitive(record, key), error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status take_pair(struct parser *parser, const cJSON *label,
                                    struct imgpre_error *error)
{
    return add_label(parser, buffer_text(&parser->name), label, error);
}

typedef enum imgpre_status value_taker(struct parser *parser, const cJSON *value,
                                       struct imgpre_error *error);

static enum imgpre_status read_value(struct parser *parser, value_taker *take_value,
                                     struct imgpre_error *error)
{
    cJSON *value;

    peek(parser);
    TRY(json_walk_next(&parser->walk, &value, error));

    enum imgpre_status status = take_value(parser, value, error);

    cJSON_Delete(value);
    if (status != IMGPRE_OK)
        error_at_line(error, parser->walk.path, parser->line);
    return status;
}

static enum imgpre_status take_key(struct parser *parser, const cJSON *key,
                                   struct imgpre_error *error)
{
    if (!cJSON_IsString(key))
        return fail(error, IMGPRE_ERR_DATA, "not valid JSON: a name in double quotes is due");
    buffer_add_text(&parser->name, key->valuestring);
    return IMGPRE_OK;
}

static enum imgpre_status read_row(struct parser *parser, bool is_pair, struct imgpre_error *error)
{
    buffer_truncate(&parser->name, 0);
    buffer_truncate(&parser->label, 0);
    if (is_pair) {
        TRY(read_value(parser, take_key, error));
        TRY(expect(parser, ':', error));
    }
    TRY(read_value(parser, is_pair ? take_pair : take_record, error));
    TRY(buffer_status(&parser->name, error));
    TRY(buffer_status(&parser->label, error));

    const struct label_line row = { buffer_text(&parser->name), buffer_text(&parser->label),
                                    parser->line, ROW_SURE };

    return parser->reader->visit(parser->reader->context, &row, error);
}

static enum imgpre_status read_enclosed(struct parser *parser, char closing,
                                        struct imgpre_error *error)
{
    if (!take(parser, closing)) {
        do {
            TRY(read_row(parser, closing == '}', error));
        } while (take(parser, ','));
        TRY(expect(parser, closing, error));
    }
    if (peek(parser) != '\0')
        return fail_at_line(error, parser->walk.path, parser->line, "text follows the JSON's end");
    return IMGPRE_OK;
}

/* An object is a record if it has a member for the name, or another object follows it. */
static bool starts_with_record(const struct parser *parser)
{
    struct json_walk walk = parser->walk;
    cJSON *first;

    if (json_walk_next(&walk, &first, NULL) != IMGPRE_OK)
        return strstr(parser->walk.at, "\n{") != NULL;

    bool is_record = walk.at[strspn(walk.at, SPACES)] != '\0';

    for (const cJSON *member = first->child; member && member->string; member = member->next)
        is_record |= !cJSON_IsArray(member) && is_column_word(member->string, name_column_words);
    cJSON_Delete(first);
    return is_record;
}

static enum imgpre_status read_rows(struct parser *parser, struct imgpre_error *error)
{
    if (take(parser, '['))
        return read_enclosed(parser, ']', error);
    if (!starts_with_record(parser) && take(parser, '{'))
        return read_enclosed(parser, '}', error);
    while (peek(parser) != '\0')
        TRY(read_row(parser, false, error));
    return IMGPRE_OK;
}

enum imgpre_status label_json_read(const struct label_reader *reader, const char *text,
                                   struct imgpre_error *error)
{
    struct parser parser = { .reader = reader,
                             .walk = { reader->path, text, text, text + strlen(text) },
                             .counted = text,
                             .line = 1 };
    enum imgpre_status status = read_rows(&parser, error);

    buffer_free(&parser.name_key);
    buffer_free(&parser.name);
    buffer_free(&parser.label);
    buffer_free(&parser.headings);
    buffer_free(&parser.columns);
    return status;
}
