/* Decodes PNG. libpng reads every header, and the rows unless the fast path can. */
#include <ctype.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#include "codecs/png/chunks.h"
#include "codecs/png/fast_rows.h"
#include "codecs/png/format.h"
#include "codecs/png/isal.h"
#include "codecs/png/survey.h"

struct decoder {
    struct reader *reader;
    png_structp png;
    png_infop header;
    jmp_buf landing; /* libpng's callbacks cannot return a failure, and jump here */
    enum imgpre_status status;
    bool is_out_of_memory;
    uint64_t offset; /* of the next byte for libpng */

    struct png_survey survey;
    bool has_surplus;
    struct png_fast_rows *fast_rows; /* NULL if libpng reads the rows */
    struct view whole;               /* an interlaced image, which is only right at its end */
};

static _Noreturn void jump_out(struct decoder *decoder, enum imgpre_status status)
{
    decoder->status = status;
    longjmp(decoder->landing, 1);
}

static bool is_in_chunk(png_const_structrp png, const char *type)
{
    return png_get_io_chunk_type(png) == png_get_uint_32((png_const_bytep)type);
}

static void on_error(png_structp png, png_const_charp message)
{
    struct decoder *decoder = png_get_error_ptr(png);
    struct imgpre_error *error = decoder->reader->error;
    char words[128];

    if (decoder->is_out_of_memory)
        jump_out(decoder, fail_memory(error));
    if (is_in_chunk(png, "CgBI"))
        jump_out(decoder, fail(error, IMGPRE_ERR_UNSUPPORTED,
                               "Apple's variant of PNG for iOS apps (CgBI), which is not read"));

    snprintf(words, sizeof(words), "%s", message);
    if (islower((unsigned char)words[1]) && words[4] != ':')
        words[0] = (char)tolower((unsigned char)words[0]);
    jump_out(decoder, fail_png_damaged(decoder->reader, words));
}

/* libpng only warns of a wrong Adler-32 after the last row, and of losing the transparency. */
static void on_warning(png_structp png, png_const_charp message)
{
    struct decoder *decoder = png_get_error_ptr(png);
    struct reader *reader = decoder->reader;

    if (strstr(message, "Too much image data") || strstr(message, "Extra compressed data"))
        decoder->has_surplus = true;
    else if (is_in_chunk(png, "IDAT") || strcmp(message, "tRNS: CRC error") == 0)
        on_error(png, message);
    else
        snprintf(reader->warning, sizeof(reader->warning), "a chunk of the PNG was ignored (%s)",
                 message);
}

/* libpng reports a failed allocation like damage, in many different words. */
static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    struct decoder *decoder = png_get_mem_ptr(png);
    void *memory = malloc(size);

    if (!memory)
        decoder->is_out_of_memory = true;
    return memory;
}

static void release(png_structp png, png_voidp memory)
{
    (void)png;
    free(memory);
}

static enum imgpre_status copy_bytes(struct decoder *decoder, uint8_t *out, size_t size)
{
    struct reader *reader = decoder->reader;
    struct span bytes;

    TRY(source_peek(reader->source, decoder->offset, size, &bytes, reader->error));
    if (bytes.size < size)
        return fail_png_cut_short(reader);
    memcpy(out, bytes.data, size);
    decoder->offset += size;
    return IMGPRE_OK;
}

static void read_bytes(png_structp png, png_bytep out, size_t size)
{
    struct decoder *decoder = png_get_io_ptr(png);
    enum imgpre_status status = copy_bytes(decoder, out, size);

    if (status != IMGPRE_OK)
        jump_out(decoder, status);
}

static bool has_transparency_chunk(const struct decoder *decoder)
{
    return png_get_valid(decoder->png, decoder->header, PNG_INFO_tRNS) != 0;
}

static void read_palette(const struct decoder *decoder, struct palette *palette)
{
    png_colorp colors = NULL;
    png_bytep alphas = NULL;
    int alpha_count = 0;

    png_get_PLTE(decoder->png, decoder->header, &colors, &palette->count);
    png_get_tRNS(decoder->png, decoder->header, &alphas, &alpha_count, NULL);
    for (int i = 0; i < palette->count; i++) {
        palette->rgba[i][0] = colors[i].red;
        palette->rgba[i][1] = colors[i].green;
        palette->rgba[i][2] = colors[i].blue;
        palette->rgba[i][3] = i < alpha_count ? alphas[i] : UINT8_MAX;
    }
}

static void describe(const struct decoder *decoder, struct image_info *info)
{
    int color_type = png_get_color_type(decoder->png, decoder->header);
    bool has_color = color_type & PNG_COLOR_MASK_COLOR;
    bool has_alpha = (color_type & PNG_COLOR_MASK_ALPHA) || has_transparency_chunk(decoder);

    info->stored_bits = png_get_bit_depth(decoder->png, decoder->header);
    info->is_palette = color_type == PNG_COLOR_TYPE_PALETTE;
    info->shape = (struct shape){
        .width = (int)png_get_image_width(decoder->png, decoder->header),
        .height = (int)png_get_image_height(decoder->png, decoder->header),
        .channels = (has_color ? 3 : 1) + has_alpha,
        .type = info->stored_bits == 16 ? SAMPLE_U16 : SAMPLE_U8,
        .has_alpha = has_alpha,
    };
    if (!decoder->reader->options.mask)
        return;

    if (info->is_palette)
        read_palette(decoder, &info->metadata.palette);
    else if (has_alpha)
        info->unkept = "its alpha";
    info->shape = shape_with_channels(
        info->shape,
        has_color && !info->is_palette ? png_get_channels(decoder->png, decoder->header) : 1);
}

static enum imgpre_status read_header(struct decoder *decoder)
{
    if (setjmp(decoder->landing))
        return decoder->status;

    decoder->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, decoder, on_error, on_warning,
                                            decoder, allocate, release);
    decoder->header = png_create_info_struct(decoder->png);
    if (!decoder->header)
        return fail_memory(decoder->reader->error);

    /* The survey reads the metadata. libpng skips them, and so needs no limit on their size. */
    png_set_keep_unknown_chunks(decoder->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_chunk_malloc_max(decoder->png, 0);
    png_set_user_limits(decoder->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(decoder->png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    png_set_read_fn(decoder->png, decoder, read_bytes);
    png_read_info(decoder->png, decoder->header);
    return IMGPRE_OK;
}

static enum imgpre_status open_png(struct reader *reader)
{
    struct decoder *decoder = reader->state;

    decoder->reader = reader;
    TRY(read_header(decoder));
    describe(decoder, &reader->info);
    return png_survey_take(&decoder->survey, reader);
}

static void read_rows(png_structp png, const struct view *rows)
{
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        png_read_row(png, view_row(rows, y), NULL);
}

static enum imgpre_status read_passes(struct decoder *decoder, int passes)
{
    struct reader *reader = decoder->reader;

    TRY(view_alloc(&decoder->whole, reader->arena, shape_rect(reader->info.shape),
                   shape_pixel_size(reader->info.shape), reader->error));
    for (int pass = 0; pass < passes; pass++)
        read_rows(decoder->png, &decoder->whole);
    return IMGPRE_OK;
}

static enum imgpre_status start_libpng(struct decoder *decoder)
{
    if (setjmp(decoder->landing))
        return decoder->status;

    if (decoder->reader->options.mask) {
        png_set_packing(decoder->png);
        if (!decoder->reader->info.shape.has_alpha)
            png_set_strip_alpha(decoder->png);
    } else {
        png_set_expand(decoder->png);
    }
    png_set_swap(decoder->png);

    int passes = png_set_interlace_handling(decoder->png);

    png_read_update_info(decoder->png, decoder->header);
    if (png_get_rowbytes(decoder->png, decoder->header) !=
        shape_row_size(decoder->reader->info.shape))
        return fail_png_damaged(decoder->reader, "its header contradicts itself");
    return passes > 1 ? read_passes(decoder, passes) : IMGPRE_OK;
}

/* Spares the memory for a huge image that a few bytes only claim to be. */
static bool is_too_short_for_its_size(const struct reader *reader)
{
    enum { BEST_DEFLATE_RATIO = 1032 };
    uint64_t pixels = (uint64_t)reader->info.shape.width * (uint64_t)reader->info.shape.height;

    return pixels / 8 * (uint64_t)reader->info.stored_bits / BEST_DEFLATE_RATIO >
           reader->source->size;
}

static enum imgpre_status start_png(struct reader *reader, struct rect *region)
{
    struct decoder *decoder = reader->state;

    if (is_too_short_for_its_size(reader))
        return fail_png_cut_short(reader);

    /* The checksum is at the end, so no row can be spared. */
    *region = shape_rect(reader->info.shape);
#ifdef HAVE_ISAL
    if (reader->info.stored_bits == 8 &&
        png_get_channels(decoder->png, decoder->header) == reader->info.shape.channels &&
        png_get_interlace_type(decoder->png, decoder->header) == PNG_INTERLACE_NONE &&
        library_is_present(&libisal.library))
        return png_fast_rows_start(&decoder->fast_rows, reader, decoder->survey.pixels_offset);
#endif
    return start_libpng(decoder);
}

static enum imgpre_status read_png(struct reader *reader, const struct view *rows)
{
    struct decoder *decoder = reader->state;

#ifdef HAVE_ISAL
    if (decoder->fast_rows)
        return png_fast_rows_read(decoder->fast_rows, rows);
#endif
    if (setjmp(decoder->landing))
        return decoder->status;

    if (decoder->whole.data)
        view_copy(rows, &decoder->whole);
    else
        read_rows(decoder->png, rows);
    return IMGPRE_OK;
}

/* libpng has read on to the checksums with its last row. */
static enum imgpre_status finish_png(struct reader *reader)
{
    struct decoder *decoder = reader->state;

#ifdef HAVE_ISAL
    if (decoder->fast_rows)
        TRY(png_fast_rows_finish(decoder->fast_rows, &decoder->has_surplus));
#endif
    if (decoder->has_surplus)
        snprintf(reader->warning, sizeof(reader->warning), "stray data follow the PNG's last row");
    if (!decoder->survey.has_end)
        snprintf(reader->warning, sizeof(reader->warning), "the PNG's end marker is missing");
    return IMGPRE_OK;
}

static void close_png(struct reader *reader)
{
    struct decoder *decoder = reader->state;

    png_destroy_read_struct(&decoder->png, &decoder->header, NULL);
    png_survey_free(&decoder->survey);
}

const struct image_reading png_reading = {
    .state_size = sizeof(struct decoder),
    .open = open_png,
    .start = start_png,
    .read = read_png,
    .finish = finish_png,
    .close = close_png,
};
