/* Reads JPEG: only the region asked for, and straight into the caller's rows. */
#include "codecs/jpeg/decoder.h"
#include "codecs/jpeg/fast/rows.h"
#include "codecs/jpeg/segments.h"
#include "codecs/next_image.h"
#include "codecs/stored_samples.h"

/* Chroma upsampling takes a cropped row's ends for the image's, which spoils these columns. */
enum { CROP_MARGIN = 2 };

/* On fewer bytes, the fast path does not earn back its tables and the joining of its pieces. */
enum { SHORTEST_FAST_SCAN = 4 << 10 };

static enum imgpre_status read_metadata(struct reader *reader)
{
    const struct jpeg_decoder *decoder = reader->state;
    const struct jpeg_decompress_struct *codec = &decoder->codec;
    const struct exif *exif = &decoder->input.exif;
    struct metadata *metadata = &reader->info.metadata;
    bool is_metric = codec->density_unit == JFIF_DOTS_PER_CENTIMETRE;

    metadata->orientation = max_int(exif->orientation, 1);
    metadata->x_dpi = exif->x_dpi;
    metadata->y_dpi = exif->y_dpi;
    if ((is_metric || codec->density_unit == JFIF_DOTS_PER_INCH) && codec->X_density > 0 &&
        codec->Y_density > 0) {
        metadata->x_dpi = codec->X_density * (is_metric ? 2.54 : 1);
        metadata->y_dpi = codec->Y_density * (is_metric ? 2.54 : 1);
    }
    TRY(jpeg_input_join_icc(&decoder->input, reader->arena, &metadata->icc));
    image_info_place_profile(&reader->info, metadata->icc);
    return IMGPRE_OK;
}

static enum imgpre_status open_jpeg(struct reader *reader)
{
    struct jpeg_decoder *decoder = reader->state;
    const struct jpeg_decompress_struct *codec = &decoder->codec;

    if (reader->options.metadata)
        TRY(jpeg_gather_segments(reader));
    TRY(jpeg_decoder_read_header(decoder, reader));

    reader->info.shape = (struct shape){ (int)codec->image_width, (int)codec->image_height,
                                         min_int(codec->num_components, 3), SAMPLE_U8 };
    reader->info.stored_bits = 8;
    reader->info.is_cmyk = codec->out_color_space == JCS_CMYK;
    reader->info.has_more_frames = decoder->input.has_more_pictures;
    reader->info.dropped.frames = decoder->input.has_more_frames;
    reader->info.is_lossy = true;
    return read_metadata(reader);
}

static int reduce_jpeg(struct reader *reader, int factor)
{
    struct jpeg_decoder *decoder = reader->state;
    int used = 1;

    while (used < DCTSIZE && 2 * used <= factor)
        used *= 2;
    decoder->codec.scale_num = 1;
    decoder->codec.scale_denom = (unsigned)used;
    reader->info.shape.width = divide_up((int)decoder->codec.image_width, used);
    reader->info.shape.height = divide_up((int)decoder->codec.image_height, used);
    return used;
}

/* 4:4:4, 4:2:2, 4:4:0 or 4:2:0. */
static bool has_usual_sampling(const struct jpeg_decompress_struct *codec)
{
    for (int i = 0; i < codec->num_components; i++) {
        int most = i == 0 ? 2 : 1;

        if (codec->comp_info[i].h_samp_factor > most || codec->comp_info[i].v_samp_factor > most)
            return false;
    }
    return true;
}

static void crop_columns(struct jpeg_decompress_struct *codec, struct rect *region)
{
    JDIMENSION left = (JDIMENSION)max_int(region->x - CROP_MARGIN, 0);
    JDIMENSION width =
        (JDIMENSION)min_int(rect_right(*region) + CROP_MARGIN, (int)codec->output_width) - left;

    jpeg_crop_scanline(codec, &left, &width);
    region->x = (int)left;
    region->width = (int)width;
}

/* Takes the image from the fast path, if that had it, and brings libjpeg to row `y`. */
static enum imgpre_status use_libjpeg_from(struct jpeg_decoder *decoder, int y)
{
    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    decoder->fast = NULL;
    if (decoder->region.y > 0)
        jpeg_skip_scanlines(&decoder->codec, (JDIMENSION)decoder->region.y);
    while (decoder->codec.output_scanline < (JDIMENSION)y)
        jpeg_read_scanlines(&decoder->codec, &decoder->spare_row, 1);
    return IMGPRE_OK;
}

static bool wants_fast_path(const struct reader *reader, uint64_t scan_offset)
{
    bool is_short = reader->source->size < scan_offset + SHORTEST_FAST_SCAN;

    return !reader->options.libjpeg_only && (!is_short || reader->options.jpeg_stretch_size > 0);
}

static enum imgpre_status start_jpeg(struct reader *reader, struct rect *region)
{
    struct jpeg_decoder *decoder = reader->state;
    struct jpeg_decompress_struct *codec = &decoder->codec;

    TRY(jpeg_decoder_start(decoder));
    decoder->spare_row =
        arena_alloc(reader->arena, codec->output_width, (size_t)codec->output_components);
    if (!decoder->spare_row)
        return fail_memory(reader->error);

    /*
     * With other samplings, libjpeg-turbo 2 can crop to wrong pixels and skip to a wrong row. For
     * missing scans it smooths across blocks, and a crop changes that.
     */
    if (!has_usual_sampling(codec) || !jpeg_has_every_scan(codec)) {
        *region = shape_rect(reader->info.shape);
        return IMGPRE_OK;
    }
    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    crop_columns(codec, region);
    decoder->region = *region;

    uint64_t scan_offset = jpeg_input_position(&decoder->input);

    /* Several scans have all been read by now, and the codec tells only of the last. */
    if (decoder->has_multiple_scans || !wants_fast_path(reader, scan_offset) ||
        !jpeg_is_plain(codec))
        return use_libjpeg_from(decoder, region->y);

    decoder->fast = jpeg_fast_rows_new(reader, codec, scan_offset, *region);
    reader->uses_threads = reader->threads > 1;
    return decoder->fast ? IMGPRE_OK : fail_memory(reader->error);
}

static void read_in_place(struct jpeg_decoder *decoder, const struct view *view)
{
    for (int y = view->rect.y; y < rect_bottom(view->rect);) {
        struct jpeg_rows rows;

        jpeg_rows_point(&rows, view, y);
        for (JDIMENSION done = 0; done < rows.count;)
            done += jpeg_read_scanlines(&decoder->codec, rows.pointers + done, rows.count - done);
        y += (int)rows.count;
    }
}

/* Like Pillow, this takes the inks as inverted whether or not an Adobe marker says so. */
static void read_cmyk(struct jpeg_decoder *decoder, const struct view *view,
                      const struct profile *profile)
{
    for (int y = view->rect.y; y < rect_bottom(view->rect); y++) {
        uint8_t *inks = decoder->spare_row;

        jpeg_read_scanlines(&decoder->codec, &decoder->spare_row, 1);
        for (size_t i = 0; i < 4 * (size_t)view->rect.width; i++)
            inks[i] ^= UINT8_MAX;
        inks_to_rgb(view_row(view, y), inks, color_shape(view->rect.width, 1, 3, SAMPLE_U8),
                    profile);
    }
}

static enum imgpre_status read_jpeg(struct reader *reader, const struct view *rows)
{
    struct jpeg_decoder *decoder = reader->state;

    if (decoder->fast) {
        if (jpeg_fast_rows_read(decoder->fast, rows))
            return IMGPRE_OK;
        TRY(use_libjpeg_from(decoder, rows->rect.y));
    }
    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    if (reader->info.is_cmyk)
        read_cmyk(decoder, rows, reader->ink_profile);
    else
        read_in_place(decoder, rows);
    return IMGPRE_OK;
}

static enum imgpre_status finish_jpeg(struct reader *reader)
{
    struct jpeg_decoder *decoder = reader->state;
    int bottom = rect_bottom(decoder->region);
    bool to_the_end = bottom == reader->info.shape.height;

    if (decoder->fast) {
        if (!to_the_end)
            TRY(jpeg_decoder_must_read_on(reader, &to_the_end));
        if (jpeg_fast_rows_finish(decoder->fast, to_the_end)) {
            note_image_after_jpeg(reader, jpeg_fast_rows_position(decoder->fast));
            return IMGPRE_OK;
        }
        TRY(use_libjpeg_from(decoder, bottom));
    }
    TRY(jpeg_decoder_finish(reader));
    note_image_after_jpeg(reader, jpeg_input_position(&decoder->input));
    return IMGPRE_OK;
}

static void close_jpeg(struct reader *reader)
{
    struct jpeg_decoder *decoder = reader->state;

    jpeg_destroy_decompress(&decoder->codec);
}

const struct image_reading jpeg_reading = {
    .state_size = sizeof(struct jpeg_decoder),
    .open = open_jpeg,
    .reduce = reduce_jpeg,
    .start = start_jpeg,
    .read = read_jpeg,
    .finish = finish_jpeg,
    .close = close_jpeg,
};
