#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "io/text/xml_writer.h"
#include "items/annotations/voc.h"

enum { OUTLINE_DECIMALS = 4 };

struct element_writer {
    struct buffer *out;
    const struct annotations *annotations;
};

static void add_number(struct buffer *out, int depth, const char *name, double value)
{
    xml_write_text(out, depth, name, number_format_rounded(value, OUTLINE_DECIMALS).text);
}

static bool is_plain_name(const char *name)
{
    const char *end = name;

    while ((unsigned char)*end < 0x80 && (isalnum(*end) || *end == '_' || *end == '-'))
        end++;
    return *end == '\0' && end != name && !isdigit(*name) && *name != '-';
}

static void add_fields(const struct element_writer *writer, const struct field *field, int depth,
                       const char *const *known, bool is_cut)
{
    for (; field; field = field->next) {
        if (is_cut && strcasecmp(field->name, "truncated") == 0)
            add_number(writer->out, depth, field->name, 1);
        else if (writer->annotations->format == ANNOTATIONS_VOC)
            buffer_add(writer->out, field->verbatim.text, field->verbatim.length);
        else if (field->text && is_plain_name(field->name) && !is_one_of(field->name, known))
            xml_write_text(writer->out, depth, field->name, field->text);
    }
}

/* The first and last pixel, from 1; one pixel at least. */
static void pixel_range(double start, double end, int side, double range[2])
{
    range[0] = fmin(round(start) + 1, side);
    range[1] = fmax(round(end), range[0]);
}

static void add_box(const struct element_writer *writer, int depth, struct bounds box)
{
    struct buffer *out = writer->out;
    double x[2], y[2];

    pixel_range(box.x0, box.x1, writer->annotations->size.width, x);
    pixel_range(box.y0, box.y1, writer->annotations->size.height, y);
    xml_write_start(out, depth, "bndbox");
    add_number(out, depth + 1, "xmin", x[0]);
    add_number(out, depth + 1, "ymin", y[0]);
    add_number(out, depth + 1, "xmax", x[1]);
    add_number(out, depth + 1, "ymax", y[1]);
    xml_write_end(out, depth, "bndbox");
}

static void add_polygon(struct buffer *out, int depth, const struct polygon *polygon)
{
    xml_write_start(out, depth, "polygon");
    for (size_t i = 0; i < polygon->count; i++) {
        char name[24];

        snprintf(name, sizeof name, "x%zu", i + 1);
        add_number(out, depth + 1, name, polygon->points[i].x);
        name[0] = 'y';
        add_number(out, depth + 1, name, polygon->points[i].y);
    }
    xml_write_end(out, depth, "polygon");
}

static void add_objects(const struct element_writer *writer, const struct object *object,
                        const char *kind, int depth)
{
    bool was_voc = writer->annotations->format == ANNOTATIONS_VOC;
    struct buffer *out = writer->out;
    struct number_text spare;

    for (; object; object = object->next) {
        if (!object->category)
            continue;
        xml_write_start(out, depth, kind);
        xml_write_text(out, depth + 1, "name", category_label(object->category, &spare));
        add_fields(writer, object->fields, depth + 1, voc_object_keys, object->is_cut);
        /* Many readers count on these two. Like a crowd, a difficult object is not scored. */
        if ((!was_voc || object->is_cut) && !field_find(object->fields, "truncated"))
            add_number(out, depth + 1, "truncated", object->is_cut);
        if (!was_voc && !field_find(object->fields, "difficult"))
            add_number(out, depth + 1, "difficult", object->is_crowd);
        add_box(writer, depth + 1, object->box);
        for (const struct polygon *piece = object->outline; was_voc && piece; piece = piece->next)
            add_polygon(out, depth + 1, piece);
        add_objects(writer, object->parts, "part", depth + 1);
        xml_write_end(out, depth, kind);
    }
}

enum imgpre_status voc_write(struct buffer *out, const struct annotations *annotations,
                             struct imgpre_error *error)
{
    const struct element_writer writer = { out, annotations };

    xml_write_start(out, 0, "annotation");
    xml_write_text(out, 1, "filename", path_base(annotations->file_name));
    add_fields(&writer, annotations->fields, 1, voc_image_keys, false);
    xml_write_start(out, 1, "size");
    add_number(out, 2, "width", annotations->size.width);
    add_number(out, 2, "height", annotations->size.height);
    add_number(out, 2, "depth", annotations->channels);
    xml_write_end(out, 1, "size");
    add_objects(&writer, annotations->objects, "object", 1);
    xml_write_end(out, 0, "annotation");
    return buffer_status(out, error);
}
