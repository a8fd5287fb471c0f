/* Images that follow one another in a pipe, as `ffmpeg -f image2pipe` and `cat` write them. */
#ifndef ITEMS_IMAGE_STREAM_H
#define ITEMS_IMAGE_STREAM_H

#include "codecs/image_format.h"
#include "io/inflow.h"

enum pipe_contents {
    PIPE_ONE_IMAGE,    /* or whatever else it is */
    PIPE_HIDDEN_IMAGE, /* one, and then other bytes, among which there seems to be another */
    PIPE_MANY_IMAGES,
};

/* Set `stem` and the inflow, and zero the rest. */
struct image_stream {
    const char *stem; /* of the images' names */
    struct inflow inflow;

    /* What was found, valid until the next call. */
    const char *name;    /* NULL at the end */
    size_t size;         /* the image is that many bytes, ahead in the inflow */
    const char *problem; /* set instead if bytes that are no image were passed over */

    size_t count;    /* of the images so far */
    size_t trailers; /* how many of them had other bytes after their end, as cameras leave */
    const struct image_format *format; /* of the last */
    struct buffer text;
    struct imgpre_error damage;
};

/* Looks past the first image. Unless there are many, the inflow then holds the whole pipe. */
enum imgpre_status image_stream_survey(struct image_stream *stream, enum pipe_contents *contents,
                                       struct imgpre_error *error);

/* Moves to the next image, starting with the first. */
enum imgpre_status image_stream_next(struct image_stream *stream, struct imgpre_error *error);

void image_stream_free(struct image_stream *stream);

#endif
