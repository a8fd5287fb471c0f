/* The vocabulary of images: sample types, shapes, rectangles and views of pixels. */
#ifndef BASE_IMAGE_H
#define BASE_IMAGE_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/size.h"
#include "imgpre.h"

enum {
    MAX_CHANNELS = 256,
    MAX_COLOR_CHANNELS = 4, /* of gray or RGB, with alpha */
    /* With these bounds a coordinate plus a side, and a row's sample count, fit an int. */
    MAX_SIDE = 1 << 28,
    MAX_ROW_SAMPLES = MAX_COLOR_CHANNELS * MAX_SIDE,
};

enum sample_type { SAMPLE_U8, SAMPLE_U16, SAMPLE_F32 };

struct extent {
    int width, height;
};

static inline bool extents_equal(struct extent a, struct extent b)
{
    return a.width == b.width && a.height == b.height;
}

/* Channels are interleaved. Apart from alpha, one is gray, three are RGB, and others are bands. */
struct shape {
    int width, height, channels;
    enum sample_type type;
    bool has_alpha; /* the last channel is alpha, which is not premultiplied */
    /* Of bands: how many of the first serve where colours are needed, as for color_shape; or 0. */
    uint8_t picture_channels;
};

struct rect {
    int x, y, width, height;
};

/* Some of an image's pixels, addressed by their place in the whole image. */
struct view {
    uint8_t *data;    /* the pixel at (rect.x, rect.y) */
    ptrdiff_t stride; /* bytes from a row to the next */
    size_t pixel_size;
    struct rect rect;
};

/* A whole image in memory. */
struct image {
    struct shape shape;
    struct view view;
};

static inline size_t sample_size(enum sample_type type)
{
    return (size_t)1 << type;
}

/* The value of white, and of opaque. */
static inline double sample_max(enum sample_type type)
{
    if (type == SAMPLE_F32)
        return 1;
    return type == SAMPLE_U8 ? 255 : 65535;
}

enum imgpre_dtype sample_dtype(enum sample_type type);
const char *sample_name(enum sample_type type);

/* False if images cannot have this dtype. */
bool sample_from_dtype(enum imgpre_dtype dtype, enum sample_type *type);

/* The shape of gray, gray + alpha, RGB or RGBA: 1 to 4 channels. */
static inline struct shape color_shape(int width, int height, int channels, enum sample_type type)
{
    return (struct shape){ width, height, channels, type, channels == 2 || channels == 4 };
}

/* `channels` is as for color_shape. */
static inline struct shape shape_with_channels(struct shape shape, int channels)
{
    return color_shape(shape.width, shape.height, channels, shape.type);
}

static inline struct shape shape_with_size(struct shape shape, int width, int height)
{
    shape.width = width;
    shape.height = height;
    return shape;
}

static inline struct shape shape_with_type(struct shape shape, enum sample_type type)
{
    shape.type = type;
    return shape;
}

/* The channels that are not alpha. */
static inline int shape_colors(struct shape shape)
{
    return shape.channels - shape.has_alpha;
}

static inline bool shape_has_bands(struct shape shape)
{
    return shape_colors(shape) != 1 && shape_colors(shape) != 3;
}

/* The shape of a bare array. It does not say that it has alpha, but may be shown as if it had. */
static inline struct shape array_shape(int width, int height, int channels, enum sample_type type)
{
    bool may_have_alpha = channels == 2 || channels == 4;

    return (struct shape){ width, height, channels, type,
                           .picture_channels = may_have_alpha ? (uint8_t)channels : 0 };
}

static inline size_t shape_pixel_size(struct shape shape)
{
    return (size_t)shape.channels * sample_size(shape.type);
}

static inline size_t shape_row_size(struct shape shape)
{
    return (size_t)shape.width * shape_pixel_size(shape);
}

static inline struct rect shape_rect(struct shape shape)
{
    return (struct rect){ 0, 0, shape.width, shape.height };
}

/* One past the last column, and one past the last row. */
static inline int rect_right(struct rect rect)
{
    return rect.x + rect.width;
}

static inline int rect_bottom(struct rect rect)
{
    return rect.y + rect.height;
}

/* The same columns, in rows `top` up to `bottom`. */
static inline struct rect rect_rows(struct rect rect, int top, int bottom)
{
    return (struct rect){ rect.x, top, rect.width, bottom - top };
}

static inline struct rect rect_grow(struct rect rect, int columns, int rows)
{
    return (struct rect){ rect.x - columns, rect.y - rows, rect.width + 2 * columns,
                          rect.height + 2 * rows };
}

/* The part of `rect` inside the image; if there is none, the nearest pixels. Never empty. */
struct rect rect_clamp(struct rect rect, struct shape shape);

static inline void *view_at(const struct view *view, int x, int y)
{
    return view->data + (y - view->rect.y) * view->stride +
           (x - view->rect.x) * (ptrdiff_t)view->pixel_size;
}

/* The view's first pixel in row y. */
static inline void *view_row(const struct view *view, int y)
{
    return view->data + (y - view->rect.y) * view->stride;
}

/* `rect` must lie inside the view. */
static inline struct view view_part(const struct view *view, struct rect rect)
{
    return (struct view){ view_at(view, rect.x, rect.y), view->stride, view->pixel_size, rect };
}

/* A whole image whose rows follow each other with no gap. */
static inline struct view view_packed(void *data, struct shape shape)
{
    return (struct view){ data, (ptrdiff_t)shape_row_size(shape), shape_pixel_size(shape),
                          shape_rect(shape) };
}

/* The stride that keeps rows aligned. Padding a narrow, tall image would multiply its size. */
static inline size_t view_stride(int width, size_t pixel_size)
{
    size_t size = size_mul((size_t)width, pixel_size);

    return size > ARENA_ALIGNMENT ? size_round_up(size, ARENA_ALIGNMENT) : size;
}

/* Allocates uninitialised pixels for `rect`, with aligned rows. */
enum imgpre_status view_alloc(struct view *view, struct arena *arena, struct rect rect,
                              size_t pixel_size, struct imgpre_error *error);

/* Fills `dst` from the same place in `src`, which must cover it. */
void view_copy(const struct view *dst, const struct view *src);

/* Refuses an empty image, a side past MAX_SIDE, and more pixels than --max-pixels. */
enum imgpre_status check_image_size(int64_t width, int64_t height, uint64_t max_pixels,
                                    struct imgpre_error *error);

/* The same for any number of channels: each counts as a quarter of a pixel, past the first four. */
enum imgpre_status check_shape_size(struct shape shape, uint64_t max_pixels,
                                    struct imgpre_error *error);

#endif
