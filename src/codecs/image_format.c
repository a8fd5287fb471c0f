#include "codecs/image_format.h"

#include <strings.h>

#include "base/library.h"
#include "codecs/icc.h"

extern const struct image_format format_jpeg;
extern const struct image_format format_png;
extern const struct image_format format_webp;
extern const struct image_format format_tiff;
extern const struct image_format format_gif;
extern const struct image_format format_avif;
extern const struct image_format format_heic;
extern const struct image_format format_jxl;
extern const struct image_format format_bmp;
extern const struct image_format format_pnm;
extern const struct image_format format_pam;
extern const struct image_format format_pfm;
extern const struct image_format format_npy;

const struct image_format *const image_formats[] = {
    &format_jpeg, &format_png, &format_webp, &format_tiff, &format_gif, &format_avif, &format_heic,
    &format_jxl,  &format_bmp, &format_pnm,  &format_pam,  &format_pfm, &format_npy,  NULL,
};

const char *const subsampling_names[] = { "420", "422", "444", NULL };

const struct image_format *image_format_by_extension(const char *extension, const char **spelling)
{
    for (size_t i = 0; image_formats[i]; i++) {
        for (const char *const *known = image_formats[i]->extensions; *known; known++) {
            if (strcasecmp(*known, extension) != 0)
                continue;
            if (spelling)
                *spelling = *known;
            return image_formats[i];
        }
    }
    return NULL;
}

enum imgpre_status image_format_check(const struct image_format *format, struct imgpre_error *error)
{
    if (!format->reading)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "this build has no %s support; install %s and build imgpre again",
                    format->title, format->library);
    for (size_t i = 0; format->libraries && format->libraries[i]; i++)
        TRY(library_load(format->libraries[i], error));
    return IMGPRE_OK;
}

const struct image_format *image_format_of(struct span head)
{
    for (size_t i = 0; image_formats[i]; i++) {
        if (image_formats[i]->recognise(head))
            return image_formats[i];
    }
    return NULL;
}

void image_info_place_profile(struct image_info *info, struct span icc)
{
    info->metadata.icc = info->is_cmyk ? (struct span){ 0 } : icc_if_it_fits(icc, info->shape);
    if (info->is_cmyk && icc_is_for(icc, "CMYK"))
        info->ink_profile = icc;
}

void reader_close(struct reader *reader)
{
    if (reader->format && reader->format->reading->close)
        reader->format->reading->close(reader);
    reader->format = NULL;
}

enum imgpre_status reader_keep_bytes(struct reader *reader, uint64_t offset, size_t size,
                                     struct span *bytes)
{
    uint8_t *copy = arena_alloc(reader->arena, size_add(size, 1), 1);

    if (!copy)
        return fail_memory(reader->error);
    copy[size] = '\0';
    *bytes = (struct span){ copy, size };
    return source_read(reader->source, offset, copy, size, reader->error);
}

enum imgpre_status reader_read_whole(struct reader *reader, struct image *image)
{
    const struct image_reading *reading = reader->format->reading;
    struct rect region = shape_rect(reader->info.shape);

    *image = (struct image){ reader->info.shape, reader->decoded };
    if (reader->decoded.data)
        return IMGPRE_OK;
    TRY(reading->start(reader, &region));
    TRY(view_alloc(&image->view, reader->arena, region, shape_pixel_size(image->shape),
                   reader->error));
    TRY(reading->read(reader, &image->view));
    return reading->finish ? reading->finish(reader) : IMGPRE_OK;
}

enum imgpre_status writer_put_trailer(struct writer *writer, uint32_t id)
{
    for (const struct extra *extra = writer->metadata->extras; extra; extra = extra->next) {
        if (extra->id == id)
            TRY(sink_write(writer->sink, extra->data.data, extra->data.size, writer->error));
    }
    return IMGPRE_OK;
}
