#include "steps/resize/grid.h"

#include <math.h>
#include <string.h>

#include "engine/stages/frame.h"

enum { MOST_TILES = 1024, LONGEST_TILE = 1 << 16 };

static const char *const thumbnail_names[] = { "none", "first", "last", NULL };
static const char *const edge_names[] = { "stretch", "cover", NULL };

static const struct param params[] = {
    { .name = "tile",
      .type = PARAM_SIZE,
      .offset = offsetof(struct grid, choices.tile),
      .value_name = "WxH",
      .min = 1,
      .max = LONGEST_TILE,
      .help = "the size of a tile" },
    { .name = "rule",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct grid, rule),
      .choices = grid_rule_names,
      .default_text = "pad",
      .help = "how to choose the canvas, and put the image on it" },
    { .name = "min-tiles",
      .type = PARAM_INT,
      .offset = offsetof(struct grid, min_tiles),
      .value_name = "N",
      .min = 1,
      .max = MOST_TILES,
      .default_text = "1",
      .help = "beside --max-tiles, leave out the grids of fewer tiles" },
    { .name = "max-tiles",
      .type = PARAM_INT,
      .offset = offsetof(struct grid, max_tiles),
      .value_name = "N",
      .min = 1,
      .max = MOST_TILES,
      .group = 1,
      .help = "choose among all grids of up to this many tiles" },
    { .name = "canvases",
      .type = PARAM_TEXT,
      .offset = offsetof(struct grid, canvases_text),
      .value_name = "WxH,...",
      .group = 1,
      .help = "choose among these sizes, in pixels" },
    { .name = "edges",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct grid, edges),
      .choices = edge_names,
      .default_text = "stretch",
      .help = "how a tile that such a canvas cuts short gets its full size" },
    { .name = "thumbnail",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct grid, thumbnail),
      .choices = thumbnail_names,
      .default_text = "none",
      .help = "have tensorize add the whole image as one more tile" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct grid, how.filter),
      .choices = resize_filter_names,
      .default_text = "bicubic",
      .help = "as for resize" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct grid, how.like),
      .choices = resize_peer_names,
      .default_text = "pillow",
      .help = "whose pixels to reproduce" },
    { 0 },
};

/* The fewest tiles first, and then the fewest columns. */
static void add_all_grids(const struct grid *grid, struct buffer *canvases)
{
    struct extent tile = grid->choices.tile;

    for (int tiles = grid->min_tiles; tiles <= grid->max_tiles; tiles++) {
        for (int columns = 1; columns <= tiles; columns++) {
            struct extent canvas = { columns * tile.width, tiles / columns * tile.height };

            if (tiles % columns == 0)
                buffer_add(canvases, &canvas, sizeof canvas);
        }
    }
}

static enum imgpre_status add_typed_canvases(const char *text, struct buffer *canvases,
                                             const struct step_setup *setup)
{
    static const struct param one_size = { .name = "canvases", .type = PARAM_SIZE };

    for (;;) {
        size_t length = strcspn(text, ",");
        const char *word = arena_text(setup->arena, text, length);
        struct extent canvas;

        if (!word)
            return fail_memory(setup->error);
        TRY(param_parse(&one_size, word, &canvas, setup->arena, setup->error));
        buffer_add(canvases, &canvas, sizeof canvas);
        if (text[length] == '\0')
            return IMGPRE_OK;
        text += length + 1;
    }
}

static enum imgpre_status list_canvases(struct grid *grid, struct buffer *canvases,
                                        const struct step_setup *setup)
{
    if (grid->canvases_text)
        TRY(add_typed_canvases(grid->canvases_text, canvases, setup));
    else
        add_all_grids(grid, canvases);
    TRY(buffer_status(canvases, setup->error));

    grid->choices.count = (int)(canvases->size / sizeof(struct extent));
    grid->choices.canvases = arena_copy(setup->arena, canvases->data, canvases->size);
    return grid->choices.canvases ? IMGPRE_OK : fail_memory(setup->error);
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    static const char *const choosing[] = { "max-tiles", "canvases", "min-tiles", NULL };
    const char *chooser = param_first_given(setup->options, choosing);
    struct imgpre_error *error = setup->error;
    struct grid *grid = args;

    if (!grid->choices.tile.width)
        return fail(error, IMGPRE_ERR_ARGUMENT, "say which size, with --tile");
    TRY(resampling_check(&grid->how, error));
    if (grid->rule == GRID_RULE_PAD)
        return chooser ? fail(error, IMGPRE_ERR_ARGUMENT,
                              "--%s needs a --rule that scales, such as internvl", chooser)
                       : IMGPRE_OK;
    if (!grid->max_tiles && !grid->canvases_text)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--rule %s needs --max-tiles or --canvases",
                    grid_rule_names[grid->rule]);
    if (param_given(setup->options, "min-tiles") && grid->min_tiles > grid->max_tiles)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--min-tiles needs a --max-tiles that is no less");

    struct buffer canvases = { 0 };
    enum imgpre_status status = list_canvases(grid, &canvases, setup);

    buffer_free(&canvases);
    return status;
}

static void note_original(const struct stage *stage, const struct view *src, int threads)
{
    (void)threads;
    *(struct view *)stage->state = *src;
}

static void pass_on(const struct stage *stage, const struct view *dst, const struct view *src,
                    void *scratch)
{
    (void)stage, (void)scratch;
    view_copy(dst, src);
}

static void plan_grid(struct plan *plan, const void *args)
{
    const struct grid *grid = args;
    struct extent in = { plan->shape.width, plan->shape.height };
    struct extent tile = grid->choices.tile;
    struct canvas canvas = grid_rules[grid->rule](&grid->choices, in);
    struct rect picture = canvas.picture;
    struct tiling *tiling = plan_alloc(plan, 1, sizeof *tiling);

    if (!tiling || !plan_check_size(plan, canvas.size.width, canvas.size.height))
        return;
    *tiling = (struct tiling){ grid, grid->thumbnail, .original.shape = plan->shape };
    if (grid->thumbnail == THUMBNAIL_LAST && canvas.size.width <= tile.width &&
        canvas.size.height <= tile.height)
        tiling->thumbnail = THUMBNAIL_NONE;

    /* A stage that needs its whole input has the engine keep that in memory. */
    if (tiling->thumbnail != THUMBNAIL_NONE && !plan->options->mask)
        plan_add(plan, &(struct stage){ .access = ACCESS_WHOLE,
                                        .state = &tiling->original.view,
                                        .analyse = note_original,
                                        .run = pass_on });
    plan_resize_to(plan, (struct extent){ picture.width, picture.height }, &grid->how);
    plan_frame(plan, (struct rect){ -picture.x, -picture.y, canvas.size.width, canvas.size.height },
               (struct numbers){ (const double[]){ 0 }, 1 });
    plan->tiling = tiling;
}

void plan_thumbnail(struct plan *plan, const struct grid *grid)
{
    plan_resize_to(plan, grid->choices.tile, &grid->how);
}

void plan_whole_tile(struct plan *plan, const struct grid *grid)
{
    struct extent tile = grid->choices.tile;
    struct shape in = plan->shape;
    double width = tile.width;
    double height = tile.height;

    if (grid->edges == EDGES_COVER) {
        width = fmax(width, floor((double)tile.height * in.width / in.height));
        height = fmax(height, floor((double)tile.width * in.height / in.width));
    }
    if (!plan_check_size(plan, width, height))
        return;

    struct extent size = { (int)width, (int)height };
    struct rect middle = { (size.width - tile.width) / 2, (size.height - tile.height) / 2,
                           tile.width, tile.height };

    plan_resize_to(plan, size, &grid->how);
    plan_frame(plan, middle, (struct numbers){ 0 });
}

static const char *const examples[] = {
    "imgpre grid --tile 112 --rule internvl --max-tiles 6 photo.jpg -o canvas.png",
    "imgpre grid --tile 112 --thumbnail last + tensorize --arrays num_patches photos/ -o tiles.npy",
    NULL,
};

const struct step_type step_grid = {
    .name = "grid",
    .manual = {
        .summary = "cut the grid of tiles that a vision-language model takes",
        .description =
            "Puts the image on a black canvas of whole tiles. A tensorize that follows at once "
            "stores the tiles row by row, all from one decode. To write tiles as images, use "
            "tile.\n\n"
            "The rules:\n"
            "  pad             as many tiles as the image needs, unscaled\n"
            "  internvl        stretched over the grid nearest in proportions\n"
            "  llava           centred on the smallest canvas that loses the least\n"
            "  mllama, llama4  in the corner of the canvas that scales it least,\n"
            "                  and enlarged to one tile at most\n"
            "  llama4-largest  enlarged as far as any canvas allows\n\n"
            "The thumbnail is this step's input, stretched to one tile. A grid of a single tile "
            "gets no last thumbnail, but does get a first one.",
        .matches = "the tiles of GotOcr2, LlavaNext, Mllama and Llama4 in transformers 5.17",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct grid),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_grid,
};
