/* libwebp decodes whole frames only, so `start` does the work and `read` copies. */
#include "codecs/webp/format.h"

#ifdef HAVE_WEBP

#include <string.h>

#include "base/bytes.h"
#include "codecs/animation.h"
#include "codecs/exif.h"
#include "codecs/raster.h"
#include "codecs/webp/chunks.h"
#include "codecs/webp/library.h"

enum { FORMAT_LOSSLESS = 2 };

struct webp_reader {
    struct frame first; /* unless the frames are listed */
    struct view canvas;
};

static enum imgpre_status refuse_data(struct reader *reader, VP8StatusCode code)
{
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return fail_memory(reader->error);
    return fail(reader->error, IMGPRE_ERR_DATA, "the WebP data are %s",
                code == VP8_STATUS_NOT_ENOUGH_DATA ? "cut short" : "damaged");
}

static enum imgpre_status take_chunk(struct reader *reader, const struct webp_chunk *chunk,
                                     struct extra_list *extras)
{
    struct metadata *metadata = &reader->info.metadata;
    bool is_exif = strcmp(chunk->name, "EXIF") == 0;
    bool is_profile = strcmp(chunk->name, "ICCP") == 0;
    struct span data;

    if (strstr("VP8 ,VP8L,VP8X,ALPH,ANIM,ANMF", chunk->name) ||
        !(reader->options.metadata || is_exif || is_profile))
        return IMGPRE_OK;
    TRY(reader_keep_bytes(reader, chunk->offset,
                          min_size(chunk->size, reader->source->size - chunk->offset), &data));
    if (is_profile) {
        image_info_place_profile(&reader->info, data);
    } else if (is_exif) {
        struct exif exif = exif_parse(data);

        metadata->orientation = max_int(exif.orientation, 1);
        metadata->x_dpi = exif.x_dpi;
        metadata->y_dpi = exif.y_dpi;
        if (reader->options.metadata)
            metadata->exif = exif_without_prefix(data);
    } else if (strcmp(chunk->name, "XMP ") == 0) {
        metadata->xmp = data;
    } else {
        uint32_t id = load_be32((const uint8_t *)chunk->name);

        TRY(extra_list_add(extras, (struct extra){ .id = id, .data = data }));
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_metadata(struct reader *reader)
{
    struct extra_list extras = { &reader->info.metadata.extras, reader->arena, reader->error };

    for (struct webp_chunk chunk = { "" };;) {
        TRY(webp_next_chunk(reader, &chunk));
        if (!chunk.name[0])
            return IMGPRE_OK;
        TRY(take_chunk(reader, &chunk, &extras));
    }
}

static enum imgpre_status describe_file(struct reader *reader, const WebPDemuxer *demuxer,
                                        const WebPData *file)
{
    struct webp_reader *webp = reader->state;
    WebPBitstreamFeatures features;
    WebPIterator first;
    VP8StatusCode code = libwebp.WebPGetFeaturesInternal(file->bytes, file->size, &features,
                                                         WEBP_DECODER_ABI_VERSION);

    if (code != VP8_STATUS_OK || !libwebpdemux.WebPDemuxGetFrame(demuxer, 1, &first))
        return refuse_data(reader, code);
    webp->first = (struct frame){ (uint64_t)(first.fragment.bytes - file->bytes),
                                  first.fragment.size,
                                  { first.x_offset, first.y_offset, first.width, first.height } };
    reader->info.has_more_frames = reader->info.dropped.frames = first.num_frames > 1;
    reader->info.is_lossy = features.format != FORMAT_LOSSLESS;
    reader->info.stored_bits = 8;
    libwebpdemux.WebPDemuxReleaseIterator(&first);

    TRY(raster_set_shape(reader, libwebpdemux.WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH),
                         libwebpdemux.WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT),
                         features.has_alpha ? 4 : 3, SAMPLE_U8));
    return read_metadata(reader);
}

static enum imgpre_status describe_frame(struct reader *reader)
{
    const struct frame *frame = frame_list_at(reader->frame.list, reader->frame.index);
    char kind[WEBP_NAME_SIZE];

    TRY(source_read(reader->source, frame->offset, kind, sizeof kind, reader->error));
    reader->info.is_lossy = memcmp(kind, "VP8L", sizeof kind) != 0;
    reader->info.stored_bits = 8;
    TRY(webp_read_canvas(reader));
    return read_metadata(reader);
}

static enum imgpre_status webp_open(struct reader *reader)
{
    uint64_t size;
    struct span bytes;

    if (reader->frame.list)
        return describe_frame(reader);
    TRY(webp_find_end(reader, &size));
    if (size > reader->source->size)
        return fail(reader->error, IMGPRE_ERR_DATA, "the file is cut short");
    TRY(source_peek(reader->source, 0, (size_t)size, &bytes, reader->error));

    WebPData file = { bytes.data, (size_t)size };
    WebPDemuxer *demuxer = libwebpdemux.WebPDemuxInternal(&file, 0, NULL, WEBP_DEMUX_ABI_VERSION);

    if (!demuxer)
        return refuse_data(reader, VP8_STATUS_BITSTREAM_ERROR);

    enum imgpre_status status = describe_file(reader, demuxer, &file);

    libwebpdemux.WebPDemuxDelete(demuxer);
    return status;
}

static enum imgpre_status decode_frame(struct reader *reader, const struct frame *frame,
                                       const struct view *pixels)
{
    WebPDecoderConfig config;
    struct span bytes;

    TRY(source_peek(reader->source, frame->offset, (size_t)frame->size, &bytes, reader->error));
    bytes.size = min_size(bytes.size, (size_t)frame->size);
    if (!libwebp.WebPInitDecoderConfigInternal(&config, WEBP_DECODER_ABI_VERSION))
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "libwebp is not the version built for");
    config.output.colorspace = pixels->pixel_size == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){
        .rgba = pixels->data,
        .stride = (int)pixels->stride,
        .size = (size_t)pixels->stride * (frame->rect.height - 1) +
                pixels->pixel_size * frame->rect.width,
    };

    VP8StatusCode code = libwebp.WebPDecode(bytes.data, bytes.size, &config);

    if (code == VP8_STATUS_OK &&
        (config.output.width != frame->rect.width || config.output.height != frame->rect.height))
        code = VP8_STATUS_BITSTREAM_ERROR;
    return code == VP8_STATUS_OK ? IMGPRE_OK : refuse_data(reader, code);
}

static enum imgpre_status webp_start(struct reader *reader, struct rect *region)
{
    struct webp_reader *webp = reader->state;
    struct shape shape = reader->info.shape;

    (void)region;
    if (reader->frame.list)
        return animation_compose(reader, decode_frame, &webp->canvas);
    TRY(view_alloc(&webp->canvas, reader->arena, shape_rect(shape), shape_pixel_size(shape),
                   reader->error));
    /* An animation starts on transparent black, as in browsers and Pillow. */
    if (webp->first.rect.width < shape.width || webp->first.rect.height < shape.height)
        memset(webp->canvas.data, 0, (size_t)webp->canvas.stride * shape.height);

    /* The demuxer has checked that the frame lies on the canvas. */
    struct view pixels = view_part(&webp->canvas, webp->first.rect);

    return decode_frame(reader, &webp->first, &pixels);
}

static enum imgpre_status webp_read(struct reader *reader, const struct view *rows)
{
    const struct webp_reader *webp = reader->state;

    view_copy(rows, &webp->canvas);
    return IMGPRE_OK;
}

const struct image_reading webp_reading = {
    .state_size = sizeof(struct webp_reader),
    .open = webp_open,
    .start = webp_start,
    .read = webp_read,
    .list_frames = webp_list_frames,
};

#endif
