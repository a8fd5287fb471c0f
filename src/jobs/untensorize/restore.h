/* From one sample of a tensor back to pixels. */
#ifndef JOBS_UNTENSORIZE_RESTORE_H
#define JOBS_UNTENSORIZE_RESTORE_H

#include "jobs/tensors/pictures.h"

/* How the samples were made, and what they are to become. */
struct restoring {
    enum imgpre_dtype dtype;
    struct picture picture; /* of a size and channels that an image may have */
    enum channel_order order;
    const struct scaling *scaling; /* undone for floats */
    bool stretches;                /* instead, each sample's own range becomes black to white */
    bool has_type;                 /* otherwise the pixels get the depth that they had */
    enum sample_type type;
};

/*
 * Fills `image`, with its pixels in `arena`. *is_clipped tells whether much of the sample lay far
 * outside the pixels' range.
 */
enum imgpre_status restore_sample(const struct restoring *how, const void *sample,
                                  struct arena *arena, struct image *image, bool *is_clipped,
                                  struct imgpre_error *error);

#endif
