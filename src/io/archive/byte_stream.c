#include "io/archive/byte_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/size.h"

enum {
    HEADER_BLOCK = 4 << 10, /* after a skip, most likely only a header is wanted */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_FIRST_BYTE = 0x1f,
    GZIP_SECOND_BYTE = 0x8b,
};

static uint64_t clamp_to_range(const struct origin *origin, uint64_t size)
{
    uint64_t left = origin->end > origin->offset ? origin->end - origin->offset : 0;

    return size < left ? size : left;
}

static enum imgpre_status read_origin(struct origin *origin, void *out, size_t *size,
                                      struct imgpre_error *error)
{
    ssize_t count;

    if (origin->pull)
        return origin->pull(origin->context, out, size, error);
    do {
        count = origin->is_range ? pread(origin->fd, out, (size_t)clamp_to_range(origin, *size),
                                         (off_t)origin->offset)
                                 : read(origin->fd, out, *size);
    } while (count < 0 && errno == EINTR);
    if (count < 0)
        return fail_errno(error, errno, NULL);
    *size = (size_t)count;
    origin->offset += *size;
    return IMGPRE_OK;
}

static enum imgpre_status read_raw(struct byte_stream *stream, struct span *bytes,
                                   struct imgpre_error *error)
{
    *bytes = stream->origin.head;
    stream->origin.head.size = 0;
    if (bytes->size)
        return IMGPRE_OK;

    *bytes = (struct span){ stream->raw, stream->block_size };
    stream->block_size = min_size(stream->block_size * 2, BYTE_STREAM_BLOCK);
    return read_origin(&stream->origin, stream->raw, &bytes->size, error);
}

/* Looks at the first bytes, and puts them back. */
static enum imgpre_status begin(struct byte_stream *stream, struct imgpre_error *error)
{
    struct span head;

    stream->has_begun = true;
    stream->block_size = HEADER_BLOCK;
    stream->raw = malloc((size_t)2 * BYTE_STREAM_BLOCK);
    if (!stream->raw)
        return fail_memory(error);
    stream->inflated = stream->raw + BYTE_STREAM_BLOCK;
    TRY(read_raw(stream, &head, error));
    stream->origin.head = head;
    if (head.size < 2 || head.data[0] != GZIP_FIRST_BYTE || head.data[1] != GZIP_SECOND_BYTE)
        return IMGPRE_OK;
    stream->is_gzip = inflateInit2(&stream->zlib, GZIP_WINDOW_BITS) == Z_OK;
    return stream->is_gzip ? IMGPRE_OK : fail_memory(error);
}

/* One gzip stream may follow another, or padding may, or anything else. */
static enum imgpre_status inflate_more(struct byte_stream *stream, struct imgpre_error *error)
{
    z_stream *zlib = &stream->zlib;

    while (stream->is_between_streams && zlib->avail_in > 0 && *zlib->next_in == 0) {
        zlib->next_in++;
        zlib->avail_in--;
    }
    if (stream->is_between_streams && zlib->avail_in == 0)
        return IMGPRE_OK;
    stream->has_trailer = stream->is_between_streams && *zlib->next_in != GZIP_FIRST_BYTE;
    if (stream->has_trailer)
        return IMGPRE_OK;

    int result = inflate(zlib, Z_NO_FLUSH);

    if (result == Z_MEM_ERROR)
        return fail_memory(error);
    stream->is_between_streams = result == Z_STREAM_END;
    if (stream->is_between_streams)
        result = inflateReset(zlib);
    stream->is_damaged = result != Z_OK && result != Z_BUF_ERROR;
    return IMGPRE_OK;
}

static enum imgpre_status read_inflated(struct byte_stream *stream, struct span *bytes,
                                        struct imgpre_error *error)
{
    z_stream *zlib = &stream->zlib;

    zlib->next_out = stream->inflated;
    zlib->avail_out = BYTE_STREAM_BLOCK;
    while (!stream->is_damaged) {
        struct span raw;

        TRY(inflate_more(stream, error));
        *bytes = (struct span){ stream->inflated, BYTE_STREAM_BLOCK - zlib->avail_out };
        if (bytes->size > 0 || stream->has_trailer)
            return IMGPRE_OK;
        if (zlib->avail_in > 0 || stream->is_damaged)
            continue;

        TRY(read_raw(stream, &raw, error));
        if (raw.size == 0)
            return stream->is_between_streams
                       ? IMGPRE_OK
                       : fail(error, IMGPRE_ERR_DATA, "the archive is cut short");
        zlib->next_in = (Bytef *)raw.data;
        zlib->avail_in = (uInt)raw.size;
    }
    return fail(error, IMGPRE_ERR_DATA,
                "the gzip data is damaged (%s), and so may be the images that came out of it",
                zlib->msg ? zlib->msg : "no detail");
}

enum imgpre_status byte_stream_read(struct byte_stream *stream, struct span *bytes,
                                    struct imgpre_error *error)
{
    if (!stream->has_begun)
        TRY(begin(stream, error));
    return stream->is_gzip ? read_inflated(stream, bytes, error) : read_raw(stream, bytes, error);
}

uint64_t byte_stream_skip(struct byte_stream *stream, uint64_t size)
{
    if (!byte_stream_is_direct(stream))
        return 0;
    size = clamp_to_range(&stream->origin, size);
    stream->origin.offset += size;
    stream->block_size = HEADER_BLOCK;
    return size;
}

void byte_stream_free(struct byte_stream *stream)
{
    if (stream->is_gzip)
        inflateEnd(&stream->zlib);
    free(stream->raw);
}
