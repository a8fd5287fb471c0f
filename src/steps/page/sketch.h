/* A page at a glance: small and gray, with its paper told from its print. */
#ifndef STEPS_PAGE_SKETCH_H
#define STEPS_PAGE_SKETCH_H

#include "engine/plan.h"

enum { CELL_SIDE = 16 };

enum cell_kind {
    CELL_BLANK, /* paper with nothing on it */
    CELL_PRINT, /* paper with marks */
    CELL_OTHER, /* a picture, or what lies round the page */
    CELL_BED,   /* a scanner's dark bed, on the rim of an image where it makes up most of that */
};

struct sketch {
    struct view gray; /* whole cells, from the image's corner; the paper is lighter than the ink */
    int factor;       /* the side of the pixels that one of them stands for */
    struct extent grid;
    uint8_t *cells; /* enum cell_kind, row by row */
    size_t print_count;
    double paper_share; /* of the cells, apart from a scanner's bed */
    double bare_share;  /* the same, of those with specks at most */
};

/*
 * Of the pixels that plan_look gave, `coarseness` times smaller than suits a page of text. False if
 * they show no print, or the plan has failed.
 */
bool sketch_page(struct sketch *sketch, struct plan *plan, int coarseness);

/* Of the bed if there is one, or else of the paper; in the image's own channels and range. */
void find_ground_color(double *color, const struct sketch *sketch, const struct view *pixels,
                       struct shape shape);

#endif
