/*
 * The entries of a tar, in order. A tar inside it reads as a folder: the files of "n01.tar" come as
 * "n01/...", which is how ImageNet's classes are meant.
 */
#ifndef IO_ARCHIVE_TAR_READER_H
#define IO_ARCHIVE_TAR_READER_H

#include "io/archive/unpacker.h"

enum { TAR_DEEPEST = 4 };

/* A zeroed reader is closed. */
struct tar_reader {
    struct name_set *folders; /* optional: gets the names of the outermost tar's folders */
    uint64_t turn;            /* how many entries and failures tar_next has given */
    uint64_t volume;          /* how many times it has gone on into a tar that `cat` has joined */
    bool has_trailer;         /* it passed over other bytes after a tar's end */

    int fd;
    bool owns_fd;
    int depth;
    struct unpacker *levels[TAR_DEEPEST];
    size_t folder_lengths[TAR_DEEPEST]; /* the start of `name` that each level's entries share */
    struct buffer name, target;
    uint64_t size; /* of the current entry */
};

/* Call tar_close whatever the result. `head` is what was already read, and is borrowed. */
enum imgpre_status tar_open_file(struct tar_reader *reader, const char *path,
                                 struct imgpre_error *error);
enum imgpre_status tar_open_pipe(struct tar_reader *reader, int fd, struct span head,
                                 struct imgpre_error *error);

/* A link's target is given from the archive's top. After a failure, reading may go on. */
enum imgpre_status tar_next(struct tar_reader *reader, struct entry *entry,
                            struct imgpre_error *error);

/* Replaces `out` with the bytes of the current entry. */
enum imgpre_status tar_read(struct tar_reader *reader, struct buffer *out,
                            struct imgpre_error *error);

/* As unpacker_pauses. */
static inline bool tar_pauses(const struct tar_reader *reader, int milliseconds)
{
    return reader->depth == 1 && unpacker_pauses(reader->levels[0], milliseconds);
}

void tar_close(struct tar_reader *reader);

#endif
