/* Where an image lies on the earth, in GeoTIFF's terms. */
#ifndef CODECS_GEOREFERENCE_H
#define CODECS_GEOREFERENCE_H

#include "base/arena.h"
#include "base/matrix.h"
#include "imgpre.h"

enum geo_part {
    GEO_SCALE,       /* of a pixel: x, y upward, and z */
    GEO_TIEPOINTS,   /* each a column, a row and a value, and then their x, y and z */
    GEO_MATRIX,      /* 4x4, from the first three of those to the others */
    GEO_POLYNOMIALS, /* a satellite's RPC model */
    GEO_KEYS,        /* the coordinate system, whose longer values are in the next two */
    GEO_KEY_NUMBERS,
    GEO_KEY_TEXT,
    GEO_PARTS,
};

struct geo_values {
    const double *at; /* the keys' integers and the text's bytes too */
    size_t count;
};

/* Zeroed, it says nothing. */
struct georeference {
    struct geo_values parts[GEO_PARTS];
};

bool georeference_exists(const struct georeference *geo);

/* Whether all of it can be made true of the pixels after `move`. */
bool georeference_can_follow(const struct georeference *geo, struct matrix move);

/* Makes it so, and drops what cannot be. `move` counts from the corner of a pixel. */
enum imgpre_status georeference_follow(struct georeference *geo, struct matrix move,
                                       struct arena *arena, struct imgpre_error *error);

#endif
