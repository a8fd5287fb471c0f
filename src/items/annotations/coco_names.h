/*
 * Which image of a COCO file an item is. "file_name" may have more or fewer leading folders than
 * the item's name, and failing that another extension, but never so that two could be meant.
 */
#ifndef ITEMS_ANNOTATIONS_COCO_NAMES_H
#define ITEMS_ANNOTATIONS_COCO_NAMES_H

#include "items/annotations/coco_file.h"
#include "items/list.h"

/* File names, and each of their ends that follows a slash. */
struct ending_table {
    struct name_set endings;
    struct buffer entries;
};

/* Zero it. Free it whatever the result. */
struct coco_names {
    const struct coco_file *file;
    struct ending_table names, stems;
    struct claim *claims; /* for each image */
};

enum imgpre_status coco_names_index(struct coco_names *names, const struct coco_file *file,
                                    const struct item_list *items, struct imgpre_error *error);

/* Fails unless exactly one image is this item's. Threads may call this at once. */
enum imgpre_status coco_names_find(const struct coco_names *names, const struct item *item,
                                   const struct coco_image **image, struct imgpre_error *error);

/* Whether some item of the list matches the image with this index. */
bool coco_names_has_item(const struct coco_names *names, size_t index);

void coco_names_free(struct coco_names *names);

#endif
