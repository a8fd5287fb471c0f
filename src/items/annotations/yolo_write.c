#include <inttypes.h>
#include <string.h>

#include "items/annotations/yolo.h"

/* Enough for a hundredth of a pixel, in an image 100,000 pixels wide. */
enum { DECIMALS = 7 };

enum { LONGEST_CLASS_LIST = 100000 };

struct line_writer {
    struct buffer *out;
    struct extent size;
};

static void add_number(const struct line_writer *writer, double value)
{
    buffer_add_char(writer->out, ' ');
    buffer_add_text(writer->out, number_format_rounded(value, DECIMALS).text);
}

static void add_point(const struct line_writer *writer, struct point point)
{
    add_number(writer, point.x / writer->size.width);
    add_number(writer, point.y / writer->size.height);
}

static size_t nearest_vertex(const struct polygon *polygon, struct point point)
{
    double least = INFINITY;
    size_t nearest = 0;

    for (size_t i = 0; i < polygon->count; i++) {
        double distance = hypot(polygon->points[i].x - point.x, polygon->points[i].y - point.y);

        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* All the way round in the positive direction, so that the pieces' areas add up. */
static void add_ring(const struct line_writer *writer, const struct polygon *polygon, size_t start)
{
    size_t step = polygon_is_reversed(polygon) ? polygon->count - 1 : 1;

    for (size_t i = 0, at = start; i <= polygon->count; i++, at = (at + step) % polygon->count)
        add_point(writer, polygon->points[at]);
}

/* A line holds one polygon, so each further piece hangs from the first by a thread of no width. */
static void add_outline(const struct line_writer *writer, const struct polygon *first)
{
    if (!first->next) {
        for (size_t i = 0; i < first->count; i++)
            add_point(writer, first->points[i]);
        return;
    }

    size_t knot = nearest_vertex(first, first->next->points[0]);

    add_ring(writer, first, knot);
    for (const struct polygon *piece = first->next; piece; piece = piece->next) {
        add_ring(writer, piece, nearest_vertex(piece, first->points[knot]));
        if (piece->next)
            add_point(writer, first->points[knot]);
    }
}

static void add_box(const struct line_writer *writer, struct bounds box)
{
    add_point(writer, (struct point){ (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2 });
    add_point(writer, (struct point){ box.x1 - box.x0, box.y1 - box.y0 });
}

/* What all of a file's lines look like: YOLO's trainers misread a mixture. */
struct line_shape {
    size_t keypoints;
    bool is_polygon;
};

static void add_object(const struct line_writer *writer, const struct object *object,
                       struct line_shape shape)
{
    struct point corners[4];
    struct polygon frame = polygon_of_bounds(object->box, corners);

    buffer_printf(writer->out, "%" PRId64, object->category->id);
    if (shape.is_polygon && !shape.keypoints)
        add_outline(writer, object->outline ? object->outline : &frame);
    else
        add_box(writer, object->box);
    for (size_t i = 0; i < shape.keypoints; i++) {
        struct keypoint keypoint =
            i < object->keypoint_count ? object->keypoints[i] : (struct keypoint){ 0 };

        add_point(writer, keypoint.at);
        if (!object->has_plain_keypoints)
            add_number(writer, keypoint.visibility);
    }
}

static bool is_written(const struct object *object)
{
    return object->category && !object->is_crowd;
}

enum imgpre_status yolo_write(struct buffer *out, const struct annotations *annotations,
                              struct imgpre_error *error)
{
    const struct line_writer writer = { out, annotations->size };
    bool was_yolo = annotations->format == ANNOTATIONS_YOLO;
    struct line_shape common = { 0 };

    for (const struct object *object = annotations->objects; object; object = object->next) {
        if (is_written(object)) {
            common.keypoints = max_size(common.keypoints, object->keypoint_count);
            common.is_polygon |= object->outline != NULL;
        }
    }
    for (const struct object *object = annotations->objects; object; object = object->next) {
        struct line_shape own = { object->keypoint_count, object->outline != NULL };

        if (!is_written(object))
            continue;
        if (object->category->id < 0)
            return fail(error, IMGPRE_ERR_DATA, "YOLO's classes start at 0, and one is %" PRId64,
                        object->category->id);
        add_object(&writer, object, was_yolo ? own : common);
        if (was_yolo && object->fields)
            buffer_printf(out, " %s", object->fields->text);
        buffer_add_char(out, '\n');
    }
    return buffer_status(out, error);
}

void yolo_write_classes(struct buffer *out, const struct categories *table)
{
    int64_t last = -1;
    bool has_names = false;

    for (size_t i = 0; i < categories_count(table); i++) {
        const struct category *category = categories_at(table, i);

        last = category->id > last ? category->id : last;
        has_names |= category->name != NULL;
    }
    for (int64_t id = 0; has_names && last < LONGEST_CLASS_LIST && id <= last; id++) {
        const struct category *category = categories_find(table, id);
        const char *name = category && category->name ? category->name : "";
        size_t length = strcspn(name, "\r\n");

        if (length > strspn(name, " \t"))
            buffer_add(out, name, length);
        else
            buffer_printf(out, "%" PRId64, id);
        buffer_add_char(out, '\n');
    }
}
