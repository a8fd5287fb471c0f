/* An animation's decoder stays in the playback, so that each frame costs one more. */
#include "codecs/avif/format.h"

#ifdef HAVE_AVIF

#include <stdlib.h>

#include "codecs/avif/library.h"
#include "codecs/boxed_metadata.h"
#include "codecs/heif/boxes.h"
#include "codecs/heif/picture.h"
#include "codecs/profile/coded.h"

/* A tile of a grid may be larger than a small picture. */
enum { ANY_TILE = 2048 * 2048 };

struct avif_input {
    avifIO io; /* first, so that the callback can find the rest */
    avifDecoder *decoder;
    struct reader *reader;     /* the one that is open */
    enum imgpre_status status; /* of reading the source */
    bool has_maps;
};

struct avif_reader {
    struct avif_input *input;
    bool owns_input;
    struct heif_picture picture;
};

static avifResult read_bytes(avifIO *io, uint32_t flags, uint64_t offset, size_t size,
                             avifROData *out)
{
    struct avif_input *input = (struct avif_input *)io;
    struct source *source = input->reader->source;
    struct span bytes;

    (void)flags;
    if (offset > source->size)
        return AVIF_RESULT_TRUNCATED_DATA;
    input->status = source_peek(source, offset, size, &bytes, input->reader->error);
    if (input->status != IMGPRE_OK)
        return AVIF_RESULT_IO_ERROR;
    *out = (avifROData){ bytes.data, min_size(bytes.size, size) };
    return AVIF_RESULT_OK;
}

static enum imgpre_status check(const struct avif_input *input, avifResult result)
{
    struct imgpre_error *error = input->reader->error;
    const char *detail = input->decoder->diag.error;

    if (result == AVIF_RESULT_OK)
        return IMGPRE_OK;
    TRY(input->status);
    if (avif_ran_out_of_memory(result))
        return fail_memory(error);
    if (result == AVIF_RESULT_TRUNCATED_DATA)
        return fail(error, IMGPRE_ERR_DATA, "the file is cut short");
    if (strstr(detail, "too large"))
        return fail(error, IMGPRE_ERR_LIMIT, "it is past libavif's limit of %d pixels",
                    AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    if (result == AVIF_RESULT_NOT_IMPLEMENTED || result == AVIF_RESULT_NO_CODEC_AVAILABLE ||
        result == AVIF_RESULT_UNSUPPORTED_DEPTH || result == AVIF_RESULT_REFORMAT_FAILED)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "this libavif cannot decode it (%s)",
                    libavif.avifResultToString(result));
    return fail(error, IMGPRE_ERR_DATA, "the AVIF is damaged (%s)",
                libavif.avifResultToString(result));
}

static void free_input(void *pointer)
{
    struct avif_input *input = pointer;

    if (input->decoder)
        libavif.avifDecoderDestroy(input->decoder);
    free(input);
}

static enum imgpre_status parse(struct avif_input *input)
{
    struct reader *reader = input->reader;
    struct heif_meta meta;
    struct span head;

    TRY(heif_read_meta(reader, &meta));
    TRY(source_peek(reader->source, 0, UINT8_MAX, &head, reader->error));
    input->has_maps = heif_has_maps(meta.boxes) || heif_has_brand(head, "tmap");
    input->io = (avifIO){ .read = read_bytes, .sizeHint = reader->source->size };
    input->decoder = libavif.avifDecoderCreate();
    if (!input->decoder)
        return fail_memory(reader->error);

    avifDecoder *decoder = input->decoder;

    /* Early encoders left out boxes that no pixel depends on. */
    decoder->strictFlags = AVIF_STRICT_DISABLED;
#if HAS_LIBAVIF(0, 11)
    decoder->imageDimensionLimit = 0;
#endif
    libavif.avifDecoderSetIO(decoder, &input->io);

    avifResult result = libavif.avifDecoderParse(decoder);

    if (result == AVIF_RESULT_INVALID_EXIF_PAYLOAD) {
        decoder->ignoreExif = AVIF_TRUE;
        result = libavif.avifDecoderParse(decoder);
    }
    return check(input, result);
}

static enum imgpre_status find_input(struct reader *reader)
{
    struct playback *playback = reader->frame.list ? reader->frame.playback : NULL;
    struct avif_reader *avif = reader->state;

    avif->owns_input = !playback || !playback->decoder;
    avif->input = avif->owns_input ? calloc(1, sizeof *avif->input) : playback->decoder;
    if (!avif->input)
        return fail_memory(reader->error);
    avif->input->reader = reader;
    if (avif->owns_input)
        TRY(parse(avif->input));
    if (playback) {
        playback->decoder = avif->input;
        playback->free_decoder = free_input;
        avif->owns_input = false;
    }
    return IMGPRE_OK;
}

static void frame_picture(struct framing *framing, avifImage *image)
{
    const avifCleanApertureBox *clap = &image->clap;

    if (image->transformFlags & AVIF_TRANSFORM_CLAP)
        framing_crop(framing, &(struct aperture){ { { clap->widthN, clap->widthD },
                                                    { clap->heightN, clap->heightD },
                                                    { clap->horizOffN, clap->horizOffD },
                                                    { clap->vertOffN, clap->vertOffD } } });
    if (image->transformFlags & AVIF_TRANSFORM_IROT)
        framing_turn(framing, image->irot.angle);
    if (image->transformFlags & AVIF_TRANSFORM_IMIR)
        framing_mirror(framing, *avif_mirror_axis(image));
}

static enum imgpre_status read_metadata(struct reader *reader, const avifImage *image)
{
    TRY(reader_take_exif(reader, (struct span){ image->exif.data, image->exif.size }));
    TRY(reader_take_xmp(reader, (struct span){ image->xmp.data, image->xmp.size }));
    if (image->icc.size == 0)
        return reader_take_color_codes(
            reader, (struct color_codes){ image->colorPrimaries, image->transferCharacteristics });

    const uint8_t *profile = arena_copy(reader->arena, image->icc.data, image->icc.size);

    if (!profile)
        return fail_memory(reader->error);
    image_info_place_profile(&reader->info, (struct span){ profile, image->icc.size });
    return IMGPRE_OK;
}

static enum imgpre_status avif_open(struct reader *reader)
{
    TRY(find_input(reader));

    struct avif_reader *avif = reader->state;
    struct heif_picture *picture = &avif->picture;
    struct image_info *info = &reader->info;
    const avifDecoder *decoder = avif->input->decoder;
    avifImage *image = decoder->image;

    TRY(heif_picture_set_size(picture, reader, image->width, image->height));
    frame_picture(&picture->framing, image);
    picture->bits = (int)image->depth;
    picture->is_gray = image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    picture->has_alpha = decoder->alphaPresent;
    TRY(heif_picture_describe(picture, reader));

    /* Only lossless encoders have a reason to leave RGB as it is. */
    info->is_lossy = image->matrixCoefficients != AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    info->has_more_frames = info->dropped.frames = decoder->imageCount > 1;
    if (avif->input->has_maps)
        info->unkept = "its depth map or gain map";
    return read_metadata(reader, image);
}

static enum imgpre_status decode(struct reader *reader, struct avif_reader *avif)
{
    struct heif_picture *picture = &avif->picture;
    struct shape shape = heif_picture_decoded_shape(picture);
    avifDecoder *decoder = avif->input->decoder;
    size_t pixels = (size_t)shape.width * (size_t)shape.height;

    /* The AV1 data state a size of their own, which --max-pixels has not seen. */
    decoder->imageSizeLimit =
        (uint32_t)min_size(size_add(2 * pixels, ANY_TILE), AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    TRY(check(avif->input, libavif.avifDecoderNthImage(decoder, (uint32_t)reader->frame.index)));

    const avifImage *image = decoder->image;

    if (image->width != (uint32_t)shape.width || image->height != (uint32_t)shape.height ||
        image->depth != (uint32_t)picture->bits)
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the AVIF is damaged: its pixels are not as its header says");
    TRY(view_alloc(&picture->pixels, reader->arena, shape_rect(shape), shape_pixel_size(shape),
                   reader->error));

    avifRGBImage rgb = avif_rgb_image(image, &picture->pixels, shape.has_alpha);

    return check(avif->input, libavif.avifImageYUVToRGB(image, &rgb));
}

static enum imgpre_status avif_start(struct reader *reader, struct rect *region)
{
    struct avif_reader *avif = reader->state;
    enum imgpre_status status = decode(reader, avif);

    (void)region;
    /* A decoder that has failed is in no state for another frame. */
    if (status != IMGPRE_OK && !avif->owns_input) {
        reader->frame.playback->decoder = NULL;
        avif->owns_input = true;
    }
    return status;
}

static enum imgpre_status avif_read(struct reader *reader, const struct view *rows)
{
    heif_picture_read(&((const struct avif_reader *)reader->state)->picture, reader, rows);
    return IMGPRE_OK;
}

static void avif_close(struct reader *reader)
{
    struct avif_reader *avif = reader->state;

    if (avif->input && avif->owns_input)
        free_input(avif->input);
}

static enum imgpre_status avif_list_frames(struct reader *reader, struct frame_list *list)
{
    TRY(find_input(reader));

    const struct avif_reader *avif = reader->state;

    for (int i = 0; i < avif->input->decoder->imageCount; i++)
        TRY(frame_list_add(list, (struct frame){ 0 }, reader->error));
    return IMGPRE_OK;
}

const struct image_reading avif_reading = {
    .state_size = sizeof(struct avif_reader),
    .open = avif_open,
    .start = avif_start,
    .read = avif_read,
    .close = avif_close,
    .list_frames = avif_list_frames,
};

#endif
