/* The grid step: a canvas of whole tiles, which tensorize then cuts apart. */
#ifndef STEPS_RESIZE_GRID_H
#define STEPS_RESIZE_GRID_H

#include "steps/resize/grid_rules.h"
#include "steps/resize/resampling.h"
#include "steps/step.h"

enum thumbnail { THUMBNAIL_NONE, THUMBNAIL_FIRST, THUMBNAIL_LAST };
enum edge_tiles { EDGES_STRETCH, EDGES_COVER };

struct grid {
    /* As typed. */
    int rule;
    int min_tiles, max_tiles;
    const char *canvases_text;
    enum thumbnail thumbnail;
    enum edge_tiles edges;
    struct resampling how;

    struct grid_choices choices;
};

/* What the step leaves in a plan. */
struct tiling {
    const struct grid *grid;
    enum thumbnail thumbnail; /* of this image */
    struct image original; /* before the step; has pixels once the plan ran, if for a thumbnail */
};

extern const struct step_type step_grid;

/* Gives the image the size of a tile. */
void plan_thumbnail(struct plan *plan, const struct grid *grid);

/* The same for a piece of the canvas, which its edge may have cut short. */
void plan_whole_tile(struct plan *plan, const struct grid *grid);

#endif
