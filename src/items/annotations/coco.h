/* COCO's records of one image, in and out. */
#ifndef ITEMS_ANNOTATIONS_COCO_H
#define ITEMS_ANNOTATIONS_COCO_H

#include "io/text/json_writer.h"
#include "items/annotations/coco_file.h"

/* The keys that are read and written anew. Each list ends with NULL. */
extern const char *const coco_image_keys[], *const coco_object_keys[];

/* The result points into the file. Its size is zero if the file states none. */
enum imgpre_status coco_read(const struct coco_file *file, const struct coco_image *image,
                             struct arena *arena, struct annotations *annotations,
                             struct imgpre_error *error);

/* The same for a whole file about one image, which may then be freed. */
enum imgpre_status coco_read_document(const char *path, const char *text, size_t size,
                                      const struct skeleton *skeleton, struct arena *arena,
                                      struct annotations *annotations, struct imgpre_error *error);

/* Gives records their ids: those that they have, or else the next numbers. Zero the counts. */
struct coco_ids {
    bool renumbers;
    uint64_t images, objects;
};

/* Adds the image's record to one array, and its objects' to another. */
void coco_write(struct json_writer *images, struct json_writer *objects,
                const struct annotations *annotations, struct coco_ids *ids);

/* Adds those that the objects use. */
enum imgpre_status coco_note_categories(struct categories *table,
                                        const struct annotations *annotations,
                                        struct imgpre_error *error);
void coco_write_categories(struct json_writer *json, const struct categories *table);

/* A whole COCO file about this one image. */
enum imgpre_status coco_write_document(struct buffer *out, const struct annotations *annotations,
                                       struct imgpre_error *error);

#endif
