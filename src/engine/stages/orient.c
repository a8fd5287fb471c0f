#include "engine/stages/orient.h"

#include <string.h>

#include "kernels/dsp.h"

/* A strip of output reads this many pixels from each input row: whole cache lines. */
enum { TRANSPOSED_STRIP_ROWS = 64 };

static const struct moves moves_of[] = {
    [ORIENT_FLIP_HORIZONTAL] = { .reverse_x = true },
    [ORIENT_HALF_TURN] = { .reverse_x = true, .reverse_y = true },
    [ORIENT_FLIP_VERTICAL] = { .reverse_y = true },
    [ORIENT_TRANSPOSE] = { .swap = true },
    [ORIENT_TURN_CLOCKWISE] = { .reverse_y = true, .swap = true },
    [ORIENT_TRANSVERSE] = { .reverse_x = true, .reverse_y = true, .swap = true },
    [ORIENT_TURN_ANTICLOCKWISE] = { .reverse_x = true, .swap = true },
};

struct moves orientation_moves(enum orientation orientation)
{
    return moves_of[orientation];
}

static struct rect needs(const struct stage *stage, struct rect out)
{
    const struct moves *moves = stage->state;
    struct rect in = moves->swap ? (struct rect){ out.y, out.x, out.height, out.width } : out;

    if (moves->reverse_x)
        in.x = stage->in.width - rect_right(in);
    if (moves->reverse_y)
        in.y = stage->in.height - rect_bottom(in);
    return in;
}

static struct rows rows_of(const struct view *view, bool bottom_first)
{
    if (bottom_first)
        return (struct rows){ view_row(view, rect_bottom(view->rect) - 1), -view->stride };
    return (struct rows){ view->data, view->stride };
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct moves *moves = stage->state;
    struct view part = view_part(src, needs(stage, dst->rect));
    struct rows from = rows_of(&part, moves->reverse_y);
    size_t width = (size_t)dst->rect.width;

    (void)scratch;
    if (moves->swap) {
        stage->dsp->warp.transpose(rows_of(dst, moves->reverse_x), from, part.rect.width,
                                   part.rect.height, dst->pixel_size);
        return;
    }
    for (int i = 0; i < dst->rect.height; i++) {
        uint8_t *out = dst->data + i * dst->stride;
        const uint8_t *in = from.data + i * from.stride;

        if (moves->reverse_x)
            stage->dsp->warp.mirror(out, in, width, dst->pixel_size);
        else
            memcpy(out, in, width * dst->pixel_size);
    }
}

static void reduce(struct stage *stage, int factor, struct area *picture)
{
    const struct moves *moves = stage->state;
    struct shape in = stage->in;

    (void)factor;
    if (moves->reverse_x)
        picture->x = in.width - (picture->x + picture->width);
    if (moves->reverse_y)
        picture->y = in.height - (picture->y + picture->height);
    if (moves->swap)
        *picture = (struct area){ picture->y, picture->x, picture->height, picture->width };
    stage->out = moves->swap ? shape_with_size(in, in.height, in.width) : in;
}

struct matrix orientation_matrix(enum orientation orientation, struct extent size)
{
    struct moves moves = moves_of[orientation];
    struct matrix map = matrix_identity();

    if (moves.reverse_x)
        map = matrix_then(map, matrix_affine(-1, 0, size.width, 0, 1, 0));
    if (moves.reverse_y)
        map = matrix_then(map, matrix_affine(1, 0, 0, 0, -1, size.height));
    return moves.swap ? matrix_then(map, matrix_affine(0, 1, 0, 1, 0, 0)) : map;
}

void plan_orient(struct plan *plan, enum orientation orientation)
{
    if (orientation == ORIENT_UPRIGHT)
        return;

    struct moves moves = moves_of[orientation];
    struct shape in = plan->shape;
    struct stage stage = {
        .access = moves.reverse_y || moves.swap ? ACCESS_WHOLE : ACCESS_WINDOW,
        .state = &moves,
        .state_size = sizeof moves,
        .needs = needs,
        .run = run,
        .reduce = reduce,
    };

    plan_move(plan, orientation_matrix(orientation, (struct extent){ in.width, in.height }));
    if (moves.swap) {
        stage.out = shape_with_size(in, in.height, in.width);
        stage.min_strip_rows = TRANSPOSED_STRIP_ROWS;
    }
    plan_add(plan, &stage);
}
