#include "io/archive/zip_reader.h"

#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/path.h"
#include "io/archive/unpacker.h"

enum {
    END_SIZE = 22,
    LOCATOR_SIZE = 20,
    END64_SIZE = 56,
    RECORD_SIZE = 46,
    LONGEST_FIELD = UINT16_MAX,

    FLAG_ENCRYPTED = 1,
    FLAG_UTF8 = 1 << 11,
    METHOD_DEFLATE64 = 9,
    HOST_DOS = 0,
    HOST_UNIX = 3,
    UNIX_TYPE_MASK = 0170000,
    UNIX_LINK = 0120000,
    EXTRA_ZIP64 = 1,
    EXTRA_UNICODE_NAME = 0x7075,
    UNICODE_NAME_AT = 5,
};

static enum imgpre_status fail_directory(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_DATA, "the zip's list of files is damaged");
}

static enum imgpre_status find_end_record(struct source *file, uint64_t *offset,
                                          struct imgpre_error *error)
{
    const size_t reach = END_SIZE + LONGEST_FIELD;
    uint64_t start = file->size > reach ? file->size - reach : 0;
    struct span tail;

    TRY(source_peek(file, start, reach, &tail, error));
    for (size_t end = tail.size; end >= END_SIZE; end--) {
        const uint8_t *record = tail.data + end - END_SIZE;

        *offset = start + end - END_SIZE;
        if (memcmp(record, "PK\5\6", 4) == 0 && load_le16(record + 20) <= tail.size - end)
            return IMGPRE_OK;
    }
    return fail(error, IMGPRE_ERR_DATA,
                "the zip is cut short, and its list of files is lost; fetch it again, or try "
                "'zip -FF'");
}

static enum imgpre_status find_directory(struct zip_reader *reader, struct imgpre_error *error)
{
    struct source *file = &reader->file;
    uint8_t record[END64_SIZE];
    uint8_t locator[LOCATOR_SIZE] = { 0 };
    uint64_t offset;

    TRY(find_end_record(file, &offset, error));
    TRY(source_read(file, offset, record, END_SIZE, error));
    if (offset >= LOCATOR_SIZE)
        TRY(source_read(file, offset - LOCATOR_SIZE, locator, LOCATOR_SIZE, error));

    bool is_zip64 = memcmp(locator, "PK\6\7", 4) == 0;

    if (is_zip64 ? load_le32(locator + 16) > 1 : load_le16(record + 4) != 0)
        return fail(error, IMGPRE_ERR_DATA,
                    "it is one piece of a split zip; join the pieces with 'zip -s 0'");
    if (is_zip64)
        TRY(source_read(file, load_le64(locator + 8), record, END64_SIZE, error));

    uint64_t size = is_zip64 ? load_le64(record + 40) : load_le32(record + 12);
    uint64_t start = is_zip64 ? load_le64(record + 48) : load_le32(record + 16);

    if (start > offset || size > offset - start)
        return fail_directory(error);
    reader->at = start;
    reader->end = start + size;
    return IMGPRE_OK;
}

enum imgpre_status zip_open(struct zip_reader *reader, const char *path, struct imgpre_error *error)
{
    TRY(source_open_path(&reader->file, path, error));
    return find_directory(reader, error);
}

/* Empty if there is no such field. */
static struct span find_extra(struct span extras, uint16_t id)
{
    for (size_t at = 0; at + 4 <= extras.size;) {
        struct span field = { extras.data + at + 4, load_le16(extras.data + at + 2) };

        if (load_le16(extras.data + at) == id && field.size <= extras.size - at - 4)
            return field;
        at += 4 + field.size;
    }
    return (struct span){ 0 };
}

/* A number that does not fit its 32 bits is the next one in the zip64 field. */
static uint64_t widen(const uint8_t *narrow, struct span *wide)
{
    if (load_le32(narrow) != UINT32_MAX || wide->size < 8)
        return load_le32(narrow);
    *wide = (struct span){ wide->data + 8, wide->size - 8 };
    return load_le64(wide->data - 8);
}

/* A name in some old code page stays the bytes that it is, unless it comes in UTF-8 as well. */
static void take_name(struct buffer *out, const uint8_t *record, struct span name,
                      struct span extras)
{
    struct span unicode = find_extra(extras, EXTRA_UNICODE_NAME);

    if (unicode.size > UNICODE_NAME_AT && !(load_le16(record + 8) & FLAG_UTF8) &&
        load_le32(unicode.data + 1) == crc32(0, name.data, (uInt)name.size))
        name = (struct span){ unicode.data + UNICODE_NAME_AT, unicode.size - UNICODE_NAME_AT };
    buffer_clear(out);
    for (size_t i = 0; i < name.size; i++) {
        bool is_separator = name.data[i] == '\\' && record[5] == HOST_DOS;

        buffer_add_char(out, (char)(is_separator ? '/' : name.data[i]));
    }
}

static const char *find_problem(const uint8_t *record)
{
    if (load_le16(record + 8) & FLAG_ENCRYPTED)
        return "it is encrypted; extract the zip with its password first";
    if (load_le16(record + 10) == METHOD_DEFLATE64)
        return "it is compressed with Deflate64, which imgpre cannot read; extract the zip first";
    if (record[5] == HOST_UNIX && (load_le16(record + 40) & UNIX_TYPE_MASK) == UNIX_LINK)
        return "it is a symbolic link, which is not followed in a zip; extract the zip first";
    return NULL;
}

static enum imgpre_status read_record(struct zip_reader *reader, struct entry *entry,
                                      struct imgpre_error *error)
{
    struct span bytes;

    TRY(source_peek(&reader->file, reader->at, RECORD_SIZE + 2 * LONGEST_FIELD, &bytes, error));
    if (bytes.size < RECORD_SIZE || memcmp(bytes.data, "PK\1\2", 4) != 0)
        return fail_directory(error);

    const uint8_t *record = bytes.data;
    struct span name = { record + RECORD_SIZE, load_le16(record + 28) };
    size_t size = RECORD_SIZE + name.size + load_le16(record + 30);

    if (size > bytes.size)
        return fail_directory(error);

    struct span extras = { name.data + name.size, load_le16(record + 30) };
    struct span wide = find_extra(extras, EXTRA_ZIP64);

    reader->at += size + load_le16(record + 32);
    take_name(&reader->name, record, name, extras);
    *entry = (struct entry){ .name = buffer_text(&reader->name),
                             .problem = find_problem(record),
                             .has_offset = true };
    entry->type = path_ends_with(entry->name, "/") ? ENTRY_END : ENTRY_FILE;
    entry->size = widen(record + 24, &wide);
    widen(record + 20, &wide); /* the compressed size, which only stands in between */
    entry->offset = widen(record + 42, &wide);
    return buffer_status(&reader->name, error);
}

enum imgpre_status zip_next(struct zip_reader *reader, struct entry *entry,
                            struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;

    *entry = (struct entry){ .type = ENTRY_END };
    while (status == IMGPRE_OK && entry->type == ENTRY_END && reader->at < reader->end)
        status = read_record(reader, entry, error);
    if (status != IMGPRE_OK)
        reader->at = reader->end;
    return status;
}

void zip_close(struct zip_reader *reader)
{
    source_free(&reader->file);
    buffer_free(&reader->name);
}

static enum imgpre_status unpack(struct unpacker *unpacker, uint64_t size, struct buffer *out,
                                 struct imgpre_error *error)
{
    struct entry entry;
    uint8_t beyond;
    size_t count = sizeof beyond;

    TRY(unpacker_next(unpacker, &entry, error));
    TRY(unpacker_read(unpacker, size, out, error));
    /* The CRC is checked only on reaching the end. */
    TRY(unpacker_pull(unpacker, &beyond, &count, error));
    return count ? fail(error, IMGPRE_ERR_DATA, "it is longer than the archive says") : IMGPRE_OK;
}

enum imgpre_status zip_read_member(const char *path, uint64_t offset, uint64_t size,
                                   struct buffer *out, struct imgpre_error *error)
{
    struct origin origin;
    struct unpacker *unpacker;

    TRY(origin_open(&origin, path, error));
    origin.offset = offset;

    enum imgpre_status status = unpacker_open(&unpacker, &origin, KIND_ZIP, error);

    if (status == IMGPRE_OK)
        status = unpack(unpacker, size, out, error);
    unpacker_close(unpacker);
    close(origin.fd);
    return status;
}
