#include "codecs/jpeg/decoder.h"

enum {
    /* Each scan is a pass over the whole image, however few its bytes. Ten are usual. */
    MOST_SCANS = 500,
    /* With more stray bytes than this, a file that lacks its end marker was never filled in. */
    MOST_BYTES_FOR_END_MARKER = 8,
    /* Webcams put this many before restart markers. More mean that the decoder lost its step. */
    MOST_BYTES_BEFORE_RESTART = 2,
    LOSSLESS_FRAME = 0xc3,
    LOSSLESS_ARITHMETIC_FRAME = 0xcb,
    END_MARKER = 0xff00 | JPEG_EOI,
};

static enum imgpre_status fail_cut_short(struct jpeg_decoder *decoder)
{
    return fail(decoder->trap.error, IMGPRE_ERR_DATA, "the JPEG file is cut short");
}

static enum imgpre_status fail_precision(struct jpeg_decoder *decoder)
{
    return fail(decoder->trap.error, IMGPRE_ERR_UNSUPPORTED,
                "a %d-bit JPEG, and only 8-bit ones are read; convert it to PNG or TIFF first",
                decoder->codec.data_precision);
}

static enum imgpre_status explain(struct jpeg_decoder *decoder)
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
    case JTRC_SOF:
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
    struct jpeg_decoder *decoder = (struct jpeg_decoder *)codec;

    jpeg_trap_spring(&decoder->trap, explain(decoder));
}

/*
 * libjpeg adds up the bytes that restart intervals leave over, and reports the sum only when it has
 * to search for a marker. So it is made to search, in a stand-in for the marker just read.
 */
static void collect_leftover(struct jpeg_decoder *decoder)
{
    enum { NO_VALID_MARKER = 1 };
    struct jpeg_decompress_struct *codec = &decoder->codec;
    const uint8_t marker[] = { 0xff, JPEG_RST0 };
    struct jpeg_source_mgr stand_in = { marker, sizeof(marker) };

    decoder->is_collecting = true;
    codec->src = &stand_in;
    codec->unread_marker = NO_VALID_MARKER;
    jpeg_resync_to_restart(codec, 0);
    codec->src = &decoder->input.manager;
    decoder->is_collecting = false;
}

/* Whether the marker just read follows zeros, of which none is the escape after a 0xff. */
static bool marker_follows_padding(struct jpeg_decoder *decoder, int count)
{
    uint64_t marker = jpeg_input_position(&decoder->input) - 2;
    unsigned pair = jpeg_input_pair_before(&decoder->input, marker);

    return count > 1 ? pair == 0 : (pair & 0xff) == 0 && pair != 0xff00;
}

static void on_restart(struct jpeg_decoder *decoder)
{
    collect_leftover(decoder);

    int count = decoder->leftover_bytes;

    decoder->leftover_bytes = 0;
    if (count == 0 || marker_follows_padding(decoder, count))
        return;
    if (count > MOST_BYTES_BEFORE_RESTART)
        jpeg_trap_spring(
            &decoder->trap,
            fail(decoder->trap.error, IMGPRE_ERR_DATA,
                 "the JPEG file is damaged (%d extraneous bytes before a restart marker)", count));
    decoder->warning = "stray bytes stand before the JPEG's restart markers";
}

static void on_stray_bytes(struct jpeg_decoder *decoder, int count, int marker)
{
    if (decoder->codec.input_scan_number == 0)
        return;
    if (marker >= JPEG_RST0 && marker < JPEG_RST0 + 8)
        decoder->leftover_bytes += count;
    else
        decoder->stray_bytes = count;
}

static void on_message(j_common_ptr codec, int level)
{
    struct jpeg_decoder *decoder = (struct jpeg_decoder *)codec;
    const int *numbers = codec->err->msg_parm.i;

    switch (codec->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        break;
    case JWRN_EXTRANEOUS_DATA:
        on_stray_bytes(decoder, numbers[0], numbers[1]);
        break;
    case JTRC_RST:
        on_restart(decoder);
        break;
    case JTRC_SOF:
        /* libjpeg-turbo 3 accepts these, but can neither crop nor scale them. */
        if (numbers[0] == LOSSLESS_FRAME || numbers[0] == LOSSLESS_ARITHMETIC_FRAME)
            on_error(codec);
        break;
    default:
        if (level < 0 && !decoder->is_collecting)
            on_error(codec);
    }
}

static void limit_scans(j_common_ptr codec)
{
    struct jpeg_decoder *decoder = (struct jpeg_decoder *)codec;

    if (decoder->codec.input_scan_number > MOST_SCANS)
        jpeg_trap_spring(&decoder->trap,
                         fail(decoder->trap.error, IMGPRE_ERR_LIMIT,
                              "the JPEG is past the limit of %d scans", MOST_SCANS));
}

enum imgpre_status jpeg_decoder_read_header(struct jpeg_decoder *decoder, struct reader *reader)
{
    struct jpeg_decompress_struct *codec = &decoder->codec;

    codec->err = jpeg_trap_init(&decoder->trap, on_error, reader->error);
    codec->err->emit_message = on_message;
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
    decoder->has_multiple_scans = jpeg_has_multiple_scans(codec);
    return IMGPRE_OK;
}

static bool has_every_component(const struct jpeg_decompress_struct *codec)
{
    for (int component = 0; component < codec->num_components; component++) {
        /* A component gets its table in its first scan. */
        if (!codec->comp_info[component].quant_table)
            return false;
    }
    return true;
}

bool jpeg_has_every_scan(const struct jpeg_decompress_struct *codec)
{
    for (int component = 0; component < codec->num_components; component++) {
        for (int i = 0; codec->progressive_mode && i < DCTSIZE2; i++) {
            if (codec->coef_bits[component][i] != 0)
                return false;
        }
    }
    return has_every_component(codec);
}

/*
 * A file cut between two scans draws no warning from libjpeg, and looks merely blurred. An encoder
 * may leave out bands and bits too, but then writes its end marker.
 */
static enum imgpre_status judge_missing_scans(struct jpeg_decoder *decoder)
{
    if (decoder->input.ran_out || decoder->stray_bytes > 0 || !has_every_component(&decoder->codec))
        return fail(decoder->trap.error, IMGPRE_ERR_DATA,
                    "the JPEG file is cut short: its last scans are missing");
    decoder->warning = "the JPEG's scans leave out some detail, by design or by a cut";
    return IMGPRE_OK;
}

static enum imgpre_status start_decompressing(struct jpeg_decoder *decoder)
{
    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    decoder->progress.progress_monitor = limit_scans;
    decoder->codec.progress = &decoder->progress;
    jpeg_start_decompress(&decoder->codec);
    decoder->codec.progress = NULL;
    return IMGPRE_OK;
}

enum imgpre_status jpeg_decoder_start(struct jpeg_decoder *decoder)
{
    enum imgpre_status status = start_decompressing(decoder);
    int code = decoder->trap.manager.msg_code;

    if (status == IMGPRE_OK && !jpeg_has_every_scan(&decoder->codec))
        return judge_missing_scans(decoder);

    /* After the last scan, what looks like a bad marker is only stray bytes. */
    if (status == IMGPRE_ERR_DATA && (code == JERR_UNKNOWN_MARKER || code == JERR_SOI_DUPLICATE) &&
        jpeg_has_every_scan(&decoder->codec)) {
        decoder->stray_bytes++;
        decoder->codec.unread_marker = JPEG_EOI;
        return start_decompressing(decoder);
    }
    return status;
}

static bool ends_with_end_marker(struct jpeg_decoder *decoder)
{
    return jpeg_input_pair_before(&decoder->input, decoder->input.source->size) == END_MARKER;
}

enum imgpre_status jpeg_decoder_must_read_on(struct reader *reader, bool *must)
{
    struct jpeg_decoder *decoder = reader->state;

    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    *must = reader->options.everything || !ends_with_end_marker(decoder);
    return IMGPRE_OK;
}

static enum imgpre_status check_unread_rows(struct jpeg_decoder *decoder)
{
    struct jpeg_decompress_struct *codec = &decoder->codec;

    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    /* Asked to skip to the very end, libjpeg would not look at the data. */
    if (codec->output_scanline + 1 < codec->output_height)
        jpeg_skip_scanlines(codec, codec->output_height - codec->output_scanline - 1);
    jpeg_read_scanlines(codec, &decoder->spare_row, 1);
    return IMGPRE_OK;
}

static enum imgpre_status read_to_end_marker(struct jpeg_decoder *decoder)
{
    if (setjmp(decoder->trap.landing))
        return decoder->trap.status;

    while (!jpeg_input_complete(&decoder->codec))
        jpeg_consume_input(&decoder->codec);

    /* Stray bytes can pass for a segment that reaches beyond the end marker. */
    return decoder->input.ran_out && ends_with_end_marker(decoder) ? IMGPRE_ERR_DATA : IMGPRE_OK;
}

static enum imgpre_status check_ending(struct reader *reader)
{
    struct jpeg_decoder *decoder = reader->state;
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

static bool has_unread_data(const struct jpeg_decoder *decoder)
{
    return !decoder->has_multiple_scans &&
           decoder->codec.output_scanline < decoder->codec.output_height;
}

enum imgpre_status jpeg_decoder_finish(struct reader *reader)
{
    struct jpeg_decoder *decoder = reader->state;
    bool must_read_on = false;

    if (has_unread_data(decoder))
        TRY(jpeg_decoder_must_read_on(reader, &must_read_on));
    if (must_read_on)
        TRY(check_unread_rows(decoder));
    if (decoder->warning)
        snprintf(reader->warning, sizeof(reader->warning), "%s", decoder->warning);
    return has_unread_data(decoder) ? IMGPRE_OK : check_ending(reader);
}
