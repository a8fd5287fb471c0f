#include "items/labels/label.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"

const char *const label_type_names[] = { "class", "float", "multi", NULL };

struct label_vector *label_vector_new(struct arena *arena, enum label_type type, size_t count,
                                      bool is_named)
{
    const struct label_vector vector = {
        .type = type,
        .width = count,
        .count = count,
        .values = arena_alloc(arena, count + 1, sizeof *vector.values),
        .names = is_named ? arena_zalloc(arena, count + 1, sizeof *vector.names) : NULL,
    };

    if (!vector.values || (is_named && !vector.names))
        return NULL;
    return arena_copy(arena, &vector, sizeof vector);
}

static enum imgpre_status keep_name(const char *name, struct arena *arena, const char **kept,
                                    struct imgpre_error *error)
{
    *kept = arena_text(arena, name, strlen(name));
    return *kept ? IMGPRE_OK : fail_memory(error);
}

enum imgpre_status label_keep(struct label *label, struct arena *arena, struct imgpre_error *error)
{
    const struct label_vector *from = label->vector;

    if (!from)
        return label->class_name ? keep_name(label->class_name, arena, &label->class_name, error)
                                 : IMGPRE_OK;

    struct label_vector *kept = label_vector_new(arena, from->type, from->count, from->names);

    if (!kept)
        return fail_memory(error);
    label->vector = kept;
    kept->width = from->width;
    memcpy(kept->values, from->values, from->count * sizeof *from->values);
    for (size_t i = 0; from->names && i < from->count; i++)
        TRY(keep_name(from->names[i], arena, &kept->names[i], error));
    return IMGPRE_OK;
}

uint64_t label_hash(const struct label *label)
{
    const struct label_vector *vector = label->vector;

    if (!vector)
        return (uint64_t)(label_exists(label) ? label->id : -1);
    return hash_bytes(hash_mix(vector->width) + vector->type, vector->values,
                      vector->count * sizeof *vector->values);
}

/* Always with a fraction, since readers such as Arrow take a column's type from its first rows. */
static void add_float(struct json_writer *json, const char *key, double value)
{
    struct number_text number = number_format(value);
    char text[sizeof number.text + sizeof ".0"];

    snprintf(text, sizeof text, "%s%s", number.text, strpbrk(number.text, ".e") ? "" : ".0");
    json_add_verbatim(json, key, text, strlen(text));
}

void label_add_json(struct json_writer *json, const struct label *label)
{
    const struct label_vector *vector = label->vector;

    if (!vector) {
        if (label_exists(label))
            json_add_integer(json, "label", label->id);
    } else if (vector->type == LABEL_MULTI) {
        json_add_numbers(json, "label", vector->values, (int)vector->count);
    } else if (vector->count == 1) {
        add_float(json, "label", vector->values[0]);
    } else {
        json_begin_array(json, "label", JSON_INLINE);
        for (size_t i = 0; i < vector->count; i++)
            add_float(json, NULL, vector->values[i]);
        json_end(json);
    }
}

struct named_array labels_array(enum label_type type, size_t width, int64_t rows)
{
    static const enum imgpre_dtype dtypes[] = {
        [LABEL_CLASS] = IMGPRE_I64, [LABEL_FLOAT] = IMGPRE_F32, [LABEL_MULTI] = IMGPRE_U8
    };
    struct named_array array = { .name = LABELS_ARRAY, .shape = { dtypes[type], 1, { rows } } };

    if (type == LABEL_MULTI || (type == LABEL_FLOAT && width > 1))
        array.shape.sizes[array.shape.rank++] = (int64_t)width;
    return array;
}

void label_fill_row(const struct label *label, void *row)
{
    const struct label_vector *vector = label->vector;
    uint8_t *bytes = row;

    if (!vector) {
        memcpy(bytes, &label->id, sizeof label->id);
    } else if (vector->type == LABEL_FLOAT) {
        for (size_t i = 0; i < vector->count; i++)
            memcpy(bytes + i * sizeof(float), &(float){ (float)vector->values[i] }, sizeof(float));
    } else {
        memset(bytes, 0, vector->width);
        for (size_t i = 0; i < vector->count; i++)
            bytes[(size_t)vector->values[i]] = 1;
    }
}
