#include "codecs/jpeg/segments.h"

#include <string.h>

#include "base/bytes.h"
#include "codecs/cursor.h"
#include "codecs/exif.h"
#include "codecs/jpeg/format.h"
#include "codecs/raster.h"

enum { START_OF_IMAGE = 0xd8, PHOTOSHOP_MARKER = JPEG_APP0 + 13, LAST_APP = JPEG_APP0 + 15 };

/* The writer makes its own, and JFXX is a thumbnail. */
static bool describes_encoding(int marker, struct span data)
{
    if (marker == JPEG_APP0)
        return span_starts_with(data, "JFIF", 4) || span_starts_with(data, "JFXX", 4) ||
               span_starts_with(data, "AVI1", 4);
    if (marker == JPEG_ICC_MARKER)
        return span_starts_with(data, "ICC_PROFILE", sizeof "ICC_PROFILE");
    return marker == JPEG_APP0 + 14 && span_starts_with(data, "Adobe", 5);
}

static enum imgpre_status keep_segment(struct reader *reader, struct extra_list *extras, int marker,
                                       struct span data)
{
    struct metadata *metadata = &reader->info.metadata;
    bool is_app1 = marker == JPEG_EXIF_MARKER;

    if (is_app1 && span_starts_with(data, "Exif", sizeof "Exif")) {
        if (metadata->exif.size > 0)
            reader->info.unkept = "its second block of EXIF";
        metadata->exif = exif_without_prefix(data);
    } else if (is_app1 && span_starts_with(data, XMP_PREFIX, sizeof XMP_PREFIX) &&
               metadata->xmp.size == 0) {
        metadata->xmp =
            (struct span){ data.data + sizeof XMP_PREFIX, data.size - sizeof XMP_PREFIX };
    } else if (!describes_encoding(marker, data)) {
        enum extra_kind kind = marker == PHOTOSHOP_MARKER ? EXTRA_PHOTOSHOP : EXTRA_PLAIN;

        return extra_list_add(extras, (struct extra){ (uint32_t)marker, kind, data });
    }
    return IMGPRE_OK;
}

/* The next that has a length, or ends the image. Compressed data hold no such marker. */
static int next_marker(struct cursor *cursor)
{
    for (int previous = 0, byte; (byte = cursor_take(cursor)) != CURSOR_END; previous = byte) {
        bool stands_alone = byte < 0xc0 || (byte >= JPEG_RST0 && byte <= START_OF_IMAGE);

        if (previous == 0xff && byte != 0xff && !stands_alone)
            return byte;
    }
    return CURSOR_END;
}

enum imgpre_status jpeg_gather_segments(struct reader *reader)
{
    struct extra_list extras = { &reader->info.metadata.extras, reader->arena, reader->error };
    struct cursor cursor = cursor_at(reader, 0);
    uint64_t end = reader->source->size;
    struct span data;
    int marker;

    while ((marker = next_marker(&cursor)) != CURSOR_END && marker != JPEG_EOI) {
        int high = cursor_take(&cursor);
        int size = 256 * high + cursor_take(&cursor) - 2;

        TRY(cursor.status);
        if (size < 0 || (uint64_t)size > end - cursor.offset)
            continue;
        if (marker == JPEG_COM || (marker >= JPEG_APP0 && marker <= LAST_APP)) {
            TRY(reader_keep_bytes(reader, cursor.offset, (size_t)size, &data));
            TRY(keep_segment(reader, &extras, marker, data));
        }
        cursor = cursor_at(reader, cursor.offset + (uint64_t)size);
    }
    if (marker == CURSOR_END || cursor.offset == end)
        return cursor.status;
    TRY(reader_keep_bytes(reader, cursor.offset, end - cursor.offset, &data));
    return extra_list_add(&extras, (struct extra){ .id = JPEG_EOI, .data = data });
}

/* Gain maps and depth maps say what they are near their start, in XMP or by an ISO name. */
static bool is_auxiliary(struct source *source, uint64_t offset)
{
    static const char *const signs[] = { "hdrgm", "AuxiliaryImage", "iso:ts:21496", "GDepth" };
    char head[4096] = "";
    size_t size = offset < source->size ? min_size(source->size - offset, sizeof head - 1) : 0;

    /* Editors often drop the other pictures and leave the index. */
    if (size < 2 || source_read(source, offset, head, size, NULL) != IMGPRE_OK ||
        load_be16((const uint8_t *)head) != (0xff00 | START_OF_IMAGE))
        return true;
    for (size_t i = 0; i < size; i++) {
        if (head[i] == '\0')
            head[i] = ' ';
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(head, signs[i]))
            return true;
    }
    return false;
}

bool jpeg_lists_frames(struct source *source, uint64_t offset, struct span index)
{
    enum { TAG_PICTURES = 0xb002, PICTURE_SIZE = 16, PICTURE_OFFSET = 8, MOST_PICTURES = 16 };
    enum { CLASS_UNDEFINED = 0, CLASS_FRAME = 2 };
    struct source memory = { 0 };
    struct ifd ifd;
    struct ifd_entry pictures;

    source_open_memory(&memory, index.data, index.size);
    if (!ifd_open(&ifd, &memory) || !ifd_find(ifd, TAG_PICTURES, &pictures))
        return false;
    for (size_t i = 1; i < min_size(pictures.size / PICTURE_SIZE, MOST_PICTURES); i++) {
        uint64_t picture = pictures.offset + i * PICTURE_SIZE;
        uint64_t class = ifd_load(&ifd, picture, 4) >> 16 & 0xff;
        uint64_t start = offset + ifd_load(&ifd, picture + PICTURE_OFFSET, 4);

        if ((class == CLASS_FRAME || class == CLASS_UNDEFINED) && !is_auxiliary(source, start))
            return true;
    }
    return false;
}
