/* The JPEG reader on kinds of file that only libjpeg itself can write. */
#include <stdlib.h>

#include "codecs/jpeg/format.h"
#include "decoding.h"
#include "unit.h"

enum { WIDTH = 70, HEIGHT = 83 };
enum scans { ONE_SCAN, PROGRESSIVE, SCAN_PER_COMPONENT };

struct kind {
    J_COLOR_SPACE stored;
    int across, down; /* luma samples to one of chroma */
    enum scans scans;
    unsigned restart_interval;
    bool is_arithmetic;
    bool has_finer_blue; /* as tall as luma, unlike red */
};

static const struct kind kinds[] = {
    { JCS_GRAYSCALE, 1, 1 },
    { JCS_GRAYSCALE, 2, 2 },
    { JCS_RGB, 1, 1 },
    { JCS_YCbCr, 1, 1 },
    { JCS_YCbCr, 2, 1 },
    { JCS_YCbCr, 1, 2 },
    { JCS_YCbCr, 2, 2 },
    { JCS_YCbCr, 4, 1 },
    { JCS_YCbCr, 4, 2 },
    { JCS_YCbCr, 2, 4 },
    { JCS_YCbCr, 3, 1 },
    { JCS_YCbCr, 2, 2, PROGRESSIVE },
    { JCS_YCbCr, 2, 1, PROGRESSIVE, .restart_interval = 5 },
    { JCS_YCbCr, 2, 2, SCAN_PER_COMPONENT },
    { JCS_YCbCr, 2, 2, .restart_interval = 3 },
    { JCS_YCbCr, 2, 2, .is_arithmetic = true },
    { JCS_YCbCr, 2, 2, .has_finer_blue = true },
    { JCS_CMYK, 1, 1 },
    { JCS_YCCK, 2, 2 },
};

struct file {
    uint8_t *data; /* with room for a few more bytes */
    unsigned long size;
};

static void describe(struct jpeg_compress_struct *codec, const struct kind *kind)
{
    static const jpeg_scan_info component_scans[] = { { 1, { 0 }, 0, 63 },
                                                      { 1, { 1 }, 0, 63 },
                                                      { 1, { 2 }, 0, 63 } };
    bool is_cmyk = kind->stored == JCS_CMYK || kind->stored == JCS_YCCK;

    codec->input_components = is_cmyk ? 4 : 3;
    codec->in_color_space = is_cmyk ? JCS_CMYK : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_colorspace(codec, kind->stored);
    codec->comp_info[0].h_samp_factor = kind->across;
    codec->comp_info[0].v_samp_factor = kind->down;
    if (kind->has_finer_blue)
        codec->comp_info[1].v_samp_factor = kind->down;
    codec->restart_interval = kind->restart_interval;
    codec->arith_code = kind->is_arithmetic;
    if (kind->scans == PROGRESSIVE)
        jpeg_simple_progression(codec);
    if (kind->scans == SCAN_PER_COMPONENT) {
        codec->scan_info = component_scans;
        codec->num_scans = COUNT_OF(component_scans);
    }
}

/* Noise, or with `colour` that one colour. */
static struct file make_file(const struct kind *kind, int width, int height, const uint8_t *color)
{
    struct file file = { .size = 1 << 16 };
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = { .err = jpeg_std_error(&errors) };
    uint8_t row[4 * WIDTH];
    uint64_t random = 0;

    file.data = calloc(file.size, 1);
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &file.data, &file.size);
    codec.image_width = (JDIMENSION)width;
    codec.image_height = (JDIMENSION)height;
    describe(&codec, kind);
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < height; y++) {
        for (size_t i = 0; i < sizeof(row); i++)
            row[i] = color ? color[i % codec.input_components] : random_below(&random, 256);
        jpeg_write_scanlines(&codec, (JSAMPROW[]){ row }, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    return file;
}

static void check_regions(struct file file, int reduction, uint64_t *random)
{
    struct decoding whole = { .reduction = reduction };
    struct decoding part = { .reduction = reduction };

    assert_int_equal(decode(&whole, file.data, file.size), IMGPRE_OK);
    for (int round = 0; round < 150; round++) {
        part.region = random_region(random, whole.pixels.rect);
        part.everything = round % 2;
        assert_int_equal(decode(&part, file.data, file.size), IMGPRE_OK);
        assert_false(part.has_warning);
        assert_true(same_pixels(&whole.pixels, &part.pixels, part.region));
    }
    arena_free(&whole.arena);
    arena_free(&part.arena);
}

static void a_region_equals_that_part_of_the_whole(void **state)
{
    uint64_t random = 0;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (int reduction = 1; reduction <= 8; reduction *= 2) {
            struct file file = make_file(&kinds[i], WIDTH - random_below(&random, 16),
                                         HEIGHT - random_below(&random, 32), NULL);

            check_regions(file, reduction, &random);
            free(file.data);
        }
    }
}

/* The crop is the top left pixel, which needs next to nothing of the file. */
static void a_file_cut_anywhere_is_refused_even_under_a_crop(void **state)
{
    struct decoding decoding = { .region = { 0, 0, 1, 1 } };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct file file = make_file(&kinds[i], 20, 35, NULL);

        for (size_t size = 2; size < file.size - 2; size++) {
            assert_int_equal(decode(&decoding, file.data, size), IMGPRE_ERR_DATA);
            assert_non_null(strstr(decoding.error.message, "cut short"));
        }
        free(file.data);
    }
    arena_free(&decoding.arena);
}

static void an_added_end_marker_does_not_hide_a_cut(void **state)
{
    struct decoding decoding = { .region = { 0, 0, 1, 1 }, .everything = true };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        /* Arithmetic-coded data may end early by design. */
        if (kinds[i].is_arithmetic)
            continue;

        struct file file = make_file(&kinds[i], 20, 35, NULL);

        for (size_t size = file.size - 3; size >= 2; size--) {
            file.data[size] = 0xff;
            file.data[size + 1] = JPEG_EOI;
            /* Cut between two scans, it is a progression that an encoder might have chosen. */
            if (decode(&decoding, file.data, size + 2) == IMGPRE_OK)
                assert_true(kinds[i].scans == PROGRESSIVE && decoding.has_warning);
        }
        free(file.data);
    }
    arena_free(&decoding.arena);
}

static void a_missing_end_marker_is_a_blemish(void **state)
{
    struct decoding sound = { 0 };
    struct decoding cut = { 0 };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct file file = make_file(&kinds[i], WIDTH, HEIGHT, NULL);

        assert_int_equal(decode(&sound, file.data, file.size), IMGPRE_OK);
        for (size_t missing = 1; missing <= 2 && !kinds[i].is_arithmetic; missing++) {
            assert_int_equal(decode(&cut, file.data, file.size - missing), IMGPRE_OK);
            assert_true(cut.has_warning);
            assert_true(same_pixels(&sound.pixels, &cut.pixels, sound.pixels.rect));
        }
        free(file.data);
    }
    arena_free(&sound.arena);
    arena_free(&cut.arena);
}

static void cmyk_and_ycck_give_the_same_color(void **state)
{
    static const uint8_t inverted_inks[] = { 250, 100, 30, 204 };
    static const int rgb[] = { 200, 80, 24 };
    struct decoding decoding = { 0 };

    (void)state;
    for (J_COLOR_SPACE stored = JCS_CMYK; stored <= JCS_YCCK; stored++) {
        struct file file = make_file(&(struct kind){ stored, 1, 1 }, 8, 8, inverted_inks);

        assert_int_equal(decode(&decoding, file.data, file.size), IMGPRE_OK);
        assert_int_equal(decoding.pixels.pixel_size, 3);
        for (int channel = 0; channel < 3; channel++)
            assert_in_range(decoding.pixels.data[channel], rgb[channel] - 2, rgb[channel] + 2);
        free(file.data);
    }
    arena_free(&decoding.arena);
}

static uint8_t *find_marker(struct file file, int marker)
{
    uint8_t *at = file.data;

    while (at[0] != 0xff || at[1] != marker)
        at++;
    return at;
}

static void only_padding_may_precede_a_restart_marker(void **state)
{
    enum { EXTRA = 12 };
    struct file file =
        make_file(&(struct kind){ JCS_YCbCr, 2, 2, .restart_interval = 3 }, WIDTH, HEIGHT, NULL);
    uint8_t *marker = find_marker(file, JPEG_RST0 + 1);
    struct decoding sound = { 0 };
    struct decoding padded = { 0 };

    (void)state;
    assert_int_equal(decode(&sound, file.data, file.size), IMGPRE_OK);
    memmove(marker + EXTRA, marker, file.size - (size_t)(marker - file.data));
    memset(marker, 0, EXTRA);
    assert_int_equal(decode(&padded, file.data, file.size + EXTRA), IMGPRE_OK);
    assert_true(same_pixels(&sound.pixels, &padded.pixels, sound.pixels.rect));

    memset(marker, 0x5a, EXTRA);
    assert_int_equal(decode(&padded, file.data, file.size + EXTRA), IMGPRE_ERR_DATA);

    memset(marker, 0, EXTRA);
    marker[EXTRA + 1] = JPEG_RST0 + 2;
    assert_int_equal(decode(&padded, file.data, file.size + EXTRA), IMGPRE_ERR_DATA);
    free(file.data);
    arena_free(&sound.arena);
    arena_free(&padded.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_equals_that_part_of_the_whole),
        cmocka_unit_test(a_file_cut_anywhere_is_refused_even_under_a_crop),
        cmocka_unit_test(an_added_end_marker_does_not_hide_a_cut),
        cmocka_unit_test(a_missing_end_marker_is_a_blemish),
        cmocka_unit_test(cmyk_and_ycck_give_the_same_color),
        cmocka_unit_test(only_padding_may_precede_a_restart_marker),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
