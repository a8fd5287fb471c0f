/* The job of writing each result to a file of its own: an image, or a tensor of one sample. */
#ifndef JOBS_WRITE_FILE_JOB_H
#define JOBS_WRITE_FILE_JOB_H

#include "jobs/output/runner.h"
#include "tensor/files/tensor_file.h"

struct file_format {
    /* Without a format, images in a folder keep their own, and others are PNG, or .npy if f32. */
    struct encoding image;
    enum tensor_format tensor; /* if the chain ends in tensorize */
    const char *extension;     /* for names in a folder; NULL keeps them */
    bool copies;               /* the item's own bytes, with no decoding */
    bool keeps_bytes;          /* the same, for images whose header the chain still judges */
    bool has_typed_quality;
};

/* runner_open, for a run that writes images in this format. */
enum imgpre_status open_for_images(struct runner *runner, const struct file_format *format,
                                   struct imgpre_error *error);

/* Into the folder that the options name, or in place. */
enum imgpre_status write_folder(struct runner *runner, const struct file_format *format,
                                struct imgpre_error *error);

/* Adds the chain, and the options that change a file's bytes. */
void file_format_recipe(struct buffer *out, const struct batch *batch,
                        const struct file_format *format);

#endif
