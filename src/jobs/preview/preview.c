#include "jobs/preview/preview.h"

#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/samples.h"
#include "batch/companion_pieces.h"
#include "chain/parse.h"
#include "jobs/output/image_file.h"
#include "jobs/preview/overlay.h"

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

/* Labels are small numbers, which would all look black. */
static void color_label(uint8_t *rgba, unsigned label, const struct palette *palette)
{
    uint64_t color = label ? hash_mix(label) | 0x404040 : 0;

    for (int c = 0; c < 3; c++)
        rgba[c] =
            label < (unsigned)palette->count ? palette->rgba[label][c] : (uint8_t)(color >> 8 * c);
    rgba[3] = 255;
}

static double largest_magnitude(const struct image *image)
{
    double largest = 0;

    for (int y = 0; y < image->shape.height; y++) {
        for (int i = 0; i < image->shape.width * image->shape.channels; i++)
            largest =
                fmax(largest,
                     fabs(sample_load(view_row(&image->view, y), (size_t)i, image->shape.type)));
    }
    return largest > 0 ? largest : 1;
}

/* Any result as 8-bit RGBA. A signed one has its zero at mid gray. */
static void make_viewable(const struct view *dst, const struct image *src, struct worker *worker)
{
    struct shape shape = src->shape;
    bool is_signed = worker_plan(worker)->traits.is_signed;
    double scale = is_signed ? 127.5 / largest_magnitude(src) : 255 / sample_max(shape.type);

    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            const void *pixel = view_at(&src->view, x, y);
            uint8_t *rgba = view_at(dst, x, y);

            for (size_t c = 0; c < 3; c++) {
                double value = sample_load(pixel, shape_colors(shape) >= 3 ? c : 0, shape.type);

                sample_store(rgba, c, SAMPLE_U8, value * scale + (is_signed ? 127.5 : 0));
            }
            rgba[3] = 255;
            if (shape.has_alpha)
                sample_store(rgba, 3, SAMPLE_U8,
                             sample_load(pixel, (size_t)shape.channels - 1, shape.type) * scale);
            if (worker_plan(worker)->options->mask)
                color_label(rgba, (unsigned)sample_load(pixel, 0, shape.type),
                            &worker_info(worker)->metadata.palette);
        }
    }
}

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

static enum imgpre_status draw_cell(const struct preview *preview, struct task *task,
                                    const struct imgpre_chain *chain, int top, struct arena *arena)
{
    const struct annotator *annotator = &preview->runner->batch->annotator;
    struct worker *worker = task->worker;
    struct view column = view_packed(task->data.data, column_shape);
    struct image result;
    struct image small;
    struct image mask = { 0 };
    struct annotations *annotations;

    TRY(worker_open(worker, chain, task->source, &task->error));
    TRY(task_open_companions(task, preview->runner->batch));
    TRY(run_mask(task, arena, &mask));
    TRY(annotator_read_open(annotator, task));
    TRY(annotator_follow(annotator, task, worker_plan(worker), &annotations));
    TRY(run_into(worker, arena, &result));

    struct image viewable = { .shape = color_shape(result.shape.width, result.shape.height, 4,
                                                   SAMPLE_U8) };
    bool is_tiny = max_int(result.shape.width, result.shape.height) <= CELL / 4;

    TRY(view_alloc(&viewable.view, arena, result.view.rect, 4, &task->error));
    make_viewable(&viewable.view, &result, worker);
    TRY(worker_open_image(worker, is_tiny ? preview->enlarge : preview->shrink, &viewable,
                          &task->error));
    TRY(run_into(worker, arena, &small));
    if (mask.view.data)
        overlay_mask(&small, &mask);
    if (annotations)
        overlay_objects(&small, annotations);
    paste_centred(&column, top, &small);
    return IMGPRE_OK;
}

static enum imgpre_status draw_column(void *context, struct task *task)
{
    const struct preview *preview = context;
    size_t size = shape_row_size(column_shape) * COLUMN_HEIGHT;
    struct arena arena = { 0 };

    TRY(task_open_bytes(task, preview->runner->batch));
    if (!buffer_extend(&task->data, size))
        return fail_memory(&task->error);
    memset(task->data.data, BACKGROUND, size);
    task->worker->key = task_key(task, preview->runner->batch);

    enum imgpre_status status = draw_cell(preview, task, &preview->before, 0, &arena);

    arena_reset(&arena);
    if (status == IMGPRE_OK)
        status = draw_cell(preview, task, &preview->after, CELL + GAP, &arena);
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
