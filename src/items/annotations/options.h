/* What the command line says of annotations. The texts are borrowed. */
#ifndef ITEMS_ANNOTATIONS_OPTIONS_H
#define ITEMS_ANNOTATIONS_OPTIONS_H

enum annotation_format { ANNOTATIONS_AS_READ, ANNOTATIONS_COCO, ANNOTATIONS_YOLO, ANNOTATIONS_VOC };

struct annotation_options {
    const char *input;  /* a COCO file, or a folder with a file for each image */
    const char *output; /* the same */
    enum annotation_format format;
    double min_visible;
    const char *keypoints; /* for skeleton_parse */
};

#endif
