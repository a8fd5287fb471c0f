/* The kinds of object in a dataset, by id. A zeroed table is empty and ready. */
#ifndef ITEMS_ANNOTATIONS_CATEGORIES_H
#define ITEMS_ANNOTATIONS_CATEGORIES_H

#include "base/name_set.h"
#include "base/number.h"
#include "items/annotations/objects.h"

struct categories {
    const struct skeleton *skeleton; /* of a category that has none of its own; may be NULL */

    struct name_set ids;
    struct buffer entries; /* of struct category, in the order that they came */
    struct arena arena;
};

/* Copies the category, unless its id is known already. */
enum imgpre_status categories_add(struct categories *table, const struct category *category,
                                  struct imgpre_error *error);
enum imgpre_status categories_add_all(struct categories *table, const struct categories *more,
                                      struct imgpre_error *error);

/* NULL if there is none. It stays valid until the next is added. */
const struct category *categories_find(const struct categories *table, int64_t id);

/* The same, but an unknown id gets a nameless category in `arena`. NULL if memory runs out. */
const struct category *categories_take(const struct categories *table, int64_t id,
                                       struct arena *arena);

static inline size_t categories_count(const struct categories *table)
{
    return table->ids.count;
}

static inline const struct category *categories_at(const struct categories *table, size_t index)
{
    return (const struct category *)table->entries.data + index;
}

void categories_free(struct categories *table);

/* With all that it points to. NULL if memory runs out. */
const struct category *category_copy(const struct category *category, struct arena *arena);

struct number_text category_id_text(int64_t id);

/* Its name, or else its id as text in `spare`. */
const char *category_label(const struct category *category, struct number_text *spare);

#endif
