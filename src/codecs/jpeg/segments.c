#include "codecs/jpeg/segments.h"

#include "codecs/cursor.h"
#include "codecs/exif.h"
#include "codecs/jpeg/format.h"
#include "codecs/span.h"

enum { START_OF_IMAGE = 0xd8, PHOTOSHOP_MARKER = JPEG_APP0 + 13, LAST_APP = JPEG_APP0 + 15 };

/* The writer makes its own, and JFXX is a thumbnail. */
static bool describes_encoding(int marker, struct span data)
{
    if (marker == JPEG_APP0)
        return span_starts_with(data, BYTES("JFIF")) || span_starts_with(data, BYTES("JFXX")) ||
               span_starts_with(data, BYTES("AVI1"));
    if (marker == JPEG_ICC_MARKER)
        return span_starts_with(data, BYTES("ICC_PROFILE\0"));
    return marker == JPEG_APP0 + 14 && span_starts_with(data, BYTES("Adobe"));
}

static enum imgpre_status keep_segment(struct reader *reader, struct extra_list *extras, int marker,
                                       struct span data)
{
    struct metadata *metadata = &reader->info.metadata;
    bool is_app1 = marker == JPEG_EXIF_MARKER;

    if (is_app1 && span_starts_with(data, BYTES("Exif\0"))) {
        if (metadata->exif.size > 0)
            reader->info.unkept = "its second block of EXIF";
        metadata->exif = exif_without_prefix(data);
    } else if (is_app1 && span_starts_with(data, XMP_PREFIX, sizeof XMP_PREFIX) &&
               metadata->xmp.size == 0) {
        metadata->xmp = span_after(data, sizeof XMP_PREFIX);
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
