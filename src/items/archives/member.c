#include "items/archives/member.h"

#include "io/archive/zip_reader.h"

enum imgpre_status member_cursor_read(struct member_cursor *cursor, const struct member *member,
                                      struct buffer *out, struct imgpre_error *error)
{
    struct tar_reader *reader = &cursor->reader;
    struct entry entry;

    if (cursor->archive != member->archive || reader->turn >= member->offset) {
        member_cursor_close(cursor);
        TRY(tar_open_file(reader, member->archive, error));
        cursor->archive = member->archive;
    }
    /* Damage on the way was listed as an item of its own. */
    while (reader->turn + 1 < member->offset) {
        if (tar_next(reader, &entry, error) == IMGPRE_ERR_MEMORY) {
            member_cursor_close(cursor);
            return IMGPRE_ERR_MEMORY;
        }
    }
    TRY(tar_next(reader, &entry, error));
    if (entry.type != ENTRY_FILE || entry.size != member->size)
        return fail(error, IMGPRE_ERR_IO, "the archive changed while it was read");
    return tar_read(reader, out, error);
}

void member_cursor_close(struct member_cursor *cursor)
{
    tar_close(&cursor->reader);
    cursor->archive = NULL;
}

static enum imgpre_status unpack(const struct member *member, struct buffer *out,
                                 struct imgpre_error *error)
{
    if (member->access == MEMBER_ZIPPED)
        return zip_read_member(member->archive, member->offset, member->size, out, error);

    struct member_cursor cursor = { 0 };
    enum imgpre_status status = member_cursor_read(&cursor, member, out, error);

    member_cursor_close(&cursor);
    return status;
}

enum imgpre_status member_open(const struct member *member, struct source *source,
                               struct imgpre_error *error)
{
    switch (member->access) {
    case MEMBER_IN_PLACE:
        return source_open_part(source, member->archive, member->offset, member->size, error);
    case MEMBER_HELD:
        source_open_memory(source, member->bytes, (size_t)member->size);
        return IMGPRE_OK;
    case MEMBER_LOST:
        return fail(error, IMGPRE_ERR_DATA, "%s", member->problem);
    default:
        source_close(source);
        TRY(unpack(member, &source->buffer, error));
        source_open_memory(source, source->buffer.data, source->buffer.size);
        return IMGPRE_OK;
    }
}
