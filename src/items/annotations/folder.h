/* A folder with a file of annotations for each image: which format it has, and whose each file is.
 */
#ifndef ITEMS_ANNOTATIONS_FOLDER_H
#define ITEMS_ANNOTATIONS_FOLDER_H

#include "items/annotations/options.h"
#include "items/companions/partners.h"

/* Zero it, and open it. Call annotation_folder_free whatever the result. */
struct annotation_folder {
    enum annotation_format format;
    struct partners partners;
    bool *has_item; /* for each of its files */
};

/* Borrows `path`, which may lie in an archive. Fails if the items have files of two formats. */
enum imgpre_status annotation_folder_open(struct annotation_folder *folder, const char *path,
                                          const struct item_list *items,
                                          const struct observer *observer,
                                          struct imgpre_error *error);

/* Only YOLO lets an item have no file; *file is then NULL. Threads may call this at once. */
enum imgpre_status annotation_folder_find(const struct annotation_folder *folder,
                                          const char *item_name, const struct item **file,
                                          struct imgpre_error *error);

void annotation_folder_free(struct annotation_folder *folder);

#endif
