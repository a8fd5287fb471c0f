#include "codecs/tiff/tags.h"

#include <stdlib.h>
#include <string.h>

#include "codecs/exif.h"
#include "codecs/tiff/geo_tags.h"
#include "codecs/tiff/pages.h"

enum { TAG_DESCRIPTION = 270, TAG_XMP = 700, TAG_PHOTOSHOP = 34377, TAG_GDAL_BANDS = 42112 };
enum { DEEPEST_DIRECTORY = 2, LARGEST_ENTRY = 20 };

struct tag_range {
    uint16_t first, last;
};

/* The size, samples, blocks, compression, resolution and profile: the writer makes its own. */
static const struct tag_range storage_tags[] = {
    { 254, 266 },     { 273, 284 },     { 288, 293 },     { 296, 296 },
    { 301, 301 },     { 317, 317 },     { 320, 347 },     { 512, 532 },
    { 32995, 32998 }, { 34675, 34675 }, { 40962, 40963 }, { 50674, 50674 },
};

/* Intergraph's placement, which came before GeoTIFF's. */
static const struct tag_range geometry_tags[] = { { 33920, 33921 } };

/* Microscopes' records, which point to other places in the file, and Photoshop's layers. */
static const struct tag_range immovable_tags[] = {
    { 33628, 33631 },
    { 34412, 34412 },
    { 37724, 37724 },
    { 51123, 51123 },
};

/* What EXIF shares with TIFF: the description, camera, program, date, author and copyright. */
static const struct tag_range exif_tags[] = {
    { 270, 272 },     { 305, 306 },           { 315, 316 },
    { 33432, 33432 }, { TAG_EXIF, TAG_EXIF }, { TAG_GPS, TAG_GPS },
};

static bool is_among(uint16_t tag, const struct tag_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (tag >= ranges[i].first && tag <= ranges[i].last)
            return true;
    }
    return false;
}

struct gathering {
    struct reader *reader;
    uint64_t room; /* tags may share their bytes, but not without bound */
};

bool tiff_points_to_directory(const struct ifd_entry *entry)
{
    return entry->tag == TAG_EXIF || entry->tag == TAG_GPS || entry->tag == TAG_INTEROPERABILITY ||
           entry->type == IFD_POINTER || entry->type == IFD_POINTER8;
}

/* Takes the tag's size from the room that is left. */
static bool can_carry(struct gathering *gathering, const struct ifd_entry *entry)
{
    uint64_t end = gathering->reader->source->size;
    uint64_t size = size_add(entry->size, 1);

    if (is_among(entry->tag, immovable_tags, COUNT_OF(immovable_tags)) || entry->offset > end ||
        entry->size > end - entry->offset || size > gathering->room)
        return false;
    gathering->room -= size;
    return true;
}

/* tifffile and OME put the image's size into its description. The former may say no more. */
static bool is_only_a_shape(const char *text)
{
    static const char start[] = "{\"shape\": [";

    return strncmp(text, start, strlen(start)) == 0 && !strchr(text + strlen(start), ':');
}

static bool gives_the_size(const char *text)
{
    return strstr(text, "\"shape\":") || strstr(text, "<OME");
}

static enum imgpre_status keep_values(struct reader *reader, struct extra_list *list,
                                      const struct ifd_entry *entry)
{
    struct extra extra = { .id = entry->tag, .type = entry->type, .count = entry->count };

    TRY(reader_keep_bytes(reader, entry->offset, entry->size, &extra.data));

    const char *description = entry->tag == TAG_DESCRIPTION ? (const char *)extra.data.data : "";

    if (entry->tag == TAG_XMP) {
        reader->info.metadata.xmp = extra.data;
        return IMGPRE_OK;
    }
    if (is_only_a_shape(description))
        return IMGPRE_OK;
    if (gives_the_size(description) || is_among(entry->tag, geometry_tags, COUNT_OF(geometry_tags)))
        extra.kind = EXTRA_GEOMETRY;
    else if (entry->tag == TAG_PHOTOSHOP && entry->size == entry->count)
        extra.kind = EXTRA_PHOTOSHOP;
    else if (entry->tag == TAG_GDAL_BANDS)
        extra.kind = EXTRA_GDAL;
    return extra_list_add(list, extra);
}

static enum imgpre_status gather_directory(struct gathering *gathering, struct ifd ifd, int depth,
                                           struct extra **head)
{
    struct reader *reader = gathering->reader;
    struct extra_list list = { head, reader->arena, reader->error };

    for (struct ifd_entry entry; !reader->info.unkept && ifd_next(&ifd, &entry);) {
        struct extra pointer = { .id = entry.tag, .type = entry.type, .count = 1 };
        struct ifd child = ifd;

        gathering->room -= gathering->room > 0;
        if (is_among(entry.tag, storage_tags, COUNT_OF(storage_tags)) || tiff_is_geo_tag(entry.tag))
            continue;
        if (!can_carry(gathering, &entry)) {
            reader->info.unkept =
                "tags that cannot be moved, such as layers or an instrument's records";
        } else if (!tiff_points_to_directory(&entry)) {
            TRY(keep_values(reader, &list, &entry));
        } else if (depth == DEEPEST_DIRECTORY || entry.count != 1) {
            reader->info.unkept = "a private directory of tags";
        } else if (ifd_enter(&child, ifd_integer(&ifd, &entry))) {
            TRY(gather_directory(gathering, child, depth + 1, &pointer.children));
            if (pointer.children)
                TRY(extra_list_add(&list, pointer));
        }
    }
    return IMGPRE_OK;
}

enum imgpre_status tiff_gather_tags(struct reader *reader)
{
    struct gathering gathering = { reader, size_mul(reader->source->size, 2) };
    struct ifd ifd;

    if (!tiff_page_directory(reader, &ifd))
        return fail(reader->error, IMGPRE_ERR_DATA, "the TIFF is damaged: its tags cannot be read");
    reader->info.metadata.tag_style = ifd.style;
    return gather_directory(&gathering, ifd, 0, &reader->info.metadata.extras);
}

struct stored_entry {
    uint16_t tag;
    uint8_t bytes[LARGEST_ENTRY];
};

static int compare_tags(const void *a, const void *b)
{
    return ((const struct stored_entry *)a)->tag - ((const struct stored_entry *)b)->tag;
}

/* Values and directories start at even offsets. */
static uint64_t align(struct buffer *file)
{
    if (file->size % 2)
        buffer_add_char(file, '\0');
    return file->size;
}

static uint64_t add_directory(struct buffer *file, struct ifd_style style, struct buffer *entries,
                              const struct extra *extras);

static struct stored_entry add_values(struct buffer *file, struct ifd_style style,
                                      const struct extra *extra)
{
    struct stored_entry entry = { (uint16_t)extra->id };
    size_t word = ifd_word_size(style);
    uint8_t *value = entry.bytes + 4 + word;
    uint16_t type = extra->type;

    if (extra->children) {
        type = style.is_wide ? IFD_POINTER8 : type == IFD_POINTER ? type : IFD_LONG;
        ifd_store(style, value, word,
                  add_directory(file, style, &(struct buffer){ 0 }, extra->children));
    } else if (extra->data.size <= word) {
        memcpy(value, extra->data.data, extra->data.size);
    } else {
        ifd_store(style, value, word, align(file));
        buffer_add(file, extra->data.data, extra->data.size);
    }
    ifd_store(style, entry.bytes, 2, extra->id);
    ifd_store(style, entry.bytes + 2, 2, type);
    ifd_store(style, entry.bytes + 4, word, extra->count);
    return entry;
}

/* Of `entries`, which it frees, and the extras. Gives its offset. */
static uint64_t add_directory(struct buffer *file, struct ifd_style style, struct buffer *entries,
                              const struct extra *extras)
{
    for (; extras; extras = extras->next) {
        struct stored_entry entry = add_values(file, style, extras);

        buffer_add(entries, &entry, sizeof entry);
    }

    struct stored_entry *sorted = entries->data;
    size_t count = entries->size / sizeof *sorted;
    uint64_t offset = align(file);

    if (count > 0)
        qsort(sorted, count, sizeof *sorted, compare_tags);
    ifd_append(file, style, ifd_count_size(style), count);
    for (size_t i = 0; i < count; i++)
        buffer_add(file, sorted[i].bytes, ifd_entry_size(style));
    ifd_append(file, style, ifd_word_size(style), 0);
    file->failed |= entries->failed;
    buffer_free(entries);
    return offset;
}

enum imgpre_status tiff_add_tags(struct buffer *file, const struct metadata *metadata,
                                 struct imgpre_error *error)
{
    const struct extra xmp = { .id = TAG_XMP,
                               .data = metadata->xmp,
                               .next = metadata->extras,
                               .type = IFD_BYTE,
                               .count = metadata->xmp.size };
    const struct extra *extras = xmp.count > 0 ? &xmp : xmp.next;
    struct source written = { 0 };
    struct buffer entries = { 0 };
    struct ifd ifd;

    source_open_memory(&written, file->data, file->size);
    if (!extras || !ifd_open(&ifd, &written))
        return IMGPRE_OK;
    for (struct ifd_entry own; ifd_next(&ifd, &own);) {
        struct stored_entry entry = { own.tag };

        memcpy(entry.bytes, (uint8_t *)file->data + own.position, ifd_entry_size(ifd.style));
        buffer_add(&entries, &entry, sizeof entry);
    }

    size_t word = ifd_word_size(ifd.style);
    uint64_t offset = add_directory(file, ifd.style, &entries, extras);

    TRY(buffer_status(file, error));
    if (!ifd.style.is_wide && file->size > UINT32_MAX)
        return fail(error, IMGPRE_ERR_LIMIT, "with its tags, the TIFF is past the limit of 4 GiB");
    ifd_store(ifd.style, (uint8_t *)file->data + word, word, offset);
    return IMGPRE_OK;
}

enum imgpre_status tiff_tags_from_exif(struct metadata *metadata, struct arena *arena,
                                       struct imgpre_error *error)
{
    struct source exif = { 0 };
    struct reader reader = { .source = &exif, .arena = arena, .error = error };
    struct gathering gathering = { &reader, size_mul(metadata->exif.size, 2) };
    struct ifd ifd;

    source_open_memory(&exif, metadata->exif.data, metadata->exif.size);
    if (!ifd_open(&ifd, &exif))
        return IMGPRE_OK;
    metadata->tag_style = ifd.style;
    return gather_directory(&gathering, ifd, 0, &metadata->extras);
}

static enum imgpre_status list_exif_tags(struct extra_list *list, const struct extra *extra)
{
    for (; extra; extra = extra->next) {
        if (extra->kind == EXTRA_PLAIN && extra_is_tag(extra) &&
            is_among((uint16_t)extra->id, exif_tags, COUNT_OF(exif_tags)))
            TRY(extra_list_add(list, *extra));
    }
    return IMGPRE_OK;
}

enum imgpre_status tiff_tags_to_exif(struct metadata *metadata, struct arena *arena,
                                     struct imgpre_error *error)
{
    enum { LINK = 4 };
    struct ifd_style style = { metadata->tag_style.is_big_endian };
    struct extra *tags = NULL;
    struct buffer exif = { 0 };

    TRY(list_exif_tags(&(struct extra_list){ &tags, arena, error }, metadata->extras));
    if (!tags)
        return IMGPRE_OK;
    ifd_append_header(&exif, style);
    ifd_append(&exif, style, LINK, 0);

    uint64_t offset = add_directory(&exif, style, &(struct buffer){ 0 }, tags);
    enum imgpre_status status = buffer_status(&exif, error);

    if (status == IMGPRE_OK) {
        ifd_store(style, (uint8_t *)exif.data + LINK, LINK, offset);
        status = exif_copy_oriented(&metadata->exif, (struct span){ exif.data, exif.size },
                                    metadata->orientation, arena, error);
    }
    buffer_free(&exif);
    return status;
}
