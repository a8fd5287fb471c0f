/* The chain functions of imgpre.h, as a program would call them. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "imgpre.h"

#include "unit.h"

enum { SIDE = 600 }; /* large enough to be split between threads */

/* Two rows of three gray pixels. */
static const char pgm[] = "P5 3 2 255 \1\2\3\4\5\6";

static struct imgpre_chain *parse(const char *text)
{
    struct imgpre_chain *chain;

    assert_int_equal(imgpre_chain_parse(text, &chain, NULL), IMGPRE_OK);
    return chain;
}

static struct imgpre_worker *new_worker(int threads)
{
    struct imgpre_worker *worker;

    assert_int_equal(imgpre_worker_new(threads, &worker, NULL), IMGPRE_OK);
    return worker;
}

static void wrong_text_is_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        { "", "a step is missing" },
        { "rezise", "did you mean 'resize'" },
        { "gray photo.jpg", "not an option" },
        { "gray -o x.png", "unknown option" },
        { "lut --table 'two words", "quote" },
        { "lut --table no\\ such' 'fi\"le\"", "no such file: No such file" },
        { "tensorize + gray", "ends a chain" },
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct imgpre_chain *chain;
        struct imgpre_error error;

        assert_int_equal(imgpre_chain_parse(cases[i][0], &chain, &error), IMGPRE_ERR_ARGUMENT);
        assert_null(chain);
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void bytes_become_a_tensor_and_failures_leave_the_worker_usable(void **state)
{
    struct imgpre_chain *chain = parse("flip --horizontal + tensorize --channels 1 --divide 2");
    struct imgpre_worker *worker = new_worker(1);
    const float expected[] = { 1.5F, 1, 0.5F, 3, 2.5F, 2 };
    struct imgpre_result result;
    float out[6];

    (void)state;
    assert_int_equal(imgpre_run(worker, out, sizeof out, NULL), IMGPRE_ERR_ARGUMENT);
    assert_int_equal(imgpre_open_file(worker, chain, "missing", &result, NULL), IMGPRE_ERR_IO);
    assert_int_equal(imgpre_open_bytes(worker, chain, pgm, 13, &result, NULL), IMGPRE_ERR_DATA);
    assert_int_equal(imgpre_open_bytes(worker, NULL, pgm, 13, &result, NULL), IMGPRE_ERR_NULL);

    assert_int_equal(imgpre_open_bytes(worker, chain, pgm, strlen(pgm), &result, NULL), IMGPRE_OK);
    assert_int_equal(result.size, sizeof out);
    assert_int_equal(result.format, IMGPRE_NCHW);
    assert_true(result.transform[0] == -1 && result.transform[2] == 3);
    assert_int_equal(imgpre_run(worker, out, sizeof out - 1, NULL), IMGPRE_ERR_ARGUMENT);
    assert_int_equal(imgpre_run(worker, out, sizeof out, NULL), IMGPRE_OK);
    assert_memory_equal(out, expected, sizeof out);
    imgpre_worker_free(worker);
    imgpre_chain_free(chain);
}

static void the_result_s_sides_cover_padding_patches_and_tiles(void **state)
{
    static const struct {
        const char *chain;
        enum imgpre_format format;
        int width, height;
        uint8_t expected[8];
    } cases[] = {
        { "tensorize --channels 1 --dtype u8 --pad-to 4x2 --arrays pixel_mask",
          IMGPRE_NCHW,
          4,
          2,
          { 1, 2, 3, 0, 4, 5, 6, 0 } },
        { "pad --size 4x2 + tensorize --channels 1 --dtype u8 --patch 2 --arrays spatial_shapes",
          IMGPRE_ND,
          4,
          2,
          { 1, 2, 4, 5, 3, 0, 6, 0 } },
        { "grid --tile 2 + tensorize --channels 1 --dtype u8",
          IMGPRE_ND,
          2,
          4,
          { 1, 2, 4, 5, 3, 0, 6, 0 } },
    };
    struct imgpre_worker *worker = new_worker(1);

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct imgpre_chain *chain = parse(cases[i].chain);
        struct imgpre_result result;
        uint8_t out[8];

        assert_int_equal(imgpre_open_bytes(worker, chain, pgm, strlen(pgm), &result, NULL),
                         IMGPRE_OK);
        assert_int_equal(result.size, sizeof out);
        assert_int_equal(result.format, cases[i].format);
        assert_int_equal(result.width, cases[i].width);
        assert_int_equal(result.height, cases[i].height);
        assert_int_equal(result.channels, 1);
        assert_int_equal(imgpre_run(worker, out, sizeof out, NULL), IMGPRE_OK);
        assert_memory_equal(out, cases[i].expected, sizeof out);
        imgpre_chain_free(chain);
    }
    imgpre_worker_free(worker);
}

static void every_array_is_described_and_run(void **state)
{
    struct imgpre_chain *chain =
        parse("tensorize --channels 1 --pad-to 4x2 --arrays image_sizes,pixel_mask:i32");
    struct imgpre_worker *worker = new_worker(1);
    const int32_t expected[] = { 1, 1, 1, 0, 1, 1, 1, 0 };
    struct imgpre_array arrays[IMGPRE_MAX_ARRAYS];
    struct imgpre_result result;
    float pixels[8];
    int32_t mask[8];
    int count;

    (void)state;
    assert_int_equal(imgpre_describe_arrays(worker, arrays, &count, NULL), IMGPRE_ERR_ARGUMENT);
    assert_int_equal(imgpre_open_bytes(worker, chain, pgm, strlen(pgm), &result, NULL), IMGPRE_OK);
    assert_int_equal(imgpre_describe_arrays(worker, arrays, &count, NULL), IMGPRE_OK);
    assert_int_equal(count, 3);
    assert_string_equal(arrays[2].name, "pixel_mask");
    assert_int_equal(arrays[2].rank, 3);
    assert_memory_equal(arrays[2].shape, ((int64_t[]){ 1, 2, 4 }), 3 * sizeof(int64_t));
    assert_int_equal(arrays[2].size, sizeof mask);

    assert_int_equal(imgpre_run_arrays(worker, arrays, count, NULL), IMGPRE_ERR_NULL);
    arrays[0].data = pixels;
    arrays[2].data = mask;
    arrays[2].size = sizeof mask - 1;
    assert_int_equal(imgpre_run_arrays(worker, arrays, count, NULL), IMGPRE_ERR_ARGUMENT);
    arrays[2].size = sizeof mask;
    assert_int_equal(imgpre_run_arrays(worker, arrays, count + 1, NULL), IMGPRE_ERR_ARGUMENT);
    assert_int_equal(imgpre_run_arrays(worker, arrays, count, NULL), IMGPRE_OK);
    assert_memory_equal(mask, expected, sizeof mask);
    assert_null(imgpre_run_warnings(worker));
    imgpre_worker_free(worker);
    imgpre_chain_free(chain);
}

static void rows_may_have_gaps_and_run_upward(void **state)
{
    const uint16_t rows[2][3] = { { 1, 2, 99 }, { 3, 4, 99 } };
    const uint16_t expected[] = { 65532, 65531, 65534, 65533 };
    struct imgpre_pixels pixels = { rows[1], -(ptrdiff_t)sizeof rows[0], 2, 2, 1, IMGPRE_U16 };
    struct imgpre_chain *chain = parse("lut --invert");
    struct imgpre_worker *worker = new_worker(1);
    struct imgpre_result result;
    uint16_t out[4];

    (void)state;
    assert_int_equal(imgpre_open_pixels(worker, chain, &pixels, &result, NULL), IMGPRE_OK);
    assert_int_equal(imgpre_run(worker, out, sizeof out, NULL), IMGPRE_OK);
    assert_memory_equal(out, expected, sizeof out);

    pixels.stride = 2;
    assert_int_equal(imgpre_open_pixels(worker, chain, &pixels, &result, NULL),
                     IMGPRE_ERR_ARGUMENT);
    imgpre_worker_free(worker);
    imgpre_chain_free(chain);
}

/* Blurs black and inverts it. Returns its argument, the chain, only if all is then white. */
static void *blur_on_two_threads(void *chain)
{
    static const uint8_t black[SIDE * SIDE];
    const struct imgpre_pixels pixels = { black, 0, SIDE, SIDE, 1, IMGPRE_U8 };
    struct imgpre_worker *worker;
    struct imgpre_result result;
    uint8_t out[SIDE * SIDE];
    int failed = imgpre_worker_new(2, &worker, NULL) ||
                 imgpre_open_pixels(worker, chain, &pixels, &result, NULL) ||
                 imgpre_run(worker, out, sizeof out, NULL);

    for (size_t i = 0; i < sizeof out && !failed; i++)
        failed = out[i] != 255;
    imgpre_worker_free(worker);
    return failed ? NULL : chain;
}

static void threads_share_a_chain_and_a_child_may_use_threads(void **state)
{
    struct imgpre_chain *chain = parse("gauss + lut --invert");
    pthread_t other;
    void *others_result;
    int status;

    (void)state;
    assert_int_equal(pthread_create(&other, NULL, blur_on_two_threads, chain), 0);
    assert_non_null(blur_on_two_threads(chain));
    assert_int_equal(pthread_join(other, &others_result), 0);
    assert_non_null(others_result);

    pid_t child = fork();

    if (child == 0) {
        alarm(60); /* with an inherited thread pool it would hang */
        _exit(blur_on_two_threads(chain) == NULL);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    imgpre_chain_free(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_text_is_refused_by_name),
        cmocka_unit_test(bytes_become_a_tensor_and_failures_leave_the_worker_usable),
        cmocka_unit_test(the_result_s_sides_cover_padding_patches_and_tiles),
        cmocka_unit_test(every_array_is_described_and_run),
        cmocka_unit_test(rows_may_have_gaps_and_run_upward),
        cmocka_unit_test(threads_share_a_chain_and_a_child_may_use_threads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
