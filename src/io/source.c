#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/size.h"
#include "io/file_id.h"

enum { PIPE_CHUNK = 64 << 10 };

enum imgpre_status read_some(int fd, struct buffer *out, bool *has_ended,
                             struct imgpre_error *error)
{
    size_t before = out->size;
    void *space = buffer_extend(out, PIPE_CHUNK);

    if (!space)
        return fail_memory(error);

    ssize_t count = read(fd, space, PIPE_CHUNK);

    buffer_truncate(out, before + (count > 0 ? (size_t)count : 0));
    *has_ended = count == 0;
    return count < 0 && errno != EINTR ? fail_errno(error, errno, NULL) : IMGPRE_OK;
}

enum imgpre_status read_to_end(int fd, struct buffer *out, size_t limit, struct imgpre_error *error)
{
    for (;;) {
        bool has_ended;

        TRY(read_some(fd, out, &has_ended, error));
        if (has_ended)
            return IMGPRE_OK;
        if (out->size > limit)
            return fail_too_long(error, limit);
    }
}

void source_open_memory(struct source *source, const void *data, size_t size)
{
    source_close(source);
    source->size = size;
    source->held = (struct span){ data, size };
}

void source_take_file(struct source *source, int fd, uint64_t size)
{
    source_close(source);
    source->fd = fd;
    source->has_file = true;
    source->size = size;
}

enum imgpre_status source_open_part(struct source *source, const char *path, uint64_t offset,
                                    uint64_t size, struct imgpre_error *error)
{
    source_close(source);
    source->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0)
        return fail_errno(error, errno, NULL);
    source->has_file = true;
    source->file_offset = offset;
    source->size = size;
    return IMGPRE_OK;
}

enum imgpre_status source_open_path(struct source *source, const char *path,
                                    struct imgpre_error *error)
{
    struct stat file;

    TRY(source_open_part(source, path, 0, 0, error));
    if (fstat(source->fd, &file) != 0)
        return fail_errno(error, errno, NULL);
    if (S_ISREG(file.st_mode)) {
        source->size = (uint64_t)file.st_size;
        return IMGPRE_OK;
    }

    buffer_clear(&source->buffer);
    TRY(read_to_end(source->fd, &source->buffer, LARGEST_PIPED_INPUT, error));
    source_open_memory(source, source->buffer.data, source->buffer.size);
    return IMGPRE_OK;
}

static enum imgpre_status read_file_bytes(const struct source *source, uint64_t offset,
                                          uint8_t *out, size_t size, struct imgpre_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(source->fd, out + done, size - done,
                              (off_t)(source->file_offset + offset + done));

        if (count == 0)
            return fail(error, IMGPRE_ERR_IO, "the file shrank while it was read");
        if (count < 0 && errno != EINTR)
            return fail_errno(error, errno, NULL);
        if (count > 0)
            done += (size_t)count;
    }
    return IMGPRE_OK;
}

static bool holds(const struct source *source, uint64_t offset, size_t size)
{
    return offset >= source->held_offset &&
           offset - source->held_offset + size <= source->held.size;
}

static enum imgpre_status fill_buffer(struct source *source, uint64_t offset, size_t size,
                                      struct imgpre_error *error)
{
    source->held = (struct span){ 0 };
    buffer_clear(&source->buffer);

    uint8_t *room = buffer_extend(&source->buffer, size);

    if (!room)
        return fail_memory(error);
    TRY(read_file_bytes(source, offset, room, size, error));
    source->held = (struct span){ room, size };
    source->held_offset = offset;
    return IMGPRE_OK;
}

enum imgpre_status source_peek(struct source *source, uint64_t offset, size_t wanted,
                               struct span *bytes, struct imgpre_error *error)
{
    *bytes = (struct span){ (const uint8_t *)"", 0 };
    if (offset >= source->size)
        return IMGPRE_OK;

    size_t left = (size_t)(source->size - offset < SIZE_MAX ? source->size - offset : SIZE_MAX);

    wanted = min_size(max_size(wanted, 1), left);
    if (!holds(source, offset, wanted))
        TRY(fill_buffer(source, offset, min_size(max_size(wanted, SOURCE_CHUNK), left), error));

    size_t skipped = (size_t)(offset - source->held_offset);

    *bytes = (struct span){ source->held.data + skipped, source->held.size - skipped };
    return IMGPRE_OK;
}

enum imgpre_status source_read(struct source *source, uint64_t offset, void *out, size_t size,
                               struct imgpre_error *error)
{
    if (offset > source->size || size > source->size - offset)
        return fail(error, IMGPRE_ERR_DATA, "the file is cut short");
    if (size == 0)
        return IMGPRE_OK;
    if (!holds(source, offset, size))
        return read_file_bytes(source, offset, out, size, error);
    memcpy(out, source->held.data + (offset - source->held_offset), size);
    return IMGPRE_OK;
}

bool source_equals_file(struct source *source, uint64_t offset, uint64_t size, const char *path)
{
    struct source file = { 0 };
    bool is_equal = is_regular_file(path) && source_open_path(&file, path, NULL) == IMGPRE_OK &&
                    file.size == size;

    for (uint64_t done = 0; is_equal && done < size;) {
        struct span theirs;
        struct span own;

        is_equal = source_peek(&file, done, 1, &theirs, NULL) == IMGPRE_OK &&
                   source_peek(source, offset + done, theirs.size, &own, NULL) == IMGPRE_OK &&
                   own.size >= theirs.size && memcmp(own.data, theirs.data, theirs.size) == 0;
        done += theirs.size;
    }
    source_free(&file);
    return is_equal;
}

void source_close(struct source *source)
{
    if (source->has_file)
        close(source->fd);
    *source = (struct source){ .buffer = source->buffer };
}

void source_free(struct source *source)
{
    source_close(source);
    buffer_free(&source->buffer);
}
