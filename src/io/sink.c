#include "io/sink.h"

#include <errno.h>
#include <unistd.h>

enum { WRITE_SIZE = 256 << 10 };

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

enum imgpre_status sink_write(struct sink *sink, const void *data, size_t size,
                              struct imgpre_error *error)
{
    sink->size += size;
    if (sink->fd >= 0 && sink->buffer->size + size > WRITE_SIZE) {
        TRY(sink_flush(sink, error));
        if (size >= WRITE_SIZE / 2)
            return write_through(sink, data, size, error);
    }
    buffer_add(sink->buffer, data, size);
    return buffer_status(sink->buffer, error);
}
