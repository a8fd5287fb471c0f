/* The objects in one image, whichever format they came from. They live in an arena. */
#ifndef ITEMS_ANNOTATIONS_OBJECTS_H
#define ITEMS_ANNOTATIONS_OBJECTS_H

#include "items/annotations/options.h"
#include "items/annotations/run_mask.h"
#include "items/annotations/skeleton.h"

/* No coordinate is farther from zero, so that products of them stay exact enough. */
#define FARTHEST_COORDINATE 1e9

/* Part of a file as it was written. It is not terminated, and `text` may be NULL. */
struct excerpt {
    const char *text;
    size_t length;
};

struct category {
    int64_t id;
    const char *name;                /* may be NULL */
    const struct skeleton *skeleton; /* may be NULL */
    struct excerpt json;             /* its record in a COCO file */
    bool is_quoted;                  /* its id there, which objects must then spell alike */
};

/* Something that we do not know, and keep. */
struct field {
    const char *name;
    struct excerpt verbatim; /* for the format that it came from */
    const char *text;        /* for the others; NULL unless it is one word or number */
    struct field *next;
};

struct keypoint {
    struct point at;
    double visibility; /* 0 if it has no place */
};

struct object {
    const struct category *category; /* NULL for a record of no place, such as a caption */
    struct excerpt id;               /* COCO's */
    struct field *fields;

    /* In pixels. */
    struct bounds box;
    struct bounds reach; /* of its outline or mask, or else its box */
    struct polygon *outline;
    const struct run_mask *mask;
    struct keypoint *keypoints;
    size_t keypoint_count;
    double area; /* as stated, or zero */

    bool is_crowd;
    bool has_plain_keypoints; /* YOLO's pairs, which have no visibility */
    bool lacks_segmentation;  /* COCO's key, which readers may count on even if it is empty */
    bool is_cut;              /* by the chain */
    struct object *parts;     /* VOC's heads and hands */
    struct object *next;
};

struct annotations {
    enum annotation_format format; /* that it came from */
    struct extent size;            /* of the image that the coordinates refer to */
    struct excerpt id;             /* COCO's */
    struct field *fields;
    struct object *objects;

    /* For writing. */
    const char *file_name;
    int channels;
};

/* Sets `reach`, and takes the box from the other shapes unless `has_box`. */
void object_finish(struct object *object, bool has_box);

/* Its mask's; or as stated; or its outline's or its box's. */
double object_area(const struct object *object);

/* Of those that have a place in the image. */
size_t annotations_count(const struct annotations *annotations);

/* Adds a copy of `field` at `*tail`, and moves that on. False if memory runs out. */
bool field_add(struct field ***tail, struct field field, struct arena *arena);
const struct field *field_find(const struct field *fields, const char *name);

/* `names` ends with NULL. */
bool is_one_of(const char *name, const char *const *names);

#endif
