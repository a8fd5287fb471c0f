#include "items/annotations/categories.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct number_text category_id_text(int64_t id)
{
    struct number_text result;

    snprintf(result.text, sizeof result.text, "%" PRId64, id);
    return result;
}

static const struct skeleton *copy_skeleton(const struct skeleton *skeleton, struct arena *arena)
{
    struct skeleton *copy = arena_copy(arena, skeleton, sizeof *skeleton);
    const size_t *mirror = arena_copy(arena, skeleton->mirror, skeleton->count * sizeof *mirror);
    const char **names = arena_alloc(arena, skeleton->count, sizeof *names);

    if (!copy || !mirror || !names)
        return NULL;
    for (size_t i = 0; skeleton->names && i < skeleton->count; i++) {
        names[i] = arena_text(arena, skeleton->names[i], strlen(skeleton->names[i]));
        if (!names[i])
            return NULL;
    }
    copy->mirror = mirror;
    copy->names = skeleton->names ? names : NULL;
    return copy;
}

const struct category *category_copy(const struct category *category, struct arena *arena)
{
    struct category copy = *category;

    if (category->name)
        copy.name = arena_text(arena, category->name, strlen(category->name));
    if (category->json.text)
        copy.json.text = arena_text(arena, category->json.text, category->json.length);
    if (category->skeleton)
        copy.skeleton = copy_skeleton(category->skeleton, arena);
    if (!copy.name != !category->name || !copy.json.text != !category->json.text ||
        !copy.skeleton != !category->skeleton)
        return NULL;
    return arena_copy(arena, &copy, sizeof copy);
}

enum imgpre_status categories_add(struct categories *table, const struct category *category,
                                  struct imgpre_error *error)
{
    if (categories_find(table, category->id))
        return IMGPRE_OK;

    const struct category *copy = category_copy(category, &table->arena);
    struct number_text id = category_id_text(category->id);
    struct category *entry = copy ? buffer_extend(&table->entries, sizeof *entry) : NULL;
    size_t index;

    if (!entry)
        return fail_memory(error);
    *entry = *copy;
    if (!entry->skeleton)
        entry->skeleton = table->skeleton;
    return name_set_add(&table->ids, id.text, strlen(id.text), &index, error);
}

enum imgpre_status categories_add_all(struct categories *table, const struct categories *more,
                                      struct imgpre_error *error)
{
    for (size_t i = 0; i < categories_count(more); i++)
        TRY(categories_add(table, categories_at(more, i), error));
    return IMGPRE_OK;
}

const struct category *categories_find(const struct categories *table, int64_t id)
{
    struct number_text key = category_id_text(id);
    size_t index;

    if (!name_set_find(&table->ids, key.text, strlen(key.text), &index))
        return NULL;
    return categories_at(table, index);
}

const struct category *categories_take(const struct categories *table, int64_t id,
                                       struct arena *arena)
{
    const struct category *known = categories_find(table, id);
    struct category nameless = { .id = id, .skeleton = table->skeleton };

    return known ? known : arena_copy(arena, &nameless, sizeof nameless);
}

void categories_free(struct categories *table)
{
    name_set_free(&table->ids);
    buffer_free(&table->entries);
    arena_free(&table->arena);
}

const char *category_label(const struct category *category, struct number_text *spare)
{
    *spare = category_id_text(category->id);
    return category->name ? category->name : spare->text;
}
