/* Holds the PNG reader's fast path to libpng: the same pixels, and the same checksums. */
#include <png.h>
#include <zlib.h>

#include "base/bytes.h"
#include "decoding.h"
#include "unit.h"

enum { SIGNATURE_SIZE = 8, CHUNK_OVERHEAD = 12, FIRST_IDAT = SIGNATURE_SIZE + CHUNK_OVERHEAD + 13 };

static void append(png_structp png, png_bytep data, size_t size)
{
    buffer_add(png_get_io_ptr(png), data, size);
}

/* libpng writes runs and noise with a random set of filters, in chunks of a random size. */
static void make_file(struct buffer *file, struct shape shape, uint64_t *random)
{
    static const int color_types[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                       PNG_COLOR_TYPE_RGBA };
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop header = png_create_info_struct(png);
    struct buffer row = { 0 };
    uint8_t *samples = buffer_extend(&row, shape_row_size(shape));

    buffer_clear(file);
    png_set_write_fn(png, file, append, NULL);
    png_set_IHDR(png, header, shape.width, shape.height, 8, color_types[shape.channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, 0, PNG_FILTER_NONE * (1 + random_below(random, 31)));
    png_set_compression_level(png, random_below(random, 7));
    png_set_compression_buffer_size(png, 6 + random_below(random, 1 << random_below(random, 19)));
    png_write_info(png, header);
    for (int y = 0; y < shape.height; y++) {
        int levels = 1 << random_below(random, 9);

        for (size_t i = 0; i < row.size; i++)
            samples[i] = (uint8_t)(y + random_below(random, levels));
        png_write_row(png, samples);
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &header);
    buffer_free(&row);
}

/* False if libpng has any complaint. */
static bool decode_by_libpng(const struct buffer *file, struct buffer *pixels)
{
    png_image image = { .version = PNG_IMAGE_VERSION };

    buffer_clear(pixels);
    if (png_image_begin_read_from_memory(&image, file->data, file->size))
        png_image_finish_read(&image, NULL, buffer_extend(pixels, PNG_IMAGE_SIZE(image)), 0, NULL);
    return image.warning_or_error == 0;
}

static struct shape random_shape(uint64_t *random, int longest)
{
    int width = 1 + random_below(random, longest);
    int height = 1 + random_below(random, longest);

    return color_shape(width, height, 1 + random_below(random, 4), SAMPLE_U8);
}

static void sound_files_give_libpngs_pixels(void **state)
{
    struct buffer file = { 0 };
    struct buffer pixels = { 0 };
    struct decoding ours = { 0 };
    uint64_t random = 0;

    (void)state;
    for (int round = 0; round < 600; round++) {
        struct shape shape = random_shape(&random, round % 30 == 0 ? 800 : 40);

        make_file(&file, shape, &random);
        assert_true(decode_by_libpng(&file, &pixels));
        assert_int_equal(decode(&ours, file.data, file.size), IMGPRE_OK);
        assert_false(ours.has_warning);

        struct view theirs = view_packed(pixels.data, shape);

        assert_true(same_pixels(&ours.pixels, &theirs, theirs.rect));
    }
    buffer_free(&file);
    buffer_free(&pixels);
    arena_free(&ours.arena);
}

/* Flips a bit of the compressed pixels, and may then mend the chunk's CRC so as to get past it. */
static void damage(struct buffer *file, uint64_t *random)
{
    uint8_t *chunk = (uint8_t *)file->data + FIRST_IDAT;
    uint32_t size = load_be32(chunk);

    while (memcmp(chunk + size + CHUNK_OVERHEAD + 4, "IDAT", 4) == 0 && random_below(random, 8)) {
        chunk += size + CHUNK_OVERHEAD;
        size = load_be32(chunk);
    }
    chunk[8 + random_below(random, (int)size)] ^= 1 << random_below(random, 8);
    if (random_below(random, 4))
        store_be32(chunk + 8 + size, (uint32_t)crc32(0, chunk + 4, 4 + size));
}

static void no_damage_to_a_pixel_gets_past(void **state)
{
    enum { ROUNDS = 4000 };
    struct buffer file = { 0 };
    struct buffer pixels = { 0 };
    struct decoding ours = { 0 };
    uint64_t random = 0;
    int refused = 0;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct shape shape = random_shape(&random, 20);

        make_file(&file, shape, &random);
        assert_true(decode_by_libpng(&file, &pixels));
        damage(&file, &random);
        if (decode(&ours, file.data, file.size) != IMGPRE_OK) {
            refused++;
            continue;
        }

        /* Some bits, such as those that pad a block, mean nothing. */
        struct view theirs = view_packed(pixels.data, shape);

        assert_true(same_pixels(&ours.pixels, &theirs, theirs.rect));
    }
    assert_in_range(refused, ROUNDS * 9 / 10, ROUNDS);
    buffer_free(&file);
    buffer_free(&pixels);
    arena_free(&ours.arena);
}

static void a_cut_is_refused_unless_it_takes_only_the_end_chunk(void **state)
{
    struct buffer file = { 0 };
    struct decoding ours = { 0 };
    uint64_t random = 0;

    (void)state;
    for (int round = 0; round < 30; round++) {
        make_file(&file, random_shape(&random, 12), &random);
        for (size_t size = SIGNATURE_SIZE; size < file.size; size++) {
            bool has_every_pixel = size >= file.size - CHUNK_OVERHEAD;

            assert_int_equal(decode(&ours, file.data, size),
                             has_every_pixel ? IMGPRE_OK : IMGPRE_ERR_DATA);
            assert_true(has_every_pixel ? ours.has_warning
                                        : strstr(ours.error.message, "cut short") != NULL);
        }
    }
    buffer_free(&file);
    arena_free(&ours.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_files_give_libpngs_pixels),
        cmocka_unit_test(no_damage_to_a_pixel_gets_past),
        cmocka_unit_test(a_cut_is_refused_unless_it_takes_only_the_end_chunk),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
