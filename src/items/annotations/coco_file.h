/*
 * A COCO file in memory, with an index to each image's records. Those are parsed only when their
 * image comes, by its thread, so the file costs little more than its own size.
 */
#ifndef ITEMS_ANNOTATIONS_COCO_FILE_H
#define ITEMS_ANNOTATIONS_COCO_FILE_H

#include "io/source.h"
#include "io/text/json_tree.h"
#include "items/annotations/categories.h"

struct coco_record {
    struct excerpt json;
    size_t next; /* the number of the same image's next record, or zero; they count from 1 */
};

struct coco_image {
    struct excerpt json;   /* no text if only annotations speak of it */
    const char *file_name; /* with forward slashes; NULL if there is no text */
    size_t first, last;    /* records */
};

/* Zero it; then set `categories.skeleton` if there is one. Free it whatever the result. */
struct coco_file {
    const char *path;
    struct buffer text;
    const struct json_node *root; /* its members, without what they hold */
    struct categories categories;
    size_t strays; /* annotations of images that the file does not list */

    struct buffer images, records;
    struct name_set image_ids;
    struct arena arena;
};

#define LARGEST_COCO_FILE LARGEST_PIPED_INPUT

/* Borrows the path. */
enum imgpre_status coco_file_read(struct coco_file *file, const char *path,
                                  struct imgpre_error *error);

/* The same for terminated text in memory, which is borrowed too. */
enum imgpre_status coco_file_index(struct coco_file *file, const char *path, struct excerpt text,
                                   struct imgpre_error *error);

void coco_file_free(struct coco_file *file);

static inline size_t coco_image_count(const struct coco_file *file)
{
    return file->image_ids.count;
}

static inline struct coco_image *coco_image_at(const struct coco_file *file, size_t index)
{
    return (struct coco_image *)file->images.data + index;
}

/* NULL for record zero. */
static inline struct coco_record *coco_record_at(const struct coco_file *file, size_t number)
{
    return number ? (struct coco_record *)file->records.data + number - 1 : NULL;
}

static inline struct excerpt json_excerpt(const struct json_node *node)
{
    return node ? (struct excerpt){ node->text, node->length } : (struct excerpt){ 0 };
}

#endif
