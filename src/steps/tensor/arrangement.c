#include "steps/tensor/arrangement.h"

#include <inttypes.h>

#include "steps/resize/grid.h"

const char *const form_names[] = { "picture", "patches", "tiles", NULL };

static void arrange_picture(struct arrangement *arrangement)
{
    const struct tensorize *tensorize = arrangement->tensorize;
    struct extent image = arrangement->image;
    int multiple = max_int(tensorize->pad_multiple, 1);
    struct extent padded = { divide_up(image.width, multiple) * multiple,
                             divide_up(image.height, multiple) * multiple };

    arrangement->piece = tensorize->pad_to.width ? tensorize->pad_to : padded;
    arrangement->content = (struct rect){ 0, 0, image.width, image.height };
    if (tensorize->pad_center) {
        arrangement->content.x = (arrangement->piece.width - image.width) / 2;
        arrangement->content.y = (arrangement->piece.height - image.height) / 2;
    }
}

static void arrange_pieces(struct arrangement *arrangement, struct extent piece, int thumbnails)
{
    const struct tensorize *tensorize = arrangement->tensorize;

    arrangement->piece = piece;
    arrangement->content = (struct rect){ 0, 0, piece.width, piece.height };
    arrangement->columns = divide_up(arrangement->image.width, piece.width);
    arrangement->rows = divide_up(arrangement->image.height, piece.height);
    arrangement->pieces = (int64_t)arrangement->columns * arrangement->rows + thumbnails;
    arrangement->slots = tensorize->slots ? tensorize->slots : arrangement->pieces;
    arrangement->nest = max_int(tensorize->nest, tensorize->slots ? 1 : 0);
}

struct arrangement arrangement_of(const struct tensorize *tensorize, const struct plan *plan)
{
    const struct tiling *tiling = plan->tiling;
    struct arrangement arrangement = {
        .tensorize = tensorize,
        .form = plan->options->mask ? FORM_PICTURE : tensorize->form,
        .source = plan->source_size,
        .image = { plan->shape.width, plan->shape.height },
        .columns = 1,
        .rows = 1,
        .pieces = 1,
        .slots = 1,
    };

    switch (arrangement.form) {
    case FORM_PICTURE:
        arrange_picture(&arrangement);
        break;
    case FORM_PATCHES:
        arrange_pieces(&arrangement, (struct extent){ tensorize->patch, tensorize->patch }, 0);
        break;
    case FORM_TILES:
        arrange_pieces(&arrangement, tiling->grid->choices.tile,
                       tiling->thumbnail != THUMBNAIL_NONE);
        arrangement.image =
            (struct extent){ tiling->original.shape.width, tiling->original.shape.height };
        break;
    }
    return arrangement;
}

static void check_picture(const struct arrangement *arrangement, struct plan *plan)
{
    struct extent image = arrangement->image;
    struct extent padded = arrangement->piece;

    if (image.width > padded.width || image.height > padded.height)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "it is %dx%d by now, which does not fit --pad-to %dx%d",
                  image.width, image.height, padded.width, padded.height);
    plan_check_pixels(plan, padded.width, padded.height);
}

static void check_patches(const struct arrangement *arrangement, struct plan *plan)
{
    struct extent image = arrangement->image;
    int block = arrangement->tensorize->patch * arrangement->tensorize->patch_merge;

    if (image.width % block != 0 || image.height % block != 0)
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "it is %dx%d by now, which is no whole number of patches; put "
                  "'resize --multiple %d' before tensorize",
                  image.width, image.height, block);
}

void arrangement_check(const struct arrangement *arrangement, struct plan *plan)
{
    struct extent piece = arrangement->piece;

    if (arrangement->form == FORM_PICTURE) {
        check_picture(arrangement, plan);
        return;
    }
    if (arrangement->form == FORM_PATCHES)
        check_patches(arrangement, plan);
    if (arrangement->pieces > arrangement->slots)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "its %" PRId64 " %s do not fit --slots %" PRId64,
                  arrangement->pieces, form_names[arrangement->form], arrangement->slots);
    if (plan_check_size(plan, piece.width, (double)piece.height * (double)arrangement->slots))
        plan_check_pixels(plan, piece.width, piece.height * (int)arrangement->slots);
}

struct named_array array_of_slots(const struct arrangement *arrangement, const char *name,
                                  const struct tensor_shape *inner)
{
    const struct tensorize *tensorize = arrangement->tensorize;
    struct named_array array = { .name = name, .shape.dtype = inner->dtype };
    struct tensor_shape *shape = &array.shape;

    while (shape->rank < arrangement->nest)
        shape->sizes[shape->rank++] = 1;
    shape->sizes[shape->rank++] = arrangement->slots;
    for (int axis = 0; axis < inner->rank; axis++)
        shape->sizes[shape->rank++] = inner->sizes[axis];

    /* A stack can add empty slots only where those are all zeros. */
    array.is_ragged = arrangement->form == FORM_TILES && arrangement->nest == 1 &&
                      !tensorize->slots && tensorize->quantising.zero_point == 0;
    return array;
}

struct tensor_shape piece_shape(const struct arrangement *arrangement, int channels,
                                enum imgpre_dtype dtype)
{
    const struct tensorize *tensorize = arrangement->tensorize;
    int64_t width = arrangement->piece.width;
    int64_t height = arrangement->piece.height;

    if (arrangement->form == FORM_PATCHES)
        return (struct tensor_shape){ dtype,
                                      1,
                                      { width * height * channels * tensorize->patch_frames } };
    if (tensorize->layout == LAYOUT_NCHW)
        return (struct tensor_shape){ dtype, 3, { channels, height, width } };
    return (struct tensor_shape){ dtype, 3, { height, width, channels } };
}

size_t patch_slot(const struct arrangement *arrangement, int column, int row)
{
    size_t merge = (size_t)arrangement->tensorize->patch_merge;
    size_t x = (size_t)column;
    size_t y = (size_t)row;
    size_t block = y / merge * ((size_t)arrangement->columns / merge) + x / merge;

    return (block * merge + y % merge) * merge + x % merge;
}
