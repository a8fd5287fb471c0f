#include "codecs/georeference.h"

#include "base/status.h"

enum { TIEPOINT_SIZE = 6, MATRIX_SIZE = 16, POLYNOMIALS_SIZE = 92 };
enum { ROW_OFFSET = 2, COLUMN_OFFSET = 3, ROW_SCALE = 7, COLUMN_SCALE = 8 };

bool georeference_exists(const struct georeference *geo)
{
    for (int part = 0; part < GEO_PARTS; part++) {
        if (geo->parts[part].count)
            return true;
    }
    return false;
}

/* Under PixelIsPoint, (0, 0) is the centre of the first pixel. Keys are four numbers each. */
static bool counts_from_centres(const struct georeference *geo)
{
    enum { RASTER_TYPE = 1025, PIXEL_IS_POINT = 2 };
    struct geo_values keys = geo->parts[GEO_KEYS];

    for (size_t i = 4; i + 4 <= keys.count; i += 4) {
        if (keys.at[i] == RASTER_TYPE && keys.at[i + 1] == 0)
            return keys.at[i + 3] == PIXEL_IS_POINT;
    }
    return false;
}

static struct matrix between_centres(struct matrix move)
{
    return matrix_then(matrix_then(matrix_translate(0.5, 0.5), move), matrix_translate(-0.5, -0.5));
}

static bool is_affine(struct matrix move)
{
    return move.at[2][0] == 0 && move.at[2][1] == 0 && move.at[2][2] == 1;
}

static bool keeps_axes(struct matrix move)
{
    return is_affine(move) && move.at[0][1] == 0 && move.at[1][0] == 0;
}

static bool polynomials_can_follow(const struct georeference *geo, struct matrix move)
{
    return geo->parts[GEO_POLYNOMIALS].count == POLYNOMIALS_SIZE && keeps_axes(move);
}

bool georeference_can_follow(const struct georeference *geo, struct matrix move)
{
    if (!georeference_exists(geo) || matrix_is_identity(move))
        return true;
    return geo->parts[GEO_POLYNOMIALS].count ? polynomials_can_follow(geo, move) : is_affine(move);
}

/* Of an affine map. */
static struct matrix invert(struct matrix map)
{
    double(*m)[3] = map.at;
    double determinant = m[0][0] * m[1][1] - m[0][1] * m[1][0];

    return matrix_then(matrix_translate(-m[0][2], -m[1][2]),
                       matrix_affine(m[1][1] / determinant, -m[0][1] / determinant, 0,
                                     -m[1][0] / determinant, m[0][0] / determinant, 0));
}

/* What has been rewritten, and the numbers of those parts. */
struct moved {
    double scale[3], tiepoint[TIEPOINT_SIZE], matrix[MATRIX_SIZE], polynomials[POLYNOMIALS_SIZE];
    double tiepoints[];
};

/* False if the image has only tiepoints, or nothing. As in GDAL, a scale comes before a matrix. */
static bool find_placement(const struct georeference *geo, struct matrix *to_earth)
{
    const double *scale = geo->parts[GEO_SCALE].at;
    const double *tie = geo->parts[GEO_TIEPOINTS].at;
    const double *m = geo->parts[GEO_MATRIX].at;

    if (geo->parts[GEO_SCALE].count >= 2 && geo->parts[GEO_TIEPOINTS].count >= TIEPOINT_SIZE &&
        scale[0] != 0 && scale[1] != 0)
        *to_earth = matrix_affine(scale[0], 0, tie[3] - tie[0] * scale[0], 0, -scale[1],
                                  tie[4] + tie[1] * scale[1]);
    else if (geo->parts[GEO_MATRIX].count == MATRIX_SIZE)
        *to_earth = matrix_affine(m[0], m[1], m[3], m[4], m[5], m[7]);
    else
        return false;
    return true;
}

/* Only an image with north up may have a scale: readers do not agree on a negative one. */
static void place(struct georeference *geo, struct matrix to_earth, struct moved *moved)
{
    struct geo_values *parts = geo->parts;
    double(*m)[3] = to_earth.at;

    if (parts[GEO_SCALE].count >= 3 && parts[GEO_TIEPOINTS].count >= TIEPOINT_SIZE) {
        moved->scale[2] = moved->matrix[10] = parts[GEO_SCALE].at[2];
        moved->tiepoint[2] = parts[GEO_TIEPOINTS].at[2];
        moved->tiepoint[5] = moved->matrix[11] = parts[GEO_TIEPOINTS].at[5];
    }
    parts[GEO_SCALE].count = parts[GEO_TIEPOINTS].count = parts[GEO_MATRIX].count = 0;
    if (keeps_axes(to_earth) && m[0][0] > 0 && m[1][1] < 0) {
        moved->scale[0] = m[0][0];
        moved->scale[1] = -m[1][1];
        moved->tiepoint[3] = m[0][2];
        moved->tiepoint[4] = m[1][2];
        parts[GEO_SCALE] = (struct geo_values){ moved->scale, 3 };
        parts[GEO_TIEPOINTS] = (struct geo_values){ moved->tiepoint, TIEPOINT_SIZE };
        return;
    }
    for (size_t row = 0; row < 2; row++) {
        moved->matrix[4 * row] = m[row][0];
        moved->matrix[4 * row + 1] = m[row][1];
        moved->matrix[4 * row + 3] = m[row][2];
    }
    moved->matrix[MATRIX_SIZE - 1] = 1;
    parts[GEO_MATRIX] = (struct geo_values){ moved->matrix, MATRIX_SIZE };
}

/* Ground control points. */
static void move_tiepoints(struct georeference *geo, struct matrix move, double *moved)
{
    struct geo_values *points = &geo->parts[GEO_TIEPOINTS];

    points->count -= points->count % TIEPOINT_SIZE;
    for (size_t i = 0; i < points->count; i++) {
        size_t axis = i % TIEPOINT_SIZE;
        const double *point = points->at + i - axis;

        moved[i] =
            axis < 2 ? move.at[axis][0] * point[0] + move.at[axis][1] * point[1] + move.at[axis][2]
                     : point[axis];
    }
    points->at = moved;
    geo->parts[GEO_SCALE].count = geo->parts[GEO_MATRIX].count = 0;
}

/* Their rows and columns always count from a pixel's centre. */
static void move_polynomials(struct geo_values *polynomials, struct matrix move, double *moved)
{
    struct matrix centred = between_centres(move);

    for (size_t i = 0; i < POLYNOMIALS_SIZE; i++)
        moved[i] = polynomials->at[i];
    moved[COLUMN_OFFSET] = centred.at[0][0] * moved[COLUMN_OFFSET] + centred.at[0][2];
    moved[ROW_OFFSET] = centred.at[1][1] * moved[ROW_OFFSET] + centred.at[1][2];
    moved[COLUMN_SCALE] *= centred.at[0][0];
    moved[ROW_SCALE] *= centred.at[1][1];
    polynomials->at = moved;
}

enum imgpre_status georeference_follow(struct georeference *geo, struct matrix move,
                                       struct arena *arena, struct imgpre_error *error)
{
    if (!georeference_exists(geo) || matrix_is_identity(move))
        return IMGPRE_OK;
    if (!is_affine(move)) {
        *geo = (struct georeference){ 0 };
        return IMGPRE_OK;
    }

    struct matrix own_move = counts_from_centres(geo) ? between_centres(move) : move;
    struct matrix to_earth;
    struct moved *moved =
        arena_zalloc(arena, 1, sizeof *moved + geo->parts[GEO_TIEPOINTS].count * sizeof(double));

    if (!moved)
        return fail_memory(error);
    if (find_placement(geo, &to_earth))
        place(geo, matrix_then(invert(own_move), to_earth), moved);
    else
        move_tiepoints(geo, own_move, moved->tiepoints);
    if (polynomials_can_follow(geo, move))
        move_polynomials(&geo->parts[GEO_POLYNOMIALS], move, moved->polynomials);
    else
        geo->parts[GEO_POLYNOMIALS].count = 0;
    return IMGPRE_OK;
}
