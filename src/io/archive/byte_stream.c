#include "io/archive/byte_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/size.h"

enum {
    HEADER_BLOCK = 4 << 10, /* after a skip, most likely only a header is wanted */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_FIRST_BYTE = 0x1f,
    GZIP_SECOND_BYTE = 0x8b,
};

enum imgpre_status origin_open(struct origin *origin, const char *path, struct imgpre_error *error)
{
    struct stat file;

    *origin = (struct origin){ .fd = open(path, O_RDONLY | O_CLOEXEC), .is_range = true };
    if (origin->fd < 0)
        return fail_errno(error, errno, NULL);
    if (fstat(origin->fd, &file) != 0) {
        enum imgpre_status status = fail_errno(error, errno, NULL);

        close(origin->fd);
        return status;
    }
    origin->end = (uint64_t)file.st_size;
    return IMGPRE_OK;
}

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

static enum imgpre_status read_raw(struct inflow *inflow, struct span *bytes,
                                   struct imgpre_error *error)
{
    *bytes = inflow->origin.head;
    inflow->origin.head.size = 0;
    if (bytes->size)
        return IMGPRE_OK;

    *bytes = (struct span){ inflow->raw, inflow->block_size };
    inflow->block_size = min_size(inflow->block_size * 2, INFLOW_BLOCK);
    return read_origin(&inflow->origin, inflow->raw, &bytes->size, error);
}

/* Looks at the first bytes, and puts them back. */
static enum imgpre_status begin(struct inflow *inflow, struct imgpre_error *error)
{
    struct span head;

    inflow->has_begun = true;
    inflow->block_size = HEADER_BLOCK;
    inflow->raw = malloc((size_t)2 * INFLOW_BLOCK);
    if (!inflow->raw)
        return fail_memory(error);
    inflow->inflated = inflow->raw + INFLOW_BLOCK;
    TRY(read_raw(inflow, &head, error));
    inflow->origin.head = head;
    if (head.size < 2 || head.data[0] != GZIP_FIRST_BYTE || head.data[1] != GZIP_SECOND_BYTE)
        return IMGPRE_OK;
    inflow->is_gzip = inflateInit2(&inflow->zlib, GZIP_WINDOW_BITS) == Z_OK;
    return inflow->is_gzip ? IMGPRE_OK : fail_memory(error);
}

/* One gzip stream may follow another, or padding may. */
static enum imgpre_status inflate_more(struct inflow *inflow, struct imgpre_error *error)
{
    z_stream *zlib = &inflow->zlib;

    while (inflow->is_between_streams && zlib->avail_in > 0 && *zlib->next_in == 0) {
        zlib->next_in++;
        zlib->avail_in--;
    }
    if (inflow->is_between_streams && zlib->avail_in == 0)
        return IMGPRE_OK;

    int result = inflate(zlib, Z_NO_FLUSH);

    if (result == Z_MEM_ERROR)
        return fail_memory(error);
    inflow->is_between_streams = result == Z_STREAM_END;
    if (inflow->is_between_streams)
        result = inflateReset(zlib);
    inflow->is_damaged = result != Z_OK && result != Z_BUF_ERROR;
    return IMGPRE_OK;
}

static enum imgpre_status read_inflated(struct inflow *inflow, struct span *bytes,
                                        struct imgpre_error *error)
{
    z_stream *zlib = &inflow->zlib;

    zlib->next_out = inflow->inflated;
    zlib->avail_out = INFLOW_BLOCK;
    while (!inflow->is_damaged) {
        struct span raw;

        TRY(inflate_more(inflow, error));
        *bytes = (struct span){ inflow->inflated, INFLOW_BLOCK - zlib->avail_out };
        if (bytes->size > 0)
            return IMGPRE_OK;
        if (zlib->avail_in > 0 || inflow->is_damaged)
            continue;

        TRY(read_raw(inflow, &raw, error));
        if (raw.size == 0)
            return inflow->is_between_streams
                       ? IMGPRE_OK
                       : fail(error, IMGPRE_ERR_DATA, "the archive is cut short");
        zlib->next_in = (Bytef *)raw.data;
        zlib->avail_in = (uInt)raw.size;
    }
    return fail(error, IMGPRE_ERR_DATA,
                "the gzip data is damaged (%s), and so may be the images that came out of it",
                zlib->msg ? zlib->msg : "no detail");
}

enum imgpre_status inflow_read(struct inflow *inflow, struct span *bytes,
                               struct imgpre_error *error)
{
    if (!inflow->has_begun)
        TRY(begin(inflow, error));
    return inflow->is_gzip ? read_inflated(inflow, bytes, error) : read_raw(inflow, bytes, error);
}

uint64_t inflow_skip(struct inflow *inflow, uint64_t size)
{
    if (!inflow_is_direct(inflow))
        return 0;
    size = clamp_to_range(&inflow->origin, size);
    inflow->origin.offset += size;
    inflow->block_size = HEADER_BLOCK;
    return size;
}

void inflow_free(struct inflow *inflow)
{
    if (inflow->is_gzip)
        inflateEnd(&inflow->zlib);
    free(inflow->raw);
}
