#include "items/labels/label_scheme.h"

#include <float.h>
#include <math.h>

#include "io/text/decimal.h"

static enum imgpre_status refuse_gap(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_DATA, "it has no label");
}

enum imgpre_status label_scheme_split(const struct label_scheme *scheme, const char *text,
                                      struct arena *arena, struct label_parts *parts,
                                      struct imgpre_error *error)
{
    bool is_whole = scheme->classes->path && class_list_has(scheme->classes, text);

    return label_split(text, is_whole ? LABEL_PART_END : scheme->separator, arena, parts, error);
}

static enum imgpre_status read_class(const struct label_scheme *scheme, const char *text,
                                     int64_t *id, struct imgpre_error *error)
{
    if (label_is_gap(text, scheme->are_numbers))
        return refuse_gap(error);
    if (!scheme->are_ids || !label_as_integer(text, id))
        return class_list_find(scheme->classes, text, id, error);
    return class_list_check_id(scheme->classes, *id, error);
}

static enum imgpre_status read_floats(const struct label_scheme *scheme, struct label_parts parts,
                                      struct label_vector *vector, struct imgpre_error *error)
{
    for (size_t i = 0; i < parts.count; i++) {
        if (label_is_gap(parts.at[i], true))
            return refuse_gap(error);
        if (!decimal_parse(parts.at[i], &vector->values[i]) || fabs(vector->values[i]) > FLT_MAX)
            return fail(error, IMGPRE_ERR_DATA, "'%.60s' is not a number that f32 can hold",
                        parts.at[i]);
    }
    return parts.count == scheme->width ? IMGPRE_OK : refuse_gap(error);
}

static enum imgpre_status read_flags(const struct label_scheme *scheme, struct label_parts parts,
                                     struct label_vector *vector, struct imgpre_error *error)
{
    vector->count = 0;
    for (size_t column = 0; column < parts.count; column++) {
        int64_t flag, id = (int64_t)column;

        if (!label_as_flag(parts.at[column], &flag))
            return refuse_gap(error);
        if (flag != 1)
            continue;
        if (!scheme->are_ids)
            TRY(class_list_find(scheme->classes, name_set_at(&scheme->table->columns, column), &id,
                                error));
        vector->values[vector->count++] = (double)id;
    }
    return parts.count > 0 ? IMGPRE_OK : refuse_gap(error);
}

static enum imgpre_status read_classes(const struct label_scheme *scheme, struct label_parts parts,
                                       struct label_vector *vector, struct imgpre_error *error)
{
    vector->count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        int64_t id;

        if (*parts.at[i] == '\0')
            continue;
        TRY(read_class(scheme, parts.at[i], &id, error));
        vector->values[vector->count++] = (double)id;
    }
    return IMGPRE_OK;
}

enum imgpre_status label_scheme_read(const struct label_scheme *scheme, const char *text,
                                     struct arena *arena, struct label *label,
                                     struct imgpre_error *error)
{
    struct label_parts parts;

    *label = UNLABELLED;
    if (scheme->type == LABEL_CLASS) {
        int64_t id;

        TRY(read_class(scheme, text, &id, error));
        *label = class_list_label(scheme->classes, id);
        return IMGPRE_OK;
    }
    TRY(label_scheme_split(scheme, text, arena, &parts, error));

    struct label_vector *vector =
        label_vector_new(arena, scheme->type, parts.count, class_list_count(scheme->classes) > 0);

    if (!vector)
        return fail_memory(error);
    vector->width = scheme->width;
    if (scheme->type == LABEL_FLOAT) {
        TRY(read_floats(scheme, parts, vector, error));
    } else {
        TRY((scheme->are_flags ? read_flags : read_classes)(scheme, parts, vector, error));
        TRY(class_list_finish_vector(scheme->classes, vector, error));
    }
    label->vector = vector;
    return IMGPRE_OK;
}
