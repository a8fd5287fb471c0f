/* The job of writing each item to a file of its own: an image, or a tensor of one sample. */
#ifndef JOBS_WRITE_FILE_JOB_H
#define JOBS_WRITE_FILE_JOB_H

#include "batch/batch.h"
#include "chain/encode.h"
#include "tensor/files/tensor_file.h"

struct file_format {
    /* Without a format, images in a folder keep their own, and others are PNG, or .npy if f32. */
    struct encoding image;
    enum tensor_format tensor; /* if the chain ends in tensorize */
    const char *extension;     /* for names in a folder; NULL keeps them */
    bool copies;               /* the item's own bytes, with no decoding */
};

/* Into the folder that the options name, or in place. */
enum imgpre_status write_folder(struct batch *batch, const struct file_format *format,
                                struct imgpre_error *error);

/* The one item, to the file or stream that the options name. */
enum imgpre_status write_one_file(struct batch *batch, const struct file_format *format,
                                  struct imgpre_error *error);

/* The encoding of the open image in a folder: `typed`, or else the item's own format. */
struct encoding encoding_for_item(const struct task *task, const struct encoding *typed);

/* Runs the open image into task->data, as the bytes of a file. */
enum imgpre_status encode_into_task(struct task *task, const struct encoding *encoding);

/* Adds the chain, and the options that change a file's bytes. */
void file_format_recipe(struct buffer *out, const struct batch *batch,
                        const struct file_format *format);

#endif
