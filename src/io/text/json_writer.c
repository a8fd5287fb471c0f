#include "io/text/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "base/number.h"

enum { INDENT = 2 };

static bool innermost_is(const struct json_writer *json, uint32_t bits)
{
    return json->depth > 0 && (bits >> (json->depth - 1) & 1);
}

static void start_line(const struct json_writer *json, int depth)
{
    buffer_printf(json->out, "\n%*s", depth * INDENT, "");
}

static void start_member(struct json_writer *json)
{
    bool is_tall = innermost_is(json, json->tall);

    if (json->depth > 0 && json->has_member)
        buffer_add_text(json->out, is_tall ? "," : ", ");
    if (is_tall)
        start_line(json, json->depth);
    json->has_member = true;
}

static void start_value(struct json_writer *json, const char *key)
{
    start_member(json);
    if (key) {
        escape_for_json(json->out, key);
        buffer_add_text(json->out, ": ");
    }
}

static void begin(struct json_writer *json, const char *key, bool is_array, enum json_layout layout)
{
    uint32_t bit = 1U << json->depth;

    start_value(json, key);
    buffer_add_char(json->out, is_array ? '[' : '{');
    json->arrays = is_array ? json->arrays | bit : json->arrays & ~bit;
    json->tall = layout == JSON_TALL ? json->tall | bit : json->tall & ~bit;
    json->depth++;
    json->has_member = false;
}

void json_begin_object(struct json_writer *json, const char *key, enum json_layout layout)
{
    begin(json, key, false, layout);
}

void json_begin_array(struct json_writer *json, const char *key, enum json_layout layout)
{
    begin(json, key, true, layout);
}

void json_end(struct json_writer *json)
{
    if (json->has_member && innermost_is(json, json->tall))
        start_line(json, json->depth - 1);
    buffer_add_char(json->out, innermost_is(json, json->arrays) ? ']' : '}');
    json->has_member = true;
    if (--json->depth == 0)
        buffer_add_char(json->out, '\n');
}

void json_add_verbatim(struct json_writer *json, const char *key, const char *value, size_t length)
{
    start_value(json, key);
    buffer_add(json->out, value, length);
}

static void add_word(struct json_writer *json, const char *key, const char *word)
{
    json_add_verbatim(json, key, word, strlen(word));
}

void json_add_null(struct json_writer *json, const char *key)
{
    add_word(json, key, "null");
}

void json_add_flag(struct json_writer *json, const char *key, bool value)
{
    add_word(json, key, value ? "true" : "false");
}

void json_add_text(struct json_writer *json, const char *key, const char *text)
{
    if (!text) {
        json_add_null(json, key);
        return;
    }
    start_value(json, key);
    escape_for_json(json->out, text);
}

void json_add_name(struct json_writer *json, const char *key, const char *name)
{
    json_add_text(json, key, name);
    if (!name || utf8_is_valid(name))
        return;

    buffer_printf(json->out, ", \"%s_hex\": \"", key);
    for (; *name; name++)
        buffer_printf(json->out, "%02x", (uint8_t)*name);
    buffer_add_char(json->out, '"');
}

void json_add_integer(struct json_writer *json, const char *key, int64_t value)
{
    start_value(json, key);
    buffer_printf(json->out, "%" PRId64, value);
}

void json_add_integers(struct json_writer *json, const char *key, const int64_t *values, int count)
{
    json_begin_array(json, key, JSON_INLINE);
    for (int i = 0; i < count; i++)
        json_add_integer(json, NULL, values[i]);
    json_end(json);
}

void json_add_count(struct json_writer *json, const char *key, uint64_t count)
{
    start_value(json, key);
    buffer_printf(json->out, "%" PRIu64, count);
}

void json_add_number(struct json_writer *json, const char *key, double value)
{
    add_word(json, key, isfinite(value) ? number_format(value).text : "null");
}

void json_add_numbers(struct json_writer *json, const char *key, const double *values, int count)
{
    json_begin_array(json, key, JSON_INLINE);
    for (int i = 0; i < count; i++)
        json_add_number(json, NULL, values[i]);
    json_end(json);
}

void json_add_hash(struct json_writer *json, const char *key, uint64_t hash)
{
    start_value(json, key);
    buffer_printf(json->out, "\"%016" PRIx64 "\"", hash);
}
