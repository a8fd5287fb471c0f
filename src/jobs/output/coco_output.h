/* A COCO file that is written image by image. */
#ifndef JOBS_OUTPUT_COCO_OUTPUT_H
#define JOBS_OUTPUT_COCO_OUTPUT_H

#include "items/annotations/coco.h"
#include "jobs/output/output.h"

/* A zeroed one is closed. It must not move while it is open. */
struct coco_output {
    struct output output;
    struct coco_ids ids; /* the caller sets `renumbers` */
    struct categories categories;

    /* The objects are passed on as they come, and the images wait for the end. */
    struct buffer text, image_text;
    struct json_writer json, image_json;
};

/* Starts with the categories of `model`, and whatever else it has but images and annotations. */
enum imgpre_status coco_output_open(struct coco_output *coco, const char *path, unsigned flags,
                                    const struct coco_file *model, struct imgpre_error *error);
enum imgpre_status coco_output_add(struct coco_output *coco, const struct annotations *annotations,
                                   struct imgpre_error *error);

/* Does nothing if it is not open. */
enum imgpre_status coco_output_publish(struct coco_output *coco, struct imgpre_error *error);

/* Frees it, and removes what was not published. Safe at any time. */
void coco_output_discard(struct coco_output *coco);

#endif
