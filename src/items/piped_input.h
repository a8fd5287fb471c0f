/* An input that can be read only once: one image, a tar stream, or a stream of images. */
#ifndef ITEMS_PIPED_INPUT_H
#define ITEMS_PIPED_INPUT_H

#include "items/archives/stream_sample.h"
#include "items/image_stream.h"

/* A zeroed one is unused. It must not move afterwards. */
struct piped_input {
    struct buffer bytes; /* the one image, or the start of the tar */
    bool is_stream;      /* of either kind */

    /* The stream's current item, valid until the next. */
    const char *name; /* NULL at the end */
    struct member member;

    const char *title;
    enum pipe_contents contents; /* unless it is a tar */
    struct image_stream images;
    struct member_scan scan;
    struct stream_sample sample;
    bool is_ahead; /* the current item has not been handed out */
    int own_fd;    /* 0 for standard input */
};

/* Reads an image whole, or a stream up to its first item. `path` is NULL for standard input. */
enum imgpre_status piped_input_open(struct piped_input *input, const char *path,
                                    const struct companion_rules *rules,
                                    struct imgpre_error *error);

/* Once it is open: makes a stream of images one image, and passes over the rest of the pipe. */
void piped_input_keep_first(struct piped_input *input);

/* Moves to the stream's next item, starting with its first. */
enum imgpre_status piped_input_next(struct piped_input *input, struct imgpre_error *error);

/* Replaces `out` with the bytes of the current item, which is not lost. Once for each. */
enum imgpre_status piped_input_read(struct piped_input *input, struct buffer *out,
                                    struct imgpre_error *error);

/* Once all is read: tells of what was passed over. */
void piped_input_warn(const struct piped_input *input, const struct observer *observer);

/* Advice for whoever asks of the stream what only files can give. */
const char *piped_input_remedy(const struct piped_input *input);

void piped_input_close(struct piped_input *input);

#endif
