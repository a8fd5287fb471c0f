#include "codecs/boxed_metadata.h"

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/span.h"
#include "codecs/xmp.h"

enum imgpre_status reader_take_exif(struct reader *reader, struct span tiff_data)
{
    struct metadata *metadata = &reader->info.metadata;
    struct exif exif = exif_parse(tiff_data);

    metadata->x_dpi = exif.x_dpi;
    metadata->y_dpi = exif.y_dpi;
    if (!reader->options.metadata || tiff_data.size == 0)
        return IMGPRE_OK;
    return exif_copy_oriented(&metadata->exif, exif_without_prefix(tiff_data),
                              metadata->orientation, reader->arena, reader->error);
}

enum imgpre_status reader_take_xmp(struct reader *reader, struct span xmp)
{
    if (!reader->options.metadata || xmp.size == 0)
        return IMGPRE_OK;

    char *text = arena_text(reader->arena, (const char *)xmp.data, xmp.size);

    if (!text)
        return fail_memory(reader->error);
    xmp_set_orientation(text, reader->info.metadata.orientation);
    reader->info.metadata.xmp = (struct span){ (const uint8_t *)text, xmp.size };
    return IMGPRE_OK;
}

struct span exif_in_box(struct span box)
{
    return span_after(box, box.size >= 4 ? size_add(4, load_be32(box.data)) : SIZE_MAX);
}
