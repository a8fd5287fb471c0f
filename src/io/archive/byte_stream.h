/*
 * The bytes of an archive, in order, inflated if they are gzip. libarchive could inflate them, but
 * it ignores gzip's checksum, and holds bytes back until it has a full block.
 */
#ifndef IO_ARCHIVE_BYTE_STREAM_H
#define IO_ARCHIVE_BYTE_STREAM_H

#include <zlib.h>

#include "io/source.h"

enum { BYTE_STREAM_BLOCK = 64 << 10 };

/* Where the bytes come from. All is borrowed. */
struct origin {
    int fd;
    bool is_range; /* of a file, from `offset` to `end`; otherwise `fd` is read as a pipe is */
    uint64_t offset, end;
    struct span head; /* bytes that come before those */

    /* If it is set, this replaces `fd`. It sets *size to what it gave: 0 at the end. */
    enum imgpre_status (*pull)(void *context, void *out, size_t *size, struct imgpre_error *error);
    void *context;
};

/* Set the origin, and zero the rest. It must not move afterwards. */
struct byte_stream {
    struct origin origin;
    size_t block_size; /* of the next read */
    bool has_begun, is_gzip, is_between_streams, is_damaged;
    bool has_trailer; /* other bytes follow the gzip data */
    z_stream zlib;
    uint8_t *raw, *inflated;
};

/* The next bytes, valid until the next call. They are empty only at the end. */
enum imgpre_status byte_stream_read(struct byte_stream *stream, struct span *bytes,
                                    struct imgpre_error *error);

/* True if what is read lies in a file as it is. Known after the first read. */
static inline bool byte_stream_is_direct(const struct byte_stream *stream)
{
    return stream->origin.is_range && !stream->is_gzip;
}

/* Passes over up to `size` bytes, if that needs no reading, and returns how many. */
uint64_t byte_stream_skip(struct byte_stream *stream, uint64_t size);

void byte_stream_free(struct byte_stream *stream);

#endif
