/* Bytes to write, in order: to a file descriptor, or into memory. */
#ifndef IO_SINK_H
#define IO_SINK_H

#include "base/buffer.h"

enum { SPILL_SIZE = 16 << 20 };

struct sink {
    struct buffer *buffer; /* borrowed; holds everything, or for a file what is not yet written */
    int fd;                /* -1 for memory */
    uint64_t size;         /* of all that was put in */
    int write_errno;       /* nonzero once the file has refused a write */
    /* If set, memory past SPILL_SIZE moves to a nameless file there, which the caller closes. */
    const char *spill_folder;
};

/* Both empty `buffer` first. */
struct sink sink_to_memory(struct buffer *buffer);
struct sink sink_to_file(int fd, struct buffer *buffer);

/* Messages omit the path. */
enum imgpre_status sink_write(struct sink *sink, const void *data, size_t size,
                              struct imgpre_error *error);
/* Writes out what is pending, unless `size` more bytes may join it. */
enum imgpre_status sink_make_room(struct sink *sink, size_t size, struct imgpre_error *error);
enum imgpre_status sink_flush(struct sink *sink, struct imgpre_error *error);

/* $TMPDIR, or else /tmp. */
const char *temporary_folder(void);

/* A new file in `folder` that not even kill -9 can leave behind; or -1, and errno says why. */
int open_nameless(const char *folder);

/* write() and pwrite() that finish the job. They return 0 or an errno. */
int write_all(int fd, const void *data, size_t size);
int write_all_at(int fd, const void *data, size_t size, uint64_t offset);

#endif
