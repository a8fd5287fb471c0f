/* An input that can be read only once: one image, or a tar stream. */
#ifndef ITEMS_PIPED_INPUT_H
#define ITEMS_PIPED_INPUT_H

#include "items/archives/scan.h"

/* A zeroed one is unused. It must not move afterwards. */
struct piped_input {
    struct buffer bytes; /* the image, or the start of the stream */
    bool is_stream;
    struct member_scan scan;
    bool is_ahead; /* the scan stands at a member that has not been handed out */
    int own_fd;    /* 0 for standard input */
};

/* Reads an image whole, or a stream up to its first image. `path` is NULL for standard input. */
enum imgpre_status piped_input_open(struct piped_input *input, const char *path,
                                    struct imgpre_error *error);

/* Moves input->scan to the stream's next image, starting with its first. */
enum imgpre_status piped_input_next(struct piped_input *input, struct imgpre_error *error);

void piped_input_close(struct piped_input *input);

#endif
