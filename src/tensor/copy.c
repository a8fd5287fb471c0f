#include "tensor/copy.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/size.h"
#include "tensor/descriptor.h"

enum { TILE = 32 };

/* Steps are in bytes. */
struct loop {
    ptrdiff_t count, dst_step, src_step;
};

/* Nested loops, the innermost first. There are always at least two. */
struct copy {
    struct loop loops[IMGPRE_MAX_RANK];
    int depth;
    ptrdiff_t element_size;
};

/* Leaves out axes of size 1, and joins those that continue each other. */
static void add_loop(struct copy *copy, struct loop loop)
{
    if (loop.count == 1)
        return;
    if (copy->depth > 0) {
        struct loop *inner = &copy->loops[copy->depth - 1];

        if (loop.dst_step == inner->count * inner->dst_step &&
            loop.src_step == inner->count * inner->src_step) {
            inner->count *= loop.count;
            return;
        }
    }
    copy->loops[copy->depth++] = loop;
}

static long long shortest_step(struct loop loop)
{
    return llabs(loop.dst_step) < llabs(loop.src_step) ? llabs(loop.dst_step)
                                                       : llabs(loop.src_step);
}

static struct copy plan_copy(const struct imgpre_tensor *dst, const struct imgpre_tensor *src)
{
    ptrdiff_t size = (ptrdiff_t)dtype_size(src->dtype);
    struct copy copy = { .element_size = size };

    for (int axis = src->rank - 1; axis >= 0; axis--)
        add_loop(&copy, (struct loop){ src->shape[axis], dst->strides[axis] * size,
                                       src->strides[axis] * size });
    while (copy.depth < 2)
        copy.loops[copy.depth++] = (struct loop){ 1, size, size };

    /* The packed side is dense along the first loop. Make the other side dense along the second. */
    for (int i = 2; i < copy.depth; i++) {
        if (shortest_step(copy.loops[i]) < shortest_step(copy.loops[1])) {
            struct loop denser = copy.loops[i];

            copy.loops[i] = copy.loops[1];
            copy.loops[1] = denser;
        }
    }
    return copy;
}

/* Tile by tile, so that a transposition uses all of each cache line that it fetches. */
static inline void copy_tiles(char *dst, const char *src, struct loop rows, struct loop columns,
                              size_t element_size)
{
    for (ptrdiff_t left = 0; left < columns.count; left += TILE) {
        size_t width = min_size(TILE, columns.count - left);

        for (ptrdiff_t row = 0; row < rows.count; row++) {
            char *to = dst + row * rows.dst_step + left * columns.dst_step;
            const char *from = src + row * rows.src_step + left * columns.src_step;

#pragma GCC unroll 4
            for (ptrdiff_t i = 0; i < (ptrdiff_t)width; i++)
                memcpy(to + i * columns.dst_step, from + i * columns.src_step, element_size);
        }
    }
}

static void copy_plane(const struct copy *copy, char *dst, const char *src)
{
    struct loop columns = copy->loops[0];
    struct loop rows = copy->loops[1];

    if (columns.dst_step == copy->element_size && columns.src_step == copy->element_size) {
        for (ptrdiff_t row = 0; row < rows.count; row++)
            memcpy(dst + row * rows.dst_step, src + row * rows.src_step,
                   columns.count * copy->element_size);
    } else if (copy->element_size == sizeof(float)) {
        copy_tiles(dst, src, rows, columns, sizeof(float));
    } else {
        copy_tiles(dst, src, rows, columns, sizeof(uint16_t));
    }
}

static void copy_loops(const struct copy *copy, int depth, char *dst, const char *src)
{
    struct loop loop = copy->loops[depth - 1];

    if (depth == 2) {
        copy_plane(copy, dst, src);
        return;
    }
    for (ptrdiff_t i = 0; i < loop.count; i++)
        copy_loops(copy, depth - 1, dst + i * loop.dst_step, src + i * loop.src_step);
}

void tensor_gather(void *packed, const struct imgpre_tensor *view)
{
    struct imgpre_tensor layout = *view;

    tensor_pack_strides(&layout);

    struct copy copy = plan_copy(&layout, view);

    copy_loops(&copy, copy.depth, packed, tensor_start(view));
}

void tensor_scatter(const struct imgpre_tensor *view, const void *packed)
{
    struct imgpre_tensor layout = *view;

    tensor_pack_strides(&layout);

    struct copy copy = plan_copy(view, &layout);

    copy_loops(&copy, copy.depth, tensor_start(view), packed);
}
