#include <string.h>
#include <strings.h>

#include "io/text/text_file.h"
#include "io/text/xml_writer.h"
#include "items/annotations/voc.h"

const char *const voc_image_keys[] = { "filename", "size", "object", NULL };
const char *const voc_object_keys[] = { "name", "bndbox", "part", "polygon", NULL };

struct element_reader {
    const struct voc_reading *reading;
    struct arena *arena;
    struct buffer spare;
    struct imgpre_error *error;
};

static bool is_named(const struct xml_element *element, const char *name)
{
    return strcasecmp(element->name, name) == 0;
}

static bool is_known(const struct xml_element *element, const char *const *known)
{
    while (*known && !is_named(element, *known))
        known++;
    return *known != NULL;
}

/* `depth` is that of the children. */
static enum imgpre_status keep_fields(struct element_reader *reader,
                                      const struct xml_element *parent, const char *const *known,
                                      int depth, struct field **tail)
{
    struct buffer *xml = &reader->spare;

    for (const struct xml_element *child = parent->first; child; child = child->next) {
        if (is_known(child, known))
            continue;
        buffer_clear(xml);
        xml_write_element(xml, depth, child);

        struct field field = { child->name,
                               { arena_text(reader->arena, buffer_text(xml), xml->size),
                                 xml->size },
                               child->first ? NULL : child->text };

        if (xml->failed || !field.verbatim.text || !field_add(&tail, field, reader->arena))
            return fail_memory(reader->error);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_number(const struct element_reader *reader,
                                      const struct xml_element *element, double *value)
{
    if (number_parse(element->text, value) && fabs(*value) <= FARTHEST_COORDINATE)
        return IMGPRE_OK;
    return fail_at_line(reader->error, reader->reading->path, element->line,
                        "<%.40s> holds '%.40s', which is not a number of pixels", element->name,
                        element->text);
}

static enum imgpre_status find_child(const struct element_reader *reader,
                                     const struct xml_element *parent, const char *name,
                                     const struct xml_element **child)
{
    *child = xml_child(parent, name);
    if (*child && (*(*child)->text || (*child)->first))
        return IMGPRE_OK;
    return fail_at_line(reader->error, reader->reading->path, parent->line, "<%.40s> has no <%s>",
                        parent->name, name);
}

static enum imgpre_status read_box(const struct element_reader *reader,
                                   const struct xml_element *object, struct bounds *box)
{
    static const char *const names[] = { "xmin", "ymin", "xmax", "ymax" };
    const struct xml_element *parent, *child;
    double at[COUNT_OF(names)];

    TRY(find_child(reader, object, "bndbox", &parent));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        TRY(find_child(reader, parent, names[i], &child));
        TRY(read_number(reader, child, &at[i]));
    }
    *box = (struct bounds){ at[0] - 1, at[1] - 1, at[2], at[3] };
    return IMGPRE_OK;
}

/* <x1>, <y1>, <x2> and so on, as some tools add to an object. */
static enum imgpre_status read_outline(const struct element_reader *reader,
                                       const struct xml_element *parent, struct object *object)
{
    struct polygon polygon = { 0 };
    size_t room = 0;

    for (const struct xml_element *child = parent->first; child; child = child->next)
        room++;
    polygon.points = arena_alloc(reader->arena, room, sizeof *polygon.points);
    if (!polygon.points)
        return fail_memory(reader->error);
    for (const struct xml_element *x = parent->first; x; x = x->next->next) {
        struct point *point = &polygon.points[polygon.count++];

        if (x->name[0] != 'x' || !x->next || x->next->name[0] != 'y')
            return fail_at_line(reader->error, reader->reading->path, x->line,
                                "<polygon> does not hold <x1>, <y1>, <x2> and so on");
        TRY(read_number(reader, x, &point->x));
        TRY(read_number(reader, x->next, &point->y));
    }
    if (polygon.count < 3)
        return IMGPRE_OK;
    polygon.next = object->outline;
    object->outline = arena_copy(reader->arena, &polygon, sizeof polygon);
    return object->outline ? IMGPRE_OK : fail_memory(reader->error);
}

static enum imgpre_status read_category(const struct element_reader *reader,
                                        const struct xml_element *element, struct object *object)
{
    const struct class_list *classes = reader->reading->classes;
    struct category *category = arena_zalloc(reader->arena, 1, sizeof *category);
    const struct xml_element *name;

    if (!category)
        return fail_memory(reader->error);
    TRY(find_child(reader, element, "name", &name));
    category->name = name->text;
    object->category = category;
    if (!classes || is_named(element, "part"))
        return IMGPRE_OK;

    enum imgpre_status status = class_list_find(classes, name->text, &category->id, reader->error);

    if (status != IMGPRE_OK)
        error_at_line(reader->error, reader->reading->path, name->line);
    return status;
}

/* `depth` is that of the elements named `kind`. */
static enum imgpre_status read_objects(struct element_reader *reader,
                                       const struct xml_element *parent, const char *kind,
                                       int depth, struct object **tail)
{
    for (const struct xml_element *element = parent->first; element; element = element->next) {
        if (!is_named(element, kind))
            continue;

        struct object *object = arena_zalloc(reader->arena, 1, sizeof *object);

        if (!object)
            return fail_memory(reader->error);
        TRY(read_category(reader, element, object));
        TRY(read_box(reader, element, &object->box));
        for (const struct xml_element *child = element->first; child; child = child->next) {
            if (is_named(child, "polygon"))
                TRY(read_outline(reader, child, object));
        }
        TRY(keep_fields(reader, element, voc_object_keys, depth + 1, &object->fields));
        TRY(read_objects(reader, element, "part", depth + 1, &object->parts));
        object_finish(object, true);
        *tail = object;
        tail = &object->next;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_side(const struct element_reader *reader,
                                    const struct xml_element *element, int *side)
{
    double value = 0;

    if (element && *element->text)
        TRY(read_number(reader, element, &value));
    *side = (int)lround(value);
    return IMGPRE_OK;
}

static enum imgpre_status read_root(struct element_reader *reader, const struct xml_element *root,
                                    struct annotations *annotations)
{
    const struct xml_element *size = xml_child(root, "size");

    if (!is_named(root, "annotation"))
        return fail_at_line(reader->error, reader->reading->path, root->line,
                            "it holds <%.40s>, and a VOC file holds <annotation>", root->name);
    TRY(read_side(reader, xml_child(size, "width"), &annotations->size.width));
    TRY(read_side(reader, xml_child(size, "height"), &annotations->size.height));
    TRY(keep_fields(reader, root, voc_image_keys, 1, &annotations->fields));
    return read_objects(reader, root, "object", 1, &annotations->objects);
}

enum imgpre_status voc_read(const struct voc_reading *reading, struct arena *arena,
                            struct annotations *annotations, struct imgpre_error *error)
{
    struct element_reader reader = { reading, arena, .error = error };
    struct xml_element *root;

    *annotations = (struct annotations){ .format = ANNOTATIONS_VOC };
    TRY(xml_tree_read(reading->path, reading->bytes, arena, &root, error));

    enum imgpre_status status = read_root(&reader, root, annotations);

    buffer_free(&reader.spare);
    return status;
}
