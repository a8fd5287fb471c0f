/* Encodes JPEG with libjpeg's defaults, which are also Pillow's. */
#include <math.h>

#include "codecs/exif.h"
#include "codecs/jpeg/format.h"
#include "codecs/jpeg/segments.h"

enum {
    OUTPUT_SIZE = 64 << 10,
    /* 255 segments, less each one's length and header. */
    LARGEST_ICC = UINT8_MAX * (UINT16_MAX - 16),
};

struct encoder {
    struct jpeg_compress_struct codec;
    struct jpeg_trap trap;
    struct jpeg_destination_mgr destination;
    struct sink *sink;
    uint8_t *output;
};

static void on_error(j_common_ptr codec)
{
    struct encoder *encoder = (struct encoder *)codec;

    jpeg_trap_spring(&encoder->trap,
                     jpeg_trap_explain(codec, IMGPRE_ERR_SHAPE, "it cannot be written as JPEG"));
}

static void rewind_output(j_compress_ptr codec)
{
    codec->dest->next_output_byte = ((struct encoder *)codec)->output;
    codec->dest->free_in_buffer = OUTPUT_SIZE;
}

static void send_output(struct encoder *encoder, size_t size)
{
    enum imgpre_status status =
        sink_write(encoder->sink, encoder->output, size, encoder->trap.error);

    if (status != IMGPRE_OK)
        jpeg_trap_spring(&encoder->trap, status);
}

static boolean send_full_output(j_compress_ptr codec)
{
    send_output((struct encoder *)codec, OUTPUT_SIZE);
    rewind_output(codec);
    return TRUE;
}

static void send_last_output(j_compress_ptr codec)
{
    send_output((struct encoder *)codec, OUTPUT_SIZE - codec->dest->free_in_buffer);
}

static struct shape jpeg_stored_shape(struct shape shape, const char *extension)
{
    (void)extension;
    return (struct shape){ shape.width, shape.height, shape_colors(shape), SAMPLE_U8 };
}

static void set_subsampling(j_compress_ptr codec, enum subsampling subsampling)
{
    if (codec->num_components == 1)
        return;
    codec->comp_info[0].h_samp_factor = subsampling == SUBSAMPLE_444 ? 1 : 2;
    codec->comp_info[0].v_samp_factor = subsampling == SUBSAMPLE_420 ? 2 : 1;
}

static void set_density(j_compress_ptr codec, const struct metadata *metadata)
{
    double x = round(metadata->x_dpi);
    double y = round(metadata->y_dpi);

    if (x >= 1 && x <= UINT16_MAX && y >= 1 && y <= UINT16_MAX) {
        codec->density_unit = JFIF_DOTS_PER_INCH;
        codec->X_density = (UINT16)x;
        codec->Y_density = (UINT16)y;
    }
}

/* libjpeg fails if that is too long for a segment. */
static void write_app1(j_compress_ptr codec, const char *prefix, size_t prefix_size,
                       struct span data)
{
    if (data.size == 0)
        return;
    jpeg_write_m_header(codec, JPEG_EXIF_MARKER,
                        (unsigned)min_size(prefix_size + data.size, UINT16_MAX));
    for (size_t i = 0; i < prefix_size; i++)
        jpeg_write_m_byte(codec, prefix[i]);
    for (size_t i = 0; i < data.size; i++)
        jpeg_write_m_byte(codec, data.data[i]);
}

static void write_metadata(j_compress_ptr codec, const struct metadata *metadata)
{
    struct exif_block block;

    write_app1(codec, EXIF_PREFIX, sizeof EXIF_PREFIX, exif_to_write(metadata, false, &block));
    write_app1(codec, XMP_PREFIX, sizeof XMP_PREFIX, metadata->xmp);
    if (metadata->icc.size > 0 && metadata->icc.size <= LARGEST_ICC)
        jpeg_write_icc_profile(codec, metadata->icc.data, (unsigned)metadata->icc.size);
    for (const struct extra *extra = metadata->extras; extra; extra = extra->next) {
        if (extra->id != JPEG_EOI)
            jpeg_write_marker(codec, (int)extra->id, extra->data.data, (unsigned)extra->data.size);
    }
}

static enum imgpre_status write_header(struct writer *writer)
{
    struct encoder *encoder = writer->state;
    struct jpeg_compress_struct *codec = &encoder->codec;
    const struct metadata *metadata = writer->metadata;

    if (setjmp(encoder->trap.landing))
        return encoder->trap.status;

    jpeg_create_compress(codec);
    codec->dest = &encoder->destination;
    codec->image_width = (JDIMENSION)writer->shape.width;
    codec->image_height = (JDIMENSION)writer->shape.height;
    codec->input_components = writer->shape.channels;
    codec->in_color_space = writer->shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, writer->options.quality, TRUE);
    set_subsampling(codec, writer->options.subsampling);
    if (writer->options.is_progressive)
        jpeg_simple_progression(codec);
    set_density(codec, metadata);

    jpeg_start_compress(codec, TRUE);
    write_metadata(codec, metadata);
    return IMGPRE_OK;
}

static enum imgpre_status start_jpeg(struct writer *writer)
{
    if (max_int(writer->shape.width, writer->shape.height) > JPEG_MAX_DIMENSION)
        return fail(writer->error, IMGPRE_ERR_LIMIT,
                    "%dx%d is past JPEG's limit of %ld pixels a side; write PNG with -f png",
                    writer->shape.width, writer->shape.height, JPEG_MAX_DIMENSION);

    struct encoder *encoder = arena_zalloc(writer->arena, 1, sizeof(*encoder));
    uint8_t *output = arena_alloc(writer->arena, OUTPUT_SIZE, 1);

    if (!encoder || !output)
        return fail_memory(writer->error);
    writer->state = encoder;
    encoder->codec.err = jpeg_trap_init(&encoder->trap, on_error, writer->error);
    encoder->destination.init_destination = rewind_output;
    encoder->destination.empty_output_buffer = send_full_output;
    encoder->destination.term_destination = send_last_output;
    encoder->sink = writer->sink;
    encoder->output = output;
    return write_header(writer);
}

static void write_rows(j_compress_ptr codec, const struct view *view)
{
    for (int y = view->rect.y; y < rect_bottom(view->rect);) {
        struct jpeg_rows rows;

        jpeg_rows_point(&rows, view, y);
        y += (int)jpeg_write_scanlines(codec, rows.pointers, rows.count);
    }
}

static enum imgpre_status write_jpeg(struct writer *writer, const struct view *rows)
{
    struct encoder *encoder = writer->state;

    if (setjmp(encoder->trap.landing))
        return encoder->trap.status;

    write_rows(&encoder->codec, rows);
    return IMGPRE_OK;
}

static enum imgpre_status finish_jpeg(struct writer *writer)
{
    struct encoder *encoder = writer->state;

    if (setjmp(encoder->trap.landing))
        return encoder->trap.status;

    jpeg_finish_compress(&encoder->codec);
    return writer_put_trailer(writer, JPEG_EOI);
}

static void close_jpeg(struct writer *writer)
{
    struct encoder *encoder = writer->state;

    if (encoder)
        jpeg_destroy_compress(&encoder->codec);
}

const struct image_writing jpeg_writing = {
    .stored_shape = jpeg_stored_shape,
    .start = start_jpeg,
    .write = write_jpeg,
    .finish = finish_jpeg,
    .close = close_jpeg,
};
