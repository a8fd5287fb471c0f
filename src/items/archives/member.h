/* An item that lies in an archive, and getting at its bytes. */
#ifndef ITEMS_ARCHIVES_MEMBER_H
#define ITEMS_ARCHIVES_MEMBER_H

#include "base/arena.h"
#include "io/archive/tar_reader.h"
#include "items/archives/shelf.h"
#include "items/labels/label.h"

enum member_access {
    MEMBER_IN_PLACE, /* in a plain tar, at `offset` */
    MEMBER_ZIPPED,   /* with its header at `offset` */
    MEMBER_IN_TURN,  /* only by reading all before it: `offset` is the tar_reader's turn */
    MEMBER_HELD,     /* in memory, at `bytes` */
    MEMBER_LOST,     /* not at all: `problem` says why */
};

struct member {
    const char *archive;    /* its path; NULL for a stream */
    uint64_t archive_stamp; /* from when it was listed */
    enum member_access access;
    bool is_damage;   /* it is no file, but stands for whatever damage has cost */
    bool is_replaced; /* by a later one of its name, so that it is no item */
    uint64_t offset, size;
    uint64_t packed_size; /* in a zip */
    const void *bytes;
    const struct shelf *shelf; /* if it has a copy, which spares MEMBER_IN_TURN its turn */
    uint64_t shelf_offset;
    const char *problem;

    /* With the size, these tell whether it is the same as in another run. */
    uint64_t modified; /* as the archive stores it; imgpre's own shards have 0 */
    uint32_t crc;      /* 0 outside a zip */

    struct label label; /* what a shard says of it */

    struct companion *companions; /* in the archive's order */
};

/* Another member that belongs to an item: STEM.ENDING. */
struct companion {
    const char *ending;
    struct member *member;
    struct companion *next;
};

/* Keeps what a read gave in `arena`: the bytes, or why there are none. Fails for want of memory. */
enum imgpre_status member_hold(struct member *member, enum imgpre_status outcome,
                               const struct buffer *bytes, struct arena *arena,
                               struct imgpre_error *error);

/* Threads may call this at once. For MEMBER_IN_TURN it reads the archive from its start. */
enum imgpre_status member_open(const struct member *member, struct source *source,
                               struct imgpre_error *error);

/* Fails if its archive is no longer the file that was listed, as opening it then does. */
enum imgpre_status member_check_archive(const struct member *member, struct imgpre_error *error);

/* Reads members of the MEMBER_IN_TURN kind, all in one pass if they are asked for in order. */
struct member_cursor {
    const char *archive;
    struct tar_reader reader;
};

/* The cursor starts zeroed. Replaces `out`. */
enum imgpre_status member_cursor_read(struct member_cursor *cursor, const struct member *member,
                                      struct buffer *out, struct imgpre_error *error);

/* Reads it by way of `scratch`, for member_hold. */
enum imgpre_status member_cursor_hold(struct member_cursor *cursor, struct member *member,
                                      struct buffer *scratch, struct arena *arena,
                                      struct imgpre_error *error);

void member_cursor_close(struct member_cursor *cursor);

#endif
