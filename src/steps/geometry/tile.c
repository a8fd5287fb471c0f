/* The tile step. */
#include <stdio.h>

#include "steps/step.h"

struct tile {
    struct extent size;
    int overlap;
};

static const struct param params[] = {
    { .name = "size",
      .type = PARAM_SIZE,
      .offset = offsetof(struct tile, size),
      .value_name = "WxH",
      .help = "the size of each tile" },
    { .name = "overlap",
      .type = PARAM_INT,
      .offset = offsetof(struct tile, overlap),
      .value_name = "N",
      .max = MAX_SIDE,
      .default_text = "0",
      .help = "the pixels that neighbouring tiles share: the size less the stride" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct tile *tile = args;

    if (!tile->size.width)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "say how large a tile is, with --size");
    if (tile->overlap >= min_int(tile->size.width, tile->size.height))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--overlap %d must be less than each side of --size %dx%d", tile->overlap,
                    tile->size.width, tile->size.height);
    return IMGPRE_OK;
}

/* The tiles along one side of the image. */
struct spacing {
    int size, stride, last_start;
    size_t count;
};

static struct spacing space_tiles(int side, int size, int overlap)
{
    struct spacing spacing = { min_int(size, side), size - overlap, max_int(side - size, 0) };

    spacing.count = (size_t)divide_up(spacing.last_start, spacing.stride) + 1;
    return spacing;
}

static int start_of(struct spacing spacing, size_t index)
{
    return min_int((int)index * spacing.stride, spacing.last_start);
}

static bool cut_tile(const void *args, struct extent image, size_t index, struct cutout *cutout)
{
    const struct tile *tile = args;
    struct spacing across = space_tiles(image.width, tile->size.width, tile->overlap);
    struct spacing down = space_tiles(image.height, tile->size.height, tile->overlap);

    if (index / across.count >= down.count)
        return false;
    cutout->rect = (struct rect){ start_of(across, index % across.count),
                                  start_of(down, index / across.count), across.size, down.size };
    snprintf(cutout->suffix, sizeof cutout->suffix, "_x%d_y%d", cutout->rect.x, cutout->rect.y);
    return true;
}

static const char *const examples[] = {
    "imgpre tile --size 128 --overlap 32 photos/ -o tiles/",
    "imgpre tile --size 128 + tensorize --labels dirs photos/ -o tiles.npy",
    NULL,
};

const struct step_type step_tile = {
    .name = "tile",
    .manual = {
        .summary = "cut the image into tiles",
        .description =
            "Tiles go row by row, at a stride of the size less the overlap. The last of a row or "
            "column moves back to end at the edge. A side that is shorter than the tile's stays as "
            "it is; add pad --size for one exact size. To skip empty tiles, add select "
            "--min-data.\n\n"
            "Later steps act on each tile, as on an image of its own. Each is a file named "
            "STEM_xX_yY.EXT after its corner, a row of a tensor or a sample of a shard, with its "
            "own line and transform in the manifest. The image is decoded once, and only one row "
            "of tiles is in memory, unless the file or an earlier step needs the whole. An image "
            "that fails gives no tiles at all.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct tile),
    .geometric = true,
    .takes_bands = true,
    .setup = setup,
    .cut = cut_tile,
};
