/*
 * A zip's directory. libarchive unpacks members, but can only go through them in order, so the
 * directory is read here: with each member's offset, any thread can unpack any member.
 */
#ifndef IO_ARCHIVE_ZIP_READER_H
#define IO_ARCHIVE_ZIP_READER_H

#include "base/name_set.h"
#include "io/archive/entry.h"
#include "io/archive/kind.h"
#include "io/archive/zip_name.h"

/* A zeroed reader is closed. */
struct zip_reader {
    struct name_set *folders; /* optional: gets the names of the folders */

    struct source file;
    uint64_t at, end; /* of what is left of the directory */
    uint64_t shift;   /* from an offset as it is stored to one in the file */
    bool wraps;       /* past 4 GiB it keeps only the low bits of offsets, as macOS has done */
    uint64_t last_offset;
    struct zip_names names;
};

/* Call zip_close whatever the result. After a failure, zip_next gives what can still be had. */
enum imgpre_status zip_open(struct zip_reader *reader, const char *path,
                            struct imgpre_error *error);

/* After a failure comes the end. */
enum imgpre_status zip_next(struct zip_reader *reader, struct entry *entry,
                            struct imgpre_error *error);

void zip_close(struct zip_reader *reader);

/* True if the file ends in a zip's directory, whatever it starts with. */
bool ends_as_zip(const char *path);

#endif
