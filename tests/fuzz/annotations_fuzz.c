/* COCO, YOLO and VOC: whatever is read is moved, and written in each format, which reads it back.
 */
#include "fuzz.h"
#include "items/annotations/coco.h"
#include "items/annotations/coco_names.h"
#include "items/annotations/follow.h"
#include "items/annotations/voc.h"
#include "items/annotations/yolo.h"

static const struct extent source_size = { 40, 30 };
static const struct categories no_categories;

static enum imgpre_status read_as(enum annotation_format format, const struct buffer *text,
                                  struct arena *arena, struct annotations *annotations,
                                  struct imgpre_error *error)
{
    if (format == ANNOTATIONS_VOC)
        return voc_read(&(struct voc_reading){ "input", text }, arena, annotations, error);
    if (format == ANNOTATIONS_COCO)
        return coco_read_document("input", buffer_text(text), text->size, NULL, arena, annotations,
                                  error);
    return yolo_read(
        &(struct yolo_reading){ "input", buffer_text(text), source_size, &no_categories }, arena,
        annotations, error);
}

static void require_inside(const struct annotations *annotations)
{
    for (const struct object *object = annotations->objects; object; object = object->next) {
        struct bounds box = object->box;

        require(!object->category ||
                (box.x0 >= 0 && box.y0 >= 0 && box.x1 <= annotations->size.width &&
                 box.y1 <= annotations->size.height && bounds_area(box) > 0));
    }
}

static void move_and_write(struct annotations *annotations, struct arena *arena)
{
    const struct clip crop = { matrix_translate(-3, -2), { 30, 25 } };
    const struct movement movement = {
        matrix_identity(),
        { { { { -0.9, 0.4, 30 }, { 0.3, 1.1, -4 }, { 0.002, 0.001, 1 } } }, { 32, 32 }, &crop },
    };
    struct imgpre_error error = { 0 };
    struct buffer text = { 0 };
    struct followed followed;
    struct annotations again;

    annotations->size = source_size;
    annotations->file_name = "a.png";
    if (!succeeded(annotations_follow(annotations, &movement, NULL, arena, &followed, &error),
                   &error))
        return;
    require_inside(&followed.annotations);
    succeeded(yolo_write(&text, &followed.annotations, &error), &error);
    buffer_clear(&text);
    require(succeeded(voc_write(&text, &followed.annotations, &error), &error));
    buffer_clear(&text);
    require(succeeded(coco_write_document(&text, &followed.annotations, &error), &error));
    if (annotations->format == ANNOTATIONS_YOLO) {
        require(succeeded(read_as(ANNOTATIONS_COCO, &text, arena, &again, &error), &error));
        require(annotations_count(&again) == annotations_count(&followed.annotations));
    }
    buffer_free(&text);
}

static void match_names(const struct buffer *text)
{
    struct imgpre_error error = { 0 };
    struct coco_file file = { 0 };
    struct coco_names names = { 0 };
    const struct coco_image *image;
    struct excerpt whole = { buffer_text(text), text->size };

    if (succeeded(coco_file_index(&file, "input", whole, &error), &error) &&
        succeeded(coco_names_index(&names, &file, &(struct item_list){ 0 }, &error), &error))
        succeeded(coco_names_find(&names, &(struct item){ "a.png", "x/a.png" }, &image, &error),
                  &error);
    coco_names_free(&names);
    coco_file_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct imgpre_error error = { 0 };
    struct buffer text = { 0 };
    struct arena arena = { 0 };
    struct annotations annotations;

    buffer_add(&text, data, size);
    for (int format = ANNOTATIONS_COCO; format <= ANNOTATIONS_VOC; format++) {
        if (succeeded(read_as(format, &text, &arena, &annotations, &error), &error))
            move_and_write(&annotations, &arena);
    }
    match_names(&text);
    arena_free(&arena);
    buffer_free(&text);
    return 0;
}
