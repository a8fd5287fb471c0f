/*
 * libheif decodes the primary picture as it is stored. It could crop and turn that too, but most
 * versions do not tell how they did, so those boxes are read here.
 */
#include "codecs/heic/format.h"

#ifdef HAVE_HEIF

#include <pthread.h>

#include "codecs/boxed_metadata.h"
#include "codecs/heic/library.h"
#include "codecs/heic/simplify.h"
#include "codecs/heif/boxes.h"
#include "codecs/heif/picture.h"
#include "codecs/profile/coded.h"
#include "codecs/span.h"

/* By how much the tiles of a grid may reach past the picture. */
enum { TILE_OVERHANG = 1024, MOST_METADATA_BLOCKS = 16 };

struct heic_reader {
    struct heif_meta meta;
    uint8_t *simpler_meta; /* what libheif reads in its place */
    uint64_t position;
    enum imgpre_status status; /* of reading the source */

    struct heif_context *context;
    struct heif_image_handle *handle;
    struct heif_image *image;
    struct heif_picture picture;
    struct color_codes codes;
};

static int64_t tell(void *context)
{
    const struct heic_reader *heic = ((struct reader *)context)->state;

    return (int64_t)heic->position;
}

static int seek(int64_t position, void *context)
{
    struct heic_reader *heic = ((struct reader *)context)->state;

    heic->position = (uint64_t)position;
    return position < 0;
}

static int read_bytes(void *out, size_t size, void *context)
{
    struct reader *reader = context;
    struct heic_reader *heic = reader->state;
    const struct heif_meta *meta = &heic->meta;
    uint64_t start = heic->position;

    if (heic->status == IMGPRE_OK && size > 0)
        heic->status = source_read(reader->source, start, out, size, reader->error);
    if (heic->status != IMGPRE_OK)
        return 1;
    heic->position += size;

    size_t first = max_size(start, meta->offset);
    size_t end = min_size(heic->position, meta->offset + meta->boxes.size);

    if (first < end)
        memcpy((uint8_t *)out + (first - start), heic->simpler_meta + (first - meta->offset),
               end - first);
    return 0;
}

static enum heif_reader_grow_status reach(int64_t size, void *context)
{
    const struct reader *reader = context;

    return (uint64_t)size <= reader->source->size ? heif_reader_grow_status_size_reached
                                                  : heif_reader_grow_status_size_beyond_eof;
}

static const struct heif_reader callbacks = { .reader_api_version = 1,
                                              .get_position = tell,
                                              .read = read_bytes,
                                              .seek = seek,
                                              .wait_for_file_size = reach };

static bool lacks_decoder(struct heif_error error)
{
    enum { PLUGIN_LOADING_ERROR = 11 };

    return error.subcode == heif_suberror_Unsupported_codec ||
           (int)error.code == PLUGIN_LOADING_ERROR;
}

static enum imgpre_status check(struct reader *reader, struct heif_error error)
{
    const struct heic_reader *heic = reader->state;

    if (error.code == heif_error_Ok)
        return IMGPRE_OK;
    TRY(heic->status);

    const char *words = error.message ? error.message : "";
    int length = (int)strcspn(words, "\n");

    if (error.subcode == heif_suberror_Security_limit_exceeded)
        return fail(reader->error, IMGPRE_ERR_LIMIT, "it is past a limit of libheif (%.*s)", length,
                    words);
    if (error.code == heif_error_Memory_allocation_error)
        return fail_memory(reader->error);
    if (error.subcode == heif_suberror_End_of_data)
        return fail(reader->error, IMGPRE_ERR_DATA, "the file is cut short");
    if (lacks_decoder(error))
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED,
                    "libheif has no decoder for it; for HEVC, install libheif-plugin-libde265");
    if (error.code == heif_error_Unsupported_feature ||
        error.code == heif_error_Unsupported_filetype)
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "this libheif cannot decode it (%.*s)",
                    length, words);
    return fail(reader->error, IMGPRE_ERR_DATA, "the HEIC is damaged (%.*s)", length, words);
}

/* Loads the decoders, which may be plugins. */
static void start_library(void)
{
#if LIBHEIF_HAVE_VERSION(1, 13, 0)
    libheif.heif_init(NULL);
#endif
}

static void apply_transformation(struct framing *framing, struct box box)
{
    struct aperture aperture;

    if (box_is(box, "irot")) {
        framing_turn(framing, (int)(box_take_number(&box.body, 1) & 3));
    } else if (box_is(box, "imir")) {
        framing_mirror(framing, box_take_number(&box.body, 1) & 1);
    } else if (box_is(box, "clap")) {
        for (size_t i = 0; i < 8; i++)
            aperture.terms[i / 2][i % 2] = box_take_number(&box.body, 4);
        framing_crop(framing, &aperture);
    }
}

static enum imgpre_status read_framing(struct reader *reader, struct heic_reader *heic,
                                       uint32_t item)
{
    struct heif_properties properties;
    struct span size = { 0 };

    heif_list_properties(heic->meta.boxes, item, &properties);
    for (size_t i = 0; i < properties.count; i++) {
        if (box_is(properties.at[i], "ispe"))
            size = properties.at[i].body;
    }
    box_take_number(&size, BOX_VERSION_SIZE);

    uint32_t width = box_take_number(&size, 4);

    TRY(heif_picture_set_size(&heic->picture, reader, width, box_take_number(&size, 4)));
    for (size_t i = 0; i < properties.count; i++)
        apply_transformation(&heic->picture.framing, properties.at[i]);
    return IMGPRE_OK;
}

static void read_colors(struct heic_reader *heic, uint32_t item)
{
    enum { HEVC_CHROMA_FORMAT = 16 };
    struct heif_properties properties;

    heif_list_properties(heic->meta.boxes, item, &properties);
    for (size_t i = 0; i < properties.count; i++) {
        struct box box = properties.at[i];

        if (box_is(box, "hvcC") && box.body.size > HEVC_CHROMA_FORMAT) {
            heic->picture.is_gray = (box.body.data[HEVC_CHROMA_FORMAT] & 3) == 0;
        } else if (box_is(box, "colr") && span_starts_with(box.body, BYTES("nclx"))) {
            box_take_number(&box.body, 4);
            heic->codes.primaries = (int)box_take_number(&box.body, 2);
            heic->codes.transfer = (int)box_take_number(&box.body, 2);
        }
    }
}

static enum imgpre_status read_profile(struct reader *reader, const struct heic_reader *heic)
{
    size_t size = libheif.heif_image_handle_get_raw_color_profile_size(heic->handle);

    if (size == 0)
        return reader_take_color_codes(reader, heic->codes);

    uint8_t *profile = arena_alloc(reader->arena, size, 1);

    if (!profile)
        return fail_memory(reader->error);
    TRY(check(reader, libheif.heif_image_handle_get_raw_color_profile(heic->handle, profile)));
    image_info_place_profile(&reader->info, (struct span){ profile, size });
    return IMGPRE_OK;
}

static enum imgpre_status read_block(struct reader *reader, const struct heif_image_handle *handle,
                                     heif_item_id id)
{
    const char *type = libheif.heif_image_handle_get_metadata_type(handle, id);
    const char *content = libheif.heif_image_handle_get_metadata_content_type(handle, id);
    size_t size = libheif.heif_image_handle_get_metadata_size(handle, id);
    bool is_exif = type && strcmp(type, "Exif") == 0;
    bool is_xmp = content && strcmp(content, "application/rdf+xml") == 0;

    if (size == 0 || !(is_exif || is_xmp))
        return IMGPRE_OK;

    uint8_t *data = arena_alloc(reader->arena, size, 1);

    if (!data)
        return fail_memory(reader->error);
    TRY(check(reader, libheif.heif_image_handle_get_metadata(handle, id, data)));
    return is_exif ? reader_take_exif(reader, exif_in_box((struct span){ data, size }))
                   : reader_take_xmp(reader, (struct span){ data, size });
}

static enum imgpre_status describe(struct reader *reader, struct heic_reader *heic)
{
    const struct heif_image_handle *handle = heic->handle;
    struct heif_picture *picture = &heic->picture;
    uint32_t primary = heif_primary_item(heic->meta.boxes);
    heif_item_id blocks[MOST_METADATA_BLOCKS];
    int count = libheif.heif_image_handle_get_list_of_metadata_block_IDs(handle, NULL, blocks,
                                                                         MOST_METADATA_BLOCKS);

    TRY(read_framing(reader, heic, primary));
    /* What a grid does not say of its colours, its tiles do. */
    read_colors(heic, heif_first_tile(heic->meta.boxes, primary));
    read_colors(heic, primary);
    picture->bits = libheif.heif_image_handle_get_luma_bits_per_pixel(handle);
    picture->has_alpha = libheif.heif_image_handle_has_alpha_channel(handle);
    picture->is_premultiplied =
        picture->has_alpha && libheif.heif_image_handle_is_premultiplied_alpha(handle);
    TRY(heif_picture_describe(picture, reader));
    reader->info.is_lossy = true;
    reader->info.has_more_frames = reader->info.dropped.frames =
        libheif.heif_context_get_number_of_top_level_images(heic->context) > 1;

    for (int i = 0; i < count; i++)
        TRY(read_block(reader, handle, blocks[i]));
    return read_profile(reader, heic);
}

static enum imgpre_status heic_open(struct reader *reader)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct heic_reader *heic = reader->state;

    TRY(heif_read_meta(reader, &heic->meta));
    if (heic->meta.boxes.size == 0 && heic->meta.has_movie)
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED, "a HEIF video, not an image");
    if (heic->meta.boxes.size == 0)
        return fail(reader->error, IMGPRE_ERR_DATA, "the HEIC has no picture; it may be cut short");
    heic->simpler_meta = arena_copy(reader->arena, heic->meta.boxes.data, heic->meta.boxes.size);
    if (!heic->simpler_meta)
        return fail_memory(reader->error);
    heic_simplify(heic->simpler_meta, heic->meta.boxes.size);
    pthread_once(&once, start_library);
    heic->context = libheif.heif_context_alloc();
    if (!heic->context)
        return fail_memory(reader->error);
    TRY(check(reader,
              libheif.heif_context_read_from_reader(heic->context, &callbacks, reader, NULL)));
    TRY(check(reader, libheif.heif_context_get_primary_image_handle(heic->context, &heic->handle)));
    return describe(reader, heic);
}

static enum heif_chroma interleaving(struct shape shape)
{
    if (shape.type == SAMPLE_U8)
        return shape.has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    return shape.has_alpha ? heif_chroma_interleaved_RRGGBBAA_LE
                           : heif_chroma_interleaved_RRGGBB_LE;
}

static enum imgpre_status heic_start(struct reader *reader, struct rect *region)
{
    const enum heif_channel all = heif_channel_interleaved;
    struct heic_reader *heic = reader->state;
    struct heif_picture *picture = &heic->picture;
    struct shape shape = heif_picture_decoded_shape(picture);
    int stride;

    (void)region;
    /* A grid states a size of its own, which --max-pixels has not seen. */
    libheif.heif_context_set_maximum_image_size_limit(
        heic->context, max_int(shape.width, shape.height) + TILE_OVERHANG);
#if LIBHEIF_HAVE_VERSION(1, 13, 0)
    libheif.heif_context_set_max_decoding_threads(heic->context, 0);
#endif
    TRY(check(reader, libheif.heif_decode_image(heic->handle, &heic->image, heif_colorspace_RGB,
                                                interleaving(shape), NULL)));

    const uint8_t *pixels = libheif.heif_image_get_plane_readonly(heic->image, all, &stride);
    int bits = libheif.heif_image_get_bits_per_pixel_range(heic->image, all);

    if (!pixels || libheif.heif_image_get_width(heic->image, all) < shape.width ||
        libheif.heif_image_get_height(heic->image, all) < shape.height ||
        (size_t)stride < shape_row_size(shape) ||
        (shape.type != SAMPLE_U8 && bits != picture->bits))
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the HEIC is damaged: its pixels are not as its header says");
    picture->pixels =
        (struct view){ (uint8_t *)pixels, stride, shape_pixel_size(shape), shape_rect(shape) };
    return IMGPRE_OK;
}

static enum imgpre_status heic_read(struct reader *reader, const struct view *rows)
{
    heif_picture_read(&((const struct heic_reader *)reader->state)->picture, reader, rows);
    return IMGPRE_OK;
}

static void heic_close(struct reader *reader)
{
    struct heic_reader *heic = reader->state;

    if (!heic->context)
        return;
    if (heic->image)
        libheif.heif_image_release(heic->image);
    if (heic->handle)
        libheif.heif_image_handle_release(heic->handle);
    libheif.heif_context_free(heic->context);
}

const struct image_reading heic_reading = {
    .state_size = sizeof(struct heic_reader),
    .open = heic_open,
    .start = heic_start,
    .read = heic_read,
    .close = heic_close,
};

#endif
