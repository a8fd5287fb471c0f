#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/size.h"
#include "tensor/files/tensor_file.h"
#include "unit.h"

static void add_npy_header(struct buffer *file, const char *dictionary)
{
    buffer_add(file, "\x93NUMPY\1\0", 8);
    buffer_add(file, (uint8_t[]){ (uint8_t)strlen(dictionary), 0 }, 2);
    buffer_add_text(file, dictionary);
}

/* Each element of the N x 3 x 2 tensor holds its own place in C order. */
static void check_fortran_batches(int samples, int batch)
{
    struct buffer dictionary = { 0 };
    struct buffer bytes = { 0 };
    struct source source = { 0 };
    struct tensor_file file;
    float *out = test_malloc(sizeof *out * 6 * batch);

    buffer_printf(&dictionary, "{'descr':'<f8','fortran_order':True,'shape':(%d,3,2)}", samples);
    add_npy_header(&bytes, buffer_text(&dictionary));
    for (int k = 0; k < 2; k++) {
        for (int j = 0; j < 3; j++) {
            for (int i = 0; i < samples; i++)
                buffer_add(&bytes, &(double){ i * 6 + j * 2 + k }, sizeof(double));
        }
    }
    source_open_memory(&source, bytes.data, bytes.size);
    assert_int_equal(tensor_file_open(&file, &source, NULL, NULL), IMGPRE_OK);

    for (int first = 0; first < samples; first += batch) {
        int count = min_int(batch, samples - first);

        assert_int_equal(tensor_file_read(&file, first, count, out, NULL), IMGPRE_OK);
        for (int i = 0; i < 6 * count; i++)
            assert_int_equal(out[i], 6 * first + i);
    }
    assert_int_equal(tensor_file_read(&file, samples, 1, out, NULL), IMGPRE_ERR_ARGUMENT);
    assert_true(tensor_file_batch(&file, 1) >= samples);
    test_free(out);
    buffer_free(&bytes);
    buffer_free(&dictionary);
}

static void fortran_order_reads_in_any_batches(void **state)
{
    (void)state;
    check_fortran_batches(7, 2);       /* short gaps, which are read over */
    check_fortran_batches(5000, 301);  /* long gaps, which are skipped */
    check_fortran_batches(5000, 4999); /* runs longer than a chunk */
}

static void check_header(enum tensor_format format, const struct array_set *arrays)
{
    struct buffer bytes = { 0 };
    struct source source = { 0 };
    struct array_set large = *arrays;
    struct tensor_layout layout;

    for (int i = 0; i < large.count; i++)
        large.at[i].shape.sizes[0] = 123456789012 + i;
    assert_int_equal(tensor_header_write(&bytes, format, &large, NULL), IMGPRE_OK);

    size_t header_size = bytes.size;

    buffer_clear(&bytes);
    assert_int_equal(tensor_header_write(&bytes, format, arrays, NULL), IMGPRE_OK);
    assert_int_equal(bytes.size, header_size);
    assert_int_equal(bytes.size % 64, 0);

    assert_int_equal(tensor_layout_of(&layout, format, arrays, NULL), IMGPRE_OK);
    assert_non_null(buffer_extend(&bytes, layout.size - header_size));
    source_open_memory(&source, bytes.data, bytes.size);
    for (int i = 0; i < layout.count; i++) {
        struct tensor_file file;

        assert_int_equal(tensor_file_open(&file, &source, arrays->at[i].name, NULL), IMGPRE_OK);
        assert_int_equal(file.data_offset, layout.starts[i]);
        assert_int_equal(file.data_offset % dtype_size(file.shape.dtype), 0);
        assert_true(tensor_shapes_equal(&file.shape, &arrays->at[i].shape));
    }
    buffer_free(&bytes);
}

static void headers_keep_their_length_and_align_every_array(void **state)
{
    (void)state;
    for (int rank = 1; rank <= MAX_RANK; rank++) {
        const struct array_set arrays = {
            4,
            { { "a \"key\"", { IMGPRE_F16, rank, { rank - 1, 3, 5, 1, 1, 1, 1, 11 } } },
              { "masks", { IMGPRE_U8, 2, { rank, 3 } } },
              { "boxes", { IMGPRE_F32, 1, { rank } } },
              { "labels", { IMGPRE_I64, 1, { rank - 1 } } } },
        };

        check_header(TENSOR_NPY, &arrays);
        check_header(TENSOR_SAFETENSORS, &arrays);
    }
}

static void check_refusal(const char *json, const char *key, const char *cause)
{
    struct buffer bytes = { 0 };
    struct source source = { 0 };
    struct tensor_file file;
    struct imgpre_error error;

    buffer_add(&bytes, &(uint64_t){ strlen(json) }, sizeof(uint64_t));
    buffer_printf(&bytes, "%s1234", json);
    source_open_memory(&source, bytes.data, bytes.size);
    assert_int_not_equal(tensor_file_open(&file, &source, key, &error), IMGPRE_OK);
    if (!strstr(error.message, cause))
        fail_msg("%s: %s", json, error.message);
    buffer_free(&bytes);
}

static void damaged_safetensors_are_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        { "{\"x\":1,", "not JSON" },
        { "{\"__metadata__\":{}}", "no tensor" },
        { "{\"a\":{},\"b\":{}}", "--key: a, b" },
        { "{\"x\":[1]}", "no description" },
        { "{\"x\":{\"dtype\":\"F8_E4M3\"}}", "dtype F8_E4M3" },
        { "{\"x\":{\"dtype\":\"U8\",\"shape\":[1.5]}}", "sizes" },
        { "{\"x\":{\"dtype\":\"U8\",\"shape\":[1e99]}}", "sizes" },
        { "{\"x\":{\"dtype\":\"U8\",\"shape\":[1,1,1,1,1,1,1,1,1]}}", "8 axes" },
        { "{\"x\":{\"dtype\":\"U8\",\"shape\":[4]}}", "offsets" },
        { "{\"x\":{\"dtype\":\"U8\",\"shape\":[4],\"data_offsets\":[0,3]}}", "offsets" },
        { "{\"x\":{\"dtype\":\"U8\",\"shape\":[4],\"data_offsets\":[1,5]}}", "cut short" },
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_refusal(cases[i][0], NULL, cases[i][1]);
    check_refusal("{\"x\":{}}", "y", "no tensor is named 'y'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fortran_order_reads_in_any_batches),
        cmocka_unit_test(headers_keep_their_length_and_align_every_array),
        cmocka_unit_test(damaged_safetensors_are_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
