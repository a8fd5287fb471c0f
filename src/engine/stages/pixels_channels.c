/* Changes of channel count: bands picked, colour to gray and back, alpha added and removed. */
#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "kernels/dsp.h"
#include "kernels/pixel_loops.h"

const struct gray_weights pillow_gray_weights = {
    .real = { 0.299, 0.587, 0.114 },
    .fixed = { 19595, 38470, 7471 },
};

static void map_channels_row(const struct point_row *row)
{
    row->dsp->pixel.map_channels(row->dst, row->src, row->pixels, row->state, row->in.type);
}

static void add_channel_map(struct plan *plan, const struct channel_map *map, struct shape out)
{
    plan_points(plan, &(struct point_stage){
                          .map = map_channels_row,
                          .out = out,
                          .state = map,
                          .state_size = sizeof *map,
                      });
}

void plan_channel_map(struct plan *plan, const struct channel_map *map)
{
    if ((map->in < 3) != (map->out < 3))
        plan->traits.color_changed = true;
    add_channel_map(plan, map, shape_with_channels(plan->shape, map->out));
}

void plan_bands(struct plan *plan, struct numbers bands)
{
    struct shape in = plan->shape;
    struct shape out = { in.width, in.height, bands.count, in.type };
    struct channel_map map = { .in = in.channels, .out = bands.count };
    bool is_in_order = true;

    for (int i = 0; i < bands.count; i++) {
        map.source[i] = (int)bands.values[i];
        is_in_order &= map.source[i] == i;
        if (map.source[i] >= in.channels) {
            plan_fail(plan, IMGPRE_ERR_SHAPE,
                      "--bands names band %d, but it has only %d, and they count from 0",
                      map.source[i], in.channels);
            return;
        }
    }
    if (bands.count == 0)
        return;
    out.has_alpha = in.has_alpha && map.out > 1 && map.source[map.out - 1] == in.channels - 1;
    plan->traits.color_changed |= !is_in_order || shape_colors(out) != shape_colors(in);
    if (is_in_order && out.channels == in.channels)
        plan->shape = out;
    else
        add_channel_map(plan, &map, out);
}

void plan_colors(struct plan *plan)
{
    struct shape in = plan->shape;
    struct channel_map map = { in.channels, in.picture_channels, { 0, 1, 2, 3 } };

    if (!shape_has_bands(in))
        return;
    if (map.out == 0) {
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "it has %d bands, where gray or RGB is needed; pick one or three with --bands, "
                  "or keep them all in tiff, npy or tensorize --channels all",
                  in.channels);
        plan->shape = shape_with_channels(in, 1);
    } else if (map.out == map.in) {
        plan->traits.assumes_alpha = true;
        plan->shape = shape_with_channels(in, map.out);
    } else {
        plan_warn(plan, "the bands beside the colours are left out; --bands picks others, and "
                        "tiff, npy and tensorize --channels all keep them");
        plan->traits.drops_bands = true;
        if (in.has_alpha && map.out == 3)
            map.source[map.out++] = map.in - 1;
        plan_channel_map(plan, &map);
    }
}

void plan_warn_of_unsaid_alpha(struct plan *plan)
{
    if (shape_has_bands(plan->shape) && plan->shape.picture_channels == plan->shape.channels)
        plan_warn(plan, "the last channel of an array was treated as a band; if it is alpha, "
                        "start with 'convert --channels 4 +' (or 2), and if not, name all with "
                        "--bands");
}

double gray_of(const void *samples, size_t first, enum sample_type type,
               const struct gray_weights *weights)
{
    double sum = 0;

    if (type == SAMPLE_U8)
        return gray_of_u8((const uint8_t *)samples + first, weights->fixed);
    for (int c = 0; c < 3; c++)
        sum += weights->real[c] * sample_load(samples, first + c, type);
    return sum;
}

static void gray_u8_row(const struct point_row *row)
{
    const struct gray_weights weights = *(const struct gray_weights *)row->state;
    const uint8_t *src = row->src;
    uint8_t *dst = row->dst;

    if (!row->in.has_alpha) {
        row->dsp->pixel.gray_u8(dst, src, row->pixels, weights.fixed);
        return;
    }
    for (size_t i = 0; i < row->pixels; i++) {
        dst[2 * i] = gray_of_u8(src + 4 * i, weights.fixed);
        dst[2 * i + 1] = src[4 * i + 3];
    }
}

static void gray_general_row(const struct point_row *row)
{
    const struct gray_weights *weights = row->state;
    enum sample_type type = row->in.type;
    size_t in = (size_t)row->in.channels;
    size_t out = in - 2;

    for (size_t i = 0; i < row->pixels; i++) {
        sample_store(row->dst, i * out, type, gray_of(row->src, i * in, type, weights));
        if (out == 2)
            sample_store(row->dst, i * out + 1, type, sample_load(row->src, i * in + 3, type));
    }
}

void plan_gray(struct plan *plan, const struct gray_weights *weights)
{
    if (shape_colors(plan->shape) == 1)
        return;
    plan->traits.color_changed = true;
    plan_points(plan, &(struct point_stage){
                          .map = plan->shape.type == SAMPLE_U8 ? gray_u8_row : gray_general_row,
                          .out = shape_with_channels(plan->shape, plan->shape.channels - 2),
                          .state = weights,
                          .state_size = sizeof *weights,
                      });
}

static void flatten_u8_row(const struct point_row *row)
{
    unsigned background = (unsigned)*(const double *)row->state;
    const uint8_t *src = row->src;
    uint8_t *dst = row->dst;
    int colors = shape_colors(row->in);

    for (size_t left = row->pixels; left > 0; left--, src += colors + 1, dst += colors) {
        unsigned alpha = src[colors];
        unsigned behind = background * (255 - alpha) + 127;

        for (int c = 0; c < colors; c++)
            dst[c] = (uint8_t)((src[c] * alpha + behind) / 255);
    }
}

static void flatten_general_row(const struct point_row *row)
{
    double background = *(const double *)row->state;
    enum sample_type type = row->in.type;
    size_t colors = (size_t)shape_colors(row->in);

    for (size_t i = 0; i < row->pixels; i++) {
        size_t first = i * (colors + 1);
        double alpha = sample_load(row->src, first + colors, type) / sample_max(type);

        for (size_t c = 0; c < colors; c++) {
            double color = sample_load(row->src, first + c, type);

            sample_store(row->dst, i * colors + c, type, color * alpha + background * (1 - alpha));
        }
    }
}

/* Lays an image with alpha over white or black. */
static void plan_flatten(struct plan *plan)
{
    enum sample_type type = plan->shape.type;
    double background = plan->options->alpha == ALPHA_WHITE ? sample_max(type) : 0;

    if (plan->traits.assumes_alpha)
        plan_warn(plan, "the last channel of an array was taken for alpha, and mixed into the "
                        "others; if it is a band, add --bands or tensorize --channels all");
    plan->traits.is_binary = false;
    plan_points(plan, &(struct point_stage){
                          .map = type == SAMPLE_U8 ? flatten_u8_row : flatten_general_row,
                          .out = shape_with_channels(plan->shape, plan->shape.channels - 1),
                          .state = &background,
                          .state_size = sizeof background,
                      });
}

void plan_channels(struct plan *plan, int channels)
{
    struct shape wanted = shape_with_channels(plan->shape, channels);

    if (shape_has_bands(plan->shape) && plan->shape.channels == channels &&
        plan->shape.picture_channels != channels)
        return;
    plan_colors(plan);
    /* Gray comes first, so that a step which needs it equals `gray` followed by that step. */
    if (shape_colors(wanted) == 1)
        plan_gray(plan, &pillow_gray_weights);
    if (plan->shape.has_alpha && !wanted.has_alpha && plan->options->alpha != ALPHA_DROP)
        plan_flatten(plan);
    if (plan->shape.channels == channels)
        return;

    struct channel_map map = { .in = plan->shape.channels, .out = channels };

    for (int c = 0; c < shape_colors(wanted); c++)
        map.source[c] = shape_colors(plan->shape) == 3 ? c : 0;
    if (wanted.has_alpha)
        map.source[channels - 1] = plan->shape.has_alpha ? map.in - 1 : CHANNEL_OPAQUE;
    plan_channel_map(plan, &map);
}
