/*
 * Bytes to read, at any offset: memory, a file, or a part of a file.
 * Files are read through a buffer, not mapped: a huge one then costs little memory, and one that
 * shrinks under us is an error rather than a signal. A zeroed source is closed and ready.
 */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "base/buffer.h"

enum { SOURCE_CHUNK = 1 << 20 };

/* Above the largest image that --max-pixels lets in by default: 500 million RGBA floats. */
#define LARGEST_PIPED_INPUT ((size_t)(SIZE_MAX > UINT32_MAX ? 8ULL << 30 : 1ULL << 30))

struct span {
    const uint8_t *data;
    size_t size;
};

struct source {
    uint64_t size;

    struct span held; /* the bytes now in memory */
    uint64_t held_offset;
    bool has_file;
    int fd;
    uint64_t file_offset;
    struct buffer buffer;
};

/* Borrows the bytes. */
void source_open_memory(struct source *source, const void *data, size_t size);

/* Takes any file: a pipe or a device is read to its end at once. Messages omit the path. */
enum imgpre_status source_open_path(struct source *source, const char *path,
                                    struct imgpre_error *error);

/* The first `size` bytes of an open file, which the source will close. */
void source_take_file(struct source *source, int fd, uint64_t size);

/* `size` bytes of a regular file, from `offset`. */
enum imgpre_status source_open_part(struct source *source, const char *path, uint64_t offset,
                                    uint64_t size, struct imgpre_error *error);

/*
 * The bytes from `offset` on: at least `wanted` of them, often more, and fewer only where the
 * source ends. They stay valid until the next call on this source.
 */
enum imgpre_status source_peek(struct source *source, uint64_t offset, size_t wanted,
                               struct span *bytes, struct imgpre_error *error);

/* Copies exactly `size` bytes. If the source ends first, it fails as "cut short". */
enum imgpre_status source_read(struct source *source, uint64_t offset, void *out, size_t size,
                               struct imgpre_error *error);

/* True if the regular file at `path` holds just these `size` bytes of the source. */
bool source_equals_file(struct source *source, uint64_t offset, uint64_t size, const char *path);

/* Closing keeps the buffer for the next file; freeing closes too. */
void source_close(struct source *source);
void source_free(struct source *source);

/* Adds what one read() of `fd` gives to `out`, which after a signal may be nothing. */
enum imgpre_status read_some(int fd, struct buffer *out, bool *has_ended,
                             struct imgpre_error *error);

/* Adds all that is left in `fd` to `out`; fails with IMGPRE_ERR_LIMIT past `limit` bytes. */
enum imgpre_status read_to_end(int fd, struct buffer *out, size_t limit,
                               struct imgpre_error *error);

static inline enum imgpre_status fail_too_long(struct imgpre_error *error, size_t limit)
{
    return fail(error, IMGPRE_ERR_LIMIT, "it is past the limit of %zu MB", limit >> 20);
}

#endif
