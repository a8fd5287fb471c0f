/*
 * Every image reader: as an image and as a mask, whole and in part. A part must equal the whole.
 * A frame must not depend on the order of reading. The metadata are then rewritten, as --in-place
 * would.
 */
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "codecs/image_format.h"
#include "codecs/metadata_follow.h"
#include "codecs/open.h"
#include "fuzz.h"
#include "kernels/dsp.h"

enum { MAX_PIXELS = 1 << 18, STRIP_ROWS = 3, MAX_FRAMES = 8 };

/* Without this, nearly every mutation of a PNG would end at a checksum. */
static void mend_png_checksums(uint8_t *file, size_t size)
{
    enum { SIGNATURE_SIZE = 8, FRAME_SIZE = 12 };

    if (size < SIGNATURE_SIZE || memcmp(file, "\x89PNG", 4) != 0)
        return;
    for (size_t at = SIGNATURE_SIZE; size - at >= FRAME_SIZE;) {
        uint32_t length = load_be32(file + at);

        if (length > size - at - FRAME_SIZE)
            return;
        store_be32(file + at + 8 + length, (uint32_t)crc32(0, file + at + 4, length + 4));
        at += FRAME_SIZE + length;
    }
}

static void compare_rows(const struct view *rows, const struct image *whole)
{
    for (int y = rows->rect.y; y < rect_bottom(rows->rect); y++)
        require(memcmp(view_row(rows, y), view_at(&whole->view, rows->rect.x, y),
                       rows->pixel_size * rows->rect.width) == 0);
}

/* `whole` may be NULL. */
static enum imgpre_status read_part(struct reader *reader, const struct image *whole)
{
    const struct image_reading *reading = reader->format->reading;
    struct shape shape = reader->info.shape;
    struct rect region = { shape.width / 2, shape.height / 2, divide_up(shape.width, 3),
                           divide_up(shape.height, 3) };
    struct view rows;

    if (reader->decoded.data)
        return IMGPRE_OK;
    TRY(reading->start(reader, &region));
    TRY(view_alloc(&rows, reader->arena, rect_rows(region, 0, STRIP_ROWS), shape_pixel_size(shape),
                   reader->error));
    for (int y = region.y; y < rect_bottom(region); y += STRIP_ROWS) {
        rows.rect = rect_rows(region, y, min_int(y + STRIP_ROWS, rect_bottom(region)));
        TRY(reading->read(reader, &rows));
        if (whole)
            compare_rows(&rows, whole);
    }
    return reading->finish ? reading->finish(reader) : IMGPRE_OK;
}

/* libjpeg, inside TIFF too, passes some damage in silence, and fills in as the crop leads it. */
static bool is_repeatable(const struct image_format *format)
{
    return strcmp(format->name, "jpeg") != 0 && strcmp(format->name, "tiff") != 0;
}

/* Into a file of one pixel. */
static enum imgpre_status rewrite_metadata(struct reader *reader, struct buffer *file)
{
    const struct image_writing *writing = reader->format->writing;
    const char *extension = reader->format->extensions[0];
    struct image_change change = { .size = { 1, 1 },
                                   .move = matrix_scale(2, 2),
                                   .is_upright = true,
                                   .swaps_axes = true,
                                   .is_same_format = true,
                                   .is_in_place = true,
                                   .dpi = 300 };
    struct metadata metadata = reader->info.metadata;
    struct sink sink = sink_to_memory(file);
    float pixel[MAX_CHANNELS] = { 0 };
    struct writer writer = {
        .format = reader->format,
        .extension = extension,
        .sink = &sink,
        .shape = writing->stored_shape(shape_with_size(reader->info.shape, 1, 1), extension),
        .metadata = &metadata,
        .options = { .quality = 90 },
        .arena = reader->arena,
        .dsp = reader->dsp,
        .error = reader->error,
    };
    struct view row = view_packed(pixel, writer.shape);

    TRY(metadata_follow(&metadata, change, reader->arena, reader->error));

    enum imgpre_status status = writing->start(&writer);

    if (status == IMGPRE_OK)
        status = writing->write(&writer, &row);
    if (status == IMGPRE_OK && writing->finish)
        status = writing->finish(&writer);
    if (writing->close)
        writing->close(&writer);
    return status;
}

static void read_twice(struct source *source, bool mask)
{
    struct arena arena = { 0 };
    struct imgpre_error error = { 0 };
    struct dsp dsp;
    struct image whole;
    struct buffer rewritten = { 0 };
    struct reader first = { .source = source,
                            .options = { MAX_PIXELS, mask },
                            .arena = &arena,
                            .dsp = &dsp,
                            .error = &error };
    struct reader second = first;

    dsp_init(&dsp, cpu_detect());
    first.options.everything = true;
    first.options.metadata = !mask;
    if (succeeded(reader_open(&first), &error)) {
        bool has_whole = succeeded(reader_read_whole(&first, &whole), &error);

        require(!mask || first.info.shape.channels == 1);
        if (first.options.metadata && first.format->writing)
            succeeded(rewrite_metadata(&first, &rewritten), &error);
        reader_close(&first);
        require(succeeded(reader_open(&second), &error));

        const struct image *expected = has_whole && is_repeatable(second.format) ? &whole : NULL;

        require(succeeded(read_part(&second, expected), &error) || !expected);
    }
    reader_close(&first);
    reader_close(&second);
    buffer_free(&rewritten);
    arena_free(&arena);
}

/* A checksum of the pixels, or 0 if they cannot be read. */
static uLong read_frame(struct reader reader, struct frame_choice frame)
{
    struct image image;
    uLong sum = 0;

    reader.frame = frame;
    if (succeeded(reader_open(&reader), reader.error) &&
        succeeded(reader_read_whole(&reader, &image), reader.error)) {
        for (int y = 0; y < image.shape.height; y++)
            sum = crc32(sum, view_row(&image.view, y), (uInt)shape_row_size(image.shape));
    }
    reader_close(&reader);
    arena_reset(reader.arena);
    return sum;
}

static void read_frames(struct source *source)
{
    struct arena arena = { 0 };
    struct imgpre_error error = { 0 };
    struct dsp dsp;
    struct frame_list list = { .limit = MAX_FRAMES, .id = 1 };
    struct playback playback = { 0 };
    const struct reader fresh = {
        .source = source, .options = { MAX_PIXELS }, .arena = &arena, .dsp = &dsp, .error = &error
    };
    struct reader lister = fresh;
    size_t count = succeeded(reader_list_frames(&lister, &list), &error) ? list.count : 0;
    uLong sums[MAX_FRAMES];

    reader_close(&lister);
    dsp_init(&dsp, cpu_detect());
    for (size_t i = 0; i < count && count > 1; i++)
        sums[i] = read_frame(fresh, (struct frame_choice){ &list, i, &playback });
    for (size_t i = count; i-- > 0 && count > 1 && frame_list_is_composed(&list);)
        require(read_frame(fresh, (struct frame_choice){ &list, i, &playback }) == sums[i]);
    playback_free(&playback);
    frame_list_free(&list);
    arena_free(&arena);
}

/* Mutations soon find the other formats' signatures, and would then spend the time on those. */
static bool is_off_target(struct span head)
{
    const char *names = getenv("FUZZ_FORMATS");

    for (const struct image_format *const *format = image_formats; names && *format; format++) {
        if ((*format)->recognise(head))
            return !strstr(names, (*format)->name);
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (is_off_target((struct span){ data, size }))
        return 0;

    uint8_t *file = malloc(max_size(size, 1));
    struct source source = { 0 };

    require(file != NULL);
    mend_png_checksums(memcpy(file, data, size), size);
    source_open_memory(&source, file, size);
    read_twice(&source, false);
    read_twice(&source, true);
    read_frames(&source);
    source_free(&source);
    free(file);
    return 0;
}
