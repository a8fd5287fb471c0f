#include "codecs/next_image.h"

#include <stdio.h>

#include "codecs/png/chunks.h"
#include "codecs/raster.h"

void note_next_image(struct reader *reader, uint64_t end)
{
    struct span head;

    if (end >= reader->source->size ||
        source_peek(reader->source, end, SIGNATURE_SIZE, &head, NULL) != IMGPRE_OK)
        return;
    if (span_starts_with(head, "\xff\xd8\xff", 3) ||
        span_starts_with(head, SIGNATURE_OF_PNG, SIGNATURE_SIZE))
        snprintf(reader->warning, sizeof reader->warning,
                 "another image follows the first, and is not read; on standard input each one is");
}
