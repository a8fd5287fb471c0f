#include "jobs/preview/preview.h"

#include <stdio.h>

#include "batch/companion_pieces.h"
#include "chain/parse.h"
#include "jobs/output/image_file.h"
#include "jobs/preview/overlay.h"
#include "jobs/preview/viewable.h"

enum {
    CELL = 320,
    GAP = 8,
    COLUMN_HEIGHT = 2 * CELL + GAP,
    BACKGROUND = 48,
    CHECKER = 8, /* the side of the squares that show through transparency */
};

static const struct shape column_shape = { CELL, COLUMN_HEIGHT, 3, SAMPLE_U8 };

struct preview {
    struct runner *runner;
    struct imgpre_chain before, after; /* shallow copies, which own nothing */
    struct step ending;
    struct tensorize unscaled;
    struct imgpre_chain *shrink, *enlarge, *plain;
    struct arena arena;
    struct image sheet; /* as wide as the columns so far */
};

static void paste_centred(const struct view *column, int top, const struct image *picture)
{
    int left = (CELL - picture->shape.width) / 2;

    top += (CELL - picture->shape.height) / 2;
    for (int y = 0; y < picture->shape.height; y++) {
        for (int x = 0; x < picture->shape.width; x++) {
            const uint8_t *rgba = view_at(&picture->view, x, y);
            uint8_t *rgb = view_at(column, left + x, top + y);
            int behind = (x / CHECKER + y / CHECKER) % 2 ? 204 : 255;

            for (int c = 0; c < 3; c++)
                rgb[c] = (uint8_t)((rgba[c] * rgba[3] + behind * (255 - rgba[3]) + 127) / 255);
        }
    }
}

static enum imgpre_status run_into(struct worker *worker, struct arena *arena, struct image *image)
{
    image->shape = worker_plan(worker)->shape;
    TRY(view_alloc(&image->view, arena, shape_rect(image->shape), shape_pixel_size(image->shape),
                   worker_plan(worker)->error));
    return engine_run(worker_plan(worker), &(struct target){ .pixels = image->view });
}

/* Leaves `mask` without pixels if the item has none. */
static enum imgpre_status run_mask(struct task *task, struct arena *arena, struct image *mask)
{
    if (!mask_worker_is_open(task->mask))
        return IMGPRE_OK;

    struct shape shape = worker_plan(&task->mask->worker)->shape;

    mask->shape = color_shape(shape.width, shape.height, 1, SAMPLE_U16);

    void *labels = arena_alloc(arena, (size_t)shape.height, shape_row_size(mask->shape));

    if (!labels)
        return fail_memory(&task->error);
    mask->view = view_packed(labels, mask->shape);
    return mask_worker_run(task->mask, IMGPRE_U16, labels);
}

static bool holds_centre_of_source(const struct plan *plan)
{
    struct matrix centre =
        matrix_translate(plan->source_size.width / 2.0, plan->source_size.height / 2.0);
    struct matrix moved = matrix_then(centre, plan->transform);
    double x = moved.at[0][2] / moved.at[2][2];
    double y = moved.at[1][2] / moved.at[2][2];

    return x >= 0 && x < plan->shape.width && y >= 0 && y < plan->shape.height;
}

/* Of tiles it takes the one at the centre, if there is one: a corner is often empty. */
static enum imgpre_status open_result(struct task *task, const struct imgpre_chain *chain)
{
    struct worker *worker = task->worker;
    bool is_found = true;

    TRY(worker_open(worker, chain, task->source, &task->error));
    while (is_found && chain_has_tiles(chain) && !holds_centre_of_source(worker_plan(worker)))
        TRY(worker_next(worker, &is_found));
    return is_found ? IMGPRE_OK : worker_open(worker, chain, task->source, &task->error);
}

/* The upper cell sets *white, and the lower one goes by it. */
static enum imgpre_status draw_cell(const struct preview *preview, struct task *task,
                                    const struct imgpre_chain *chain, double *white,
                                    struct arena *arena)
{
    const struct annotator *annotator = &preview->runner->batch->annotator;
    bool is_input = chain == &preview->before;
    struct worker *worker = task->worker;
    struct view column = view_packed(task->data.data, column_shape);
    struct image result;
    struct image small;
    struct image mask = { 0 };
    struct annotations *annotations;

    TRY(open_result(task, chain));
    TRY(task_open_companions(task, preview->runner->batch));
    TRY(run_mask(task, arena, &mask));
    TRY(annotator_read_open(annotator, task));
    TRY(annotator_follow(annotator, task, worker_plan(worker), &annotations));
    TRY(run_into(worker, arena, &result));

    struct image viewable = { .shape = color_shape(result.shape.width, result.shape.height, 4,
                                                   SAMPLE_U8) };
    bool is_tiny = max_int(result.shape.width, result.shape.height) <= CELL / 4;

    TRY(view_alloc(&viewable.view, arena, result.view.rect, 4, &task->error));
    *white = is_input ? white_of_input(&result, worker_plan(worker))
                      : white_of_result(&result, worker_plan(worker), *white);
    if (is_input && *white != 1)
        warnings_add(&task->notices, "the preview rescales 16-bit and float images that would "
                                     "look black or white; stretch does that to the results");
    make_viewable(&viewable.view, &result, *white, worker);
    TRY(worker_open_image(worker, is_tiny ? preview->enlarge : preview->shrink, &viewable,
                          &task->error));
    TRY(run_into(worker, arena, &small));
    if (mask.view.data)
        overlay_mask(&small, &mask);
    if (annotations)
        overlay_objects(&small, annotations);
    paste_centred(&column, is_input ? 0 : CELL + GAP, &small);
    return IMGPRE_OK;
}

static enum imgpre_status draw_column(void *context, struct task *task)
{
    const struct preview *preview = context;
    size_t size = shape_row_size(column_shape) * COLUMN_HEIGHT;
    struct arena arena = { 0 };
    double white = 1;

    TRY(task_open_bytes(task, preview->runner->batch));
    if (!buffer_extend(&task->data, size))
        return fail_memory(&task->error);
    memset(task->data.data, BACKGROUND, size);
    task->worker->key = task_key(task, preview->runner->batch);

    enum imgpre_status status = draw_cell(preview, task, &preview->before, &white, &arena);

    arena_reset(&arena);
    if (status == IMGPRE_OK)
        status = draw_cell(preview, task, &preview->after, &white, &arena);
    arena_free(&arena);
    return status;
}

static enum imgpre_status add_column(void *context, struct task *task)
{
    struct image *sheet = &((struct preview *)context)->sheet;
    struct view column = view_packed(task->data.data, column_shape);

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;
    column.rect.x = sheet->shape.width;
    column.rect.y = GAP;

    struct view place = view_part(&sheet->view, column.rect);

    view_copy(&place, &column);
    sheet->shape.width += CELL + GAP;
    return IMGPRE_OK;
}

static enum imgpre_status prepare(struct preview *preview, struct imgpre_error *error)
{
    struct image *sheet = &preview->sheet;
    struct rect widest = { 0, 0, GAP + PREVIEW_MOST_ITEMS * (CELL + GAP), COLUMN_HEIGHT + 2 * GAP };
    char text[64];

    TRY(annotator_only_measure(&preview->runner->batch->annotator, error));
    preview->after = *preview->runner->batch->chain;
    preview->before = preview->after;
    preview->before.steps = NULL;
    preview->before.cut_count = 0;
    preview->before.ending = NULL;
    /* The sheet shows a tensor's pixels, not its scaled values. */
    if (chain_tensorize(&preview->after)) {
        preview->unscaled = *chain_tensorize(&preview->after);
        preview->unscaled.scaling.divide = 0;
        preview->ending = *preview->after.ending;
        preview->ending.options.args = &preview->unscaled;
        preview->after.ending = &preview->ending;
    }

    snprintf(text, sizeof text, "resize --fit %d --no-upscale", CELL);
    TRY(chain_parse(text, &preview->shrink, error));
    snprintf(text, sizeof text, "resize --fit %d --filter nearest", CELL);
    TRY(chain_parse(text, &preview->enlarge, error));
    TRY(chain_parse("convert", &preview->plain, error));
    preview->shrink->options.plan.max_pixels = UINT64_MAX;

    sheet->shape = (struct shape){ GAP, widest.height, 3, SAMPLE_U8 };
    TRY(view_alloc(&sheet->view, &preview->arena, widest, 3, error));
    memset(sheet->view.data, BACKGROUND, (size_t)sheet->view.stride * (size_t)widest.height);
    return IMGPRE_OK;
}

static enum imgpre_status draw_sheet(struct preview *preview, struct imgpre_error *error)
{
    const struct job job = { .context = preview, .process = draw_column, .commit = add_column };

    TRY(prepare(preview, error));
    TRY(runner_run(preview->runner, &job, error));
    preview->sheet.view.rect = shape_rect(preview->sheet.shape);
    return IMGPRE_OK;
}

enum imgpre_status write_preview(struct runner *runner, const char *path,
                                 const struct encoding *encoding, struct imgpre_error *error)
{
    struct preview preview = { .runner = runner };
    enum imgpre_status status = runner_protect(runner, path, error);

    if (status == IMGPRE_OK)
        status = draw_sheet(&preview, error);
    if (status == IMGPRE_OK)
        status = write_image_file(path, &preview.sheet, preview.plain, encoding,
                                  runner_output_flags(runner), error);
    chain_free(preview.shrink);
    chain_free(preview.enlarge);
    chain_free(preview.plain);
    arena_free(&preview.arena);
    return status;
}
