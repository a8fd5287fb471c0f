/* Pascal VOC's XML. Its boxes count pixels from 1 and include their last. */
#ifndef ITEMS_ANNOTATIONS_VOC_H
#define ITEMS_ANNOTATIONS_VOC_H

#include "items/annotations/categories.h"
#include "items/labels/class_list.h"

/* The elements that are read and written anew. Each list ends with NULL. */
extern const char *const voc_image_keys[], *const voc_object_keys[];

struct voc_reading {
    const char *path; /* for messages */
    const struct buffer *bytes;
    const struct class_list *classes; /* gives the names their ids; NULL if none are needed */
};

/* The size is zero if the file states none. */
enum imgpre_status voc_read(const struct voc_reading *reading, struct arena *arena,
                            struct annotations *annotations, struct imgpre_error *error);

/* Every shape becomes its box, to the nearest pixel. */
enum imgpre_status voc_write(struct buffer *out, const struct annotations *annotations,
                             struct imgpre_error *error);

#endif
