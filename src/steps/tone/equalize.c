/*
 * Histogram equalisation. It works on planes of u8 or u16 levels: the gray of the image, or each
 * of its channels. The change in a plane is then carried back into the image.
 */
#include "base/parallel.h"
#include "base/samples.h"
#include "engine/stages/histogram.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "engine/stages/watch.h"
#include "kernels/dsp.h"
#include "steps/step.h"
#include "steps/tone/clahe.h"

enum { ROWS_PER_TASK = 32 };

enum equalize_peer { EQUALIZE_OPENCV, EQUALIZE_PILLOW };

static const char *const peer_names[] = { "opencv", "pillow", NULL };

struct equalize {
    bool clahe, per_channel;
    enum equalize_peer like;
    double clip;
    struct extent tiles;
};

static const struct param params[] = {
    { .name = "clahe",
      .type = PARAM_FLAG,
      .offset = offsetof(struct equalize, clahe),
      .help = "equalise locally, with limited contrast" },
    { .name = "clip",
      .type = PARAM_REAL,
      .offset = offsetof(struct equalize, clip),
      .value_name = "L",
      .default_text = "2",
      .min = 0,
      .max = 65536,
      .help = "the contrast limit of --clahe; 0 means none" },
    { .name = "tiles",
      .type = PARAM_SIZE,
      .offset = offsetof(struct equalize, tiles),
      .value_name = "WxH",
      .default_text = "8",
      .min = 1,
      .max = CLAHE_MAX_TILES,
      .help = "how many tiles --clahe has across and down" },
    { .name = "per-channel",
      .type = PARAM_FLAG,
      .offset = offsetof(struct equalize, per_channel),
      .help = "equalise red, green and blue each on its own, which shifts hues" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct equalize, like),
      .choices = peer_names,
      .default_text = "opencv",
      .help = "whose pixels to reproduce; pillow implies --per-channel" },
    { 0 },
};

struct plane {
    struct view levels;  /* unused if the image is its own plane */
    struct clahe *clahe; /* or else */
    void *table;
};

struct equalizer {
    struct shape shape; /* of a plane */
    enum equalize_peer like;
    int plane_count;
    struct plane planes[3];
    struct histogram histogram;
    size_t plane_scratch_size;
    struct byte_tables tables; /* in place of planes, for each channel of 8-bit RGB */
};

static bool is_own_plane(struct shape image)
{
    return image.channels == 1 && image.type != SAMPLE_F32;
}

static bool uses_gray(const struct stage *stage)
{
    const struct equalizer *equalizer = stage->state;

    return equalizer->plane_count < shape_colors(stage->in);
}

static const struct view *plane_levels(const struct stage *stage, const struct view *src, int index)
{
    const struct equalizer *equalizer = stage->state;

    return is_own_plane(stage->in) ? src : &equalizer->planes[index].levels;
}

static void extract_row(const struct stage *stage, void *levels, const void *src, int index)
{
    const struct equalizer *equalizer = stage->state;
    struct shape in = stage->in;
    size_t pixels = (size_t)in.width;
    bool gray = uses_gray(stage);

    if (gray && in.type == SAMPLE_U8 && in.channels == 3) {
        stage->dsp->pixel.gray_u8(levels, src, pixels, pillow_gray_weights.fixed);
        return;
    }
    if (!gray && in.type != SAMPLE_F32) {
        struct channel_map map = { in.channels, 1, { index } };

        stage->dsp->pixel.map_channels(levels, src, pixels, &map, in.type);
        return;
    }
    for (size_t x = 0; x < pixels; x++) {
        size_t first = x * in.channels;
        double level = gray ? gray_of(src, first, in.type, &pillow_gray_weights)
                            : sample_load(src, first + index, in.type);

        if (in.type == SAMPLE_F32)
            level = histogram_bin(&(float){ (float)level }, 0, SAMPLE_F32);
        sample_store(levels, x, equalizer->shape.type, level);
    }
}

struct extraction {
    const struct stage *stage;
    const struct view *src;
};

static void extract_band(void *context, size_t band, int thread)
{
    const struct extraction *extraction = context;
    const struct stage *stage = extraction->stage;
    const struct equalizer *equalizer = stage->state;
    int top = (int)band * ROWS_PER_TASK;

    (void)thread;
    for (int y = top; y < min_int(top + ROWS_PER_TASK, stage->in.height); y++) {
        for (int i = 0; i < equalizer->plane_count; i++)
            extract_row(stage, view_row(&equalizer->planes[i].levels, y),
                        view_row(extraction->src, y), i);
    }
}

/* The darkest level present becomes black, unless it is the only one. */
static void make_opencv_table(void *table, const struct histogram *histogram, uint64_t pixels)
{
    enum sample_type type = histogram->type;
    int darkest = 0;

    while (histogram->counts[darkest] == 0)
        darkest++;

    uint64_t brighter = pixels - histogram->counts[darkest];
    uint64_t sum = 0;

    for (int level = 0; level < histogram->bins; level++) {
        double equalised = level;

        sum += level > darkest ? histogram->counts[level] : 0;
        /* OpenCV works in f32, which decides how ties round. */
        if (brighter && type == SAMPLE_U8)
            equalised = (float)sum * (UINT8_MAX / (float)brighter);
        else if (brighter)
            equalised = (double)sum * UINT16_MAX / (double)brighter;
        sample_store(table, level, type, equalised);
    }
}

/* It counts the pixels below a level, and the brightest level present becomes white. */
static void make_pillow_table(void *table, const struct histogram *histogram, uint64_t pixels)
{
    enum sample_type type = histogram->type;
    int brightest = histogram->bins - 1;

    while (histogram->counts[brightest] == 0)
        brightest--;

    uint64_t darker = pixels - histogram->counts[brightest];
    uint64_t step = darker / UINT8_MAX;
    uint64_t sum = 0;

    for (int level = 0; level < histogram->bins; level++) {
        uint64_t equalised = (uint64_t)level;

        /* A whole number of pixels a level would leave few u16 images changed at all. */
        if (type == SAMPLE_U8 && step)
            equalised = (sum + step / 2) / step;
        else if (type != SAMPLE_U8 && darker)
            equalised = (sum * UINT16_MAX + darker / 2) / darker;
        sample_store(table, level, type, (double)equalised);
        sum += histogram->counts[level];
    }
}

static void make_table(const struct stage *stage, void *table)
{
    const struct equalizer *equalizer = stage->state;
    uint64_t pixels = (uint64_t)stage->in.width * stage->in.height;

    if (equalizer->like == EQUALIZE_PILLOW)
        make_pillow_table(table, &equalizer->histogram, pixels);
    else
        make_opencv_table(table, &equalizer->histogram, pixels);
}

static void analyse_bytes(const struct stage *stage, const struct view *src, int threads)
{
    struct equalizer *equalizer = stage->state;

    for (int c = 0; c < stage->in.channels; c++) {
        histogram_count(&equalizer->histogram, src, c, threads);
        make_table(stage, equalizer->tables.channel[c]);
    }
}

static void run_bytes(const struct stage *stage, const struct view *dst, const struct view *src,
                      void *scratch)
{
    const struct equalizer *equalizer = stage->state;

    (void)scratch;
    points_map(stage, byte_tables_row, &equalizer->tables, dst, src);
}

static void analyse(const struct stage *stage, const struct view *src, int threads)
{
    const struct equalizer *equalizer = stage->state;

    if (!is_own_plane(stage->in))
        parallel_for(threads, (size_t)divide_up(stage->in.height, ROWS_PER_TASK), extract_band,
                     &(struct extraction){ stage, src });
    for (int i = 0; i < equalizer->plane_count; i++) {
        const struct plane *plane = &equalizer->planes[i];

        if (plane->clahe) {
            clahe_analyse(plane->clahe, plane_levels(stage, src, i), threads);
            continue;
        }
        histogram_count(&equalizer->histogram, plane_levels(stage, src, i), 0, threads);
        make_table(stage, plane->table);
    }
}

static void map_row(const struct stage *stage, const struct plane *plane, void *dst,
                    const void *levels, struct rect row, void *scratch)
{
    const uint16_t *wide_table = plane->table;

    if (plane->clahe) {
        clahe_map_row(plane->clahe, dst, levels, row, scratch);
    } else if (stage->in.type == SAMPLE_U8) {
        stage->dsp->pixel.look_up(dst, levels, (size_t)row.width, plane->table);
    } else {
        for (int x = 0; x < row.width; x++)
            ((uint16_t *)dst)[x] = wide_table[((const uint16_t *)levels)[x]];
    }
}

/* A row of the image, and of one of its planes before and after equalisation. */
struct change {
    void *dst;
    const void *src, *before, *after;
    size_t pixels;
};

static void change_f32_channel(const struct stage *stage, const struct change *change, int channel)
{
    const uint16_t *before = change->before;
    const uint16_t *after = change->after;
    bool gray = uses_gray(stage);

    for (size_t x = 0; x < change->pixels; x++) {
        size_t i = x * stage->in.channels + channel;
        float value = clamp_level(((const float *)change->src)[i], 1);

        /* A level that stays keeps the precision that its bin has lost. */
        if (gray || after[x] == before[x])
            value = clamp_level(value + (float)(after[x] - before[x]) / UINT16_MAX, 1);
        else
            value = (float)after[x] / UINT16_MAX;
        ((float *)change->dst)[i] = value;
    }
}

static void change_channel(const struct stage *stage, const struct change *change, int channel)
{
    enum sample_type type = stage->in.type;
    size_t step = (size_t)stage->in.channels;

    if (type == SAMPLE_F32) {
        change_f32_channel(stage, change, channel);
        return;
    }
    if (type == SAMPLE_U8 && !uses_gray(stage)) {
        copy_strided((uint8_t *)change->dst + channel, step, change->after, 1, change->pixels, 1);
        return;
    }
    for (size_t x = 0; x < change->pixels; x++) {
        size_t i = x * step + channel;
        double by = sample_load(change->after, x, type) - sample_load(change->before, x, type);

        sample_store(change->dst, i, type, sample_load(change->src, i, type) + by);
    }
}

static void apply_change(const struct stage *stage, const struct change *change, int index)
{
    if (!uses_gray(stage)) {
        change_channel(stage, change, index);
    } else if (stage->in.type == SAMPLE_U8 && stage->in.channels == 3) {
        stage->dsp->tone.add_change(change->dst, change->src, change->before, change->after,
                                    change->pixels);
    } else {
        for (int c = 0; c < 3; c++)
            change_channel(stage, change, c);
    }
}

/* The scratch holds each plane's own, and then one equalised row. */
static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct equalizer *equalizer = stage->state;
    uint8_t *scratches = scratch;
    void *after = scratches + equalizer->plane_count * equalizer->plane_scratch_size;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct rect row = rect_rows(dst->rect, y, y + 1);
        struct change change = { .dst = view_row(dst, y),
                                 .src = view_at(src, row.x, y),
                                 .after = after,
                                 .pixels = (size_t)row.width };

        if (is_own_plane(stage->in)) {
            map_row(stage, &equalizer->planes[0], change.dst, change.src, row, scratch);
            continue;
        }
        for (int i = 0; i < equalizer->plane_count; i++) {
            change.before = view_at(&equalizer->planes[i].levels, row.x, y);
            map_row(stage, &equalizer->planes[i], after, change.before, row,
                    scratches + i * equalizer->plane_scratch_size);
            apply_change(stage, &change, i);
        }
        samples_copy_alpha(change.dst, change.src, change.pixels, stage->in);
    }
}

static enum imgpre_status setup_equalize(void *args, const struct step_setup *setup)
{
    struct equalize *equalize = args;
    bool has_clip = param_given(setup->options, "clip");

    if (equalize->clahe && equalize->like == EQUALIZE_PILLOW)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "Pillow has no --clahe; leave out --like");
    equalize->per_channel |= equalize->like == EQUALIZE_PILLOW;
    if (!equalize->clahe && (has_clip || param_given(setup->options, "tiles")))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s needs --clahe",
                    has_clip ? "clip" : "tiles");
    return IMGPRE_OK;
}

static void plan_equalize(struct plan *plan, const void *args)
{
    const struct equalize *equalize = args;
    struct shape image = plan->shape;
    enum sample_type type = image.type == SAMPLE_U8 ? SAMPLE_U8 : SAMPLE_U16;
    struct equalizer equalizer = {
        .shape = { image.width, image.height, 1, type },
        .like = equalize->like,
        .plane_count = equalize->per_channel ? shape_colors(image) : 1,
    };

    if (equalizer.plane_count == 3 && shape_pixel_size(image) == 3 && !equalize->clahe) {
        histogram_alloc(&equalizer.histogram, plan, equalizer.shape);
        plan_add(plan, &(struct stage){
                           .access = ACCESS_WHOLE,
                           .state = &equalizer,
                           .state_size = sizeof equalizer,
                           .analyse = analyse_bytes,
                           .run = run_bytes,
                       });
        return;
    }
    /* The tables grow with the sides, and are made before the engine would refuse the image. */
    if (!plan_check_pixels(plan, image.width, image.height))
        return;
    for (int i = 0; i < equalizer.plane_count; i++) {
        struct plane *plane = &equalizer.planes[i];

        if (!is_own_plane(image))
            plan_alloc_view(plan, &plane->levels, shape_rect(image), sample_size(type));
        if (equalize->clahe)
            plane->clahe = clahe_create(plan, equalizer.shape, equalize->tiles, equalize->clip);
        else
            plane->table = plan_alloc(plan, (size_t)histogram_bins(type), sample_size(type));
    }
    if (equalizer.planes[0].clahe)
        equalizer.plane_scratch_size = clahe_scratch_size(equalizer.planes[0].clahe);
    else
        histogram_alloc(&equalizer.histogram, plan, equalizer.shape);
    plan_watch_range(plan);
    plan->traits.is_signed = false;
    plan->traits.is_binary &= !equalize->clahe;
    plan_add(plan, &(struct stage){
                       .access = ACCESS_WHOLE,
                       .state = &equalizer,
                       .state_size = sizeof equalizer,
                       .analyse = analyse,
                       .run = run,
                       .scratch_size = equalizer.plane_count * equalizer.plane_scratch_size +
                                       shape_row_size(equalizer.shape),
                   });
}

static const char *const examples[] = {
    "imgpre equalize photo.jpg -o even.png",
    "imgpre equalize --clahe --clip 3 --tiles 6x4 photos/ -o contrast/",
    NULL,
};

const struct step_type step_equalize = {
    .name = "equalize",
    .manual = {
        .summary = "bring out contrast, over the image or locally (CLAHE)",
        .description =
            "With n pixels, d of them at the darkest level and c of them at or below v, the level "
            "v becomes max * (c - d) / (n - d). A constant image stays as it is. With --like "
            "pillow, c counts the pixels below v and d those at the brightest level, and v becomes "
            "max * c / (n - d).\n\n"
            "--clahe makes such a table for each tile, after cutting its bins down to L times "
            "their mean (at least 1) and sharing out the excess; a pixel blends the tables of the "
            "four nearest tiles. Where the tiles do not divide the image, it is reflected "
            "(reflect-101) past its right and bottom edges.\n\n"
            "In colour, the change in gray is added to each channel, which keeps hues. Alpha "
            "stays. u16 has 65,536 bins, and so has f32, which is clamped to 0..1; data that "
            "fills few of them needs a larger --clip, and each tile takes time for all of them.",
        .matches = "OpenCV's equalizeHist and CLAHE, exactly, on gray images; with --like "
                   "pillow, ImageOps.equalize, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct equalize),
    .setup = setup_equalize,
    .plan = plan_equalize,
};
