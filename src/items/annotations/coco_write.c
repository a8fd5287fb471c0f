#include <string.h>

#include "items/annotations/coco.h"

enum { DECIMALS = 4 };

static void add_rounded(struct json_writer *json, const char *key, double value)
{
    struct number_text number = number_format_rounded(value, DECIMALS);

    json_add_verbatim(json, key, number.text, strlen(number.text));
}

/* Another format's text is a number if it is spelled as one: "007" is not. */
static void add_foreign_field(struct json_writer *json, const struct field *field)
{
    const char *text = field->text;
    bool is_padded = text[0] == '0' && text[1] != '.' && text[1] != '\0';
    double number;

    if (!is_padded && strlen(text) <= 15 && number_parse(text, &number))
        json_add_number(json, field->name, number);
    else
        json_add_text(json, field->name, text);
}

static void add_fields(struct json_writer *json, const struct field *field,
                       enum annotation_format source, const char *const *known)
{
    for (; field; field = field->next) {
        if (source == ANNOTATIONS_COCO)
            json_add_verbatim(json, field->name, field->verbatim.text, field->verbatim.length);
        else if (field->text && !is_one_of(field->name, known))
            add_foreign_field(json, field);
    }
}

static void add_outline(struct json_writer *json, const struct polygon *polygon)
{
    json_begin_array(json, "segmentation", JSON_INLINE);
    for (; polygon; polygon = polygon->next) {
        json_begin_array(json, NULL, JSON_INLINE);
        for (size_t i = 0; i < polygon->count; i++) {
            add_rounded(json, NULL, polygon->points[i].x);
            add_rounded(json, NULL, polygon->points[i].y);
        }
        json_end(json);
    }
    json_end(json);
}

static void add_mask(struct json_writer *json, const struct run_mask *mask)
{
    json_begin_object(json, "segmentation", JSON_INLINE);
    json_add_numbers(json, "size", (double[]){ mask->size.height, mask->size.width }, 2);
    if (mask->is_packed) {
        struct buffer packed = { 0 };

        run_mask_pack(mask, &packed);
        json_add_text(json, "counts", buffer_text(&packed));
        json->out->failed |= packed.failed;
        buffer_free(&packed);
    } else {
        json_begin_array(json, "counts", JSON_INLINE);
        for (size_t run = 0; run < mask->count; run++)
            json_add_count(json, NULL, run_mask_length(mask, run));
        json_end(json);
    }
    json_end(json);
}

static void add_keypoints(struct json_writer *json, const struct object *object)
{
    size_t placed = 0;

    json_begin_array(json, "keypoints", JSON_INLINE);
    for (size_t i = 0; i < object->keypoint_count; i++) {
        const struct keypoint *keypoint = &object->keypoints[i];

        add_rounded(json, NULL, keypoint->at.x);
        add_rounded(json, NULL, keypoint->at.y);
        add_rounded(json, NULL, keypoint->visibility);
        placed += keypoint->visibility > 0;
    }
    json_end(json);
    json_add_count(json, "num_keypoints", placed);
}

static double rounded(double value)
{
    const double scale = pow(10, DECIMALS);

    return round(value * scale) / scale;
}

static void add_shapes(struct json_writer *json, const struct object *object)
{
    struct bounds box = object->box;

    if (object->category->is_quoted)
        json_add_text(json, "category_id", category_id_text(object->category->id).text);
    else
        json_add_integer(json, "category_id", object->category->id);
    /* From rounded corners, so that x + width never passes the image's edge. */
    json_begin_array(json, "bbox", JSON_INLINE);
    add_rounded(json, NULL, box.x0);
    add_rounded(json, NULL, box.y0);
    add_rounded(json, NULL, rounded(box.x1) - rounded(box.x0));
    add_rounded(json, NULL, rounded(box.y1) - rounded(box.y0));
    json_end(json);
    add_rounded(json, "area", object_area(object));
    json_add_count(json, "iscrowd", object->is_crowd);
    if (object->mask)
        add_mask(json, object->mask);
    else if (!object->lacks_segmentation)
        add_outline(json, object->outline);
    if (object->keypoint_count)
        add_keypoints(json, object);
}

static void add_id(struct json_writer *json, const char *key, const struct coco_ids *ids,
                   struct excerpt own, uint64_t number)
{
    if (own.text && !ids->renumbers)
        json_add_verbatim(json, key, own.text, own.length);
    else
        json_add_count(json, key, number);
}

void coco_write(struct json_writer *images, struct json_writer *objects,
                const struct annotations *annotations, struct coco_ids *ids)
{
    json_begin_object(images, NULL, JSON_INLINE);
    add_id(images, "id", ids, annotations->id, ++ids->images);
    json_add_text(images, "file_name", annotations->file_name);
    json_add_integer(images, "width", annotations->size.width);
    json_add_integer(images, "height", annotations->size.height);
    add_fields(images, annotations->fields, annotations->format, coco_image_keys);
    json_end(images);

    for (const struct object *object = annotations->objects; object; object = object->next) {
        json_begin_object(objects, NULL, JSON_INLINE);
        add_id(objects, "id", ids, object->id, ++ids->objects);
        add_id(objects, "image_id", ids, annotations->id, ids->images);
        if (object->category)
            add_shapes(objects, object);
        add_fields(objects, object->fields, annotations->format, coco_object_keys);
        json_end(objects);
    }
}

enum imgpre_status coco_note_categories(struct categories *table,
                                        const struct annotations *annotations,
                                        struct imgpre_error *error)
{
    for (const struct object *object = annotations->objects; object; object = object->next) {
        if (object->category)
            TRY(categories_add(table, object->category, error));
    }
    return IMGPRE_OK;
}

static void add_category(struct json_writer *json, const struct category *category)
{
    const struct skeleton *skeleton = category->skeleton;
    struct number_text spare;

    json_begin_object(json, NULL, JSON_INLINE);
    json_add_integer(json, "id", category->id);
    json_add_text(json, "name", category_label(category, &spare));
    if (skeleton && skeleton->names) {
        json_begin_array(json, "keypoints", JSON_INLINE);
        for (size_t i = 0; i < skeleton->count; i++)
            json_add_text(json, NULL, skeleton->names[i]);
        json_end(json);
    }
    json_end(json);
}

void coco_write_categories(struct json_writer *json, const struct categories *table)
{
    json_begin_array(json, "categories", JSON_TALL);
    for (size_t i = 0; i < categories_count(table); i++) {
        const struct category *category = categories_at(table, i);

        if (category->json.text)
            json_add_verbatim(json, NULL, category->json.text, category->json.length);
        else
            add_category(json, category);
    }
    json_end(json);
}

enum imgpre_status coco_write_document(struct buffer *out, const struct annotations *annotations,
                                       struct imgpre_error *error)
{
    struct buffer image = { 0 };
    struct categories used = { 0 };
    struct json_writer json = { out };
    enum imgpre_status status = coco_note_categories(&used, annotations, error);

    json_begin_object(&json, NULL, JSON_TALL);
    json_begin_array(&json, "annotations", JSON_TALL);
    coco_write(&(struct json_writer){ &image }, &json, annotations, &(struct coco_ids){ 0 });
    json_end(&json);
    json_begin_array(&json, "images", JSON_TALL);
    json_add_verbatim(&json, NULL, buffer_text(&image), image.size - (image.size > 0)); /* no \n */
    json_end(&json);
    coco_write_categories(&json, &used);
    json_end(&json);
    out->failed |= image.failed;
    buffer_free(&image);
    categories_free(&used);
    return status != IMGPRE_OK ? status : buffer_status(out, error);
}
