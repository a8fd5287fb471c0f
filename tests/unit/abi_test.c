/* Programs built against one release must run with the next, so nothing here ever changes. */
#include "imgpre.h"
#include "imgpre_loader.h"
#include "imgpre_tensor.h"

#include "unit.h"

typedef enum imgpre_status status;
typedef struct imgpre_error *error;
typedef struct imgpre_worker *worker;
typedef struct imgpre_epoch *epoch;
typedef const struct imgpre_chain *chain;
typedef const struct imgpre_tensor *tensor;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are types. */
#define PIN(result, function, ...) \
    _Static_assert(_Generic(&function, result(*)(__VA_ARGS__) : 1, default : 0), #function)

PIN(const char *, imgpre_version, void);
PIN(status, imgpre_chain_parse, const char *, struct imgpre_chain **, error);
PIN(void, imgpre_chain_free, struct imgpre_chain *);
PIN(const struct imgpre_chain_info *, imgpre_chain_describe, chain);
PIN(status, imgpre_worker_new, int, worker *, error);
PIN(void, imgpre_worker_free, worker);
PIN(status, imgpre_worker_seed, worker, uint64_t, uint64_t, const char *, error);
PIN(status, imgpre_open_file, worker, chain, const char *, struct imgpre_result *, error);
PIN(status, imgpre_open_bytes, worker, chain, const void *, size_t, struct imgpre_result *, error);
PIN(status, imgpre_open_pixels, worker, chain, const struct imgpre_pixels *, struct imgpre_result *,
    error);
PIN(status, imgpre_run, worker, void *, size_t, error);
PIN(void, imgpre_close, worker);
PIN(status, imgpre_describe_draws, worker, const char **, error);
PIN(status, imgpre_describe_arrays, worker, struct imgpre_array *, int *, error);
PIN(status, imgpre_run_arrays, worker, const struct imgpre_array *, int, error);
PIN(const char *, imgpre_run_warnings, const struct imgpre_worker *);

PIN(status, imgpre_loader_new, const char *, const char *const *, struct imgpre_loader **, error);
PIN(void, imgpre_loader_free, struct imgpre_loader *);
PIN(const struct imgpre_loader_info *, imgpre_loader_describe, const struct imgpre_loader *);
PIN(status, imgpre_epoch_open, struct imgpre_loader *, const struct imgpre_place *, int, int,
    epoch *, error);
PIN(void, imgpre_epoch_close, epoch);
PIN(status, imgpre_epoch_next, epoch, int, const struct imgpre_event **, error);
PIN(status, imgpre_epoch_give_memory, epoch, void *, error);
PIN(status, imgpre_epoch_give_item, epoch, const void *, size_t, error);

PIN(status, imgpre_tensor_init, struct imgpre_tensor *, void *, enum imgpre_dtype,
    enum imgpre_format, int, const int64_t *, error);
PIN(status, imgpre_tensor_original_shape, tensor, int64_t *, error);
PIN(void, imgpre_execute, const struct imgpre_executor *, void *);
PIN(status, imgpre_group_norm_shape, const struct imgpre_group_norm *, struct imgpre_tensor *,
    struct imgpre_tensor *, struct imgpre_tensor *, error);
PIN(status, imgpre_group_norm_prepare, const struct imgpre_group_norm *, tensor, tensor, tensor,
    int, struct imgpre_executor *, error);
PIN(status, imgpre_bicubic_shape, const struct imgpre_bicubic *, struct imgpre_tensor *, error);
PIN(status, imgpre_bicubic_prepare, const struct imgpre_bicubic *, tensor, int,
    struct imgpre_executor *, error);

static void numbers_stay(void **state)
{
    const int statuses[] = { IMGPRE_OK,        IMGPRE_ERR_DATA,  IMGPRE_ERR_UNSUPPORTED,
                             IMGPRE_ERR_SHAPE, IMGPRE_ERR_LIMIT, IMGPRE_ERR_MEMORY,
                             IMGPRE_ERR_IO };
    const int dtypes[] = { IMGPRE_U8,   IMGPRE_U16, IMGPRE_F32, IMGPRE_F16,
                           IMGPRE_BF16, IMGPRE_I64, IMGPRE_I8,  IMGPRE_I32 };
    const int formats[] = { IMGPRE_ND, IMGPRE_NCHW, IMGPRE_NHWC };
    const int kinds[] = { IMGPRE_EVENT_END,          IMGPRE_EVENT_TIMEOUT,   IMGPRE_EVENT_COUNT,
                          IMGPRE_EVENT_BATCH,        IMGPRE_EVENT_FAILURE,   IMGPRE_EVENT_WARNING,
                          IMGPRE_EVENT_WANTS_MEMORY, IMGPRE_EVENT_WANTS_ITEM };

    (void)state;
    for (int i = 0; i < 7; i++)
        assert_int_equal(statuses[i], i);
    for (int i = 0; i < 8; i++)
        assert_int_equal(dtypes[i], i + 1);
    for (int i = 0; i < 3; i++)
        assert_int_equal(formats[i], i);
    for (int i = 0; i < 8; i++)
        assert_int_equal(kinds[i], i);
    assert_int_equal(IMGPRE_ERR_NULL, 161001);
    assert_int_equal(IMGPRE_ERR_ARGUMENT, 161002);
    assert_int_equal(IMGPRE_MAX_RANK, 8);
    assert_int_equal(IMGPRE_MAX_ARRAYS, 16);
}

/* The caller allocates these, or steps through them. The library's own may grow at their ends. */
static void sizes_stay(void **state)
{
    (void)state;
    if (sizeof(void *) != 8)
        skip();
    assert_int_equal(sizeof(struct imgpre_error), 1024);
    assert_int_equal(sizeof(struct imgpre_pixels), 32);
    assert_int_equal(sizeof(struct imgpre_result), 112);
    assert_int_equal(sizeof(struct imgpre_array), 104);
    assert_int_equal(sizeof(struct imgpre_place), 32);
    assert_int_equal(sizeof(struct imgpre_tensor), 160);
    assert_int_equal(sizeof(struct imgpre_executor), 2048);
    assert_int_equal(sizeof(struct imgpre_group_norm), 72);
    assert_int_equal(sizeof(struct imgpre_bicubic), 48);
}

#define AT(type, field, offset)                                         \
    {                                                                   \
#type "." #field, offsetof(struct imgpre_##type, field), offset \
    }

static const struct {
    const char *name;
    size_t offset, pinned;
} fields[] = {
    AT(pixels, data, 0),
    AT(pixels, stride, 8),
    AT(pixels, width, 16),
    AT(pixels, height, 20),
    AT(pixels, channels, 24),
    AT(pixels, dtype, 28),
    AT(result, size, 0),
    AT(result, width, 8),
    AT(result, height, 12),
    AT(result, channels, 16),
    AT(result, dtype, 20),
    AT(result, format, 24),
    AT(result, source_width, 28),
    AT(result, source_height, 32),
    AT(result, transform, 40),
    AT(array, name, 0),
    AT(array, data, 8),
    AT(array, size, 16),
    AT(array, shape, 24),
    AT(array, rank, 88),
    AT(array, dtype, 92),
    AT(array, is_ragged, 96),
    AT(chain_info, recipe, 0),
    AT(chain_info, warning, 8),
    AT(chain_info, model_class, 16),
    AT(chain_info, is_random, 24),
    AT(chain_info, is_mask, 25),
    AT(chain_info, ends_in_tensorize, 26),
    AT(loader_info, classes, 0),
    AT(loader_info, class_count, 8),
    AT(loader_info, warnings, 16),
    AT(loader_info, fingerprint, 24),
    AT(loader_info, reads_headers, 32),
    AT(batch, size, 0),
    AT(batch, names, 8),
    AT(batch, suffixes, 16),
    AT(batch, drawn, 24),
    AT(batch, arrays, 32),
    AT(batch, array_count, 40),
    AT(batch, is_repeat, 44),
    AT(place, epoch, 0),
    AT(place, batch, 8),
    AT(place, item, 16),
    AT(place, result, 24),
    AT(event, kind, 0),
    AT(event, status, 4),
    AT(event, number, 8),
    AT(event, name, 16),
    AT(event, message, 24),
    AT(event, batch, 32),
    AT(event, place, 40),
    AT(tensor, data, 0),
    AT(tensor, offset, 8),
    AT(tensor, shape, 16),
    AT(tensor, strides, 80),
    AT(tensor, rank, 144),
    AT(tensor, dtype, 148),
    AT(tensor, format, 152),
    AT(executor, workspace_size, 0),
    AT(group_norm, x, 0),
    AT(group_norm, gamma, 8),
    AT(group_norm, beta, 16),
    AT(group_norm, n, 24),
    AT(group_norm, c, 32),
    AT(group_norm, hxw, 40),
    AT(group_norm, groups, 48),
    AT(group_norm, eps, 56),
    AT(group_norm, unbiased, 64),
    AT(bicubic, x, 0),
    AT(bicubic, height, 8),
    AT(bicubic, width, 16),
    AT(bicubic, scale_height, 24),
    AT(bicubic, scale_width, 32),
    AT(bicubic, align_corners, 40),
};

static void fields_stay(void **state)
{
    (void)state;
    if (sizeof(void *) != 8)
        skip();
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (fields[i].offset != fields[i].pinned)
            fail_msg("%s has moved to %zu", fields[i].name, fields[i].offset);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_stay),
        cmocka_unit_test(sizes_stay),
        cmocka_unit_test(fields_stay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
