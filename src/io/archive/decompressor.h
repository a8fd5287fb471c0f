/* A byte stream, decompressed by libarchive if it is bzip2, xz, zstd or lz4. */
#ifndef IO_ARCHIVE_DECOMPRESSOR_H
#define IO_ARCHIVE_DECOMPRESSOR_H

#include "io/archive/byte_stream.h"

/* Set the stream's origin, and zero the rest. It must not move afterwards. */
struct decompressor {
    struct byte_stream stream;

    bool has_begun, is_exhausted;
    struct span head;       /* what was looked at, and is still to be given */
    struct archive *filter; /* NULL if the stream's bytes are passed on as they are */
    enum imgpre_status stream_status;
    struct imgpre_error *error; /* of the call that is under way */
};

/* As byte_stream_read. libarchive must be loaded. Do not read on after a failure. */
enum imgpre_status decompressor_read(struct decompressor *decompressor, struct span *bytes,
                                     struct imgpre_error *error);

static inline bool decompressor_is_direct(const struct decompressor *decompressor)
{
    return !decompressor->filter && byte_stream_is_direct(&decompressor->stream);
}

void decompressor_free(struct decompressor *decompressor);

#endif
