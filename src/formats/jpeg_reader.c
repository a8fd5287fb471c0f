/* Decodes JPEG, and tells damage, which libjpeg often only warns of, from blemishes. */
#include "formats/cmyk.h"
#include "formats/icc.h"
#include "formats/jpeg_input.h"
#include "formats/raster.h"

enum {
    /* Each scan is a pass over the whole image, however few its bytes. Ten are usual. */
    MOST_SCANS = 500,
    /* Chroma upsampling takes a cropped row's ends for the image's, which spoils these columns. */
    CROP_MARGIN = 2,
    /* With more stray bytes than this, a file that lacks its end marker was never filled in. */
    MOST_BYTES_FOR_END_MARKER = 8,
    END_MARKER = 0xff00 | JPEG_EOI,
};

struct decoder {
    struct jpeg_decompress_struct codec;
    struct jpeg_trap trap;
    struct jpeg_input input;
    struct jpeg_progress_mgr progress;
    bool has_multiple_scans;
    int stray_bytes;    /* after a complete scan */
    JSAMPROW spare_row; /* for CMYK, and for a row that nobody wants */
};

static enum imgpre_status fail_cut_short(struct decoder *decoder)
{
    return fail(decoder->trap.error, IMGPRE_ERR_DATA, "the JPEG file is cut short");
}

static enum imgpre_status fail_precision(struct decoder *decoder)
{
    return fail(decoder->trap.error, IMGPRE_ERR_UNSUPPORTED,
                "a %d-bit JPEG, and only 8-bit ones are read; convert it to PNG or TIFF first",
                decoder->codec.data_precision);
}

static enum imgpre_status explain(struct decoder *decoder)
{
    struct imgpre_error *error = decoder->trap.error;
    j_common_ptr codec = (j_common_ptr)&decoder->codec;
    int code = codec->err->msg_code;

    if (decoder->input.ran_out && code != JERR_OUT_OF_MEMORY)
        return fail_cut_short(decoder);

    switch (code) {
    case JWRN_HIT_MARKER:
        return fail(error, IMGPRE_ERR_DATA,
                    "the JPEG file is damaged or cut short: its data end before the picture does");
    case JERR_BAD_PRECISION:
        return fail_precision(decoder);
    case JERR_SOF_UNSUPPORTED:
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "a lossless or hierarchical JPEG, which is not read; convert it to PNG first");
    case JERR_IMAGE_TOO_BIG:
        return fail(error, IMGPRE_ERR_LIMIT, "%ux%u is past JPEG's limit of %ld pixels a side",
                    decoder->codec.image_width, decoder->codec.image_height, JPEG_MAX_DIMENSION);
    default:
        return jpeg_trap_explain(codec, IMGPRE_ERR_DATA, "the JPEG file is damaged");
    }
}

static void on_error(j_common_ptr codec)
{
    struct decoder *decoder = (struct decoder *)codec;

    jpeg_trap_spring(&decoder->trap, explain(decoder));
}

/* Whether the marker just read follows a zero that is not the escape after a 0xff. */
static bool marker_follows_padding(struct decoder *decoder)
{
    uint64_t marker = jpeg_input_position(&decoder->input) - 2;
    unsigned pair = jpeg_input_pair_before(&decoder->input, marker);

    return (pair & 0xff) == 0 && pair != 0xff00;
}

/* Bytes left over inside a scan mean that the decoder lost its step, unless they are padding. */
static void on_stray_bytes(struct decoder *decoder, int count, int marker)
{
    bool is_inside_scan = marker >= JPEG_RST0 && marker < JPEG_RST0 + 8;

    if (decoder->codec.input_scan_number == 0)
        return;
    if (!is_inside_scan)
        decoder->stray_bytes = count;
    else if (!marker_follows_padding(decoder))
        on_error((j_common_ptr)&decoder->codec);
}

static void on_message(j_common_ptr codec, int level)
{
    const struct jpeg_error_mgr *message = codec->err;

    if (level >= 0)
        return;

    switch (message->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        break;
    case JWRN_EXTRANEOUS_DATA:
        on_stray_bytes((struct decoder *)codec, message->msg_parm.i[0], message->msg_parm.i[1]);
        break;
    default:
        on_error(codec);
    }
}

static void limit_scans(j_common_ptr codec)
{
    struct decoder *decoder = (struct decoder *)codec;

    if (decoder->codec.input_scan_number > MOST_SCANS)
        jpeg_trap_spring(&decoder->trap,
                         fail(decoder->trap.error, IMGPRE_ERR_LIMIT,
                              "the JPEG is past the limit of %d scans", MOST_SCANS));
}

static enum imgpre_status read_metadata(struct reader *reader)
{
    const struct decoder *decoder = reader->state;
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
    if (!reader->info.is_cmyk) {
        TRY(jpeg_input_join_icc(&decoder->input, reader->arena, &metadata->icc));
        metadata->icc = icc_if_it_fits(metadata->icc, reader->info.shape);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_header(struct reader *reader)
{
    struct decoder *decoder = reader->state;
    struct jpeg_decompress_struct *codec = &decoder->codec;

    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    jpeg_create_decompress(codec);
    jpeg_input_attach(&decoder->input, codec, reader->source);
    jpeg_read_header(codec, TRUE);
    if (decoder->input.ran_out)
        return fail_cut_short(decoder);
    if (codec->data_precision != 8)
        return fail_precision(decoder);
    if (codec->out_color_space == JCS_UNKNOWN)
        return fail(reader->error, IMGPRE_ERR_UNSUPPORTED,
                    "a JPEG with %d components, which is not gray, RGB or CMYK",
                    codec->num_components);
    if (reader->options.mask && codec->num_components != 1)
        return refuse_colour_mask(reader);

    decoder->has_multiple_scans = jpeg_has_multiple_scans(codec);
    reader->info.shape = (struct shape){ (int)codec->image_width, (int)codec->image_height,
                                         min_int(codec->num_components, 3), SAMPLE_U8 };
    reader->info.stored_bits = 8;
    reader->info.is_cmyk = codec->out_color_space == JCS_CMYK;
    reader->info.has_more_frames = decoder->input.has_more_pictures;
    return read_metadata(reader);
}

static enum imgpre_status open_jpeg(struct reader *reader)
{
    struct decoder *decoder = arena_zalloc(reader->arena, 1, sizeof(*decoder));

    if (!decoder)
        return fail_memory(reader->error);
    reader->state = decoder;
    decoder->codec.err = jpeg_trap_init(&decoder->trap, on_error, reader->error);
    decoder->trap.manager.emit_message = on_message;
    return read_header(reader);
}

static int reduce_jpeg(struct reader *reader, int factor)
{
    struct decoder *decoder = reader->state;
    int used = 1;

    while (used < DCTSIZE && 2 * used <= factor)
        used *= 2;
    decoder->codec.scale_num = 1;
    decoder->codec.scale_denom = (unsigned)used;
    reader->info.shape.width = divide_up((int)decoder->codec.image_width, used);
    reader->info.shape.height = divide_up((int)decoder->codec.image_height, used);
    return used;
}

/* A file cut between two scans draws no warning from libjpeg, and looks merely blurred. */
static bool has_every_scan(const struct jpeg_decompress_struct *codec)
{
    for (int component = 0; component < codec->num_components; component++) {
        /* A component gets its table in its first scan. */
        if (!codec->comp_info[component].quant_table)
            return false;
        for (int i = 0; codec->progressive_mode && i < DCTSIZE2; i++) {
            if (codec->coef_bits[component][i] != 0)
                return false;
        }
    }
    return true;
}

static void narrow_to(struct jpeg_decompress_struct *codec, struct rect *region)
{
    JDIMENSION left = (JDIMENSION)max_int(region->x - CROP_MARGIN, 0);
    JDIMENSION width =
        (JDIMENSION)min_int(rect_right(*region) + CROP_MARGIN, (int)codec->output_width) - left;

    jpeg_crop_scanline(codec, &left, &width);
    region->x = (int)left;
    region->width = (int)width;
    if (region->y > 0)
        jpeg_skip_scanlines(codec, (JDIMENSION)region->y);
}

static enum imgpre_status start_jpeg(struct reader *reader, struct rect *region)
{
    struct decoder *decoder = reader->state;
    struct jpeg_decompress_struct *codec = &decoder->codec;

    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    /* Starting reads all of a file that has several scans. */
    decoder->progress.progress_monitor = limit_scans;
    codec->progress = &decoder->progress;
    jpeg_start_decompress(codec);
    codec->progress = NULL;
    if (!has_every_scan(codec))
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the JPEG file is cut short: its last scans are missing");

    narrow_to(codec, region);
    decoder->spare_row =
        arena_alloc(reader->arena, codec->output_width, (size_t)codec->output_components);
    return decoder->spare_row ? IMGPRE_OK : fail_memory(reader->error);
}

static void read_in_place(struct decoder *decoder, const struct view *view)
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
static void read_cmyk(struct decoder *decoder, const struct view *view)
{
    for (int y = view->rect.y; y < rect_bottom(view->rect); y++) {
        const uint8_t *cmyk = decoder->spare_row;
        uint8_t *rgb = view_row(view, y);

        jpeg_read_scanlines(&decoder->codec, &decoder->spare_row, 1);
        for (int x = 0; x < view->rect.width; x++, cmyk += 4, rgb += 3) {
            for (int channel = 0; channel < 3; channel++)
                rgb[channel] = (uint8_t)rgb_from_inverted_ink(cmyk[channel], cmyk[3], UINT8_MAX);
        }
    }
}

static enum imgpre_status read_jpeg(struct reader *reader, const struct view *rows)
{
    struct decoder *decoder = reader->state;

    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    (reader->info.is_cmyk ? read_cmyk : read_in_place)(decoder, rows);
    return IMGPRE_OK;
}

/* Decodes the rows below the region, unless an end marker vouches that the file is all there. */
static enum imgpre_status check_unread_rows(struct reader *reader)
{
    struct decoder *decoder = reader->state;
    struct jpeg_decompress_struct *codec = &decoder->codec;

    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    if (!reader->options.everything &&
        jpeg_input_pair_before(&decoder->input, reader->source->size) == END_MARKER)
        return IMGPRE_OK;

    /* Asked to skip to the very end, libjpeg would not look at the data. */
    jpeg_skip_scanlines(codec, codec->output_height - codec->output_scanline - 1);
    jpeg_read_scanlines(codec, &decoder->spare_row, 1);
    return IMGPRE_OK;
}

static enum imgpre_status read_to_end_marker(struct decoder *decoder)
{
    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    while (!jpeg_input_complete(&decoder->codec))
        jpeg_consume_input(&decoder->codec);
    return IMGPRE_OK;
}

static enum imgpre_status check_ending(struct reader *reader)
{
    struct decoder *decoder = reader->state;
    enum imgpre_status status = read_to_end_marker(decoder);

    /* Every pixel is there, so what looks like a bad marker is only more stray bytes. */
    if (status == IMGPRE_ERR_IO || status == IMGPRE_ERR_MEMORY)
        return status;
    if (decoder->input.ran_out && status == IMGPRE_OK) {
        /* An arithmetic decoder makes up missing bytes without a word. */
        if (decoder->codec.arith_code || decoder->stray_bytes > MOST_BYTES_FOR_END_MARKER)
            return fail_cut_short(decoder);
        snprintf(reader->warning, sizeof(reader->warning), "the JPEG's end marker is missing");
    } else if (status != IMGPRE_OK || decoder->stray_bytes > 0) {
        snprintf(reader->warning, sizeof(reader->warning), "stray bytes follow the JPEG's data");
    }
    return IMGPRE_OK;
}

static bool has_unread_data(const struct decoder *decoder)
{
    return !decoder->has_multiple_scans &&
           decoder->codec.output_scanline < decoder->codec.output_height;
}

static enum imgpre_status finish_jpeg(struct reader *reader)
{
    const struct decoder *decoder = reader->state;

    if (has_unread_data(decoder))
        TRY(check_unread_rows(reader));
    return has_unread_data(decoder) ? IMGPRE_OK : check_ending(reader);
}

static void close_jpeg(struct reader *reader)
{
    struct decoder *decoder = reader->state;

    if (decoder)
        jpeg_destroy_decompress(&decoder->codec);
}

const struct image_reading jpeg_reading = {
    .open = open_jpeg,
    .reduce = reduce_jpeg,
    .start = start_jpeg,
    .read = read_jpeg,
    .finish = finish_jpeg,
    .close = close_jpeg,
};
