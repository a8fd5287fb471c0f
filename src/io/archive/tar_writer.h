/* Writing a tar whose bytes depend on nothing but the names and contents. */
#ifndef IO_ARCHIVE_TAR_WRITER_H
#define IO_ARCHIVE_TAR_WRITER_H

#include "io/archive/kind.h"
#include "io/sink.h"

/* A zeroed writer is closed. It must not move while it is open. */
struct tar_writer {
    struct archive *archive;
    struct archive_entry *entry;
    struct sink *sink;
    enum imgpre_status status; /* of the sink */
    struct imgpre_error error;
};

/* Call tar_writer_close whatever the result. */
enum imgpre_status tar_writer_open(struct tar_writer *writer, struct sink *sink,
                                   struct imgpre_error *error);

/* Unless it `is_companion`, it is marked as ours, and so is read back as an image by any name. */
enum imgpre_status tar_writer_add(struct tar_writer *writer, const char *name, struct span bytes,
                                  bool is_companion, struct imgpre_error *error);

/* Writes the end marker, without which readers know the tar to be cut short. */
enum imgpre_status tar_writer_finish(struct tar_writer *writer, struct imgpre_error *error);

void tar_writer_close(struct tar_writer *writer);

/* The room that a member takes, if its name has at most 100 bytes. */
static inline uint64_t tar_member_size(uint64_t size)
{
    return TAR_BLOCK + tar_padded_size(size);
}

#endif
