#include "io/archive/zip_reader.h"

#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/path.h"
#include "base/size.h"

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
    HOST_OS2 = 6,
    HOST_NTFS = 10,
    HOST_NTFS_OF_INFO_ZIP = 11,
    HOST_VFAT = 14,
    UNIX_TYPE_MASK = 0170000,
    UNIX_LINK = 0120000,
    EXTRA_ZIP64 = 1,
    EXTRA_UNICODE_NAME = 0x7075,
    UNICODE_NAME_AT = 5,
};

#define FOUR_GIB ((uint64_t)1 << 32)

/* One file's record in the directory. The bytes are the source's. */
struct record {
    const uint8_t *fixed;
    struct span name, extras;
    size_t size;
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

static bool has_signature(struct source *file, uint64_t offset, const char *signature)
{
    uint8_t bytes[4];

    return source_read(file, offset, bytes, sizeof bytes, NULL) == IMGPRE_OK &&
           memcmp(bytes, signature, sizeof bytes) == 0;
}

/*
 * The directory ends at `limit`, where the end records start. If its stored start says otherwise,
 * something was put before the zip, as a self-extracting one has.
 */
static enum imgpre_status place_directory(struct zip_reader *reader, uint64_t start, uint64_t size,
                                          uint64_t limit, struct imgpre_error *error)
{
    if (start > limit || size > limit - start)
        return fail_directory(error);
    if (has_signature(&reader->file, limit - size, "PK\1\2"))
        reader->shift = limit - size - start;
    reader->at = start + reader->shift;
    reader->end = reader->at + size;
    reader->wraps = reader->shift > 0 && reader->shift % FOUR_GIB == 0;
    if (reader->wraps)
        reader->shift = 0;
    return IMGPRE_OK;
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
    if (!is_zip64)
        return place_directory(reader, load_le32(record + 16), load_le32(record + 12), offset,
                               error);

    /* The locator is wrong after a prefix, and is needed only if the record has been extended. */
    offset -= LOCATOR_SIZE + END64_SIZE;
    if (!has_signature(file, offset, "PK\6\6"))
        offset = load_le64(locator + 8);
    TRY(source_read(file, offset, record, END64_SIZE, error));
    return place_directory(reader, load_le64(record + 48), load_le64(record + 40), offset, error);
}

bool ends_as_zip(const char *path)
{
    struct zip_reader reader = { 0 };
    bool is_zip = source_open_path(&reader.file, path, NULL) == IMGPRE_OK &&
                  find_directory(&reader, NULL) == IMGPRE_OK &&
                  has_signature(&reader.file, reader.at, "PK\1\2");

    zip_close(&reader);
    return is_zip;
}

static enum imgpre_status read_record(struct zip_reader *reader, uint64_t at, struct record *record,
                                      struct imgpre_error *error)
{
    struct span bytes;

    TRY(source_peek(&reader->file, at, RECORD_SIZE + 2 * LONGEST_FIELD, &bytes, error));
    if (bytes.size < RECORD_SIZE || memcmp(bytes.data, "PK\1\2", 4) != 0)
        return fail_directory(error);
    record->fixed = bytes.data;
    record->name = (struct span){ bytes.data + RECORD_SIZE, load_le16(bytes.data + 28) };
    record->size = RECORD_SIZE + record->name.size + load_le16(bytes.data + 30);
    if (record->size > bytes.size)
        return fail_directory(error);
    record->extras =
        (struct span){ record->name.data + record->name.size, load_le16(bytes.data + 30) };
    record->size += load_le16(bytes.data + 32);
    return IMGPRE_OK;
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

static bool is_windows(int host)
{
    return host == HOST_DOS || host == HOST_OS2 || host == HOST_NTFS ||
           host == HOST_NTFS_OF_INFO_ZIP || host == HOST_VFAT;
}

/* A name in some old code page may come in UTF-8 as well. */
static struct zip_name name_of(const struct record *record)
{
    struct span unicode = find_extra(record->extras, EXTRA_UNICODE_NAME);
    struct zip_name name = { .bytes = record->name,
                             .is_utf8 = load_le16(record->fixed + 8) & FLAG_UTF8,
                             .is_from_windows = is_windows(record->fixed[5]) };

    if (unicode.size > UNICODE_NAME_AT && !name.is_utf8 &&
        load_le32(unicode.data + 1) == crc32(0, name.bytes.data, (uInt)name.bytes.size)) {
        name.bytes =
            (struct span){ unicode.data + UNICODE_NAME_AT, unicode.size - UNICODE_NAME_AT };
        name.is_utf8 = true;
    }
    return name;
}

/* One slash settles it. Damage is told when zip_next comes to it. */
static enum imgpre_status survey_names(struct zip_reader *reader, struct imgpre_error *error)
{
    struct record record;

    for (uint64_t at = reader->at; at < reader->end && !reader->names.has_slash;
         at += record.size) {
        enum imgpre_status status = read_record(reader, at, &record, error);

        if (status != IMGPRE_OK)
            return status == IMGPRE_ERR_DATA ? IMGPRE_OK : status;
        zip_names_survey(&reader->names, record.name);
    }
    return IMGPRE_OK;
}

enum imgpre_status zip_open(struct zip_reader *reader, const char *path, struct imgpre_error *error)
{
    TRY(source_open_path(&reader->file, path, error));
    TRY(find_directory(reader, error));
    TRY(survey_names(reader, error));
    if (reader->shift > 0 && has_signature(&reader->file, 0, "PK\3\4"))
        return fail(error, IMGPRE_ERR_DATA,
                    "its list of files leaves out its first %llu bytes: it is cut short, or is "
                    "several zips joined into one; try 'zip -FF'",
                    (unsigned long long)reader->shift);
    return IMGPRE_OK;
}

/* Stored, deflate, bzip2, LZMA, zstd, xz and PPMd. */
static bool is_known_method(uint16_t method)
{
    static const uint16_t known[] = { 0, 8, 12, 14, 93, 95, 98 };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (method == known[i])
            return true;
    }
    return false;
}

static const char *find_problem(const uint8_t *record)
{
    if (load_le16(record + 8) & FLAG_ENCRYPTED)
        return "it is encrypted; extract the zip with its password first";
    if (load_le16(record + 10) == METHOD_DEFLATE64)
        return "it is compressed with Deflate64, which imgpre cannot read; extract the zip first";
    if (!is_known_method(load_le16(record + 10)))
        return "it is compressed by a method that imgpre cannot read; extract the zip first";
    if (record[5] == HOST_UNIX && (load_le16(record + 40) & UNIX_TYPE_MASK) == UNIX_LINK)
        return "it is a symbolic link, which is not followed in a zip; extract the zip first";
    return NULL;
}

/* Where offsets wrap, members are in order, so one that steps back has passed another 4 GiB. */
static uint64_t locate(struct zip_reader *reader, uint64_t stored)
{
    if (reader->wraps && stored < reader->last_offset)
        reader->shift += FOUR_GIB;
    reader->last_offset = stored;
    return stored + reader->shift;
}

static enum imgpre_status read_entry(struct zip_reader *reader, struct entry *entry,
                                     struct imgpre_error *error)
{
    struct record record;

    TRY(read_record(reader, reader->at, &record, error));
    reader->at += record.size;

    struct span wide = find_extra(record.extras, EXTRA_ZIP64);
    const struct zip_name name = name_of(&record);

    TRY(zip_names_spell(&reader->names, &name, error));
    *entry = (struct entry){ .name = buffer_text(&reader->names.text),
                             .problem = find_problem(record.fixed),
                             .has_offset = true,
                             .modified = load_le32(record.fixed + 12),
                             .crc = load_le32(record.fixed + 16) };
    entry->type = path_ends_with(entry->name, "/") ? ENTRY_END : ENTRY_FILE;
    entry->size = widen(record.fixed + 24, &wide);
    entry->packed_size = widen(record.fixed + 20, &wide);
    entry->offset = locate(reader, widen(record.fixed + 42, &wide));
    if (entry->type == ENTRY_FILE || !reader->folders)
        return IMGPRE_OK;

    size_t number;

    return name_set_add(reader->folders, entry->name, strlen(entry->name), &number, error);
}

/* A signed directory ends in its signature. */
static bool has_record(struct zip_reader *reader)
{
    return reader->at < reader->end && !has_signature(&reader->file, reader->at, "PK\5\5");
}

enum imgpre_status zip_next(struct zip_reader *reader, struct entry *entry,
                            struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;

    *entry = (struct entry){ .type = ENTRY_END };
    while (status == IMGPRE_OK && entry->type == ENTRY_END && has_record(reader))
        status = read_entry(reader, entry, error);
    if (status != IMGPRE_OK)
        reader->at = reader->end;
    return status;
}

void zip_close(struct zip_reader *reader)
{
    source_free(&reader->file);
    buffer_free(&reader->names.text);
}
