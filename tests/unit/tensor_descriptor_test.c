#include "tensors.h"

static void init_packs_the_stored_shape(void **state)
{
    struct imgpre_tensor tensor;
    int64_t original[IMGPRE_MAX_RANK];

    (void)state;
    assert_int_equal(
        imgpre_tensor_init(&tensor, NULL, IMGPRE_F16, IMGPRE_NHWC, SHAPE(2, 5, 7, 3), NULL),
        IMGPRE_OK);
    assert_memory_equal(tensor.shape, ((int64_t[]){ 2, 5, 7, 3 }), 4 * sizeof(int64_t));
    assert_memory_equal(tensor.strides, ((int64_t[]){ 105, 21, 3, 1 }), 4 * sizeof(int64_t));
    assert_int_equal(tensor.offset, 0);

    assert_int_equal(imgpre_tensor_original_shape(&tensor, original, NULL), IMGPRE_OK);
    assert_memory_equal(original, ((int64_t[]){ 2, 3, 5, 7 }), 4 * sizeof(int64_t));

    tensor.format = IMGPRE_NCHW;
    assert_int_equal(imgpre_tensor_original_shape(&tensor, original, NULL), IMGPRE_OK);
    assert_memory_equal(original, tensor.shape, 4 * sizeof(int64_t));
}

static void refuse_init(enum imgpre_dtype dtype, enum imgpre_format format, int rank,
                        const int64_t *shape, const char *message)
{
    struct imgpre_tensor tensor;
    struct imgpre_error error;

    memset(&tensor, UNTOUCHED, sizeof tensor);
    assert_int_equal(imgpre_tensor_init(&tensor, NULL, dtype, format, rank, shape, &error), 161002);
    assert_string_equal(error.message, message);
    assert_untouched(&tensor, sizeof tensor);
}

static void init_refuses_what_is_no_tensor(void **state)
{
    (void)state;
    refuse_init(IMGPRE_F32, IMGPRE_ND, SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1),
                "tensor has rank 9, but a rank must be 0 to 8");
    refuse_init(IMGPRE_F32, IMGPRE_ND, -1, (int64_t[]){ 1 },
                "tensor has rank -1, but a rank must be 0 to 8");
    refuse_init(0, IMGPRE_ND, SHAPE(2), "tensor has the unknown dtype 0");
    refuse_init(IMGPRE_F32, 3, SHAPE(2), "tensor has the unknown format 3");
    refuse_init(IMGPRE_F32, IMGPRE_NHWC, SHAPE(2, 3),
                "tensor has rank 2, but format NHWC needs rank 4");
    refuse_init(IMGPRE_F32, IMGPRE_ND, SHAPE(2, -3),
                "tensor has a negative size in its shape (2, -3)");
    refuse_init(IMGPRE_F32, IMGPRE_ND, SHAPE(0, 4000000000, 4000000000),
                "tensor has shape (0, 4000000000, 4000000000), which no memory can hold");
}

static void null_pointers_are_refused(void **state)
{
    struct imgpre_tensor tensor = packed(NULL, SHAPE(2));
    int64_t shape[] = { 2 };

    (void)state;
    assert_int_equal(imgpre_tensor_init(NULL, NULL, IMGPRE_F32, IMGPRE_ND, 1, shape, NULL), 161001);
    assert_int_equal(imgpre_tensor_init(&tensor, NULL, IMGPRE_F32, IMGPRE_ND, 1, NULL, NULL),
                     161001);
    assert_int_equal(imgpre_tensor_original_shape(NULL, shape, NULL), 161001);
    assert_int_equal(imgpre_tensor_original_shape(&tensor, NULL, NULL), 161001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(init_packs_the_stored_shape),
        cmocka_unit_test(init_refuses_what_is_no_tensor),
        cmocka_unit_test(null_pointers_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
