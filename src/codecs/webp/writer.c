/* libwebp encodes whole pictures only, so `write` gathers and `finish` does the work. */
#include "codecs/webp/format.h"

#ifdef HAVE_WEBP

#include <string.h>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/icc.h"
#include "codecs/webp/library.h"
#include "kernels/dsp.h"

enum { FAST_LOSSLESS_LEVEL = 1, SMALL_LOSSLESS_LEVEL = 6 };

struct webp_writer {
    WebPPicture picture;
    WebPMemoryWriter encoded;
    WebPMux *mux;
    WebPData assembled;
};

static struct shape webp_stored_shape(struct shape shape, const char *extension)
{
    (void)extension;
    return color_shape(shape.width, shape.height, shape.has_alpha ? 4 : 3, SAMPLE_U8);
}

static enum imgpre_status webp_start(struct writer *writer)
{
    struct webp_writer *webp = arena_zalloc(writer->arena, 1, sizeof *webp);
    struct shape shape = writer->shape;

    if (max_int(shape.width, shape.height) > WEBP_MAX_DIMENSION)
        return fail(writer->error, IMGPRE_ERR_LIMIT,
                    "%dx%d is past WebP's limit of %d pixels a side; write PNG or TIFF",
                    shape.width, shape.height, WEBP_MAX_DIMENSION);
    if (!webp)
        return fail_memory(writer->error);
    if (!libwebp.WebPPictureInitInternal(&webp->picture, WEBP_ENCODER_ABI_VERSION))
        return fail(writer->error, IMGPRE_ERR_UNSUPPORTED, "libwebp is not the version built for");
    libwebp.WebPMemoryWriterInit(&webp->encoded);
    writer->state = webp;

    webp->picture.use_argb = 1;
    webp->picture.width = shape.width;
    webp->picture.height = shape.height;
    webp->picture.writer = libwebp.WebPMemoryWrite;
    webp->picture.custom_ptr = &webp->encoded;
    return libwebp.WebPPictureAlloc(&webp->picture) ? IMGPRE_OK : fail_memory(writer->error);
}

static enum imgpre_status webp_write(struct writer *writer, const struct view *rows)
{
    const WebPPicture *picture = &((struct webp_writer *)writer->state)->picture;
    int alpha = writer->shape.has_alpha ? 3 : CHANNEL_OPAQUE;
    struct channel_map to_bgra = { writer->shape.channels, 4, { 2, 1, 0, alpha } };

    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        writer->dsp->pixel.map_channels(picture->argb + (size_t)y * picture->argb_stride,
                                        view_row(rows, y), (size_t)picture->width, &to_bgra,
                                        SAMPLE_U8);
    return IMGPRE_OK;
}

static bool configure(WebPConfig *config, struct write_options options)
{
    if (!libwebp.WebPConfigInitInternal(config, WEBP_PRESET_DEFAULT, (float)options.quality,
                                        WEBP_ENCODER_ABI_VERSION))
        return false;
    if (options.quality < WEBP_LOSSLESS_QUALITY)
        return true;
    config->exact = 1; /* keeps the colours under transparent pixels */
    return libwebp.WebPConfigLosslessPreset(
        config, options.compression == COMPRESS_FAST ? FAST_LOSSLESS_LEVEL : SMALL_LOSSLESS_LEVEL);
}

static enum imgpre_status encode(struct writer *writer, WebPPicture *picture)
{
    WebPConfig config;

    if (configure(&config, writer->options) && libwebp.WebPEncode(&config, picture))
        return IMGPRE_OK;
    switch (picture->error_code) {
    case VP8_ENC_ERROR_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BAD_WRITE:
        return fail_memory(writer->error);
    default:
        return fail(writer->error, IMGPRE_ERR_LIMIT,
                    "libwebp cannot encode the image (error %d); lower --quality or write PNG",
                    (int)picture->error_code);
    }
}

static bool add_chunk(WebPMux *mux, const char *name, struct span data)
{
    return data.size == 0 || libwebpmux.WebPMuxSetChunk(
                                 mux, name, &(WebPData){ data.data, data.size }, 1) == WEBP_MUX_OK;
}

static bool add_extras(WebPMux *mux, const struct extra *extra)
{
    for (uint8_t name[4]; extra; extra = extra->next) {
        store_be32(name, extra->id);
        if (!add_chunk(mux, (const char *)name, extra->data))
            return false;
    }
    return true;
}

static enum imgpre_status webp_finish(struct writer *writer)
{
    struct webp_writer *webp = writer->state;
    const struct metadata *metadata = writer->metadata;
    struct span profile = icc_if_it_fits(metadata->icc, writer->shape);
    struct exif_block block;
    /* WebP has no field of its own for the resolution. */
    struct span exif = exif_to_write(metadata, true, &block);

    TRY(encode(writer, &webp->picture));

    WebPData file = { webp->encoded.mem, webp->encoded.size };

    if (profile.size > 0 || exif.size > 0 || metadata->xmp.size > 0 || metadata->extras) {
        webp->mux = libwebpmux.WebPMuxCreateInternal(&file, 0, WEBP_MUX_ABI_VERSION);
        if (!webp->mux || !add_chunk(webp->mux, "ICCP", profile) ||
            !add_chunk(webp->mux, "EXIF", exif) || !add_chunk(webp->mux, "XMP ", metadata->xmp) ||
            !add_extras(webp->mux, metadata->extras) ||
            libwebpmux.WebPMuxAssemble(webp->mux, &webp->assembled) != WEBP_MUX_OK)
            return fail_memory(writer->error);
        file = webp->assembled;
    }
    return sink_write(writer->sink, file.bytes, file.size, writer->error);
}

static void webp_close(struct writer *writer)
{
    struct webp_writer *webp = writer->state;

    if (!webp)
        return;
    libwebp.WebPFree((void *)webp->assembled.bytes);
    libwebpmux.WebPMuxDelete(webp->mux);
    libwebp.WebPMemoryWriterClear(&webp->encoded);
    libwebp.WebPPictureFree(&webp->picture);
}

const struct image_writing webp_writing = {
    .stored_shape = webp_stored_shape,
    .start = webp_start,
    .write = webp_write,
    .finish = webp_finish,
    .close = webp_close,
};

#endif
