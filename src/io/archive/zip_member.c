#include "io/archive/zip_member.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "io/archive/unpacker.h"

enum {
    FLAGS_AT = 6,
    CRC_AT = 14,
    PACKED_SIZE_AT = 18,
    SIZE_AT = 22,
    NAME_LENGTH_AT = 26,
    EXTRA_LENGTH_AT = 28,
    HEADER_SIZE = 30,
    ZIP64_FIELD_SIZE = 20,

    FLAG_DESCRIPTOR = 1 << 3,
    EXTRA_ZIP64 = 1,
};

struct local_header {
    uint8_t fixed[HEADER_SIZE];
    uint8_t name[1];
    uint8_t zip64[ZIP64_FIELD_SIZE];
};

/*
 * A member that was written to a pipe has its sizes in a descriptor after its data, in one of four
 * forms that libarchive must guess between. The directory knows them, so the header is told.
 */
static void complete_header(struct local_header *header, const struct zip_member *member)
{
    header->fixed[FLAGS_AT] &= (uint8_t)~FLAG_DESCRIPTOR;
    store_le32(header->fixed + CRC_AT, member->crc);
    store_le32(header->fixed + PACKED_SIZE_AT, UINT32_MAX);
    store_le32(header->fixed + SIZE_AT, UINT32_MAX);
    store_le16(header->fixed + NAME_LENGTH_AT, sizeof header->name);
    store_le16(header->fixed + EXTRA_LENGTH_AT, sizeof header->zip64);
    header->name[0] = 'x';
    store_le16(header->zip64, EXTRA_ZIP64);
    store_le16(header->zip64 + 2, sizeof header->zip64 - 4);
    store_le64(header->zip64 + 4, member->size);
    store_le64(header->zip64 + 12, member->packed_size);
}

static enum imgpre_status unpack(struct unpacker *unpacker, uint64_t size, struct buffer *out,
                                 struct imgpre_error *error)
{
    struct entry entry;
    uint8_t beyond;
    size_t count = sizeof beyond;

    TRY(unpacker_next(unpacker, &entry, NULL, error));
    TRY(unpacker_read(unpacker, size, out, error));
    /* The CRC is checked only on reaching the end. */
    TRY(unpacker_pull(unpacker, &beyond, &count, error));
    return count ? fail(error, IMGPRE_ERR_DATA, "it is longer than the archive says") : IMGPRE_OK;
}

enum imgpre_status zip_member_read(int fd, const struct zip_member *member, struct buffer *out,
                                   struct imgpre_error *error)
{
    struct local_header header;
    ssize_t count = pread(fd, header.fixed, HEADER_SIZE, (off_t)member->offset);

    if (count < 0)
        return fail_errno(error, errno, NULL);
    if (count < HEADER_SIZE || memcmp(header.fixed, "PK\3\4", 4) != 0)
        return fail(error, IMGPRE_ERR_DATA, "the zip is damaged where this file should start");

    const struct origin origin = {
        .fd = fd,
        .is_range = true,
        .head = { (const uint8_t *)&header, sizeof header },
        .offset = member->offset + HEADER_SIZE + load_le16(header.fixed + NAME_LENGTH_AT) +
                  load_le16(header.fixed + EXTRA_LENGTH_AT),
        .end = INT64_MAX,
    };
    struct unpacker *unpacker;

    complete_header(&header, member);

    enum imgpre_status status = unpacker_open(&unpacker, &origin, KIND_ZIP, error);

    if (status == IMGPRE_OK)
        status = unpack(unpacker, member->size, out, error);
    unpacker_close(unpacker);
    return status;
}
