#include <string.h>
#include <strings.h>

#include "items/annotations/coco.h"

const char *const coco_image_keys[] = { "id", "file_name", "width", "height", NULL };
const char *const coco_object_keys[] = { "id",   "image_id", "category_id", "segmentation",  "area",
                                         "bbox", "iscrowd",  "keypoints",   "num_keypoints", NULL };

/* A record holds a list of polygons, which hold numbers. */
enum { RECORD_DEPTH = 3 };

struct record_reader {
    const struct coco_file *file;
    struct arena *arena;
    struct arena *tree; /* for one record's nodes */
    struct imgpre_error *error;
};

static enum imgpre_status parse(const struct record_reader *reader, struct excerpt json,
                                struct json_node **record)
{
    const struct json_reading reading = { reader->file->path, json.text, json.length, reader->tree,
                                          .depth = RECORD_DEPTH };

    arena_reset(reader->tree);
    return json_tree_read(&reading, record, reader->error);
}

static enum imgpre_status keep_fields(const struct record_reader *reader,
                                      const struct json_node *record, const char *const *known,
                                      struct field **tail)
{
    for (const struct json_node *member = record->first; member; member = member->next) {
        if (is_one_of(member->key, known))
            continue;

        struct field field = { arena_text(reader->arena, member->key, strlen(member->key)),
                               json_excerpt(member) };
        bool is_plain = member->string || member->type == JSON_NUMBER;

        if (member->string)
            field.text = arena_text(reader->arena, member->string, strlen(member->string));
        else if (is_plain)
            field.text = arena_text(reader->arena, member->text, member->length);
        if (!field.name || (is_plain && !field.text) || !field_add(&tail, field, reader->arena))
            return fail_memory(reader->error);
    }
    return IMGPRE_OK;
}

/* Reads `count` numbers from `*node` on, and moves past them. */
static bool take_numbers(const struct json_node **node, double *values, int count)
{
    for (int i = 0; i < count; i++, *node = (*node)->next) {
        if (!json_as_number(*node, &values[i]) || fabs(values[i]) > FARTHEST_COORDINATE)
            return false;
    }
    return true;
}

static enum imgpre_status refuse(const struct record_reader *reader, const char *key,
                                 const char *expected)
{
    return fail(reader->error, IMGPRE_ERR_DATA, "its \"%s\" is not %s", key, expected);
}

static enum imgpre_status read_box(const struct record_reader *reader, const struct json_node *list,
                                   struct bounds *box)
{
    const struct json_node *node = list->first;
    double at[4];

    if (list->type != JSON_ARRAY || list->count != 4 || !take_numbers(&node, at, 4))
        return refuse(reader, "bbox", "four numbers: x, y, width and height");
    *box = (struct bounds){ at[0], at[1], at[0] + at[2], at[1] + at[3] };
    return IMGPRE_OK;
}

static enum imgpre_status read_polygon(const struct record_reader *reader,
                                       const struct json_node *list, struct polygon ***tail)
{
    const struct json_node *node = list->first;
    struct polygon polygon = { arena_alloc(reader->arena, list->count / 2, sizeof(struct point)) };
    double at[2];

    if (!polygon.points)
        return fail_memory(reader->error);
    while (polygon.count < list->count / 2 && take_numbers(&node, at, 2))
        polygon.points[polygon.count++] = (struct point){ at[0], at[1] };
    if (list->type != JSON_ARRAY || polygon.count * 2 != list->count)
        return refuse(reader, "segmentation", "lists of x and y in turn");
    if (polygon.count < 3)
        return IMGPRE_OK;
    **tail = arena_copy(reader->arena, &polygon, sizeof polygon);
    if (!**tail)
        return fail_memory(reader->error);
    *tail = &(**tail)->next;
    return IMGPRE_OK;
}

static enum imgpre_status read_outline(const struct record_reader *reader,
                                       const struct json_node *list, struct polygon **tail)
{
    if (list->first && list->first->type == JSON_NUMBER)
        return read_polygon(reader, list, &tail);
    for (const struct json_node *polygon = list->first; polygon; polygon = polygon->next)
        TRY(read_polygon(reader, polygon, &tail));
    return IMGPRE_OK;
}

static bool as_side(const struct json_node *node, int *side)
{
    int64_t value;

    if (!json_as_integer(node, &value) || value < 0 || value > MAX_SIDE)
        return false;
    *side = (int)value;
    return true;
}

static enum imgpre_status read_lengths(const struct record_reader *reader,
                                       const struct json_node *list, struct run_mask *mask)
{
    int64_t *lengths = arena_alloc(reader->tree, list->count, sizeof *lengths);
    size_t count = 0;

    if (!lengths)
        return fail_memory(reader->error);
    for (const struct json_node *node = list->first; node; node = node->next) {
        if (!json_as_integer(node, &lengths[count++]))
            return refuse(reader, "counts", "a list of whole numbers");
    }
    return run_mask_from_lengths(mask, lengths, count, reader->arena, reader->error);
}

static enum imgpre_status read_mask(const struct record_reader *reader,
                                    const struct json_node *record, struct object *object)
{
    const struct json_node *size = json_member(record, "size");
    const struct json_node *counts = json_member(record, "counts");
    struct run_mask *mask = arena_zalloc(reader->arena, 1, sizeof *mask);

    if (!mask)
        return fail_memory(reader->error);
    if (!counts || !size || size->count != 2 || !as_side(size->first, &mask->size.height) ||
        !as_side(size->first->next, &mask->size.width))
        return refuse(reader, "segmentation", "polygons, or a mask with \"size\" and \"counts\"");
    object->mask = mask;
    if (counts->string)
        return run_mask_unpack(mask, counts->string, reader->arena, reader->error);
    return read_lengths(reader, counts, mask);
}

static enum imgpre_status read_keypoints(const struct record_reader *reader,
                                         const struct json_node *list, struct object *object)
{
    const struct json_node *node = list->first;
    double at[3];

    object->keypoints = arena_alloc(reader->arena, list->count / 3, sizeof *object->keypoints);
    if (!object->keypoints)
        return fail_memory(reader->error);
    while (object->keypoint_count < list->count / 3 && take_numbers(&node, at, 3))
        object->keypoints[object->keypoint_count++] = (struct keypoint){ { at[0], at[1] }, at[2] };
    if (list->type != JSON_ARRAY || object->keypoint_count * 3 != list->count)
        return refuse(reader, "keypoints", "x, y and visibility in turn");
    return IMGPRE_OK;
}

/* NULL too for an empty list, object or string, which some tools write for "none". */
static const struct json_node *filled_member(const struct json_node *record, const char *key)
{
    const struct json_node *member = json_member(record, key);

    if (member && member->type != JSON_NUMBER && !member->first &&
        !(member->string && *member->string))
        return NULL;
    return member;
}

static enum imgpre_status read_crowd(const struct record_reader *reader,
                                     const struct json_node *node, bool *is_crowd)
{
    const char *word = node->string ? node->string : "?";
    int64_t number;

    if (node->type == JSON_FLAG)
        *is_crowd = *node->text == 't';
    else if (json_as_integer(node, &number))
        *is_crowd = number != 0;
    else if (strcasecmp(word, "true") == 0)
        *is_crowd = true;
    else if (*word && strcasecmp(word, "false") != 0)
        return refuse(reader, "iscrowd", "0 or 1");
    return IMGPRE_OK;
}

static enum imgpre_status read_object(const struct record_reader *reader,
                                      const struct json_node *record, struct object *object)
{
    const struct json_node *box = filled_member(record, "bbox");
    const struct json_node *shape = filled_member(record, "segmentation");
    const struct json_node *keypoints = filled_member(record, "keypoints");
    const struct json_node *crowd = json_member(record, "iscrowd");
    int64_t category_id;

    object->id = json_excerpt(json_member(record, "id"));
    if (json_member(record, "segments_info"))
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED,
                    "panoptic records are not read; give their PNG files as --masks");
    if (!box && !shape && !keypoints) {
        static const char *const ids[] = { "id", "image_id", NULL };

        return keep_fields(reader, record, ids, &object->fields);
    }

    if (!json_as_integer(json_member(record, "category_id"), &category_id))
        return refuse(reader, "category_id", "a whole number");
    object->category = categories_take(&reader->file->categories, category_id, reader->arena);
    if (!object->category)
        return fail_memory(reader->error);
    object->lacks_segmentation = !json_member(record, "segmentation");
    if (box)
        TRY(read_box(reader, box, &object->box));
    if (shape && shape->type == JSON_ARRAY)
        TRY(read_outline(reader, shape, &object->outline));
    else if (shape)
        TRY(read_mask(reader, shape, object));
    if (keypoints)
        TRY(read_keypoints(reader, keypoints, object));
    if (!json_as_number(json_member(record, "area"), &object->area))
        object->area = 0;
    if (crowd)
        TRY(read_crowd(reader, crowd, &object->is_crowd));
    object_finish(object, box);
    return keep_fields(reader, record, coco_object_keys, &object->fields);
}

/* A mask states the image's size too. */
static enum imgpre_status check_mask(const struct record_reader *reader,
                                     const struct run_mask *mask, struct extent *size)
{
    if (size->width == 0 || size->height == 0)
        *size = mask->size;
    if (mask->size.width == size->width && mask->size.height == size->height)
        return IMGPRE_OK;
    return fail(reader->error, IMGPRE_ERR_DATA, "its mask is %dx%d, and its image %dx%d",
                mask->size.width, mask->size.height, size->width, size->height);
}

static enum imgpre_status read_record(const struct record_reader *reader, struct excerpt json,
                                      struct extent *size, struct object *object)
{
    struct json_node *record;

    TRY(parse(reader, json, &record));

    enum imgpre_status status = read_object(reader, record, object);

    if (status == IMGPRE_OK && object->mask)
        status = check_mask(reader, object->mask, size);
    if (status != IMGPRE_OK && object->id.text)
        error_prefix(reader->error, "annotation %.*s", (int)min_size(object->id.length, 40),
                     object->id.text);
    return status;
}

static enum imgpre_status read_side(const struct record_reader *reader,
                                    const struct json_node *image, const char *key, int *side)
{
    const struct json_node *node = json_member(image, key);

    return !node || as_side(node, side) ? IMGPRE_OK
                                        : refuse(reader, key, "a whole number of pixels");
}

static enum imgpre_status read_image(const struct record_reader *reader,
                                     const struct coco_image *image,
                                     struct annotations *annotations)
{
    struct object **tail = &annotations->objects;
    struct json_node *record;

    TRY(parse(reader, image->json, &record));
    annotations->id = json_excerpt(json_member(record, "id"));
    TRY(read_side(reader, record, "width", &annotations->size.width));
    TRY(read_side(reader, record, "height", &annotations->size.height));
    TRY(keep_fields(reader, record, coco_image_keys, &annotations->fields));

    for (const struct coco_record *at = coco_record_at(reader->file, image->first); at;
         at = coco_record_at(reader->file, at->next)) {
        *tail = arena_zalloc(reader->arena, 1, sizeof **tail);
        if (!*tail)
            return fail_memory(reader->error);
        TRY(read_record(reader, at->json, &annotations->size, *tail));
        tail = &(*tail)->next;
    }
    return IMGPRE_OK;
}

enum imgpre_status coco_read(const struct coco_file *file, const struct coco_image *image,
                             struct arena *arena, struct annotations *annotations,
                             struct imgpre_error *error)
{
    struct arena tree = { 0 };

    *annotations = (struct annotations){ .format = ANNOTATIONS_COCO };

    enum imgpre_status status =
        read_image(&(struct record_reader){ file, arena, &tree, error }, image, annotations);

    if (status != IMGPRE_OK)
        error_prefix(error, "%s", file->path);
    arena_free(&tree);
    return status;
}

static enum imgpre_status read_only_image(const struct coco_file *file, struct arena *arena,
                                          struct annotations *annotations,
                                          struct imgpre_error *error)
{
    if (coco_image_count(file) != 1 || file->strays)
        return fail(error, IMGPRE_ERR_DATA, "%s: it must be about exactly one image", file->path);
    TRY(coco_read(file, coco_image_at(file, 0), arena, annotations, error));
    for (struct object *object = annotations->objects; object; object = object->next) {
        if (!object->category)
            continue;
        object->category = category_copy(object->category, arena);
        if (!object->category)
            return fail_memory(error);
    }
    return IMGPRE_OK;
}

enum imgpre_status coco_read_document(const char *path, const char *text, size_t size,
                                      const struct skeleton *skeleton, struct arena *arena,
                                      struct annotations *annotations, struct imgpre_error *error)
{
    struct coco_file file = { .categories.skeleton = skeleton };
    struct excerpt copy = { arena_text(arena, text, size), size };
    enum imgpre_status status =
        copy.text ? coco_file_index(&file, path, copy, error) : fail_memory(error);

    if (status == IMGPRE_OK)
        status = read_only_image(&file, arena, annotations, error);
    coco_file_free(&file);
    return status;
}
