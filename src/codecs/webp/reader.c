/* libwebp decodes whole frames only, so `start` does the work and `read` copies. */
#include "codecs/webp/format.h"

#ifdef HAVE_WEBP

#include <string.h>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/icc.h"
#include "codecs/raster.h"
#include "codecs/webp/library.h"

enum { RIFF_HEADER_SIZE = 8, FORMAT_LOSSLESS = 2 };

struct webp_reader {
    uint64_t frame_offset; /* of the first frame's chunks */
    size_t frame_size;
    struct rect frame; /* its place on the canvas */
    struct view canvas;
};

static enum imgpre_status refuse_data(struct reader *reader, VP8StatusCode code)
{
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return fail_memory(reader->error);
    return fail(reader->error, IMGPRE_ERR_DATA, "the WebP data are %s",
                code == VP8_STATUS_NOT_ENOUGH_DATA ? "cut short" : "damaged");
}

/* Empty if there is none. */
static struct span find_chunk(const WebPDemuxer *demuxer, const char *name)
{
    struct span chunk = { (const uint8_t *)"", 0 };
    WebPChunkIterator iterator;

    if (libwebpdemux.WebPDemuxGetChunk(demuxer, name, 1, &iterator))
        chunk = (struct span){ iterator.chunk.bytes, iterator.chunk.size };
    libwebpdemux.WebPDemuxReleaseChunkIterator(&iterator);
    return chunk;
}

static enum imgpre_status read_metadata(struct reader *reader, const WebPDemuxer *demuxer)
{
    struct metadata *metadata = &reader->info.metadata;
    struct exif exif = exif_parse(find_chunk(demuxer, "EXIF"));
    struct span profile = icc_if_it_fits(find_chunk(demuxer, "ICCP"), reader->info.shape);

    metadata->orientation = max_int(exif.orientation, 1);
    metadata->x_dpi = exif.x_dpi;
    metadata->y_dpi = exif.y_dpi;
    if (profile.size == 0)
        return IMGPRE_OK;
    profile.data = arena_copy(reader->arena, profile.data, profile.size);
    if (!profile.data)
        return fail_memory(reader->error);
    metadata->icc = profile;
    return IMGPRE_OK;
}

/* The demuxer cannot list the chunks. */
static enum imgpre_status gather_chunks(struct reader *reader, const WebPData *file)
{
    enum { FIRST_CHUNK = 12, NAME_SIZE = 4 };
    struct metadata *metadata = &reader->info.metadata;
    struct extra_list extras = { &metadata->extras, reader->arena, reader->error };
    struct span data;

    for (size_t at = FIRST_CHUNK; at + RIFF_HEADER_SIZE <= file->size;
         at += RIFF_HEADER_SIZE + size_round_up(data.size, 2)) {
        char name[NAME_SIZE + 1] = "";

        memcpy(name, file->bytes + at, NAME_SIZE);
        data.size =
            min_size(load_le32(file->bytes + at + NAME_SIZE), file->size - at - RIFF_HEADER_SIZE);
        if (strstr("VP8 ,VP8L,VP8X,ALPH,ICCP,ANIM,ANMF", name))
            continue;
        TRY(reader_keep_bytes(reader, at + RIFF_HEADER_SIZE, data.size, &data));
        if (strcmp(name, "EXIF") == 0)
            metadata->exif = exif_without_prefix(data);
        else if (strcmp(name, "XMP ") == 0)
            metadata->xmp = data;
        else
            TRY(extra_list_add(&extras,
                               (struct extra){ .id = load_be32(file->bytes + at), .data = data }));
    }
    return IMGPRE_OK;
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
    webp->frame_offset = (uint64_t)(first.fragment.bytes - file->bytes);
    webp->frame_size = first.fragment.size;
    webp->frame = (struct rect){ first.x_offset, first.y_offset, first.width, first.height };
    reader->info.has_more_frames = reader->info.dropped.frames = first.num_frames > 1;
    reader->info.is_lossy = features.format != FORMAT_LOSSLESS;
    reader->info.stored_bits = 8;
    libwebpdemux.WebPDemuxReleaseIterator(&first);

    TRY(raster_set_shape(reader, libwebpdemux.WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH),
                         libwebpdemux.WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT),
                         features.has_alpha ? 4 : 3, SAMPLE_U8));
    if (reader->options.metadata)
        TRY(gather_chunks(reader, file));
    return read_metadata(reader, demuxer);
}

static enum imgpre_status webp_open(struct reader *reader)
{
    uint8_t riff[RIFF_HEADER_SIZE];
    struct span bytes;

    reader->state = arena_zalloc(reader->arena, 1, sizeof(struct webp_reader));
    if (!reader->state)
        return fail_memory(reader->error);
    TRY(source_read(reader->source, 0, riff, sizeof riff, reader->error));

    uint64_t size = RIFF_HEADER_SIZE + (uint64_t)load_le32(riff + 4);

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

static enum imgpre_status decode_frame(struct reader *reader, const struct view *frame)
{
    const struct webp_reader *webp = reader->state;
    WebPDecoderConfig config;
    struct span bytes;

    TRY(source_peek(reader->source, webp->frame_offset, webp->frame_size, &bytes, reader->error));
    if (!libwebp.WebPInitDecoderConfigInternal(&config, WEBP_DECODER_ABI_VERSION))
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "libwebp is not the version built for");
    config.output.colorspace = frame->pixel_size == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){
        .rgba = frame->data,
        .stride = (int)frame->stride,
        .size = (size_t)frame->stride * (frame->rect.height - 1) +
                frame->pixel_size * frame->rect.width,
    };

    VP8StatusCode code = libwebp.WebPDecode(bytes.data, webp->frame_size, &config);

    return code == VP8_STATUS_OK ? IMGPRE_OK : refuse_data(reader, code);
}

static enum imgpre_status webp_start(struct reader *reader, struct rect *region)
{
    struct webp_reader *webp = reader->state;
    struct shape shape = reader->info.shape;

    (void)region;
    TRY(view_alloc(&webp->canvas, reader->arena, shape_rect(shape), shape_pixel_size(shape),
                   reader->error));
    /* An animation starts on transparent black, as in browsers and Pillow. */
    if (webp->frame.width < shape.width || webp->frame.height < shape.height)
        memset(webp->canvas.data, 0, (size_t)webp->canvas.stride * shape.height);

    /* The demuxer has checked that the frame lies on the canvas. */
    struct view frame = view_part(&webp->canvas, webp->frame);

    return decode_frame(reader, &frame);
}

static enum imgpre_status webp_read(struct reader *reader, const struct view *rows)
{
    const struct webp_reader *webp = reader->state;

    view_copy(rows, &webp->canvas);
    return IMGPRE_OK;
}

const struct image_reading webp_reading = {
    .open = webp_open,
    .start = webp_start,
    .read = webp_read,
};

#endif
