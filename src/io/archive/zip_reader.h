/*
 * Zip files. libarchive unpacks their members, but can only go through them in order, so the
 * directory is read here: with each member's offset, any thread can unpack any member.
 */
#ifndef IO_ARCHIVE_ZIP_READER_H
#define IO_ARCHIVE_ZIP_READER_H

#include "io/archive/kind.h"

/* A zeroed reader is closed. */
struct zip_reader {
    struct source file;
    uint64_t at, end; /* of what is left of the directory */
    struct buffer name;
};

/* Call zip_close whatever the result. */
enum imgpre_status zip_open(struct zip_reader *reader, const char *path,
                            struct imgpre_error *error);

/* After a failure comes the end. */
enum imgpre_status zip_next(struct zip_reader *reader, struct entry *entry,
                            struct imgpre_error *error);

void zip_close(struct zip_reader *reader);

/* Replaces `out` with the member of that entry's offset and size, and checks its CRC. */
enum imgpre_status zip_read_member(const char *path, uint64_t offset, uint64_t size,
                                   struct buffer *out, struct imgpre_error *error);

#endif
