#include "codecs/animation.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { RGBA = 4, ALPHA = 3 };
enum { CLOSEST_STILLS = 4 };

static enum imgpre_status view_in_buffer(struct view *view, struct buffer *buffer, struct rect rect,
                                         size_t pixel_size, struct imgpre_error *error)
{
    size_t stride = size_mul((size_t)rect.width, pixel_size);
    size_t size = max_size(size_mul(stride, (size_t)rect.height), 1);

    if (buffer->size != size) {
        buffer_clear(buffer);
        if (!buffer_extend(buffer, size))
            return fail_memory(error);
    }
    *view = (struct view){ buffer->data, (ptrdiff_t)stride, pixel_size, rect };
    return IMGPRE_OK;
}

/* The part of the canvas that a frame is drawn on. It may be empty. */
static struct rect visible_part(const struct frame *frame, struct rect canvas)
{
    int x = min_int(frame->rect.x, canvas.width);
    int y = min_int(frame->rect.y, canvas.height);

    return (struct rect){ x, y, min_int(frame->rect.width, canvas.width - x),
                          min_int(frame->rect.height, canvas.height - y) };
}

static bool covers(const struct frame *frame, struct rect canvas)
{
    struct rect part = visible_part(frame, canvas);

    return part.width == canvas.width && part.height == canvas.height;
}

/* Whether the canvas may be cleared before this frame, with no effect on it or on later ones. */
static bool starts_afresh(const struct frame_list *list, size_t index, struct rect canvas)
{
    const struct frame *frame = frame_list_at(list, index);

    if (index == 0 || (frame[-1].disposal == DISPOSE_CLEAR && covers(frame - 1, canvas)))
        return true;
    return !frame->blends && covers(frame, canvas) && frame->disposal != DISPOSE_RESTORE;
}

static const void *still_before(const struct frame_list *list, size_t index)
{
    return list->stills ? list->stills->at[index] : NULL;
}

/* Without one the frames only take longer, so a lack of memory is no failure. */
static void keep_still(const struct frame_list *list, size_t index, const struct buffer *canvas)
{
    if (!list->stills || still_before(list, index) ||
        index % max_size(canvas->size / list->stills->room + 1, CLOSEST_STILLS) != 0)
        return;

    void *still = malloc(canvas->size);
    void *none = NULL;

    if (still && !atomic_compare_exchange_strong(&list->stills->at[index], &none,
                                                 memcpy(still, canvas->data, canvas->size)))
        free(still);
}

static void clear(const struct view *canvas, struct rect part)
{
    for (int y = part.y; y < rect_bottom(part) && part.width > 0; y++)
        memset(view_at(canvas, part.x, y), 0, (size_t)part.width * canvas->pixel_size);
}

/* "Over" for colours that are not premultiplied, rounded as libwebp does. */
static void blend(uint8_t *below, const uint8_t *above, size_t channels)
{
    uint32_t weight = above[ALPHA];
    uint32_t weight_below = (channels == RGBA ? below[ALPHA] : 255U) * (256 - weight) >> 8;
    uint32_t scale = (1U << 24) / (weight + weight_below);

    for (size_t c = 0; c < ALPHA; c++)
        below[c] = (uint8_t)((above[c] * weight + below[c] * weight_below) * scale >> 24);
    if (channels == RGBA)
        below[ALPHA] = (uint8_t)(weight + weight_below);
}

static void draw_row(uint8_t *below, const uint8_t *above, int width, size_t channels, bool blends)
{
    for (int x = 0; x < width; x++, below += channels, above += RGBA) {
        if (!blends || above[ALPHA] == UINT8_MAX || (channels == RGBA && below[ALPHA] == 0)) {
            memcpy(below, above, ALPHA);
            below[channels - 1] = above[channels - 1];
        } else if (above[ALPHA] > 0) {
            blend(below, above, channels);
        }
    }
}

static enum imgpre_status draw(struct reader *reader, patch_decoder *decode,
                               const struct frame *frame, const struct view *canvas)
{
    struct playback *playback = reader->frame.playback;
    struct rect part = visible_part(frame, canvas->rect);
    struct view patch;
    struct view beneath;

    if (part.width == 0 || part.height == 0)
        return IMGPRE_OK;
    TRY(check_image_size(frame->rect.width, frame->rect.height, reader->options.max_pixels,
                         reader->error));
    TRY(view_in_buffer(&patch, &playback->patch, frame->rect, RGBA, reader->error));
    TRY(decode(reader, frame, &patch));
    if (frame->disposal == DISPOSE_RESTORE) {
        TRY(view_in_buffer(&beneath, &playback->beneath, part, canvas->pixel_size, reader->error));
        view_copy(&beneath, canvas);
    }
    for (int y = part.y; y < rect_bottom(part); y++)
        draw_row(view_at(canvas, part.x, y), view_row(&patch, y), part.width, canvas->pixel_size,
                 frame->blends);
    return IMGPRE_OK;
}

static void dispose(const struct playback *playback, const struct frame *frame,
                    const struct view *canvas)
{
    struct rect part = visible_part(frame, canvas->rect);

    if (frame->disposal == DISPOSE_CLEAR)
        clear(canvas, part);
    if (frame->disposal != DISPOSE_RESTORE || part.width == 0 || part.height == 0)
        return;

    const struct view beneath = { playback->beneath.data,
                                  (ptrdiff_t)(part.width * canvas->pixel_size), canvas->pixel_size,
                                  part };
    const struct view place = view_part(canvas, part);

    view_copy(&place, &beneath);
}

/* Makes the canvas ready for the latest frame from which the chosen one follows, and gives that. */
static size_t wind(const struct frame_choice *choice, const struct view *canvas)
{
    const struct frame_list *list = choice->list;
    struct playback *playback = choice->playback;

    for (size_t next = choice->index;; next--) {
        if (starts_afresh(list, next, canvas->rect)) {
            clear(canvas, canvas->rect);
            playback->is_spoilt = false;
            return next;
        }
        if (still_before(list, next)) {
            memcpy(canvas->data, still_before(list, next), playback->canvas.size);
            playback->is_spoilt = false;
            return next;
        }
        if (next == playback->drawn) {
            if (!playback->is_spoilt)
                dispose(playback, frame_list_at(list, next - 1), canvas);
            return next;
        }
    }
}

enum imgpre_status animation_compose(struct reader *reader, patch_decoder *decode,
                                     struct view *canvas)
{
    const struct frame_list *list = reader->frame.list;
    struct playback *playback = reader->frame.playback;
    struct shape shape = reader->info.shape;
    size_t index = reader->frame.index;

    TRY(view_in_buffer(canvas, &playback->canvas, shape_rect(shape), shape_pixel_size(shape),
                       reader->error));
    if (playback->drawn == index + 1 && !playback->is_spoilt)
        return IMGPRE_OK;

    size_t next = wind(&reader->frame, canvas);

    for (; !playback->is_spoilt; next++) {
        keep_still(list, next, &playback->canvas);

        enum imgpre_status status = draw(reader, decode, frame_list_at(list, next), canvas);

        /* A lack of memory, or a failed read, says nothing of the frame. */
        playback->is_spoilt = status == IMGPRE_ERR_DATA;
        playback->drawn = status == IMGPRE_OK || playback->is_spoilt ? next + 1 : 0;
        if (next == index || (status != IMGPRE_OK && !playback->is_spoilt))
            return status;
        if (status == IMGPRE_OK)
            dispose(playback, frame_list_at(list, next), canvas);
    }
    playback->drawn = index + 1;
    return fail(reader->error, IMGPRE_ERR_DATA, "it is drawn over a frame that is damaged");
}
