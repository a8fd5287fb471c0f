#include "items/annotations/polygon.h"

#include <stdint.h>
#include <stdlib.h>

/* In square pixels: less than this is what rounding leaves of a line. */
#define LEAST_AREA 1e-9

struct point point_moved(struct point point, const struct matrix *map)
{
    double moved[3];

    for (int row = 0; row < 3; row++)
        moved[row] = map->at[row][0] * point.x + map->at[row][1] * point.y + map->at[row][2];
    return (struct point){ moved[0] / moved[2], moved[1] / moved[2] };
}

static double height_over(struct half_plane side, struct point point)
{
    return side.a * point.x + side.b * point.y + side.c;
}

bool region_holds(struct region region, struct point point)
{
    for (size_t i = 0; i < region.count; i++) {
        if (!(height_over(region.sides[i], point) >= 0))
            return false;
    }
    return true;
}

struct polygon polygon_of_bounds(struct bounds bounds, struct point corners[4])
{
    corners[0] = (struct point){ bounds.x0, bounds.y0 };
    corners[1] = (struct point){ bounds.x1, bounds.y0 };
    corners[2] = (struct point){ bounds.x1, bounds.y1 };
    corners[3] = (struct point){ bounds.x0, bounds.y1 };
    return (struct polygon){ corners, 4, NULL };
}

static double signed_area(const struct point *points, size_t count)
{
    double twice = 0;

    for (size_t i = 2; i < count; i++) {
        twice += (points[i - 1].x - points[0].x) * (points[i].y - points[0].y) -
                 (points[i].x - points[0].x) * (points[i - 1].y - points[0].y);
    }
    return twice / 2;
}

bool polygon_is_reversed(const struct polygon *polygon)
{
    return signed_area(polygon->points, polygon->count) < 0;
}

double polygon_area(const struct polygon *list)
{
    double area = 0;

    for (; list; list = list->next)
        area += fabs(signed_area(list->points, list->count));
    return area;
}

bool polygon_holds(const struct polygon *list, struct point point)
{
    bool is_inside = false;

    for (; list && !is_inside; list = list->next) {
        for (size_t i = 0, before = list->count - 1; i < list->count; before = i++) {
            struct point a = list->points[before];
            struct point b = list->points[i];

            if ((a.y > point.y) != (b.y > point.y))
                is_inside ^= point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
        }
    }
    return is_inside;
}

struct bounds polygon_bounds(const struct polygon *list)
{
    struct bounds bounds = no_bounds();

    for (; list; list = list->next) {
        for (size_t i = 0; i < list->count; i++)
            bounds = bounds_with(bounds, list->points[i]);
    }
    return bounds;
}

void polygon_move(struct polygon *list, const struct matrix *map)
{
    for (; list; list = list->next) {
        for (size_t i = 0; i < list->count; i++)
            list->points[i] = point_moved(list->points[i], map);
    }
}

/*
 * Clipping to one side. The outline's stretches inside it are joined along its line, where the
 * first crossing pairs with the second, the third with the fourth, and so on. Walking the outline
 * alone (Sutherland and Hodgman) would tie a concave shape's pieces together with edges along the
 * line, which stretch its box where two sides meet.
 */
struct crossing {
    struct point point;
    double along;   /* the line */
    size_t vertex;  /* the end of the crossing edge that is inside */
    bool is_entry;  /* the outline comes in here */
    bool is_walked; /* into some piece */
    struct crossing *other_end, *partner;
};

struct clipping {
    struct arena *arena;
    struct polygon **tail; /* of the list that is being made */
};

static bool add_piece(struct clipping *clipping, struct point *points, size_t count)
{
    struct polygon piece = { points, count, NULL };

    *clipping->tail = points ? arena_copy(clipping->arena, &piece, sizeof piece) : NULL;
    if (!*clipping->tail)
        return false;
    clipping->tail = &(*clipping->tail)->next;
    return true;
}

static struct crossing cross(struct half_plane side, const struct polygon *polygon, size_t inside,
                             size_t outside)
{
    struct point from = polygon->points[inside];
    struct point to = polygon->points[outside];
    double share = height_over(side, from) / (height_over(side, from) - height_over(side, to));
    struct point point = { from.x + share * (to.x - from.x), from.y + share * (to.y - from.y) };

    return (struct crossing){ point, side.a * point.y - side.b * point.x, inside };
}

/* In the outline's order. `crossings` may be NULL, to count them. */
static size_t find_crossings(const struct polygon *polygon, struct half_plane side,
                             struct crossing *crossings)
{
    size_t count = 0;

    for (size_t i = 0, before = polygon->count - 1; i < polygon->count; before = i++) {
        bool is_inside = height_over(side, polygon->points[i]) >= 0;

        if (is_inside == (height_over(side, polygon->points[before]) >= 0))
            continue;
        if (crossings) {
            crossings[count] =
                is_inside ? cross(side, polygon, i, before) : cross(side, polygon, before, i);
            crossings[count].is_entry = is_inside;
        }
        count++;
    }
    return count;
}

static int compare_along(const void *a, const void *b)
{
    const struct crossing *left = *(struct crossing *const *)a;
    const struct crossing *right = *(struct crossing *const *)b;

    if (left->along != right->along)
        return left->along > right->along ? 1 : -1;
    return (left > right) - (left < right);
}

static void link_crossings(struct crossing *crossings, struct crossing **sorted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        crossings[i].other_end = &crossings[(i + (crossings[i].is_entry ? 1 : count - 1)) % count];
        sorted[i] = &crossings[i];
    }
    qsort(sorted, count, sizeof(struct crossing *), compare_along);
    for (size_t i = 0; i < count; i += 2) {
        /* Of two in one place, take the one that keeps the outline's direction and holes. */
        if (i + 2 < count && sorted[i]->is_entry == sorted[i + 1]->is_entry &&
            sorted[i + 1]->along == sorted[i + 2]->along) {
            struct crossing *later = sorted[i + 1];

            sorted[i + 1] = sorted[i + 2];
            sorted[i + 2] = later;
        }
        sorted[i]->partner = sorted[i + 1];
        sorted[i + 1]->partner = sorted[i];
    }
}

static bool is_same_point(struct point a, struct point b)
{
    return a.x == b.x && a.y == b.y;
}

/* Leaves out repeats, and spurs such as the cut threads that tied a YOLO outline together. */
static void add_point(struct polygon *piece, struct point point)
{
    if (piece->count >= 2 && is_same_point(piece->points[piece->count - 2], point))
        piece->count--;
    else if (piece->count == 0 || !is_same_point(piece->points[piece->count - 1], point))
        piece->points[piece->count++] = point;
}

/* The same where the piece's end meets its start. */
static void close_piece(struct polygon *piece)
{
    while (piece->count >= 3) {
        const struct point *last = &piece->points[piece->count - 1];

        if (is_same_point(piece->points[0], last[0]) || is_same_point(piece->points[0], last[-1])) {
            piece->count--;
        } else if (is_same_point(piece->points[1], last[0])) {
            piece->points++;
            piece->count--;
        } else {
            break;
        }
    }
}

static void walk_piece(const struct polygon *polygon, struct crossing *start, struct polygon *piece)
{
    for (struct crossing *from = start; !from->is_walked; from = from->other_end->partner) {
        struct crossing *to = from->other_end;
        size_t step = from->is_entry ? 1 : polygon->count - 1;

        add_point(piece, from->point);
        for (size_t i = from->vertex; i != to->vertex; i = (i + step) % polygon->count)
            add_point(piece, polygon->points[i]);
        add_point(piece, polygon->points[to->vertex]);
        add_point(piece, to->point);
        from->is_walked = to->is_walked = true;
    }
    close_piece(piece);
}

static bool clip_to_side(struct clipping *clipping, const struct polygon *polygon,
                         struct half_plane side)
{
    size_t count = find_crossings(polygon, side, NULL);

    if (count == 0) {
        return !(height_over(side, polygon->points[0]) >= 0) ||
               add_piece(clipping, polygon->points, polygon->count);
    }

    struct crossing *crossings = arena_alloc(clipping->arena, count, sizeof *crossings);
    struct crossing **sorted = arena_alloc(clipping->arena, count, sizeof(struct crossing *));
    struct point *room = arena_alloc(clipping->arena, polygon->count + count, sizeof *room);

    if (!crossings || !sorted || !room)
        return false;
    find_crossings(polygon, side, crossings);
    link_crossings(crossings, sorted, count);
    for (size_t i = 0; i < count; i++) {
        struct polygon piece = { room, 0, NULL };

        if (!crossings[i].is_entry)
            continue;
        walk_piece(polygon, &crossings[i], &piece);
        if (fabs(signed_area(piece.points, piece.count)) < LEAST_AREA)
            continue;
        if (!add_piece(clipping, piece.points, piece.count))
            return false;
        room = piece.points + piece.count;
    }
    return true;
}

bool polygon_clip(const struct polygon *list, struct region region, struct arena *arena,
                  struct polygon **clipped)
{
    struct clipping clipping = { arena, clipped };

    *clipped = NULL;
    for (; list; list = list->next) {
        struct point *points = arena_copy(arena, list->points, list->count * sizeof *points);

        if (!add_piece(&clipping, points, list->count))
            return false;
    }
    for (size_t i = 0; i < region.count; i++) {
        list = *clipped;
        *clipped = NULL;
        for (clipping.tail = clipped; list; list = list->next) {
            if (!clip_to_side(&clipping, list, region.sides[i]))
                return false;
        }
    }
    return true;
}
