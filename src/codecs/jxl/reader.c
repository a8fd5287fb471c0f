/* libjxl makes a pass over the file for each of the header, the boxes and the pixels. */
#include "codecs/jxl/format.h"

#ifdef HAVE_JXL

#include <math.h>
#include <stdio.h>

#include "base/samples.h"
#include "codecs/boxed_metadata.h"
#include "codecs/jxl/library.h"
#include "codecs/profile/coded.h"
#include "codecs/raster.h"
#include "codecs/stored_samples.h"

enum { BOX_STEP = 64 << 10, LARGEST_METADATA = 64 << 20 };

struct jxl_reader {
    JxlDecoder *decoder;
    JxlBasicInfo header;
    struct buffer box;
    struct view pixels;
};

static enum imgpre_status refuse(struct reader *reader, JxlDecoderStatus status)
{
    return fail(reader->error, IMGPRE_ERR_DATA, "%s",
                status == JXL_DEC_NEED_MORE_INPUT ? "the file is cut short"
                                                  : "the JPEG XL data are damaged");
}

static enum imgpre_status check(struct reader *reader, JxlDecoderStatus status)
{
    return status == JXL_DEC_SUCCESS ? IMGPRE_OK : refuse(reader, status);
}

static enum imgpre_status begin_pass(struct reader *reader, JxlDecoder *decoder, int events)
{
    struct span file;

    TRY(source_peek(reader->source, 0, (size_t)reader->source->size, &file, reader->error));
    libjxl.JxlDecoderReset(decoder);
    TRY(check(reader, libjxl.JxlDecoderSubscribeEvents(decoder, events)));
    TRY(check(reader, libjxl.JxlDecoderSetKeepOrientation(decoder, JXL_TRUE)));
    TRY(check(reader, libjxl.JxlDecoderSetUnpremultiplyAlpha(decoder, JXL_TRUE)));
    return check(reader, libjxl.JxlDecoderSetInput(decoder, file.data, file.size));
}

static enum imgpre_status await(struct reader *reader, JxlDecoder *decoder, JxlDecoderStatus event)
{
    JxlDecoderStatus status = libjxl.JxlDecoderProcessInput(decoder);

    return status == event ? IMGPRE_OK : refuse(reader, status);
}

static enum imgpre_status survey_extra_channels(struct reader *reader, struct jxl_reader *jxl)
{
    int alphas = 0;

    for (size_t i = 0; i < jxl->header.num_extra_channels; i++) {
        JxlExtraChannelInfo channel;

        TRY(check(reader, libjxl.JxlDecoderGetExtraChannelInfo(jxl->decoder, i, &channel)));
        if (channel.type == JXL_CHANNEL_BLACK)
            return fail(
                reader->error, IMGPRE_ERR_UNSUPPORTED,
                "a CMYK JPEG XL image, which imgpre does not read; convert it to TIFF first");
        /* Spot colours are drawn into the picture. */
        if (channel.type == JXL_CHANNEL_ALPHA ? alphas++ > 0
                                              : channel.type != JXL_CHANNEL_SPOT_COLOR)
            reader->info.dropped.bands = true;
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_header(struct reader *reader, struct jxl_reader *jxl)
{
    const JxlBasicInfo *header = &jxl->header;
    struct image_info *info = &reader->info;

    TRY(await(reader, jxl->decoder, JXL_DEC_BASIC_INFO));
    TRY(check(reader, libjxl.JxlDecoderGetBasicInfo(jxl->decoder, &jxl->header)));

    int bits = (int)header->bits_per_sample;
    bool is_float = header->exponent_bits_per_sample > 0 || bits > 16;

    TRY(raster_set_shape(reader, header->xsize, header->ysize,
                         (int)header->num_color_channels + (header->alpha_bits > 0),
                         is_float ? SAMPLE_F32 : sample_type_for_bits(bits)));
    info->stored_bits = bits;
    info->is_lossy = !header->uses_original_profile;
    info->metadata.orientation = (int)header->orientation;
    return survey_extra_channels(reader, jxl);
}

/* Lossy data reach an ICC profile's space only through a colour engine, so they become sRGB. */
static enum imgpre_status await_colors(struct reader *reader, struct jxl_reader *jxl)
{
    JxlColorEncoding encoding;

    TRY(await(reader, jxl->decoder, JXL_DEC_COLOR_ENCODING));
    if (jxl->header.uses_original_profile ||
        libjxl.JxlDecoderGetColorAsEncodedProfile(COLOR_OF(jxl->decoder),
                                                  JXL_COLOR_PROFILE_TARGET_ORIGINAL,
                                                  &encoding) == JXL_DEC_SUCCESS)
        return IMGPRE_OK;
    encoding = (JxlColorEncoding){
        .color_space =
            jxl->header.num_color_channels == 1 ? JXL_COLOR_SPACE_GRAY : JXL_COLOR_SPACE_RGB,
        .white_point = JXL_WHITE_POINT_D65,
        .primaries = JXL_PRIMARIES_SRGB,
        .transfer_function = JXL_TRANSFER_FUNCTION_SRGB,
        .rendering_intent = JXL_RENDERING_INTENT_RELATIVE,
    };
    return check(reader, libjxl.JxlDecoderSetPreferredColorProfile(jxl->decoder, &encoding));
}

/* False if the colours are not among those that AVIF and HEIC name by numbers too. */
static bool find_color_codes(JxlDecoder *decoder, struct color_codes *codes)
{
    JxlColorEncoding encoding;

    if (libjxl.JxlDecoderGetColorAsEncodedProfile(COLOR_OF(decoder), JXL_COLOR_PROFILE_TARGET_DATA,
                                                  &encoding) != JXL_DEC_SUCCESS ||
        encoding.white_point != JXL_WHITE_POINT_D65 ||
        encoding.transfer_function == JXL_TRANSFER_FUNCTION_GAMMA)
        return false;
    *codes = (struct color_codes){ PRIMARIES_SRGB, (int)encoding.transfer_function };
    if (encoding.color_space == JXL_COLOR_SPACE_GRAY)
        return true;
    codes->primaries =
        encoding.primaries == JXL_PRIMARIES_P3 ? PRIMARIES_DISPLAY_P3 : (int)encoding.primaries;
    return encoding.primaries != JXL_PRIMARIES_CUSTOM;
}

static enum imgpre_status read_profile(struct reader *reader, JxlDecoder *decoder)
{
    const JxlColorProfileTarget target = JXL_COLOR_PROFILE_TARGET_DATA;
    struct color_codes codes;
    size_t size;

    if (find_color_codes(decoder, &codes))
        return reader_take_color_codes(reader, codes);
    if (libjxl.JxlDecoderGetICCProfileSize(COLOR_OF(decoder), target, &size) != JXL_DEC_SUCCESS ||
        size == 0)
        return IMGPRE_OK;

    uint8_t *profile = arena_alloc(reader->arena, size, 1);

    if (!profile)
        return fail_memory(reader->error);
    TRY(check(reader,
              libjxl.JxlDecoderGetColorAsICCProfile(COLOR_OF(decoder), target, profile, size)));
    image_info_place_profile(&reader->info, (struct span){ profile, size });
    return IMGPRE_OK;
}

/* Passes over the first frame without decoding it. */
static bool has_second_frame(JxlDecoder *decoder)
{
    int frames = 0;

    while (frames < 2 && libjxl.JxlDecoderProcessInput(decoder) == JXL_DEC_FRAME)
        frames++;
    return frames == 2;
}

/* Reads the box that has just begun into jxl->box. *next is the event that ends it. */
static enum imgpre_status read_box(struct reader *reader, struct jxl_reader *jxl,
                                   JxlDecoderStatus *next)
{
    struct buffer *box = &jxl->box;

    buffer_clear(box);
    do {
        if (box->size >= LARGEST_METADATA)
            return fail(reader->error, IMGPRE_ERR_LIMIT,
                        "its metadata are past the limit of %d MiB", LARGEST_METADATA >> 20);

        uint8_t *room = buffer_extend(box, BOX_STEP);

        if (!room)
            return fail_memory(reader->error);
        TRY(check(reader, libjxl.JxlDecoderSetBoxBuffer(jxl->decoder, room, BOX_STEP)));
        *next = libjxl.JxlDecoderProcessInput(jxl->decoder);
        buffer_truncate(box, box->size - libjxl.JxlDecoderReleaseBoxBuffer(jxl->decoder));
    } while (*next == JXL_DEC_BOX_NEED_MORE_OUTPUT);
    return IMGPRE_OK;
}

static enum imgpre_status read_boxes(struct reader *reader, struct jxl_reader *jxl)
{
    TRY(begin_pass(reader, jxl->decoder, JXL_DEC_BOX));
    libjxl.JxlDecoderCloseInput(jxl->decoder);
    libjxl.JxlDecoderSetDecompressBoxes(jxl->decoder, JXL_TRUE);

    JxlDecoderStatus event = libjxl.JxlDecoderProcessInput(jxl->decoder);

    while (event == JXL_DEC_BOX) {
        JxlBoxType type;

        TRY(check(reader, libjxl.JxlDecoderGetBoxType(jxl->decoder, type, JXL_TRUE)));

        bool is_exif = memcmp(type, "Exif", sizeof type) == 0;

        if (!is_exif && memcmp(type, "xml ", sizeof type) != 0) {
            event = libjxl.JxlDecoderProcessInput(jxl->decoder);
            continue;
        }
        TRY(read_box(reader, jxl, &event));

        struct span box = { jxl->box.data, jxl->box.size };

        TRY(is_exif ? reader_take_exif(reader, exif_in_box(box)) : reader_take_xmp(reader, box));
    }
    return IMGPRE_OK;
}

static enum imgpre_status jxl_open(struct reader *reader)
{
    struct jxl_reader *jxl = reader->state;

    jxl->decoder = libjxl.JxlDecoderCreate(NULL);
    if (!jxl->decoder)
        return fail_memory(reader->error);
    TRY(begin_pass(reader, jxl->decoder,
                   JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME));
    TRY(read_header(reader, jxl));
    TRY(await_colors(reader, jxl));
    TRY(read_profile(reader, jxl->decoder));
    reader->info.has_more_frames = reader->info.dropped.frames =
        jxl->header.have_animation && has_second_frame(jxl->decoder);
    return reader->options.metadata && jxl->header.have_container ? read_boxes(reader, jxl)
                                                                  : IMGPRE_OK;
}

/* libjxl stretches every depth to the type's range, which a mask's labels must not be. */
static void restore_labels(const struct view *pixels, struct shape shape, int bits)
{
    double scale = (ldexp(1, bits) - 1) / sample_max(shape.type);

    for (int y = 0; y < shape.height && scale < 1; y++) {
        void *row = view_row(pixels, y);

        for (size_t i = 0; i < (size_t)shape.width * shape.channels; i++)
            sample_store(row, i, shape.type, round(sample_load(row, i, shape.type) * scale));
    }
}

/* Only decoding finds the end of a bare codestream, so a stream of them arrives as one file. */
static void note_later_bytes(struct reader *reader, const struct jxl_reader *jxl)
{
    if (jxl->header.have_container || reader->info.has_more_frames ||
        libjxl.JxlDecoderProcessInput(jxl->decoder) != JXL_DEC_SUCCESS ||
        libjxl.JxlDecoderReleaseInput(jxl->decoder) == 0)
        return;
    snprintf(reader->warning, sizeof reader->warning,
             "other bytes follow the image, and are not read; if they are images, pipe a tar");
}

static enum imgpre_status jxl_start(struct reader *reader, struct rect *region)
{
    static const JxlDataType types[] = {
        [SAMPLE_U8] = JXL_TYPE_UINT8, [SAMPLE_U16] = JXL_TYPE_UINT16, [SAMPLE_F32] = JXL_TYPE_FLOAT
    };
    struct jxl_reader *jxl = reader->state;
    struct shape shape = reader->info.shape;
    JxlPixelFormat format = { (uint32_t)shape.channels, types[shape.type], JXL_NATIVE_ENDIAN };

    (void)region;
    TRY(begin_pass(reader, jxl->decoder, JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE));
    TRY(await_colors(reader, jxl));
    TRY(await(reader, jxl->decoder, JXL_DEC_NEED_IMAGE_OUT_BUFFER));

    void *pixels = arena_alloc(reader->arena, (size_t)shape.height, shape_row_size(shape));

    if (!pixels)
        return fail_memory(reader->error);
    jxl->pixels = view_packed(pixels, shape);
    TRY(check(reader, libjxl.JxlDecoderSetImageOutBuffer(jxl->decoder, &format, pixels,
                                                         shape.height * shape_row_size(shape))));
    TRY(await(reader, jxl->decoder, JXL_DEC_FULL_IMAGE));
    note_later_bytes(reader, jxl);
    libjxl.JxlDecoderReset(jxl->decoder); /* which frees its own copy, in floats */
    if (reader->options.mask && shape.type != SAMPLE_F32)
        restore_labels(&jxl->pixels, shape, reader->info.stored_bits);
    return IMGPRE_OK;
}

static enum imgpre_status jxl_read(struct reader *reader, const struct view *rows)
{
    view_copy(rows, &((const struct jxl_reader *)reader->state)->pixels);
    return IMGPRE_OK;
}

static void jxl_close(struct reader *reader)
{
    struct jxl_reader *jxl = reader->state;

    libjxl.JxlDecoderDestroy(jxl->decoder);
    buffer_free(&jxl->box);
}

const struct image_reading jxl_reading = {
    .state_size = sizeof(struct jxl_reader),
    .open = jxl_open,
    .start = jxl_start,
    .read = jxl_read,
    .close = jxl_close,
};

#endif
