/* Plane geometry. (0, 0) is the corner of the first pixel, as in a plan. */
#ifndef ITEMS_ANNOTATIONS_POLYGON_H
#define ITEMS_ANNOTATIONS_POLYGON_H

#include <math.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/matrix.h"

struct point {
    double x, y;
};

struct bounds {
    double x0, y0, x1, y1;
};

/* Filled by the even-odd rule. An outline of several pieces is a list. */
struct polygon {
    struct point *points;
    size_t count;
    struct polygon *next;
};

/* The points where a * x + b * y + c >= 0. */
struct half_plane {
    double a, b, c;
};

/* What all the half-planes hold, and so is convex. */
struct region {
    const struct half_plane *sides;
    size_t count;
};

/* Bounds that hold nothing, and that any point extends. */
static inline struct bounds no_bounds(void)
{
    return (struct bounds){ INFINITY, INFINITY, -INFINITY, -INFINITY };
}

static inline struct bounds bounds_with(struct bounds bounds, struct point point)
{
    return (struct bounds){ fmin(bounds.x0, point.x), fmin(bounds.y0, point.y),
                            fmax(bounds.x1, point.x), fmax(bounds.y1, point.y) };
}

/* Zero if it is empty or inside out. */
static inline double bounds_area(struct bounds bounds)
{
    return fmax(bounds.x1 - bounds.x0, 0) * fmax(bounds.y1 - bounds.y0, 0);
}

struct point point_moved(struct point point, const struct matrix *map);
bool region_holds(struct region region, struct point point);

/* A polygon that borrows `corners`, which this fills. */
struct polygon polygon_of_bounds(struct bounds bounds, struct point corners[4]);

/* Whether it runs the other way round than such a polygon. */
bool polygon_is_reversed(const struct polygon *polygon);

/* These are of the whole list, which may be NULL. */
double polygon_area(const struct polygon *list);
bool polygon_holds(const struct polygon *list, struct point point);
struct bounds polygon_bounds(const struct polygon *list);
void polygon_move(struct polygon *list, const struct matrix *map);

/*
 * New polygons for what the region holds of a list: a concave one may fall into several.
 * False if memory runs out.
 */
bool polygon_clip(const struct polygon *list, struct region region, struct arena *arena,
                  struct polygon **clipped);

#endif
