#include "steps/tensor/store.h"

#include <string.h>

#include "base/dtype.h"
#include "engine/engine.h"
#include "kernels/dsp.h"

/* Sets only the channels in use, as this runs for each row of each patch. */
static void find_planes(struct planes *planes, const struct store *store, struct spot spot)
{
    int channels = store->shape.channels;
    bool is_planar = store->tensorize->layout == LAYOUT_NCHW;
    size_t channel_step = is_planar ? spot.channel_step : 1;
    size_t element_size = dtype_size(store->dtype);

    planes->step = is_planar ? 1 : (size_t)channels;
    planes->channels = channels;
    for (int channel = 0; channel < channels; channel++) {
        size_t c = (size_t)reorder_channel(channel, channels, store->tensorize->order);

        planes->channel[channel] = store->data + (spot.first + c * channel_step) * element_size;
    }
}

static void store_floats(const struct tensorize *tensorize, const struct planes *dst,
                         const float *src, size_t count)
{
    size_t channels = (size_t)dst->channels;

    for (size_t channel = 0; channel < channels; channel++) {
        int c = reorder_channel((int)channel, dst->channels, tensorize->order);
        float mean = (float)tensorize->scaling.mean[c];
        float std = (float)tensorize->scaling.std[c];
        float *out = dst->channel[channel];

        for (size_t x = 0; x < count; x++)
            out[x * dst->step] = (src[x * channels + channel] - mean) / std;
    }
}

/* u8 or u16 samples, unscaled, into u16 or i64. */
static void store_integers(const struct store *store, const struct planes *dst, const void *src,
                           size_t count)
{
    size_t channels = (size_t)dst->channels;

    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t x = 0; x < count; x++) {
            size_t i = x * channels + channel;
            uint16_t value = store->shape.type == SAMPLE_U8 ? ((const uint8_t *)src)[i]
                                                            : ((const uint16_t *)src)[i];

            if (store->dtype == IMGPRE_U16)
                ((uint16_t *)dst->channel[channel])[x * dst->step] = value;
            else
                ((int64_t *)dst->channel[channel])[x * dst->step] = value;
        }
    }
}

/* The plan has checked that they are whole numbers. */
static void store_wide_labels(int64_t *dst, const float *labels, size_t count)
{
    for (size_t x = 0; x < count; x++)
        dst[x] = (int64_t)labels[x];
}

static void store_quantised(const struct level_tables *levels, const struct planes *dst,
                            const uint8_t *src, size_t count)
{
    size_t channels = (size_t)dst->channels;
    size_t step = dst->step;

    for (size_t channel = 0; channel < channels; channel++) {
        const uint32_t *table = levels->channel[channel];
        uint8_t *out = dst->channel[channel];

        for (size_t x = 0; x < count; x++)
            out[x * step] = (uint8_t)table[src[x * channels + channel]];
    }
}

void store_pixels(const struct store *store, struct spot spot, const void *src, size_t count)
{
    const struct planar_kernels *kernels = &store->dsp->planar;
    const struct level_tables *levels = &store->tensorize->levels;
    struct planes planes;

    find_planes(&planes, store, spot);
    if (store->shape.type == SAMPLE_F32 && store->dtype == IMGPRE_I64)
        store_wide_labels((int64_t *)store->data + spot.first, src, count);
    else if (store->shape.type == SAMPLE_F32)
        store_floats(store->tensorize, &planes, src, count);
    else if (store->dtype == IMGPRE_F32)
        kernels->look_up_32(&planes, src, count, levels);
    else if (dtype_is_float(store->dtype))
        kernels->look_up_16(&planes, src, count, levels);
    else if (store->dtype == IMGPRE_U8)
        kernels->split_8(&planes, src, count);
    else if (store->dtype == IMGPRE_I8)
        store_quantised(levels, &planes, src, count);
    else
        store_integers(store, &planes, src, count);
}

void store_zeros(const struct store *store, size_t first, size_t count)
{
    size_t size = dtype_size(store->dtype);
    int byte = store->dtype == IMGPRE_I8 ? store->tensorize->quantising.zero_point : 0;

    memset(store->data + first * size, byte, count * size);
}

struct picture_store {
    const struct store *store;
    struct extent size;
    struct rect content;
};

/* Pixels are counted through the rows of the padded picture. */
static struct spot spot_of(const struct picture_store *picture, size_t pixel)
{
    const struct store *store = picture->store;
    bool is_planar = store->tensorize->layout == LAYOUT_NCHW;

    return (struct spot){ is_planar ? pixel : pixel * (size_t)store->shape.channels,
                          (size_t)picture->size.width * (size_t)picture->size.height };
}

static void pad_pixels(const struct picture_store *picture, size_t first, size_t end)
{
    const struct store *store = picture->store;
    struct spot spot = spot_of(picture, first);
    size_t channels = (size_t)store->shape.channels;
    size_t planes = store->tensorize->layout == LAYOUT_NCHW ? channels : 1;

    for (size_t plane = 0; plane < planes && first < end; plane++)
        store_zeros(store, spot.first + plane * spot.channel_step,
                    (end - first) * channels / planes);
}

/* Each row also pads up to the next. */
static enum imgpre_status store_rows(void *context, const struct view *rows,
                                     struct imgpre_error *error)
{
    const struct picture_store *picture = context;
    struct rect content = picture->content;
    size_t stride = (size_t)picture->size.width;
    size_t width = (size_t)content.width;

    (void)error;
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++) {
        size_t start = (size_t)(content.y + y) * stride + (size_t)content.x;
        size_t next =
            y + 1 < content.height ? start + stride : stride * (size_t)picture->size.height;

        if (y == 0)
            pad_pixels(picture, 0, start);
        store_pixels(picture->store, spot_of(picture, start), view_row(rows, y), width);
        pad_pixels(picture, start + width, next);
    }
    return IMGPRE_OK;
}

enum imgpre_status store_picture(const struct store *store, struct extent size, struct rect content,
                                 struct plan *plan)
{
    struct picture_store picture = { store, size, content };

    return engine_run(plan, &(struct target){ .put = store_rows, .context = &picture });
}
