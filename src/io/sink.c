#include "io/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/size.h"

enum { WRITE_SIZE = 256 << 10 };

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

int open_nameless(const char *folder)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/.imgpre-spool-XXXXXX", folder);

    int fd = mkstemp(path);

    if (fd < 0 || (unlink(path) == 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0))
        return fd;

    int cause = errno;

    close(fd);
    errno = cause;
    return -1;
}

int write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)data + done, size - done);

        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno;
    }
    return 0;
}

int write_all_at(int fd, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));

        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno;
    }
    return 0;
}

struct sink sink_to_file(int fd, struct buffer *buffer)
{
    buffer_clear(buffer);
    return (struct sink){ .buffer = buffer, .fd = fd };
}

struct sink sink_to_memory(struct buffer *buffer)
{
    return sink_to_file(-1, buffer);
}

static enum imgpre_status write_through(struct sink *sink, const void *data, size_t size,
                                        struct imgpre_error *error)
{
    if (sink->write_errno == 0)
        sink->write_errno = write_all(sink->fd, data, size);
    return sink->write_errno ? fail_errno(error, sink->write_errno, NULL) : IMGPRE_OK;
}

enum imgpre_status sink_flush(struct sink *sink, struct imgpre_error *error)
{
    TRY(buffer_status(sink->buffer, error));
    if (sink->fd >= 0) {
        TRY(write_through(sink, sink->buffer->data, sink->buffer->size, error));
        buffer_clear(sink->buffer);
    }
    return IMGPRE_OK;
}

static enum imgpre_status spill(struct sink *sink, struct imgpre_error *error)
{
    sink->fd = open_nameless(sink->spill_folder);
    if (sink->fd < 0) {
        sink->write_errno = errno;
        return fail_errno(error, errno, NULL);
    }
    return IMGPRE_OK;
}

enum imgpre_status sink_make_room(struct sink *sink, size_t size, struct imgpre_error *error)
{
    size_t pending = size_add(sink->buffer->size, size);

    if (sink->fd < 0 && sink->spill_folder && pending > SPILL_SIZE)
        TRY(spill(sink, error));
    return pending > WRITE_SIZE ? sink_flush(sink, error) : IMGPRE_OK;
}

enum imgpre_status sink_write(struct sink *sink, const void *data, size_t size,
                              struct imgpre_error *error)
{
    TRY(sink_make_room(sink, size, error));
    sink->size += size;
    if (sink->fd >= 0 && sink->buffer->size == 0 && size >= WRITE_SIZE / 2)
        return write_through(sink, data, size, error);
    buffer_add(sink->buffer, data, size);
    return buffer_status(sink->buffer, error);
}
