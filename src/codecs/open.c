#include "codecs/open.h"

#include "codecs/foreign.h"
#include "codecs/mask.h"

enum { HEAD_SIZE = 512 };

enum imgpre_status reader_open(struct reader *reader)
{
    struct span head;

    TRY(source_peek(reader->source, 0, HEAD_SIZE, &head, reader->error));

    const struct image_format *format = image_format_of(head);

    if (!format) {
        reader->is_junk = foreign_file_is_junk(head);
        return refuse_foreign_file(head, reader->error);
    }
    TRY(image_format_check(format, reader->error));

    reader->format = format;
    reader->info.metadata.orientation = 1;
    TRY(format->reading->open(reader));
    TRY(check_image_size(reader->info.shape.width, reader->info.shape.height,
                         reader->options.max_pixels, reader->error));
    return reader->options.mask ? mask_open(reader) : IMGPRE_OK;
}
