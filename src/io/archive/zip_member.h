/* Unpacking one member of a zip. Any thread may unpack any member. */
#ifndef IO_ARCHIVE_ZIP_MEMBER_H
#define IO_ARCHIVE_ZIP_MEMBER_H

#include "io/source.h"

/* What the zip's directory says of a member. */
struct zip_member {
    uint64_t offset; /* of its header */
    uint64_t size, packed_size;
    uint32_t crc;
};

/* Replaces `out` with the member of the zip that is open as `fd`, and checks its CRC. */
enum imgpre_status zip_member_read(int fd, const struct zip_member *member, struct buffer *out,
                                   struct imgpre_error *error);

#endif
