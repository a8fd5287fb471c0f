#include "items/archives/member.h"

#include <errno.h>
#include <string.h>

#include "io/archive/zip_member.h"

static enum imgpre_status fail_changed(const struct member *member, struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_IO, "%.400s was replaced or changed during the run; run again",
                member->archive);
}

enum imgpre_status member_check_archive(const struct member *member, struct imgpre_error *error)
{
    struct stat file;

    if (!member->archive || member->access == MEMBER_LOST ||
        (stat(member->archive, &file) == 0 && archive_stamp(&file) == member->archive_stamp))
        return IMGPRE_OK;
    return fail_changed(member, error);
}

/* In another file, the member's offset would lead to another image. */
static enum imgpre_status check_open_archive(const struct member *member, int fd,
                                             struct imgpre_error *error)
{
    struct stat file;

    if (fstat(fd, &file) != 0)
        return fail_errno(error, errno, NULL);
    return archive_stamp(&file) == member->archive_stamp ? IMGPRE_OK : fail_changed(member, error);
}

enum imgpre_status member_cursor_read(struct member_cursor *cursor, const struct member *member,
                                      struct buffer *out, struct imgpre_error *error)
{
    struct tar_reader *reader = &cursor->reader;
    struct entry entry;

    if (member->shelf) {
        TRY(member_check_archive(member, error));
        return shelf_read(member->shelf, member->shelf_offset, (size_t)member->size, out, error);
    }
    if (cursor->archive != member->archive || reader->turn >= member->offset) {
        member_cursor_close(cursor);
        TRY(tar_open_file(reader, member->archive, error));
        cursor->archive = member->archive;
    }
    TRY(check_open_archive(member, reader->fd, error));
    /* Damage on the way was listed as an item of its own. */
    while (reader->turn + 1 < member->offset) {
        if (tar_next(reader, &entry, error) == IMGPRE_ERR_MEMORY) {
            member_cursor_close(cursor);
            return IMGPRE_ERR_MEMORY;
        }
    }
    TRY(tar_next(reader, &entry, error));
    if (entry.type != ENTRY_FILE || entry.size != member->size)
        return fail_changed(member, error);
    return tar_read(reader, out, error);
}

enum imgpre_status member_hold(struct member *member, enum imgpre_status outcome,
                               const struct buffer *bytes, struct arena *arena,
                               struct imgpre_error *error)
{
    if (outcome == IMGPRE_ERR_MEMORY)
        return outcome;
    if (outcome != IMGPRE_OK) {
        member->access = MEMBER_LOST;
        member->problem = arena_text(arena, error->message, strlen(error->message));
        return member->problem ? IMGPRE_OK : fail_memory(error);
    }
    member->access = MEMBER_HELD;
    member->bytes = arena_text(arena, buffer_text(bytes), bytes->size);
    return member->bytes ? IMGPRE_OK : fail_memory(error);
}

enum imgpre_status member_cursor_hold(struct member_cursor *cursor, struct member *member,
                                      struct buffer *scratch, struct arena *arena,
                                      struct imgpre_error *error)
{
    return member_hold(member, member_cursor_read(cursor, member, scratch, error), scratch, arena,
                       error);
}

void member_cursor_close(struct member_cursor *cursor)
{
    tar_close(&cursor->reader);
    cursor->archive = NULL;
}

static enum imgpre_status open_in_place(const struct member *member, struct source *source,
                                        struct imgpre_error *error)
{
    TRY(source_open_part(source, member->archive, member->offset, member->size, error));
    return check_open_archive(member, source->fd, error);
}

/* Into the source's buffer. */
static enum imgpre_status unpack(const struct member *member, struct source *source,
                                 struct imgpre_error *error)
{
    if (member->access == MEMBER_ZIPPED) {
        const struct zip_member zipped = { member->offset, member->size, member->packed_size,
                                           member->crc };

        TRY(open_in_place(member, source, error));
        return zip_member_read(source->fd, &zipped, &source->buffer, error);
    }

    struct member_cursor cursor = { 0 };
    enum imgpre_status status = member_cursor_read(&cursor, member, &source->buffer, error);

    member_cursor_close(&cursor);
    return status;
}

enum imgpre_status member_open(const struct member *member, struct source *source,
                               struct imgpre_error *error)
{
    switch (member->access) {
    case MEMBER_IN_PLACE:
        return open_in_place(member, source, error);
    case MEMBER_HELD:
        source_open_memory(source, member->bytes, (size_t)member->size);
        return IMGPRE_OK;
    case MEMBER_LOST:
        return fail(error, IMGPRE_ERR_DATA, "%s", member->problem);
    default:
        source_close(source);
        TRY(unpack(member, source, error));
        source_open_memory(source, source->buffer.data, source->buffer.size);
        return IMGPRE_OK;
    }
}
