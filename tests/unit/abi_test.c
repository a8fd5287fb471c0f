/* Programs built against one release must run with the next, so these numbers never change. */
#include "imgpre.h"
#include "imgpre_loader.h"
#include "imgpre_tensor.h"

#include "unit.h"

static void enum_values_stay(void **state)
{
    const int statuses[] = { IMGPRE_OK,        IMGPRE_ERR_DATA,  IMGPRE_ERR_UNSUPPORTED,
                             IMGPRE_ERR_SHAPE, IMGPRE_ERR_LIMIT, IMGPRE_ERR_MEMORY,
                             IMGPRE_ERR_IO };
    const int dtypes[] = { IMGPRE_U8, IMGPRE_U16, IMGPRE_F32, IMGPRE_F16, IMGPRE_BF16, IMGPRE_I64 };
    const int formats[] = { IMGPRE_ND, IMGPRE_NCHW, IMGPRE_NHWC };

    (void)state;
    for (int i = 0; i < 7; i++)
        assert_int_equal(statuses[i], i);
    for (int i = 0; i < 6; i++)
        assert_int_equal(dtypes[i], i + 1);
    for (int i = 0; i < 3; i++)
        assert_int_equal(formats[i], i);
    assert_int_equal(IMGPRE_ERR_NULL, 161001);
    assert_int_equal(IMGPRE_ERR_ARGUMENT, 161002);
}

/* Each struct's size, and the place of a late field, on 64-bit machines. */
static void struct_layouts_stay(void **state)
{
    (void)state;
    if (sizeof(void *) != 8)
        skip();
    assert_int_equal(sizeof(struct imgpre_error), 1024);
    assert_int_equal(sizeof(struct imgpre_pixels), 32);
    assert_int_equal(offsetof(struct imgpre_pixels, dtype), 28);
    assert_int_equal(sizeof(struct imgpre_result), 112);
    assert_int_equal(offsetof(struct imgpre_result, source_width), 28);
    assert_int_equal(sizeof(struct imgpre_array[IMGPRE_MAX_ARRAYS]), 16 * 104);
    assert_int_equal(offsetof(struct imgpre_array, is_ragged), 96);
    assert_int_equal(sizeof(struct imgpre_chain_info), 32);
    assert_int_equal(offsetof(struct imgpre_chain_info, ends_in_tensorize), 26);
    assert_int_equal(sizeof(struct imgpre_tensor), 160);
    assert_int_equal(offsetof(struct imgpre_tensor, format), 152);
    assert_int_equal(sizeof(struct imgpre_executor), 2048);
    assert_int_equal(sizeof(struct imgpre_group_norm), 72);
    assert_int_equal(offsetof(struct imgpre_group_norm, eps), 56);
    assert_int_equal(sizeof(struct imgpre_bicubic), 48);
    assert_int_equal(offsetof(struct imgpre_bicubic, scale_width), 32);
}

/* The library's own structs may grow, so only the places of their last fields are pinned. */
static void the_loader_stays(void **state)
{
    const int kinds[] = { IMGPRE_EVENT_END,          IMGPRE_EVENT_TIMEOUT,   IMGPRE_EVENT_COUNT,
                          IMGPRE_EVENT_BATCH,        IMGPRE_EVENT_FAILURE,   IMGPRE_EVENT_WARNING,
                          IMGPRE_EVENT_WANTS_MEMORY, IMGPRE_EVENT_WANTS_ITEM };

    (void)state;
    for (int i = 0; i < 8; i++)
        assert_int_equal(kinds[i], i);
    if (sizeof(void *) != 8)
        skip();
    assert_int_equal(sizeof(struct imgpre_place), 32);
    assert_int_equal(offsetof(struct imgpre_loader_info, reads_headers), 32);
    assert_int_equal(offsetof(struct imgpre_batch, is_repeat), 44);
    assert_int_equal(offsetof(struct imgpre_event, place), 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enum_values_stay),
        cmocka_unit_test(struct_layouts_stay),
        cmocka_unit_test(the_loader_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
