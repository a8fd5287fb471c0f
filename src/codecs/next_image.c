#include "codecs/next_image.h"

#include <stdio.h>
#include <string.h>

#include "codecs/png/chunks.h"
#include "codecs/span.h"

void note_next_image(struct reader *reader, uint64_t end)
{
    struct span head;

    if (end >= reader->source->size ||
        source_peek(reader->source, end, SIGNATURE_SIZE, &head, NULL) != IMGPRE_OK)
        return;
    if (span_starts_with(head, BYTES("\xff\xd8\xff")) ||
        span_starts_with(head, SIGNATURE_OF_PNG, SIGNATURE_SIZE))
        snprintf(reader->warning, sizeof reader->warning,
                 "another image follows the first, and is not read; on standard input each one is");
}

void note_image_after_jpeg(struct reader *reader, uint64_t offset)
{
    enum { MARKER_SIZE = 2, END_OF_IMAGE = 0xd9 };
    struct span rest;

    /* Its header has already told of previews, gain maps and frames. */
    if (reader->info.has_more_frames)
        return;
    for (offset -= MARKER_SIZE; offset + MARKER_SIZE < reader->source->size;) {
        if (source_peek(reader->source, offset, MARKER_SIZE, &rest, NULL) != IMGPRE_OK ||
            rest.size < MARKER_SIZE)
            return;

        const uint8_t *marker = memchr(rest.data, 0xff, rest.size - 1);

        offset += marker ? (size_t)(marker - rest.data) + 1 : rest.size - 1;
        if (marker && marker[1] == END_OF_IMAGE) {
            note_next_image(reader, offset + 1);
            return;
        }
    }
}
