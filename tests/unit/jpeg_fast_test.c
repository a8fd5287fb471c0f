/* The fast path against libjpeg: it must make the pixels of sound files, and agree on all others.
 */
#include <glob.h>
#include <stdlib.h>

#include "jpeg_rivals.h"
#include "unit.h"

enum picture { NOISE, SLOPES, FLAT, PATCHES, SPECKS, PICTURE_COUNT };

struct recipe {
    struct extent size, sampling;
    bool is_gray, has_own_tables;
    int quality;
    unsigned restart_interval;
    enum picture picture;
};

static uint8_t paint(enum picture picture, int x, int y, uint64_t *random)
{
    if (picture == NOISE || (picture == PATCHES && (x / 100 + y / 40) % 3 == 0))
        return (uint8_t)random_below(random, 256);
    if (picture == SLOPES)
        return (uint8_t)(x * (1 + x % 3) / 4 + y + random_below(random, 6));
    if (picture == SPECKS)
        return random_below(random, 50) ? 0 : 255;
    return (uint8_t)(200 - 70 * (x % 3));
}

/* The caller frees its data. */
static struct span make_file(struct recipe recipe, uint64_t *random)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = { .err = jpeg_std_error(&errors) };
    uint8_t *row = malloc(3 * (size_t)recipe.size.width);
    unsigned char *data = NULL;
    unsigned long size = 0;

    assert_non_null(row);
    errors.trace_level = -1; /* no caution about 16-bit quantizers */
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &data, &size);
    codec.image_width = (JDIMENSION)recipe.size.width;
    codec.image_height = (JDIMENSION)recipe.size.height;
    codec.input_components = 3;
    codec.in_color_space = JCS_RGB;
    jpeg_set_defaults(&codec);
    jpeg_set_colorspace(&codec, recipe.is_gray ? JCS_GRAYSCALE : JCS_YCbCr);
    jpeg_set_quality(&codec, recipe.quality, recipe.quality % 2);
    codec.comp_info[0].h_samp_factor = recipe.sampling.width;
    codec.comp_info[0].v_samp_factor = recipe.sampling.height;
    codec.restart_interval = recipe.restart_interval;
    codec.optimize_coding = recipe.has_own_tables;
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < recipe.size.height; y++) {
        for (int x = 0; x < 3 * recipe.size.width; x++)
            row[x] = paint(recipe.picture, x, y, random);
        jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    free(row);
    return (struct span){ data, size };
}

static struct recipe random_recipe(uint64_t *random, int shortest, int longest)
{
    static const struct extent samplings[] = { { 1, 1 }, { 2, 1 }, { 2, 2 } };

    return (struct recipe){
        .size = { shortest + random_below(random, longest - shortest + 1),
                  1 + random_below(random, longest) },
        .sampling = samplings[random_below(random, COUNT_OF(samplings))],
        .is_gray = random_below(random, 5) == 0,
        .has_own_tables = random_below(random, 2),
        .quality = 1 + random_below(random, 100),
        .restart_interval = random_below(random, 3) ? 0 : 1 + (unsigned)random_below(random, 12),
        .picture = (enum picture)random_below(random, PICTURE_COUNT),
    };
}

static void check_sound_file(struct recipe recipe, int ways, uint64_t *random, struct arena *arena)
{
    struct span file = make_file(recipe, random);

    for (int i = 0; i < ways; i++) {
        struct way way = random_way(random);
        bool is_too_narrow = recipe.sampling.width > 1 && recipe.size.width <= 4 * way.reduction;

        assert_int_equal(compare_rivals(file, way, arena),
                         is_too_narrow ? SAME_BY_LIBJPEG : SAME_BY_FAST_PATH);
    }
    free((void *)file.data);
}

static void it_makes_every_sampling_quality_size_and_crop(void **state)
{
    uint64_t random = 0;

    for (int round = 0; round < 900; round++)
        check_sound_file(random_recipe(&random, 1, round % 3 ? 40 : 150), 5, &random, *state);
}

/* Flat areas keep pieces from meeting, and with tables of their own they fill a piece's tokens. */
static void it_makes_files_of_many_runs(void **state)
{
    uint64_t random = 1 << 20;

    for (int round = 0; round < 15; round++) {
        struct recipe recipe = random_recipe(&random, 1000, 1000);

        recipe.size.height = 1000;
        recipe.picture = (enum picture)(round % PICTURE_COUNT);
        check_sound_file(recipe, 2, &random, *state);
    }
}

static void damage(uint8_t *data, size_t *size, uint64_t *random)
{
    static const uint8_t telling[] = { 0, 0xff, JPEG_RST0, JPEG_RST0 + 1, JPEG_EOI, 0x7f };
    int reach = random_below(random, 4) ? (int)*size - 2 : 6;
    size_t at = *size - 1 - (size_t)random_below(random, reach);

    switch (random_below(random, 4)) {
    case 0:
        data[at] ^= (uint8_t)(1 << random_below(random, 8));
        break;
    case 1:
        data[at] = telling[random_below(random, COUNT_OF(telling))];
        break;
    case 2:
        memmove(data + at, data + at + 1, --*size - at);
        break;
    default:
        memset(data + at, 0xff, min_size(2, *size - at));
        data[min_size(at + 1, *size - 1)] = telling[random_below(random, COUNT_OF(telling))];
    }
}

static void damaged_files_get_libjpegs_verdict_and_pixels(void **state)
{
    uint64_t random = 2 << 20;
    int counts[SAME_BY_FAST_PATH + 1] = { 0 };

    for (int round = 0; round < 1200; round++) {
        struct span file = make_file(random_recipe(&random, 33, 90), &random);

        for (int blow = 0; blow < 3; blow++) {
            damage((uint8_t *)file.data, &file.size, &random);
            counts[compare_rivals(file, random_way(&random), *state)]++;
        }
        free((void *)file.data);
    }
    assert_int_equal(counts[RIVALS_DIFFER], 0);
    assert_true(counts[SAME_BY_LIBJPEG] > 100 && counts[SAME_BY_FAST_PATH] > 100);
}

/* Where the header of a file's only scan starts. */
static size_t find_scan(struct span file)
{
    size_t at = 2;

    while (file.data[at + 1] != 0xda)
        at += 2 + (size_t)(file.data[at + 2] << 8 | file.data[at + 3]);
    return at;
}

/* Once libjpeg has read several scans, it describes only the last, which may look plain. */
static void bytes_after_several_scans_are_no_picture(void **state)
{
    enum { END_MARKER_SIZE = 2, SCAN_HEADER_SIZE = 14 };
    uint64_t random = 5 << 20;
    struct recipe recipe = { { 40, 24 }, { 1, 1 }, .quality = 75, .picture = NOISE };
    struct span color = make_file(recipe, &random);
    struct span other = make_file(recipe, &random);

    recipe.is_gray = true;

    struct span gray = make_file(recipe, &random);
    size_t scan = find_scan(color);
    struct buffer file = { 0 };

    buffer_add(&file, color.data, scan);
    buffer_add(&file, gray.data + find_scan(gray), gray.size - find_scan(gray) - END_MARKER_SIZE);
    buffer_add(&file, color.data + scan, color.size - scan);
    buffer_add(&file, other.data + scan + SCAN_HEADER_SIZE, other.size - scan - SCAN_HEADER_SIZE);
    assert_false(file.failed);
    for (int round = 0; round < 20; round++)
        assert_int_equal(
            compare_rivals((struct span){ file.data, file.size }, random_way(&random), *state),
            SAME_BY_LIBJPEG);
    buffer_free(&file);
    free((void *)color.data);
    free((void *)other.data);
    free((void *)gray.data);
}

/* Raised quantizers overflow libjpeg's transforms, each in its own way. */
static void blocks_that_overflow_are_left_to_libjpeg(void **state)
{
    enum { TABLE_HEADER = 5 };
    uint64_t random = 3 << 20;
    int counts[SAME_BY_FAST_PATH + 1] = { 0 };

    for (int round = 0; round < 600; round++) {
        struct recipe recipe = random_recipe(&random, 33, 40);

        recipe.quality = 99;

        struct span file = make_file(recipe, &random);
        uint8_t *table = (uint8_t *)file.data;

        while (table[0] != 0xff || table[1] != 0xdb)
            table++;
        for (int i = 0; i < 1 << round % 7; i++)
            table[TABLE_HEADER + random_below(&random, DCTSIZE2)] =
                (uint8_t)random_below(&random, 2 << round % 8);
        counts[compare_rivals(file, random_way(&random), *state)]++;
        free((void *)file.data);
    }
    assert_int_equal(counts[RIVALS_DIFFER], 0);
    assert_true(counts[SAME_BY_LIBJPEG] > 50 && counts[SAME_BY_FAST_PATH] > 50);
}

/* ThreadSanitizer would take minutes over them all. The step is odd, to keep every way in turn. */
#ifdef __SANITIZE_THREAD__
enum { PHOTO_STEP = 13 };
#else
enum { PHOTO_STEP = 1 };
#endif

static void it_makes_the_photos(void **state)
{
    const char *folder = getenv("IMGPRE_DATA");
    char pattern[4096];
    glob_t paths;
    uint64_t random = 4 << 20;
    size_t made = 0;

    snprintf(pattern, sizeof pattern, "%s/photos/*/*", folder ? folder : ".");
    if (glob(pattern, 0, NULL, &paths) != 0)
        skip();
    for (size_t i = 0; i < paths.gl_pathc; i += PHOTO_STEP) {
        struct source source = { 0 };
        struct span file;
        struct way whole = { .strip_rows = 16,
                             .threads = 1 + (int)i % 2,
                             .stretch_size = USUAL_STRETCH,
                             .cpu = cpu_detect() };
        struct way part = whole;

        part.crop_seed = hash_mix(++random);
        part.reduction = 1 << i / 2 % 4;
        assert_int_equal(source_open_path(&source, paths.gl_pathv[i], NULL), IMGPRE_OK);
        assert_int_equal(source_peek(&source, 0, (size_t)source.size, &file, NULL), IMGPRE_OK);
        if (is_jpeg(file)) {
            enum rivalry rivalry = compare_rivals(file, whole, *state);

            assert_int_not_equal(rivalry, RIVALS_DIFFER);
            assert_int_not_equal(compare_rivals(file, part, *state), RIVALS_DIFFER);
            made += rivalry == SAME_BY_FAST_PATH;
        }
        source_free(&source);
    }
    /* One ImageNet photo in some hundreds is progressive or CMYK. */
    assert_true(made >= paths.gl_pathc / PHOTO_STEP * 9 / 10);
    globfree(&paths);
}

int main(void)
{
    struct arena arena = { 0 };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(it_makes_every_sampling_quality_size_and_crop, &arena),
        cmocka_unit_test_prestate(it_makes_files_of_many_runs, &arena),
        cmocka_unit_test_prestate(damaged_files_get_libjpegs_verdict_and_pixels, &arena),
        cmocka_unit_test_prestate(bytes_after_several_scans_are_no_picture, &arena),
        cmocka_unit_test_prestate(blocks_that_overflow_are_left_to_libjpeg, &arena),
        cmocka_unit_test_prestate(it_makes_the_photos, &arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    arena_free(&arena);
    return failures;
}
