/* Joining the COCO files that the parts of one job wrote. */
#ifndef JOBS_OUTPUT_COCO_MERGE_H
#define JOBS_OUTPUT_COCO_MERGE_H

#include "items/annotations/coco.h"
#include "items/options.h"

/*
 * The inputs must be all the parts, in any order. Ids stay, unless two images have the same: then
 * all are numbered anew. `counts` tells how many images and objects there are.
 */
enum imgpre_status coco_merge(const struct batch_options *options, struct coco_ids *counts,
                              struct imgpre_error *error);

#endif
