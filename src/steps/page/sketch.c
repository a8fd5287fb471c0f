#include "steps/page/sketch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/engine.h"
#include "engine/stages/pixels.h"
#include "kernels/dsp.h"
#include "kernels/page.h"
#include "steps/page/median_color.h"

enum {
    /* The side of a square as large as the sketch: A4 at 100 dpi, where lines stay apart. */
    USUAL_SIDE = 1000,
    LEAST_CONTRAST = 32, /* of a mark */
    /* How much the lightest of neighbouring cells may differ on paper: more where it is grainy. */
    LEAST_UNEVENNESS = 12,
    MOST_UNEVENNESS = 48,
    /* A black-and-white picture has light marks on dark, too. */
    ODDS_OF_DARK_PRINT = 4,
    LEVELS = 256,
};

struct shrinker {
    struct sketch *sketch;
    const struct dsp *dsp;
    uint32_t *sums; /* of each column, over the rows of one block */
};

static void store_means(uint8_t *means, int count, const uint32_t *sums, int factor)
{
    float scale = 1 / ((float)factor * (float)factor);

    for (int x = 0; x < count; x++) {
        uint32_t sum = 0;

        for (int i = 0; i < factor; i++)
            sum += *sums++;
        means[x] = (uint8_t)((float)sum * scale + 0.25F);
    }
}

static enum imgpre_status shrink_rows(void *context, const struct view *rows,
                                      struct imgpre_error *error)
{
    const struct shrinker *shrinker = context;
    const struct view *gray = &shrinker->sketch->gray;
    int factor = shrinker->sketch->factor;
    size_t width = (size_t)gray->rect.width * factor;

    (void)error;
    for (int y = rows->rect.y; y < min_int(rect_bottom(rows->rect), gray->rect.height * factor);
         y++) {
        if (y % factor == 0)
            memset(shrinker->sums, 0, width * sizeof *shrinker->sums);
        shrinker->dsp->sums.add_to_columns(shrinker->sums, view_row(rows, y), width);
        if (y % factor == factor - 1)
            store_means(view_row(gray, y / factor), gray->rect.width, shrinker->sums, factor);
    }
    return IMGPRE_OK;
}

static bool shrink(struct sketch *sketch, struct plan *plan, int coarseness)
{
    struct shape shape = plan->shape;
    int factor =
        coarseness * max_int((int)lrint(sqrt((double)shape.width * shape.height) / USUAL_SIDE), 1);
    struct extent grid = { shape.width / factor / CELL_SIDE, shape.height / factor / CELL_SIDE };
    struct rect rect = { 0, 0, grid.width * CELL_SIDE, grid.height * CELL_SIDE };
    struct shrinker shrinker = { sketch, plan->dsp,
                                 plan_alloc(plan, (size_t)shape.width, sizeof(uint32_t)) };

    *sketch = (struct sketch){ .factor = factor, .grid = grid };
    if (grid.width == 0 || grid.height == 0 || !plan_alloc_view(plan, &sketch->gray, rect, 1))
        return false;

    /* The plan has no stages now, so a copy of it can make something else of the same pixels. */
    struct plan aside = *plan;

    aside.traits.is_signed = false;
    aside.threads = 1;
    plan_channels(&aside, 1);
    plan_depth(&aside, SAMPLE_U8);
    plan->status = engine_run(&aside, &(struct target){ .put = shrink_rows, .context = &shrinker });
    return plan->status == IMGPRE_OK;
}

struct cell {
    int least, most, mean;
};

static void measure_row_of_cells(struct cell *cells, const struct sketch *sketch, int row,
                                 const struct dsp *dsp, uint32_t *sums)
{
    size_t width = (size_t)sketch->gray.rect.width;
    uint8_t *least = (uint8_t *)(sums + width);
    uint8_t *most = least + width;

    memset(sums, 0, width * sizeof *sums);
    memset(least, UINT8_MAX, width);
    memset(most, 0, width);
    for (int y = row * CELL_SIDE; y < (row + 1) * CELL_SIDE; y++) {
        dsp->sums.add_to_columns(sums, view_row(&sketch->gray, y), width);
        widen_ranges(least, most, view_row(&sketch->gray, y), width);
    }
    for (int i = 0; i < sketch->grid.width; i++) {
        struct cell cell = { UINT8_MAX };
        uint32_t sum = 0;

        for (int x = i * CELL_SIDE; x < (i + 1) * CELL_SIDE; x++) {
            cell.least = min_int(cell.least, least[x]);
            cell.most = max_int(cell.most, most[x]);
            sum += sums[x];
        }
        cell.mean = (int)(sum / (CELL_SIDE * CELL_SIDE));
        cells[i] = cell;
    }
}

struct cells {
    struct cell *at;
    struct extent grid;
    size_t count;
};

static int contrast_of(struct cell cell)
{
    return cell.most - cell.least;
}

/* Marks cover less of a cell than their ground does, so its mean is nearer to that. */
static int lean_to_light(struct cell cell)
{
    return 2 * cell.mean - cell.least - cell.most;
}

/* Noise goes as far up as down. */
static bool is_grain(struct cell cell)
{
    int contrast = contrast_of(cell);

    return contrast < LEAST_CONTRAST ||
           (contrast < 2 * LEAST_CONTRAST && 4 * abs(lean_to_light(cell)) < contrast);
}

static int lightest_at(const struct cells *cells, int column, int row)
{
    size_t y = (size_t)clamp_int(row, 0, cells->grid.height - 1);

    return cells->at[y * cells->grid.width + clamp_int(column, 0, cells->grid.width - 1)].most;
}

/* Whether the light changes gently and steadily through a cell, as a shadow's does. */
static bool is_evenly_lit(const struct cells *cells, int column, int row, int tolerance)
{
    static const int directions[][2] = { { 1, 0 }, { 0, 1 }, { 1, 1 }, { 1, -1 } };
    int own = lightest_at(cells, column, row);

    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        int before = lightest_at(cells, column - directions[i][0], row - directions[i][1]);
        int after = lightest_at(cells, column + directions[i][0], row + directions[i][1]);

        if (abs(before + after - 2 * own) > tolerance || abs(after - before) > 2 * tolerance)
            return false;
    }
    return true;
}

/* Paper shows between the marks, in each cell as in those around it. In pictures it does not. */
static enum cell_kind kind_of(const struct cells *cells, int column, int row)
{
    struct cell cell = cells->at[(size_t)row * cells->grid.width + column];
    int tolerance = clamp_int(contrast_of(cell) / 3, LEAST_UNEVENNESS, MOST_UNEVENNESS);

    if (!is_evenly_lit(cells, column, row, tolerance))
        return CELL_OTHER;
    if (is_grain(cell))
        return CELL_BLANK;
    return lean_to_light(cell) > 0 ? CELL_PRINT : CELL_OTHER;
}

/* Gives a measure of how much dark print there is. */
static int64_t classify(uint8_t *kinds, const struct cells *cells)
{
    int64_t weight = 0;
    size_t i = 0;

    for (int row = 0; row < cells->grid.height; row++) {
        for (int column = 0; column < cells->grid.width; column++, i++) {
            kinds[i] = (uint8_t)kind_of(cells, column, row);
            if (kinds[i] == CELL_PRINT)
                weight += (int64_t)lean_to_light(cells->at[i]) * contrast_of(cells->at[i]);
        }
    }
    return weight;
}

static void invert_cells(const struct cells *cells)
{
    for (struct cell *cell = cells->at; cell < cells->at + cells->count; cell++)
        *cell = (struct cell){ UINT8_MAX - cell->most, UINT8_MAX - cell->least,
                               UINT8_MAX - cell->mean };
}

/* Turns the sketch into its negative, if that shows more print. */
static void find_print(struct sketch *sketch, const struct cells *cells)
{
    invert_cells(cells);

    int64_t light_print = classify(sketch->cells, cells);

    invert_cells(cells);
    if (ODDS_OF_DARK_PRINT * classify(sketch->cells, cells) >= light_print)
        return;
    invert_cells(cells);
    classify(sketch->cells, cells);
    for (int y = 0; y < sketch->gray.rect.height; y++) {
        uint8_t *row = view_row(&sketch->gray, y);

        for (int x = 0; x < sketch->gray.rect.width; x++)
            row[x] ^= UINT8_MAX;
    }
}

/* The median of the lightest in the cells of print, where the starkest count for most. */
static int find_paper_level(const struct sketch *sketch, const struct cells *cells)
{
    int64_t weights[LEVELS] = { 0 };
    int64_t total = 0;
    int level = 0;

    for (size_t i = 0; i < cells->count; i++) {
        int64_t lean = sketch->cells[i] == CELL_PRINT ? lean_to_light(cells->at[i]) : 0;

        weights[cells->at[i].most] += lean * lean;
        total += lean * lean;
    }
    for (int64_t below = weights[0]; 2 * below < total;)
        below += weights[++level];
    return level;
}

static size_t count_cells(const struct sketch *sketch, enum cell_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < (size_t)sketch->grid.width * sketch->grid.height; i++)
        count += sketch->cells[i] == kind;
    return count;
}

/* What is blank and far darker than the paper is the scanner's bed, and counts for nothing. */
static void measure_paper(struct sketch *sketch, const struct cells *cells, int level)
{
    size_t others = count_cells(sketch, CELL_OTHER);
    size_t paper = 0;
    size_t bare = 0;

    for (size_t i = 0; i < cells->count; i++) {
        struct cell cell = cells->at[i];
        bool has_only_specks = 10 * lean_to_light(cell) > 9 * contrast_of(cell);
        bool is_blank = sketch->cells[i] == CELL_BLANK;

        if (is_blank && 2 * cell.most < level) {
            sketch->cells[i] = CELL_OTHER;
            continue;
        }
        paper += sketch->cells[i] != CELL_OTHER;
        bare += is_blank || (sketch->cells[i] == CELL_PRINT && has_only_specks);
        /* It would mislead as to the paper's colour. */
        if (is_blank && 8 * abs(cell.most - level) > level)
            sketch->cells[i] = CELL_OTHER;
    }
    sketch->paper_share = (double)paper / (double)(paper + others);
    sketch->bare_share = (double)bare / (double)(paper + others);
}

static bool is_on_rim(struct extent grid, size_t cell)
{
    int column = (int)(cell % (size_t)grid.width);
    int row = (int)(cell / (size_t)grid.width);

    return column == 0 || row == 0 || column == grid.width - 1 || row == grid.height - 1;
}

/* A crooked page that fills the image leaves dark wedges, but along only half of the rim. */
static void mark_bed(const struct sketch *sketch, const struct cells *cells, int level)
{
    size_t rim = 0;

    for (size_t i = 0; i < cells->count; i++) {
        if (!is_on_rim(cells->grid, i))
            continue;
        rim++;
        if (sketch->cells[i] == CELL_OTHER && 2 * cells->at[i].mean < level)
            sketch->cells[i] = CELL_BED;
    }
    if (2 * count_cells(sketch, CELL_BED) > rim)
        return;
    for (size_t i = 0; i < cells->count; i++)
        sketch->cells[i] = sketch->cells[i] == CELL_BED ? CELL_OTHER : sketch->cells[i];
}

bool sketch_page(struct sketch *sketch, struct plan *plan, int coarseness)
{
    if (!shrink(sketch, plan, coarseness))
        return false;

    size_t count = (size_t)sketch->grid.width * sketch->grid.height;
    struct cells cells = { plan_alloc(plan, count, sizeof *cells.at), sketch->grid, count };
    uint32_t *scratch = plan_alloc(plan, (size_t)sketch->gray.rect.width, 2 * sizeof *scratch);

    sketch->cells = plan_alloc(plan, count, 1);
    if (!cells.at || !scratch || !sketch->cells)
        return false;
    for (int row = 0; row < sketch->grid.height; row++)
        measure_row_of_cells(cells.at + (size_t)row * sketch->grid.width, sketch, row, plan->dsp,
                             scratch);
    find_print(sketch, &cells);
    sketch->print_count = count_cells(sketch, CELL_PRINT);
    if (sketch->print_count == 0)
        return false;

    int level = find_paper_level(sketch, &cells);

    measure_paper(sketch, &cells, level);
    mark_bed(sketch, &cells, level);
    return true;
}

/* The lightest pixel of a cell of print is paper, even where the page fills little of the image. */
static const void *pick_ground(const struct sketch *sketch, const struct view *pixels, size_t cell)
{
    int left = (int)(cell % (size_t)sketch->grid.width) * CELL_SIDE;
    int top = (int)(cell / (size_t)sketch->grid.width) * CELL_SIDE;
    int best_x = left + CELL_SIDE / 2, best_y = top + CELL_SIDE / 2;

    for (int y = top; y < top + CELL_SIDE && sketch->cells[cell] == CELL_PRINT; y++) {
        for (int x = left; x < left + CELL_SIDE; x++) {
            if (*(uint8_t *)view_at(&sketch->gray, x, y) >
                *(uint8_t *)view_at(&sketch->gray, best_x, best_y)) {
                best_x = x;
                best_y = y;
            }
        }
    }
    return view_at(pixels, best_x * sketch->factor, best_y * sketch->factor);
}

static enum cell_kind ground_kind(const struct sketch *sketch)
{
    if (count_cells(sketch, CELL_BED) > 0)
        return CELL_BED;
    return count_cells(sketch, CELL_BLANK) > 0 ? CELL_BLANK : CELL_PRINT;
}

void find_ground_color(double *color, const struct sketch *sketch, const struct view *pixels,
                       struct shape shape)
{
    enum cell_kind kind = ground_kind(sketch);
    size_t spacing = count_cells(sketch, kind) / MOST_PICKED_PIXELS + 1;
    struct picked_pixels picked = { .count = 0 };

    for (size_t i = 0, met = 0; i < (size_t)sketch->grid.width * sketch->grid.height; i++) {
        if (sketch->cells[i] == kind && met++ % spacing == 0)
            picked.at[picked.count++] = pick_ground(sketch, pixels, i);
    }
    median_color(color, &picked, shape);
}
