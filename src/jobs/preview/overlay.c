#include "jobs/preview/overlay.h"

enum { TINT = 100, OPAQUE = 255, LINE = 2, DOT = 4 };

struct color {
    uint8_t rgb[3];
};

/* At full saturation, so that it stands out from a photo. Near numbers get far hues. */
static struct color color_of(uint64_t number)
{
    const double golden_turn = 0.6180339887;
    double hue = 6 * fmod((double)(number % 4096) * golden_turn, 1);
    struct color color;

    for (int c = 0; c < 3; c++) {
        double away = fabs(fmod(hue + 4 * c, 6) - 3);

        color.rgb[c] = (uint8_t)(255 * fmin(fmax(away - 1, 0), 1));
    }
    return color;
}

static void blend(const struct image *picture, int x, int y, struct color color, int opacity)
{
    uint8_t *rgba = view_at(&picture->view, x, y);

    for (int c = 0; c < 3; c++)
        rgba[c] = (uint8_t)((color.rgb[c] * opacity + rgba[c] * (OPAQUE - opacity)) / OPAQUE);
    rgba[3] = (uint8_t)max_int(rgba[3], opacity);
}

static void fill(const struct image *picture, struct rect rect, struct color color)
{
    rect = rect_clamp(rect, picture->shape);
    for (int y = rect.y; y < rect_bottom(rect); y++) {
        for (int x = rect.x; x < rect_right(rect); x++)
            blend(picture, x, y, color, OPAQUE);
    }
}

void overlay_mask(const struct image *picture, const struct image *mask)
{
    struct shape size = picture->shape;

    for (int y = 0; y < size.height; y++) {
        const uint16_t *labels =
            view_row(&mask->view, (int)((y + 0.5) * mask->shape.height / size.height));

        for (int x = 0; x < size.width; x++) {
            uint16_t label = labels[(int)((x + 0.5) * mask->shape.width / size.width)];

            if (label)
                blend(picture, x, y, color_of(label), TINT);
        }
    }
}

struct drawing {
    const struct image *picture;
    struct point scale; /* from the annotations' pixels to the picture's */
    struct color color;
};

static struct rect scaled(const struct drawing *drawing, struct bounds bounds)
{
    int x = (int)lround(bounds.x0 * drawing->scale.x);
    int y = (int)lround(bounds.y0 * drawing->scale.y);
    int width = (int)lround(bounds.x1 * drawing->scale.x) - x;
    int height = (int)lround(bounds.y1 * drawing->scale.y) - y;

    return rect_clamp((struct rect){ x, y, max_int(width, 1), max_int(height, 1) },
                      drawing->picture->shape);
}

static void tint_shape(const struct drawing *drawing, const struct object *object)
{
    struct rect rect = scaled(drawing, object->reach);

    for (int y = rect.y; y < rect_bottom(rect); y++) {
        for (int x = rect.x; x < rect_right(rect); x++) {
            struct point at = { (x + 0.5) / drawing->scale.x, (y + 0.5) / drawing->scale.y };

            if (object->mask ? run_mask_holds(object->mask, (int)at.x, (int)at.y)
                             : polygon_holds(object->outline, at))
                blend(drawing->picture, x, y, drawing->color, TINT);
        }
    }
}

static void draw_marks(const struct drawing *drawing, const struct object *object)
{
    const struct image *picture = drawing->picture;
    struct rect box = scaled(drawing, object->box);
    const struct rect edges[] = {
        { box.x, box.y, box.width, LINE },
        { box.x, rect_bottom(box) - LINE, box.width, LINE },
        { box.x, box.y, LINE, box.height },
        { rect_right(box) - LINE, box.y, LINE, box.height },
    };

    for (size_t i = 0; i < COUNT_OF(edges); i++)
        fill(picture, edges[i], drawing->color);
    for (size_t i = 0; i < object->keypoint_count; i++) {
        struct point at = object->keypoints[i].at;
        struct rect place = scaled(drawing, (struct bounds){ at.x, at.y, at.x, at.y });

        /* By number, so that a missed swap of left and right shows. */
        if (object->keypoints[i].visibility > 0)
            fill(picture, (struct rect){ place.x - DOT / 2, place.y - DOT / 2, DOT, DOT },
                 color_of(i));
    }
}

void overlay_objects(const struct image *picture, const struct annotations *annotations)
{
    struct drawing drawing = { picture,
                               { (double)picture->shape.width / annotations->size.width,
                                 (double)picture->shape.height / annotations->size.height } };

    for (const struct object *object = annotations->objects; object; object = object->next) {
        if (!object->category)
            continue;
        drawing.color = color_of((uint64_t)object->category->id);
        if (object->mask || object->outline)
            tint_shape(&drawing, object);
        draw_marks(&drawing, object);
    }
}
