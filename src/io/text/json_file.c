#include "io/text/json_file.h"

#include <cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "io/text/text_file.h"

/* How many arrays and objects are open at `place`. */
static int depth_at(const char *text, const char *place)
{
    bool is_in_string = false;
    int depth = 0;

    for (; text < place; text++) {
        if (*text == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            text += *text == '\\';
        else
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth;
}

/* cJSON tells only where it stopped. */
static enum imgpre_status explain(const char *path, const char *text, const char *place,
                                  struct imgpre_error *error)
{
    size_t line = text_line_at(text, place);

    if (text[strspn(text, " \t\n")] == '\0')
        return fail(error, IMGPRE_ERR_DATA, "%s: it is empty", path);
    if (depth_at(text, place) >= CJSON_NESTING_LIMIT) {
        error_set(error, "the JSON is nested past the limit of %d levels", CJSON_NESTING_LIMIT);
        error_at_line(error, path, line);
        return IMGPRE_ERR_LIMIT;
    }
    if (*place == '\0' && depth_at(text, place) > 0)
        return fail_at_line(error, path, line, "the JSON is cut short");

    while (place > text && place[-1] != '\n' && !strchr(",:[{", place[-1]))
        place--;

    size_t length = strcspn(place, "\n");

    return fail_at_line(error, path, line, "not valid JSON at or just before '%.*s'",
                        length < 40 ? (int)length : 40, place);
}

enum imgpre_status json_parse(const char *path, const char *text, struct cJSON **root,
                              struct imgpre_error *error)
{
    const char *end = text;

    errno = 0;
    *root = cJSON_ParseWithOpts(text, &end, true);
    if (*root)
        return IMGPRE_OK;
    return errno == ENOMEM ? fail_memory(error) : explain(path, text, end, error);
}

enum imgpre_status json_walk_next(struct json_walk *walk, struct cJSON **value,
                                  struct imgpre_error *error)
{
    const char *start = walk->at;
    size_t size = min_size((size_t)(walk->end - start) + 1, JSON_VALUE_LIMIT);

    errno = 0;
    *value = cJSON_ParseWithLengthOpts(start, size, &walk->at, false);
    if (*value)
        return IMGPRE_OK;
    if (errno == ENOMEM)
        return fail_memory(error);

    /* cJSON stops at the start of a string that it cannot finish. */
    if (size < JSON_VALUE_LIMIT || walk->at + 1 + strcspn(walk->at + 1, ",\n") < start + size - 1)
        return explain(walk->path, walk->text, walk->at, error);
    error_set(error, "it is past the limit of %d MB for a record", JSON_VALUE_LIMIT >> 20);
    error_at_line(error, walk->path, text_line_at(walk->text, start));
    return IMGPRE_ERR_LIMIT;
}

bool looks_like_json(const char *text)
{
    const char *opening = text + strspn(text, " \t\n");

    if (*opening != '{' && *opening != '[')
        return false;

    char next = opening[1 + strspn(opening + 1, " \t\n")];

    return next == '"' || next == '{';
}

enum imgpre_status json_read(const char *path, struct cJSON **root, struct imgpre_error *error)
{
    struct buffer text = { 0 };
    enum imgpre_status status = text_file_read(path, TEXT_SMALL_LIMIT, &text, error);

    *root = NULL;
    if (status == IMGPRE_OK)
        status = json_parse(path, buffer_text(&text), root, error);
    buffer_free(&text);
    return status;
}

static void decode_hex(char *text)
{
    char *out = text;

    for (; *text; text += 2)
        *out++ = (char)strtoul((const char[]){ text[0], text[1], '\0' }, NULL, 16);
    *out = '\0';
}

enum imgpre_status json_read_name(const struct cJSON *object, const char *key, struct arena *arena,
                                  const char **name, struct imgpre_error *error)
{
    char hex_key[64];

    snprintf(hex_key, sizeof hex_key, "%s_hex", key);

    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    const char *hex = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, hex_key));

    *name = NULL;
    if (!text)
        return IMGPRE_OK;
    if (hex && strlen(hex) % 2 == 0 && strspn(hex, "0123456789abcdef") == strlen(hex))
        text = hex;

    char *copy = arena_text(arena, text, strlen(text));

    if (!copy)
        return fail_memory(error);
    if (text == hex)
        decode_hex(copy);
    *name = copy;
    return IMGPRE_OK;
}
