/*
 * Each tile gets a table, and a pixel blends the tables of the four nearest tiles. The pixels that
 * share those four form a cell, so an axis has one more cell than tiles.
 *
 * u8 tables are small: all are kept, and rows are blended on demand. u16 tables are 128 KB each,
 * so there each thread holds only the four of its current cell, and the blended plane is kept.
 */
#include "steps/tone/clahe.h"

#include <math.h>

#include "base/border.h"
#include "base/parallel.h"
#include "engine/stages/histogram.h"
#include "kernels/dsp.h"
#include "kernels/tone_loops.h"

enum { U16_BINS = 65536, PIXELS_AT_ONCE = 1024 };

struct axis {
    int tiles, tile_size;
    int cell_starts[CLAHE_MAX_TILES + 2]; /* and the end of the last cell */
    float *fractions;                     /* of the way across its cell, for each position */
};

struct u16_worker {
    uint64_t counts[U16_BINS];
    uint16_t tables[2][2][U16_BINS]; /* by the tile's column modulo 2, then top and bottom */
};

struct clahe {
    const struct dsp *dsp;
    struct shape shape;
    struct axis across, down;
    uint64_t tile_area, limit;

    uint8_t (*u8_tables)[256]; /* row by row */
    struct u16_worker *u16_workers;
    struct view u16_result;
};

struct u8_scratch {
    int cell_row_plus_one; /* the row that `cells` is for; zeroed scratch has none */
    uint32_t corners[PIXELS_AT_ONCE];
    uint32_t cells[][256]; /* each level's four corners, as blend_corners takes them */
};

/* The float arithmetic is OpenCV's. */
static void axis_init(struct axis *axis, struct plan *plan, int size, int tiles, bool padded)
{
    int cell = 0;

    axis->tiles = tiles;
    axis->tile_size = size / tiles + padded;
    axis->fractions = plan_alloc(plan, (size_t)size, sizeof *axis->fractions);
    if (!axis->fractions)
        return;

    float tiles_per_pixel = 1.0f / (float)axis->tile_size;

    for (int i = 0; i < size; i++) {
        float place = (float)i * tiles_per_pixel - 0.5f;
        int before = place < 0 ? -1 : (int)place;

        axis->fractions[i] = place - (float)before;
        while (cell <= min_int(before + 1, tiles))
            axis->cell_starts[cell++] = i;
    }
    while (cell <= tiles + 1)
        axis->cell_starts[cell++] = size;
}

/* The tile on a cell's near side (0) or far side (1). */
static int tile_beside(const struct axis *axis, int cell, int side)
{
    return clamp_int(cell - 1 + side, 0, axis->tiles - 1);
}

static int cell_at(const struct axis *axis, int position)
{
    int cell = 0;

    while (axis->cell_starts[cell + 1] <= position)
        cell++;
    return cell;
}

struct clahe *clahe_create(struct plan *plan, struct shape plane, struct extent tiles, double clip)
{
    struct clahe *clahe = plan_alloc(plan, 1, sizeof *clahe);
    bool padded = plane.width % tiles.width || plane.height % tiles.height;

    if (!clahe)
        return NULL;
    *clahe = (struct clahe){ .dsp = plan->dsp, .shape = plane };
    axis_init(&clahe->across, plan, plane.width, tiles.width, padded);
    axis_init(&clahe->down, plan, plane.height, tiles.height, padded);
    clahe->tile_area = (uint64_t)clahe->across.tile_size * clahe->down.tile_size;

    double area = (double)clahe->tile_area;
    double limit = clip > 0 ? clip * area / histogram_bins(plane.type) : area;

    clahe->limit = (uint64_t)fmax(1, fmin(limit, area));
    if (plane.type == SAMPLE_U8) {
        clahe->u8_tables =
            plan_alloc(plan, size_mul(tiles.width, tiles.height), sizeof *clahe->u8_tables);
    } else {
        size_t workers = (size_t)min_int(plan->threads, tiles.height + 1);

        clahe->u16_workers = plan_alloc(plan, workers, sizeof *clahe->u16_workers);
        plan_alloc_view(plan, &clahe->u16_result, shape_rect(plane), sizeof(uint16_t));
    }
    return plan->status == IMGPRE_OK ? clahe : NULL;
}

/* Tiles may reach past the right and bottom edges, where the plane is reflected. */
static void count_tile(const struct clahe *clahe, uint64_t *counts, const struct view *plane,
                       struct rect tile)
{
    struct shape shape = clahe->shape;
    int right = clamp_int(shape.width, tile.x, rect_right(tile));
    int bottom = clamp_int(shape.height, tile.y, rect_bottom(tile));

    memset(counts, 0, histogram_bins(shape.type) * sizeof *counts);
    if (right > tile.x && bottom > tile.y) {
        struct view inside = view_part(plane, rect_clamp(tile, shape));

        histogram_add(counts, &inside, shape.type, 0);
    }
    for (int y = tile.y; y < rect_bottom(tile); y++) {
        const void *row = view_row(plane, border_index(y, shape.height, BORDER_REFLECT));

        for (int x = y < bottom ? right : tile.x; x < rect_right(tile); x++)
            counts[histogram_bin(row, border_index(x, shape.width, BORDER_REFLECT), shape.type)]++;
    }
}

/* Cuts the bins down to `limit`, and shares out what was cut. Gives the share of every bin. */
static uint64_t clip_counts(uint64_t *counts, size_t bins, uint64_t limit)
{
    uint64_t excess = 0;

    for (size_t bin = 0; bin < bins; bin++) {
        uint64_t kept = counts[bin] < limit ? counts[bin] : limit;

        excess += counts[bin] - kept;
        counts[bin] = kept;
    }

    size_t remainder = excess % bins;
    size_t step = bins / max_size(remainder, 1);

    for (size_t i = 0; i < remainder; i++)
        counts[i * step]++;
    return excess / bins;
}

static void make_table(const struct clahe *clahe, void *table, uint64_t *counts,
                       const struct view *plane, int column, int row)
{
    int width = clahe->across.tile_size;
    int height = clahe->down.tile_size;
    bool is_u8 = clahe->shape.type == SAMPLE_U8;
    size_t bins = is_u8 ? 256 : U16_BINS;
    float scale = (float)(bins - 1) / (float)clahe->tile_area;

    count_tile(clahe, counts, plane, (struct rect){ column * width, row * height, width, height });

    uint64_t share = clip_counts(counts, bins, clahe->limit);
    int64_t sum = 0;

    for (size_t bin = 0; bin < bins; bin++) {
        sum += (int64_t)(counts[bin] + share);

        int level = round_even((float)sum * scale);

        if (is_u8)
            ((uint8_t *)table)[bin] = (uint8_t)level;
        else
            ((uint16_t *)table)[bin] = (uint16_t)level;
    }
}

struct analysis {
    const struct clahe *clahe;
    const struct view *plane;
};

static void make_u8_table(void *context, size_t tile, int thread)
{
    const struct analysis *analysis = context;
    const struct clahe *clahe = analysis->clahe;
    uint64_t counts[256];

    (void)thread;
    make_table(clahe, clahe->u8_tables[tile], counts, analysis->plane,
               (int)tile % clahe->across.tiles, (int)tile / clahe->across.tiles);
}

static void blend_u16_cell(const struct analysis *analysis, const struct u16_worker *worker,
                           int column, int row)
{
    const struct axis *across = &analysis->clahe->across;
    const struct axis *down = &analysis->clahe->down;
    const uint16_t(*left)[U16_BINS] = worker->tables[tile_beside(across, column, 0) % 2];
    const uint16_t(*right)[U16_BINS] = worker->tables[tile_beside(across, column, 1) % 2];

    for (int y = down->cell_starts[row]; y < down->cell_starts[row + 1]; y++) {
        const uint16_t *levels = view_row(analysis->plane, y);
        uint16_t *dst = view_row(&analysis->clahe->u16_result, y);

        for (int x = across->cell_starts[column]; x < across->cell_starts[column + 1]; x++) {
            int level = levels[x];
            float blend = blend_four(left[0][level], right[0][level], left[1][level],
                                     right[1][level], across->fractions[x], down->fractions[y]);

            dst[x] = (uint16_t)round_even(blend);
        }
    }
}

static void blend_u16_cell_row(void *context, size_t index, int thread)
{
    const struct analysis *analysis = context;
    const struct clahe *clahe = analysis->clahe;
    struct u16_worker *worker = &clahe->u16_workers[thread];
    int row = (int)index;

    /* A small image fills only the first cells of a fine grid. */
    if (clahe->down.cell_starts[row] == clahe->shape.height)
        return;
    for (int column = 0; clahe->across.cell_starts[column] < clahe->shape.width; column++) {
        for (int side = 0; side < 2 && column < clahe->across.tiles; side++)
            make_table(clahe, worker->tables[column % 2][side], worker->counts, analysis->plane,
                       column, tile_beside(&clahe->down, row, side));
        blend_u16_cell(analysis, worker, column, row);
    }
}

void clahe_analyse(const struct clahe *clahe, const struct view *plane, int threads)
{
    struct analysis analysis = { clahe, plane };
    size_t rows = (size_t)clahe->down.tiles;

    if (clahe->shape.type == SAMPLE_U8)
        parallel_for(threads, rows * clahe->across.tiles, make_u8_table, &analysis);
    else
        parallel_for(threads, rows + 1, blend_u16_cell_row, &analysis);
}

size_t clahe_scratch_size(const struct clahe *clahe)
{
    size_t cells = clahe->shape.type == SAMPLE_U8 ? (size_t)clahe->across.tiles + 1 : 0;

    return size_round_up(sizeof(struct u8_scratch) + cells * sizeof(uint32_t[256]),
                         ARENA_ALIGNMENT);
}

/* With a level's four corners side by side, a pixel needs one look-up. */
static void gather_cells(const struct clahe *clahe, struct u8_scratch *scratch, int row)
{
    const struct axis *across = &clahe->across;
    int top = tile_beside(&clahe->down, row, 0) * across->tiles;
    int bottom = tile_beside(&clahe->down, row, 1) * across->tiles;

    for (int column = 0; column <= across->tiles; column++) {
        int left = tile_beside(across, column, 0);
        int right = tile_beside(across, column, 1);
        const uint8_t *corners[4] = { clahe->u8_tables[top + left], clahe->u8_tables[top + right],
                                      clahe->u8_tables[bottom + left],
                                      clahe->u8_tables[bottom + right] };

        for (int level = 0; level < 256; level++)
            scratch->cells[column][level] = corners[0][level] | corners[1][level] << 8 |
                                            corners[2][level] << 16 |
                                            (uint32_t)corners[3][level] << 24;
    }
    scratch->cell_row_plus_one = row + 1;
}

static void look_up_corners(uint32_t *restrict corners, const uint8_t *levels, size_t count,
                            const uint32_t cell[256])
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        corners[i] = cell[levels[i]];
}

static void map_u8_row(const struct clahe *clahe, uint8_t *dst, const uint8_t *levels,
                       struct rect row, struct u8_scratch *scratch)
{
    const struct axis *across = &clahe->across;
    int cell_row = cell_at(&clahe->down, row.y);
    int column = cell_at(across, row.x);

    if (scratch->cell_row_plus_one != cell_row + 1)
        gather_cells(clahe, scratch, cell_row);
    for (int start = row.x; start < rect_right(row); start += PIXELS_AT_ONCE) {
        int end = min_int(start + PIXELS_AT_ONCE, rect_right(row));

        for (int x = start; x < end;) {
            int stop = min_int(across->cell_starts[column + 1], end);

            look_up_corners(scratch->corners + (x - start), levels + (x - row.x),
                            (size_t)(stop - x), scratch->cells[column]);
            column += stop == across->cell_starts[column + 1];
            x = stop;
        }
        clahe->dsp->tone.blend_corners(dst + (start - row.x), scratch->corners,
                                       across->fractions + start, clahe->down.fractions[row.y],
                                       (size_t)(end - start));
    }
}

void clahe_map_row(const struct clahe *clahe, void *dst, const void *levels, struct rect row,
                   void *scratch)
{
    if (clahe->shape.type == SAMPLE_U8)
        map_u8_row(clahe, dst, levels, row, scratch);
    else
        memcpy(dst, view_at(&clahe->u16_result, row.x, row.y), row.width * sizeof(uint16_t));
}
