#include "items/labels/packed_labels.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/size.h"

enum { MOST_NAMED_CLASSES = 1 << 24 };

static enum imgpre_status check_kind(const struct packed_labels *packed, const struct label *label,
                                     struct imgpre_error *error)
{
    if (label_type_of(label) != packed->type)
        return fail(error, IMGPRE_ERR_DATA, "one shard has --label-type %s, and another %s",
                    label_type_names[packed->type], label_type_names[label_type_of(label)]);
    if (packed->type == LABEL_FLOAT && label->vector->width != packed->width)
        return fail(error, IMGPRE_ERR_DATA,
                    "a label has %zu values in one shard, and %zu in another", packed->width,
                    label->vector->width);
    return IMGPRE_OK;
}

enum imgpre_status packed_labels_note(struct packed_labels *packed, const struct label *label,
                                      struct imgpre_error *error)
{
    if (packed->has_any)
        TRY(check_kind(packed, label, error));
    packed->has_any = true;
    packed->type = label_type_of(label);
    packed->width = max_size(packed->width, label->vector ? label->vector->width : 0);
    return IMGPRE_OK;
}

static enum imgpre_status note_name(struct packed_labels *packed, int64_t id, const char *name,
                                    struct imgpre_error *error)
{
    const char *const unknown = NULL;

    if (!name || id < 0 || id >= MOST_NAMED_CLASSES)
        return IMGPRE_OK;
    while (packed->names.size / sizeof name <= (size_t)id) {
        buffer_add(&packed->names, &unknown, sizeof unknown);
        TRY(buffer_status(&packed->names, error));
    }

    const char **known = (const char **)packed->names.data + id;

    if (*known && strcmp(*known, name) != 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "label %" PRId64 " is '%.200s' in one shard and '%.200s' in another; give "
                    "--labels dirs and --classes to number the classes anew",
                    id, *known, name);
    *known = name;
    return IMGPRE_OK;
}

enum imgpre_status packed_labels_note_names(struct packed_labels *packed, const struct label *label,
                                            struct imgpre_error *error)
{
    const struct label_vector *vector = label->vector;

    for (size_t i = 0; vector && vector->names && i < vector->count; i++)
        TRY(note_name(packed, (int64_t)vector->values[i], vector->names[i], error));
    return note_name(packed, label->id, label->class_name, error);
}

enum imgpre_status packed_labels_list(const struct packed_labels *packed, struct class_list *list,
                                      struct imgpre_error *error)
{
    const char *const *names = packed->names.data;
    size_t count = packed->names.size / sizeof *names;

    for (size_t id = 0; count > 0 && id < max_size(count, packed->width); id++) {
        char number[24];

        snprintf(number, sizeof number, "%zu", id);
        TRY(class_list_add(list, id < count && names[id] ? names[id] : number, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status renumber(const struct class_list *classes, const char *name, int64_t *id,
                                   struct imgpre_error *error)
{
    /* A name may stand twice in a list, and then only the id tells which is meant. */
    bool agrees = !name || !classes->path ||
                  ((uint64_t)*id < class_list_count(classes) &&
                   strcmp(class_list_name(classes, (size_t)*id), name) == 0);

    return agrees ? class_list_check_id(classes, *id, error)
                  : class_list_find(classes, name, id, error);
}

static enum imgpre_status read_multi(const struct packed_labels *packed,
                                     const struct class_list *classes,
                                     const struct label_vector *stored, struct label_vector *vector,
                                     struct imgpre_error *error)
{
    vector->width = classes->path ? class_list_count(classes) : packed->width;
    for (size_t i = 0; i < stored->count; i++) {
        int64_t id = (int64_t)stored->values[i];

        TRY(renumber(classes, stored->names ? stored->names[i] : NULL, &id, error));
        vector->values[i] = (double)id;
    }
    return class_list_finish_vector(classes, vector, error);
}

enum imgpre_status packed_labels_read(const struct packed_labels *packed,
                                      const struct class_list *classes, const struct label *stored,
                                      struct arena *arena, struct label *label,
                                      struct imgpre_error *error)
{
    bool has_names = class_list_count(classes) > 0;
    int64_t id = stored->id;

    TRY(check_kind(packed, stored, error));
    if (packed->type == LABEL_CLASS) {
        TRY(renumber(classes, stored->class_name, &id, error));
        *label = has_names ? class_list_label(classes, id) : *stored;
        return IMGPRE_OK;
    }
    if (packed->type == LABEL_FLOAT || (!has_names && stored->vector->width == packed->width)) {
        *label = *stored;
        return IMGPRE_OK;
    }

    struct label_vector *vector =
        label_vector_new(arena, LABEL_MULTI, stored->vector->count, has_names);

    TRY(vector ? read_multi(packed, classes, stored->vector, vector, error) : fail_memory(error));
    *label = (struct label){ .id = NO_LABEL, .vector = vector };
    return IMGPRE_OK;
}

void packed_labels_free(struct packed_labels *packed)
{
    buffer_free(&packed->names);
}
