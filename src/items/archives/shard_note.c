#include "items/archives/shard_note.h"

#include <cJSON.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "io/text/json_file.h"

#define RECIPE_KEY "imgpre_recipe"

/* JSON readers round larger integers. */
#define LARGEST_LABEL 0x1p53

static void add_vector(struct json_writer *json, const struct label_vector *vector)
{
    json_add_text(json, "label_type", label_type_names[vector->type]);
    if (vector->type != LABEL_MULTI)
        return;
    json_add_count(json, "class_count", vector->width);
    if (!vector->names)
        return;
    json_begin_array(json, "classes", JSON_INLINE);
    for (size_t i = 0; i < vector->count; i++)
        json_add_text(json, NULL, vector->names[i]);
    json_end(json);
}

void shard_note_format(struct buffer *out, const struct shard_note *note)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_INLINE);
    json_add_name(&json, "name", note->name);
    label_add_json(&json, &note->label);
    if (note->label.class_name)
        json_add_name(&json, "class", note->label.class_name);
    if (note->label.vector)
        add_vector(&json, note->label.vector);
    json_add_hash(&json, RECIPE_KEY, note->recipe);
    json_end(&json);
}

static bool is_whole(double number, double least, double most)
{
    return number >= least && number <= most && number == floor(number);
}

/* False unless the values are floats, or rising ids with a name each if any has one. */
static bool fill_vector(struct label_vector *vector, const cJSON *value, const cJSON *name)
{
    for (size_t i = 0; i < vector->count; i++, value = value->next) {
        double number = vector->values[i] = cJSON_GetNumberValue(value);
        double least_id = i > 0 ? vector->values[i - 1] + 1 : 0;

        if (vector->type == LABEL_FLOAT ? !(fabs(number) <= FLT_MAX)
                                        : !is_whole(number, least_id, (double)vector->width - 1))
            return false;
        if (vector->names && !(vector->names[i] = cJSON_GetStringValue(name)))
            return false;
        name = name ? name->next : NULL;
    }
    return true;
}

static enum imgpre_status take_vector(struct label *label, const cJSON *root, const char *type_name,
                                      struct arena *arena, struct imgpre_error *error)
{
    bool is_multi = strcmp(type_name, label_type_names[LABEL_MULTI]) == 0;
    const cJSON *values = cJSON_GetObjectItem(root, "label");
    const cJSON *names = is_multi ? cJSON_GetObjectItem(root, "classes") : NULL;
    size_t count = cJSON_IsArray(values) ? (size_t)cJSON_GetArraySize(values) : 1;
    double width =
        is_multi ? cJSON_GetNumberValue(cJSON_GetObjectItem(root, "class_count")) : (double)count;

    if (!is_multi && strcmp(type_name, label_type_names[LABEL_FLOAT]) != 0)
        return fail(error, IMGPRE_ERR_DATA, "its .json has an unknown type of label, '%.60s'",
                    type_name);
    if (!values || !is_whole(width, 1, LABEL_WIDTH_LIMIT) || (double)count > width)
        return fail(error, IMGPRE_ERR_DATA, "its .json has a damaged label");

    struct label_vector *vector =
        label_vector_new(arena, is_multi ? LABEL_MULTI : LABEL_FLOAT, count, names != NULL);

    if (!vector)
        return fail_memory(error);
    vector->width = (size_t)width;
    if (!fill_vector(vector, cJSON_IsArray(values) ? values->child : values,
                     names ? names->child : NULL))
        return fail(error, IMGPRE_ERR_DATA, "its .json has a damaged label");
    label->vector = vector;
    return label_keep(label, arena, error); /* the names are still the tree's */
}

static enum imgpre_status take_fields(struct shard_note *note, const cJSON *root,
                                      struct arena *arena, struct imgpre_error *error)
{
    const char *recipe = cJSON_GetStringValue(cJSON_GetObjectItem(root, RECIPE_KEY));
    const char *type_name = cJSON_GetStringValue(cJSON_GetObjectItem(root, "label_type"));
    double id = cJSON_GetNumberValue(cJSON_GetObjectItem(root, "label"));

    if (!recipe)
        return IMGPRE_OK;
    note->recipe = strtoull(recipe, NULL, 16);
    if (type_name) {
        TRY(take_vector(&note->label, root, type_name, arena, error));
    } else {
        note->label.id = is_whole(id, -LARGEST_LABEL, LARGEST_LABEL) ? (int64_t)id : NO_LABEL;
        TRY(json_read_name(root, "class", arena, &note->label.class_name, error));
    }
    return json_read_name(root, "name", arena, &note->name, error);
}

bool shard_parse_class(const char *text, int64_t *id)
{
    bool is_negative = *text == '-';
    uint64_t size;

    text += is_negative;
    if (!number_scan_unsigned(&text, &size) || size > INT64_MAX || text[strspn(text, " \r\n")])
        return false;
    *id = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

enum imgpre_status shard_note_parse(struct shard_note *note, const char *text, struct arena *arena,
                                    struct imgpre_error *error)
{
    cJSON *root;

    *note = (struct shard_note){ .label = UNLABELLED };
    if (!strstr(text, "\"" RECIPE_KEY "\""))
        return IMGPRE_OK;
    TRY(json_parse("its .json", text, &root, error));

    enum imgpre_status status = take_fields(note, root, arena, error);

    cJSON_Delete(root);
    return status;
}
