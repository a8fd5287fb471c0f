/* What an item's header says about it. */
#ifndef JOBS_INFO_DESCRIPTION_H
#define JOBS_INFO_DESCRIPTION_H

#include "batch/results.h"
#include "jobs/tensors/tensor_input.h"

/* A .npy of HxW or HxWxC is both an image and a tensor. */
struct description {
    uint64_t bytes;
    const char *format;

    const struct image_info *image; /* NULL if it is none */
    bool knows_profile;             /* it has none, or the library that reads one is there */
    struct profile *profile;        /* NULL if it has none */
    struct extent size;             /* as the chain would see it */

    bool is_tensor;
    struct tensor_input tensor; /* only its file's facts and its sidecar are for use */
};

/*
 * For `process`: fills a zeroed description, which is valid until that returns. `key` is as for
 * tensor_file_open. Call description_close whatever the result.
 */
enum imgpre_status describe_item(struct description *description, const struct batch *batch,
                                 struct task *task, const char *key);
void description_close(struct description *description);

#endif
