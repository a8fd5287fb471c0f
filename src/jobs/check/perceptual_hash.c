#include "jobs/check/perceptual_hash.h"

#include <math.h>
#include <string.h>

#include "engine/stages/pixels.h"
#include "kernels/dsp.h"

enum {
    GRID = 32,
    /* The hash takes 8x8 frequencies, with the next one across in the place of the mean. */
    HASH_SIDE = 8,
    FREQUENCIES = HASH_SIDE + 1,
    /* A telling picture has a step in one cell out of this many, and this many clear signs. */
    CELLS_PER_STEP = 10,
    FEWEST_CLEAR_SIGNS = 32,
};

/* In 8-bit levels: between neighbouring cells, and of a frequency. */
static const double least_step = 0.5, least_amplitude = 0.01;

/* The mean gray of each cell. Cells hold whole pixels, so a tiny image has fewer. */
struct grid {
    struct shape shape;
    int columns, rows;
    double cells[GRID][GRID];
};

struct gridder {
    struct grid grid;
    const struct sums_kernels *kernels;
    int row;        /* of the grid, now being summed */
    uint32_t *sums; /* down each column of samples, within that row */
};

static int cell_start(int cell, int cells, int side)
{
    return (int)((int64_t)cell * side / cells);
}

static double gray_sum(const uint32_t *sums, int left, int right, int channels)
{
    const double *weights = pillow_gray_weights.real;
    uint64_t red = 0;
    uint64_t green = 0;
    uint64_t blue = 0;

    for (int x = left; x < right && channels == 1; x++)
        green += sums[x];
    if (channels == 1)
        return (double)green;
    for (int x = left; x < right; x++) {
        red += sums[3 * x];
        green += sums[3 * x + 1];
        blue += sums[3 * x + 2];
    }
    return weights[0] * (double)red + weights[1] * (double)green + weights[2] * (double)blue;
}

static void finish_row(struct gridder *gridder, int bottom)
{
    struct grid *grid = &gridder->grid;
    double height = bottom - cell_start(gridder->row, grid->rows, grid->shape.height);

    for (int column = 0, left = 0; column < grid->columns; column++) {
        int right = cell_start(column + 1, grid->columns, grid->shape.width);

        grid->cells[gridder->row][column] =
            gray_sum(gridder->sums, left, right, grid->shape.channels) / (height * (right - left));
        left = right;
    }
    memset(gridder->sums, 0, shape_row_size(grid->shape) * sizeof *gridder->sums);
    gridder->row++;
}

static enum imgpre_status put(void *context, const struct view *rows, struct imgpre_error *error)
{
    struct gridder *gridder = context;
    const struct grid *grid = &gridder->grid;

    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        gridder->kernels->add_to_columns(gridder->sums, view_row(rows, y),
                                         shape_row_size(grid->shape));
        if (y + 1 == cell_start(gridder->row + 1, grid->rows, grid->shape.height))
            finish_row(gridder, y + 1);
    }
    return IMGPRE_OK;
}

struct cosines {
    double at[GRID][FREQUENCIES];
};

/* The integral of each cosine over each cell, so that uneven cells do not distort the picture. */
static struct cosines integrate_cosines(int cells, int side)
{
    struct cosines cosines;
    double before[FREQUENCIES] = { 0 };

    for (int cell = 0; cell < cells; cell++) {
        double end = (double)cell_start(cell + 1, cells, side) / side;
        double twice_cosine = 2 * cos(M_PI * end);
        double sines[FREQUENCIES] = { 0, sin(M_PI * end) };

        for (int k = 2; k < FREQUENCIES; k++)
            sines[k] = twice_cosine * sines[k - 1] - sines[k - 2];
        for (int k = 0; k < FREQUENCIES; k++) {
            double integral = k ? sines[k] / (k * M_PI) : end;

            cosines.at[cell][k] = integral - before[k];
            before[k] = integral;
        }
    }
    return cosines;
}

struct spectrum {
    double at[FREQUENCIES][FREQUENCIES]; /* by the frequency down, then across */
};

static struct spectrum spectrum_of(const struct grid *grid)
{
    struct cosines across = integrate_cosines(grid->columns, grid->shape.width);
    struct cosines down = integrate_cosines(grid->rows, grid->shape.height);
    struct spectrum spectrum = { 0 };

    for (int row = 0; row < grid->rows; row++) {
        double line[FREQUENCIES] = { 0 };

        for (int column = 0; column < grid->columns; column++) {
#pragma GCC unroll 9
            for (int u = 0; u < FREQUENCIES; u++)
                line[u] += grid->cells[row][column] * across.at[column][u];
        }
        for (int v = 0; v < FREQUENCIES; v++) {
            for (int u = 0; u < FREQUENCIES; u++)
                spectrum.at[v][u] += line[u] * down.at[row][v];
        }
    }
    return spectrum;
}

/* Mirroring a picture negates its odd frequencies, so no pixel needs to move. */
static double upright_amplitude(const struct spectrum *spectrum, struct moves moves, int u, int v)
{
    int across = moves.swap ? v : u;
    int down = moves.swap ? u : v;
    bool is_negated = (moves.reverse_x && across % 2) != (moves.reverse_y && down % 2);

    return is_negated ? -spectrum->at[down][across] : spectrum->at[down][across];
}

static bool has_detail_all_over(const struct grid *grid)
{
    int steps = 0;

    for (int row = 0; row < grid->rows; row++) {
        for (int column = 0; column < grid->columns; column++) {
            double cell = grid->cells[row][column];
            double left = grid->cells[row][max_int(column - 1, 0)];
            double above = grid->cells[max_int(row - 1, 0)][column];

            steps += fabs(cell - left) > least_step || fabs(cell - above) > least_step;
        }
    }
    return steps * CELLS_PER_STEP >= grid->rows * grid->columns;
}

static struct perceptual_hash hash_of(const struct grid *grid, enum orientation orientation)
{
    struct spectrum spectrum = spectrum_of(grid);
    struct moves moves = orientation_moves(orientation);
    struct perceptual_hash hash = { 0 };
    int clear_signs = 0;

    for (int bit = 0; bit < HASH_SIDE * HASH_SIDE; bit++) {
        int u = bit ? bit % HASH_SIDE : HASH_SIDE;
        double amplitude = upright_amplitude(&spectrum, moves, u, bit / HASH_SIDE);

        /* Not above 0: what symmetry cancels is left with a random sign by rounding. */
        hash.bits |= (uint64_t)(amplitude > least_amplitude) << bit;
        clear_signs += fabs(amplitude) > least_amplitude;
    }
    /* With fewer cells than frequencies, the signs only repeat each other. */
    hash.is_telling = min_int(grid->rows, grid->columns) >= HASH_SIDE &&
                      clear_signs >= FEWEST_CLEAR_SIGNS && has_detail_all_over(grid);
    return hash;
}

enum imgpre_status perceptual_hash_measure(struct perceptual_hash *hash, struct plan *plan,
                                           enum orientation orientation)
{
    if (shape_has_bands(plan->shape) && !plan->shape.picture_channels)
        plan_bands(plan, (struct numbers){ (const double[]){ 0 }, 1 });
    plan_colors(plan);
    plan_channels(plan, shape_colors(plan->shape));
    plan_depth(plan, SAMPLE_U8);
    TRY(plan->status);

    struct shape shape = plan->shape;
    struct gridder gridder = {
        .grid = { shape, min_int(shape.width, GRID), min_int(shape.height, GRID) },
        .kernels = &plan->dsp->sums,
        .sums = arena_zalloc(plan->arena, shape_row_size(shape), sizeof *gridder.sums),
    };

    if (!gridder.sums)
        return fail_memory(plan->error);
    TRY(engine_run(plan, &(struct target){ .put = put, .context = &gridder }));
    *hash = hash_of(&gridder.grid, orientation);
    return IMGPRE_OK;
}
