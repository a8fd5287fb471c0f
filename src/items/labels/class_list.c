#include "items/labels/class_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/size.h"
#include "io/text/text_file.h"
#include "io/text/unicode.h"

#define REPEATED SIZE_MAX
#define ABSENT (SIZE_MAX - 1)

static size_t entry_count(const struct class_list *list)
{
    return list->entries.size / sizeof(const char *);
}

static const char *entry_at(const struct class_list *list, size_t place)
{
    const char *const *entries = list->entries.data;

    return entries[place];
}

/* Gives the index's own copy of the name. */
static enum imgpre_status index_add(struct class_index *index, const char **name, size_t place,
                                    struct imgpre_error *error)
{
    size_t known = index->names.count;
    size_t number;

    TRY(name_set_add(&index->names, *name, strlen(*name), &number, error));
    if (number == known)
        buffer_add(&index->places, &place, sizeof place);
    else
        ((size_t *)index->places.data)[number] = REPEATED;
    *name = name_set_at(&index->names, number);
    return buffer_status(&index->places, error);
}

static size_t index_find(const struct class_index *index, const char *name)
{
    size_t number;

    if (!name_set_find(&index->names, name, strlen(name), &number))
        return ABSENT;
    return ((const size_t *)index->places.data)[number];
}

enum imgpre_status class_list_add(struct class_list *list, const char *name,
                                  struct imgpre_error *error)
{
    const char *composed = unicode_spell(name, UNICODE_COMPOSED, &list->spare);

    TRY(buffer_status(&list->spare, error));
    TRY(index_add(&list->composed, &composed, entry_count(list), error));
    TRY(index_add(&list->exact, &name, entry_count(list), error));
    buffer_add(&list->entries, &name, sizeof name);
    return buffer_status(&list->entries, error);
}

/* JSON cannot hold bytes that are not UTF-8, so an earlier tensor's list spells them \xNN. */
static const char *spell_as_in_json(const char *name, struct buffer *spelled)
{
    for (const char *at = name; *at;) {
        uint32_t code_point;
        size_t size = utf8_decode(at, &code_point);

        if (size > 0)
            buffer_add(spelled, at, size);
        else
            buffer_printf(spelled, "\\x%02x", (uint8_t)*at);
        at += max_size(size, 1);
    }
    return spelled->failed ? name : buffer_text(spelled);
}

static size_t find_place(const struct class_list *list, const char *name)
{
    struct buffer spare = { 0 };
    size_t place = index_find(&list->exact, name);

    if (place == ABSENT && utf8_is_valid(name))
        place = index_find(&list->composed, unicode_spell(name, UNICODE_COMPOSED, &spare));
    else if (place == ABSENT)
        place = index_find(&list->exact, spell_as_in_json(name, &spare));
    buffer_free(&spare);
    return place;
}

bool class_list_has(const struct class_list *list, const char *name)
{
    return find_place(list, name) != ABSENT;
}

enum imgpre_status class_list_settle(struct class_list *list, const struct name_set *used,
                                     const struct observer *observer, struct imgpre_error *error)
{
    for (size_t i = 0; i < used->count && list->heading > 0; i++) {
        if (find_place(list, name_set_at(used, i)) < list->heading)
            list->heading = 0;
    }
    if (list->heading == 0 || list->heading_kind == HEADING_SURE)
        return IMGPRE_OK;

    const char *last = entry_at(list, list->heading - 1);

    if (list->heading_kind == HEADING_UNCLEAR)
        return fail_at_line(error, list->path, list->heading_line,
                            "the file up to '%.60s' could be a heading or classes; delete a "
                            "heading, or put the line 'class_name' above the first class",
                            last);
    observer_warn(observer, list->path,
                  "line %zu: '%.60s' is taken for a header; if it is a class, put the line "
                  "'class_name' above the first class",
                  list->heading_line, last);
    return IMGPRE_OK;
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
    for (size_t i = 0; i < used->count && status == IMGPRE_OK; i++) {
        if (!class_list_has(list, sorted[i]))
            status = class_list_add(list, sorted[i], error);
    }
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

enum imgpre_status class_list_find(const struct class_list *list, const char *name, int64_t *id,
                                   struct imgpre_error *error)
{
    const char *where = list->path ? list->path : "the list of classes";
    size_t place = find_place(list, name);

    if (place == ABSENT || place < list->heading)
        return fail(error, IMGPRE_ERR_DATA, "its class '%.200s' is not in %s", name, where);
    if (place == REPEATED)
        return fail(error, IMGPRE_ERR_DATA, "its class '%.200s' stands more than once in %s", name,
                    where);
    *id = (int64_t)(place - list->heading);
    return IMGPRE_OK;
}

enum imgpre_status class_list_check_id(const struct class_list *list, int64_t id,
                                       struct imgpre_error *error)
{
    if (list->path && (uint64_t)id >= class_list_count(list))
        return fail(error, IMGPRE_ERR_DATA,
                    "its label is %" PRId64 ", but the ids in %s are 0 to %zu", id, list->path,
                    class_list_count(list) - 1);
    return IMGPRE_OK;
}

struct label class_list_label(const struct class_list *list, int64_t id)
{
    bool is_named = (uint64_t)id < class_list_count(list);

    return (struct label){ id, is_named ? class_list_name(list, (size_t)id) : NULL };
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

enum imgpre_status class_list_finish_vector(const struct class_list *list,
                                            struct label_vector *vector, struct imgpre_error *error)
{
    size_t kept = 0;

    qsort(vector->values, vector->count, sizeof *vector->values, compare_ids);
    for (size_t i = 0; i < vector->count; i++) {
        double id = vector->values[i];

        if (id < 0 || id >= (double)vector->width)
            return fail(error, IMGPRE_ERR_DATA, "it has the class %.0f, but there are only %zu", id,
                        vector->width);
        if (kept > 0 && id == vector->values[kept - 1])
            continue;
        if (vector->names)
            vector->names[kept] = class_list_name(list, (size_t)id);
        vector->values[kept++] = id;
    }
    vector->count = kept;
    return IMGPRE_OK;
}

static void index_free(struct class_index *index)
{
    name_set_free(&index->names);
    buffer_free(&index->places);
}

void class_list_free(struct class_list *list)
{
    index_free(&list->exact);
    index_free(&list->composed);
    buffer_free(&list->entries);
    buffer_free(&list->spare);
}
