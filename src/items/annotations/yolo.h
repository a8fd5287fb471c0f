/*
 * YOLO text: a line for each object, of its class and then a box, a polygon, or a box and
 * keypoints, in fractions of the image's sides.
 */
#ifndef ITEMS_ANNOTATIONS_YOLO_H
#define ITEMS_ANNOTATIONS_YOLO_H

#include "items/annotations/categories.h"

/* The file in a folder of labels that names the classes, one a line. */
#define CLASS_FILE "classes.txt"

struct yolo_reading {
    const char *path; /* for messages */
    const char *text;
    struct extent size;
    const struct categories *categories; /* with a skeleton, long lines hold its keypoints */
};

enum imgpre_status yolo_read(const struct yolo_reading *reading, struct arena *arena,
                             struct annotations *annotations, struct imgpre_error *error);

/* Leaves out crowds, which YOLO would learn as one object. A run-length mask becomes its box. */
enum imgpre_status yolo_write(struct buffer *out, const struct annotations *annotations,
                              struct imgpre_error *error);

/* Line N names class N. Adds nothing if no class has a name, or if the ids are far too sparse. */
void yolo_write_classes(struct buffer *out, const struct categories *table);

#endif
