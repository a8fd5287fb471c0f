/*
 * Shapes are clipped where they are, in the source, and then moved. Each edge of each frame is a
 * half-plane there, under any perspective, and so nothing behind the horizon is ever divided by.
 */
#include "items/annotations/follow.h"

/* In pixels. What lies on an edge stays inside it, whatever rounding does. */
#define SLACK 1e-7
#define THINNEST_BOX 1e-3
/* An object that keeps this share of its area is whole. */
#define WHOLE (1 - 1e-6)

enum { FRAME_SIDES = 4 };

struct follower {
    struct region image;   /* the source's own frame */
    struct region visible; /* and all the frames after it */
    struct bounds reach;   /* of `visible` */
    struct matrix map;
    struct extent size;
    bool keeps_axes, mirrors;
    double min_visible;

    struct followed *followed;
    struct arena *arena;
    struct imgpre_error *error;
};

static void add_frame(struct half_plane *sides, struct matrix map, struct extent size)
{
    const double *w = map.at[2];
    const int lengths[] = { size.width, size.height };

    for (int axis = 0; axis < 2; axis++, sides += 2) {
        const double *row = map.at[axis];
        double length = lengths[axis];

        sides[0] = (struct half_plane){ row[0], row[1], row[2] };
        sides[1] = (struct half_plane){ length * w[0] - row[0], length * w[1] - row[1],
                                        length * w[2] - row[2] };
        for (int i = 0; i < 2; i++)
            sides[i].c += SLACK * hypot(sides[i].a, sides[i].b);
    }
}

/* A matrix and its negative are one map. This is the one that has `middle` before the horizon. */
static struct matrix facing(struct matrix map, struct point middle)
{
    if (map.at[2][0] * middle.x + map.at[2][1] * middle.y + map.at[2][2] >= 0)
        return map;
    return matrix_then(map, (struct matrix){ { { -1, 0, 0 }, { 0, -1, 0 }, { 0, 0, -1 } } });
}

static double determinant(const struct matrix *map)
{
    double sum = 0;

    for (int i = 0; i < 3; i++) {
        sum += map->at[0][i] * (map->at[1][(i + 1) % 3] * map->at[2][(i + 2) % 3] -
                                map->at[1][(i + 2) % 3] * map->at[2][(i + 1) % 3]);
    }
    return sum;
}

static bool keeps_axes(const struct matrix *map)
{
    const double tiny = 1e-12;
    bool is_straight = fabs(map->at[0][1]) < tiny && fabs(map->at[1][0]) < tiny;
    bool is_transposed = fabs(map->at[0][0]) < tiny && fabs(map->at[1][1]) < tiny;

    return (is_straight || is_transposed) && map->at[2][0] == 0 && map->at[2][1] == 0;
}

static bool clip_bounds(const struct follower *follower, struct bounds bounds, struct region region,
                        struct polygon **clipped)
{
    struct point corners[4];
    struct polygon polygon = polygon_of_bounds(bounds, corners);

    return polygon_clip(bounds_area(bounds) > 0 ? &polygon : NULL, region, follower->arena,
                        clipped);
}

static bool start(struct follower *follower, struct extent source, const struct movement *movement)
{
    struct point middle = { source.width / 2.0, source.height / 2.0 };
    size_t count = FRAME_SIDES;

    for (const struct clip *clip = &movement->result; clip; clip = clip->earlier)
        count += FRAME_SIDES;

    struct half_plane *sides = arena_alloc(follower->arena, count, sizeof *sides);
    struct polygon *visible;

    if (!sides)
        return false;
    follower->image = (struct region){ sides, FRAME_SIDES };
    follower->visible = (struct region){ sides, count };
    add_frame(sides, matrix_identity(), source);
    for (const struct clip *clip = &movement->result; clip; clip = clip->earlier) {
        sides += FRAME_SIDES;
        add_frame(sides, facing(matrix_then(movement->turn, clip->transform), middle), clip->size);
    }
    follower->map = facing(matrix_then(movement->turn, movement->result.transform), middle);
    follower->keeps_axes = keeps_axes(&follower->map);
    follower->mirrors = determinant(&follower->map) < 0;
    if (!clip_bounds(follower, (struct bounds){ 0, 0, source.width, source.height },
                     follower->visible, &visible))
        return false;
    follower->reach = polygon_bounds(visible);
    return true;
}

static struct point clamped(const struct follower *follower, struct point point)
{
    return (struct point){ fmin(fmax(point.x, 0), follower->size.width),
                           fmin(fmax(point.y, 0), follower->size.height) };
}

static void move_polygons(const struct follower *follower, struct polygon *list)
{
    polygon_move(list, &follower->map);
    for (; list; list = list->next) {
        for (size_t i = 0; i < list->count; i++)
            list->points[i] = clamped(follower, list->points[i]);
    }
}

/* What became of an object's most exact shape. */
struct outcome {
    double share;  /* that is visible, of what was in the image */
    double growth; /* of its area */
    struct bounds bounds;
};

static bool follow_polygons(const struct follower *follower, const struct polygon *shape,
                            struct polygon **moved, struct outcome *outcome)
{
    struct polygon *in_image;

    if (!polygon_clip(shape, follower->image, follower->arena, &in_image) ||
        !polygon_clip(in_image, follower->visible, follower->arena, moved))
        return false;
    outcome->share = *moved ? polygon_area(*moved) / polygon_area(in_image) : 0;
    move_polygons(follower, *moved);
    outcome->growth = polygon_area(*moved) / polygon_area(shape);
    outcome->bounds = polygon_bounds(*moved);
    return true;
}

static bool follow_box(const struct follower *follower, struct bounds box, struct outcome *outcome)
{
    struct point corners[4];
    struct polygon shape = polygon_of_bounds(box, corners);
    struct polygon *moved;

    *outcome = (struct outcome){ .bounds = no_bounds() };
    return bounds_area(box) == 0 || follow_polygons(follower, &shape, &moved, outcome);
}

static bool follow_mask(const struct follower *follower, struct object *object,
                        struct outcome *outcome)
{
    const struct run_mask *mask = object->mask;
    double area = run_mask_coverage(mask, follower->image).area;
    struct run_mask moved = { .size = follower->size };

    outcome->share = run_mask_coverage(mask, follower->visible).area / area;
    outcome->bounds = no_bounds();
    if (outcome->share < follower->min_visible)
        return true;
    if (!run_mask_move(mask, follower->visible, &follower->map, follower->arena, &moved))
        return false;

    struct coverage coverage = run_mask_coverage(&moved, (struct region){ 0 });

    outcome->growth = coverage.area / area;
    outcome->bounds = coverage.bounds;
    object->mask = arena_copy(follower->arena, &moved, sizeof moved);
    return object->mask != NULL;
}

static bool follow_shape(const struct follower *follower, struct object *object,
                         struct outcome *outcome)
{
    if (object->mask)
        return follow_mask(follower, object, outcome);
    if (object->outline)
        return follow_polygons(follower, object->outline, &object->outline, outcome);
    return follow_box(follower, object->box, outcome);
}

static enum imgpre_status find_mirror(const struct follower *follower, const struct object *object,
                                      const size_t **mirror)
{
    const struct skeleton *skeleton = object->category->skeleton;

    *mirror = NULL;
    if (!follower->mirrors || object->keypoint_count < 2)
        return IMGPRE_OK;
    if (!skeleton && object->keypoint_count == coco_person.count) {
        skeleton = &coco_person;
        follower->followed->assumes_people = true;
    }
    if (!skeleton || skeleton->count != object->keypoint_count)
        return fail(follower->error, IMGPRE_ERR_DATA,
                    "a mirror must know which of an object's %zu keypoints are left and right; "
                    "name them with --keypoints",
                    object->keypoint_count);
    *mirror = skeleton->mirror;
    return IMGPRE_OK;
}

static enum imgpre_status follow_keypoints(const struct follower *follower, struct object *object)
{
    const size_t *mirror;

    TRY(find_mirror(follower, object, &mirror));

    struct keypoint *moved = arena_zalloc(follower->arena, object->keypoint_count, sizeof *moved);

    if (!moved)
        return fail_memory(follower->error);
    for (size_t i = 0; i < object->keypoint_count; i++) {
        struct keypoint from = object->keypoints[mirror ? mirror[i] : i];

        if (from.visibility > 0 && region_holds(follower->visible, from.at))
            moved[i] = (struct keypoint){ clamped(follower, point_moved(from.at, &follower->map)),
                                          from.visibility };
    }
    object->keypoints = moved;
    return IMGPRE_OK;
}

static bool overlap(struct bounds a, struct bounds b)
{
    return a.x0 < b.x1 && b.x0 < a.x1 && a.y0 < b.y1 && b.y0 < a.y1;
}

static bool has_body(struct bounds box)
{
    return box.x1 - box.x0 >= THINNEST_BOX && box.y1 - box.y0 >= THINNEST_BOX;
}

/* Changes a copy of a source's object. */
static enum imgpre_status follow_object(const struct follower *follower, struct object *object,
                                        bool *is_kept)
{
    struct outcome shape, box;

    *is_kept = false;
    if (!follow_shape(follower, object, &shape))
        return fail_memory(follower->error);
    if (!(shape.share >= follower->min_visible * WHOLE) || !has_body(shape.bounds))
        return IMGPRE_OK;

    /* A box need not be tight around its outline. It stands as drawn wherever it still can. */
    object->is_cut = shape.share < WHOLE;
    box = shape;
    if (follower->keeps_axes && !object->is_cut && (object->mask || object->outline) &&
        !follow_box(follower, object->box, &box))
        return fail_memory(follower->error);
    object->box = has_body(box.bounds) ? box.bounds : shape.bounds;
    object->reach = shape.bounds;
    object->area *= shape.growth;
    *is_kept = true;
    return object->keypoint_count ? follow_keypoints(follower, object) : IMGPRE_OK;
}

static enum imgpre_status follow_list(const struct follower *follower, const struct object *list,
                                      bool *kept_flags, struct object **tail)
{
    *tail = NULL;
    for (size_t i = 0; list; list = list->next, i++) {
        struct object object = *list;
        bool is_kept = !object.category;

        if (object.category && overlap(object.reach, follower->reach))
            TRY(follow_object(follower, &object, &is_kept));
        if (!is_kept)
            continue;
        TRY(follow_list(follower, list->parts, NULL, &object.parts));
        object.next = NULL;
        *tail = arena_copy(follower->arena, &object, sizeof object);
        if (!*tail)
            return fail_memory(follower->error);
        tail = &(*tail)->next;
        if (kept_flags)
            kept_flags[i] = true;
    }
    return IMGPRE_OK;
}

enum imgpre_status annotations_follow(const struct annotations *source,
                                      const struct movement *movement, bool *is_kept,
                                      struct arena *arena, struct followed *followed,
                                      struct imgpre_error *error)
{
    struct follower follower = { .size = movement->result.size,
                                 .min_visible = movement->min_visible,
                                 .followed = followed,
                                 .arena = arena,
                                 .error = error };

    *followed = (struct followed){ *source };
    followed->annotations.size = follower.size;
    if (!start(&follower, source->size, movement))
        return fail_memory(error);
    return follow_list(&follower, source->objects, is_kept, &followed->annotations.objects);
}
