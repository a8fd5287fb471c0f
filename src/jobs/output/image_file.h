/* Writing an image that is in memory. */
#ifndef JOBS_OUTPUT_IMAGE_FILE_H
#define JOBS_OUTPUT_IMAGE_FILE_H

#include "chain/encode.h"
#include "jobs/output/output.h"

/* Runs `image` through `chain` and publishes the result. Threads may call this at once. */
enum imgpre_status write_image_file(const char *path, const struct image *image,
                                    const struct imgpre_chain *chain,
                                    const struct encoding *encoding, unsigned output_flags,
                                    struct imgpre_error *error);

#endif
