/*
 * Rows are gathered patch by patch while they are still small integers. A whole patch is then one
 * long run of pixels, so that the tensor, which is many times larger, is written in order.
 */
#include "steps/tensor/patches.h"

#include <string.h>

#include "base/dtype.h"
#include "engine/engine.h"

struct patcher {
    const struct store *store;
    const struct arrangement *arrangement;
    size_t side, pixel_size;
    uint8_t *gathered; /* one row of patches */
};

static void store_patch(const struct patcher *patcher, int column, int row)
{
    const struct store *store = patcher->store;
    size_t pixels = patcher->side * patcher->side;
    size_t channels = (size_t)store->shape.channels;
    size_t frames = (size_t)store->tensorize->patch_frames;
    size_t first = patch_slot(patcher->arrangement, column, row) * pixels * channels * frames;

    store_pixels(store, (struct spot){ first, pixels * frames },
                 patcher->gathered + (size_t)column * pixels * patcher->pixel_size, pixels);

    /* Each plane is followed by its copies. Interleaved pixels are one plane. */
    size_t planes = store->tensorize->layout == LAYOUT_NCHW ? channels : 1;
    size_t size = pixels * channels / planes * dtype_size(store->dtype);
    uint8_t *plane = store->data + first * dtype_size(store->dtype);

    for (size_t i = 0; i < planes; i++, plane += frames * size) {
        for (size_t frame = 1; frame < frames; frame++)
            memcpy(plane + frame * size, plane, size);
    }
}

/* A line of a patch is a few dozen bytes, for which calling memcpy takes longer than copying. */
static inline void copy_line(uint8_t *dst, const uint8_t *src, size_t size)
{
    enum { CHUNK = 32 };

    if (size < CHUNK || size > 2 * (size_t)CHUNK) {
        memcpy(dst, src, size);
        return;
    }
    memcpy(dst, src, CHUNK);
    memcpy(dst + size - CHUNK, src + size - CHUNK, CHUNK);
}

static enum imgpre_status gather_rows(void *context, const struct view *rows,
                                      struct imgpre_error *error)
{
    const struct patcher *patcher = context;
    int columns = patcher->arrangement->columns;
    size_t side = patcher->side;
    size_t run = side * patcher->pixel_size;

    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        const uint8_t *row = view_row(rows, y);
        size_t line = (size_t)y % side;

        for (size_t column = 0; column < (size_t)columns; column++)
            copy_line(patcher->gathered + (column * side + line) * run, row + column * run, run);
        for (int column = 0; column < columns && line == side - 1; column++)
            store_patch(patcher, column, y / (int)side);
    }
    return IMGPRE_OK;
}

enum imgpre_status store_patches(const struct store *store, const struct arrangement *arrangement,
                                 struct plan *plan)
{
    size_t side = (size_t)arrangement->piece.width;
    struct patcher patcher = { store, arrangement, side, shape_pixel_size(store->shape),
                               plan_alloc(plan, side, shape_row_size(store->shape)) };

    return engine_run(plan, &(struct target){ .put = gather_rows, .context = &patcher });
}
