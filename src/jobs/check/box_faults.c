#include "jobs/check/box_faults.h"

#include "items/annotations/categories.h"

/* In pixels. Rounding, and VOC files that count from 0, put many good boxes this far out. */
#define LEEWAY 1.001

static bool has_fault(struct bounds box, struct extent size, enum box_fault fault)
{
    if (fault == BOX_EMPTY)
        return bounds_area(box) == 0;
    return box.x0 < -LEEWAY || box.y0 < -LEEWAY || box.x1 > size.width + LEEWAY ||
           box.y1 > size.height + LEEWAY;
}

bool box_fault_find(const struct annotations *annotations, enum box_fault fault,
                    struct imgpre_error *detail)
{
    const struct object *first = NULL;
    size_t count = 0, place = 0, first_place = 0;

    for (const struct object *object = annotations->objects; object; object = object->next) {
        place++;
        if (!object->category || !has_fault(object->box, annotations->size, fault))
            continue;
        if (count++ == 0) {
            first = object;
            first_place = place;
        }
    }
    if (!first)
        return false;

    struct bounds box = first->box;
    struct imgpre_error more = { 0 };
    struct number_text spare;

    if (count > 1)
        error_set(&more, ", and %zu more", count - 1);
    error_set(detail, "object %zu (class %.60s) spans %.7g,%.7g to %.7g,%.7g in %dx%d%s",
              first_place, category_label(first->category, &spare), box.x0, box.y0, box.x1, box.y1,
              annotations->size.width, annotations->size.height, more.message);
    return true;
}
