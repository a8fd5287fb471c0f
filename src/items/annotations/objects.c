#include "items/annotations/objects.h"

#include <string.h>
#include <strings.h>

static struct bounds keypoint_bounds(const struct object *object)
{
    struct bounds bounds = no_bounds();

    for (size_t i = 0; i < object->keypoint_count; i++) {
        if (object->keypoints[i].visibility > 0)
            bounds = bounds_with(bounds, object->keypoints[i].at);
    }
    return bounds;
}

void object_finish(struct object *object, bool has_box)
{
    struct bounds reach = no_bounds();

    if (object->mask)
        reach = run_mask_coverage(object->mask, (struct region){ 0 }).bounds;
    else if (polygon_area(object->outline) > 0)
        reach = polygon_bounds(object->outline);

    if (bounds_area(reach) == 0) {
        object->mask = NULL;
        object->outline = NULL;
        reach = has_box ? object->box : keypoint_bounds(object);
    }
    object->reach = isfinite(reach.x0) ? reach : (struct bounds){ 0 };
    if (!has_box)
        object->box = object->reach;
}

double object_area(const struct object *object)
{
    if (object->mask)
        return run_mask_coverage(object->mask, (struct region){ 0 }).area;
    if (object->area > 0 && isfinite(object->area))
        return object->area;
    return object->outline ? polygon_area(object->outline) : bounds_area(object->box);
}

size_t annotations_count(const struct annotations *annotations)
{
    size_t count = 0;

    for (const struct object *object = annotations->objects; object; object = object->next)
        count += object->category != NULL;
    return count;
}

bool field_add(struct field ***tail, struct field field, struct arena *arena)
{
    struct field *added = arena_copy(arena, &field, sizeof field);

    if (!added)
        return false;
    **tail = added;
    *tail = &added->next;
    return true;
}

const struct field *field_find(const struct field *fields, const char *name)
{
    while (fields && strcasecmp(fields->name, name) != 0)
        fields = fields->next;
    return fields;
}

bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}
