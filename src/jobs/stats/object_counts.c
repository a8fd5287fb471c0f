#include "jobs/stats/object_counts.h"

#include <stdlib.h>

#include "items/annotations/coco.h"

const char *const object_size_names[OBJECT_SIZES] = { "small", "medium", "large" };

static void count_object(struct object_count *count, double area, uint64_t image)
{
    count->objects++;
    count->images += count->last_image != image;
    count->last_image = image;
    count->by_size[(area >= 32 * 32) + (area >= 96 * 96)]++;
}

static enum imgpre_status make_room(struct object_counts *counts, struct imgpre_error *error)
{
    const struct object_count none = { 0 };

    while (counts->classes.size / sizeof none < categories_count(&counts->categories)) {
        buffer_add(&counts->classes, &none, sizeof none);
        TRY(buffer_status(&counts->classes, error));
    }
    return IMGPRE_OK;
}

enum imgpre_status object_counts_add(struct object_counts *counts,
                                     const struct annotations *annotations,
                                     struct imgpre_error *error)
{
    const struct categories *table = &counts->categories;
    uint64_t image = ++counts->annotated_images;

    TRY(coco_note_categories(&counts->categories, annotations, error));
    TRY(make_room(counts, error));
    for (const struct object *object = annotations->objects; object; object = object->next) {
        if (!object->category)
            continue;

        ptrdiff_t index = categories_find(table, object->category->id) - categories_at(table, 0);
        double area = object_area(object);

        count_object(object_counts_at(counts, (size_t)index), area, image);
        count_object(&counts->total, area, image);
    }
    return IMGPRE_OK;
}

static int compare_ids(const void *a, const void *b)
{
    int64_t left = ((const struct object_count *)a)->category->id;
    int64_t right = ((const struct object_count *)b)->category->id;

    return (left > right) - (left < right);
}

enum imgpre_status object_counts_finish(struct object_counts *counts,
                                        const struct categories *declared,
                                        struct imgpre_error *error)
{
    TRY(categories_add_all(&counts->categories, declared, error));
    TRY(make_room(counts, error));

    size_t count = categories_count(&counts->categories);

    for (size_t i = 0; i < count; i++)
        object_counts_at(counts, i)->category = categories_at(&counts->categories, i);
    if (count > 0)
        qsort(counts->classes.data, count, sizeof(struct object_count), compare_ids);
    return IMGPRE_OK;
}

void object_counts_free(struct object_counts *counts)
{
    categories_free(&counts->categories);
    buffer_free(&counts->classes);
}
