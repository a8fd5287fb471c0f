/* The annotations of a whole dataset, and finding an item's among them. */
#ifndef ITEMS_ANNOTATIONS_SET_H
#define ITEMS_ANNOTATIONS_SET_H

#include "items/annotations/coco_names.h"
#include "items/annotations/folder.h"
#include "items/labels/class_list.h"

/* Zero it, and open it. Call annotation_set_free whatever the result. */
struct annotation_set {
    const char *path;              /* NULL if there are none but what items carry */
    enum annotation_format format; /* COCO for those */
    const char *archive;           /* that `path` is, or lies in; or NULL */

    /* One COCO file. Its `categories` hold a folder's too. */
    struct coco_file coco;
    struct coco_names names;

    /* Or a folder. */
    struct annotation_folder folder;
    struct class_list classes;
    struct buffer class_path;

    struct skeleton skeleton;
    struct arena arena;
};

enum imgpre_status annotation_set_open(struct annotation_set *set,
                                       const struct annotation_options *options,
                                       const struct item_list *items,
                                       const struct observer *observer, struct imgpre_error *error);

/* VOC has only names. This gives them ids: by the folder's class list, or else in sorted order. */
enum imgpre_status annotation_set_number_classes(struct annotation_set *set,
                                                 struct imgpre_error *error);

/*
 * `size` is the image's, which YOLO needs. `*path` is the file that was read, or NULL if there is
 * none for the item. Threads may call this at once.
 */
enum imgpre_status annotation_set_read(const struct annotation_set *set, const struct item *item,
                                       struct extent size, struct arena *arena,
                                       struct annotations *annotations, const char **path,
                                       struct imgpre_error *error);

/* The file or archive that would be read, or NULL. */
const char *annotation_set_path(const struct annotation_set *set, const struct item *item);

/* How many files, or images of a COCO file, there are. */
size_t annotation_set_count(const struct annotation_set *set);

/* The name of one of those if no listed item is its image, or else NULL. */
const char *annotation_set_orphan(const struct annotation_set *set, size_t index);

void annotation_set_free(struct annotation_set *set);

#endif
