#include <math.h>

#include "tensors.h"

/* A valid call on 1..24 in the shape (2, 3, 4), which each test then changes. */
static struct {
    float values[24], twos[3];
    struct {
        float out[24], mean[6], rstd[6];
        struct imgpre_executor executor;
    } written;
    struct imgpre_tensor x, gamma, beta, out, mean, rstd;
    struct {
        const struct imgpre_group_norm *args;
        const struct imgpre_tensor *out, *mean, *rstd;
        struct imgpre_executor *executor;
    } given;
    struct imgpre_group_norm args;
    int threads;
} call;

static int reset(void **state)
{
    (void)state;
    for (int i = 0; i < 24; i++)
        call.values[i] = (float)i + 1;
    call.twos[0] = call.twos[1] = call.twos[2] = 2;
    memset(&call.written, UNTOUCHED, sizeof call.written);
    call.x = packed(call.values, SHAPE(2, 3, 4));
    call.gamma = call.beta = packed(call.twos, SHAPE(3));
    call.out = packed(call.written.out, SHAPE(2, 3, 4));
    call.mean = packed(call.written.mean, SHAPE(2, 1));
    call.rstd = packed(call.written.rstd, SHAPE(2, 1));
    call.args = (struct imgpre_group_norm){ &call.x, &call.gamma, &call.beta,  .n = 2,
                                            .c = 3,  .hxw = 4,    .groups = 1, .eps = 1e-5 };
    call.given.args = &call.args;
    call.given.out = &call.out;
    call.given.mean = &call.mean;
    call.given.rstd = &call.rstd;
    call.given.executor = &call.written.executor;
    call.threads = 1;
    return 0;
}

static enum imgpre_status prepare(struct imgpre_error *error)
{
    return imgpre_group_norm_prepare(call.given.args, call.given.out, call.given.mean,
                                     call.given.rstd, call.threads, call.given.executor, error);
}

static void run(void)
{
    assert_int_equal(prepare(NULL), IMGPRE_OK);
    execute(&call.written.executor);
}

/* Then makes the call valid again. */
static void expect_refusal(int status, const char *message)
{
    struct imgpre_error error;

    assert_int_equal(prepare(&error), status);
    assert_string_equal(error.message, message);
    assert_int_equal(prepare(NULL), status);
    assert_untouched(&call.written, sizeof call.written);
    reset(NULL);
}

static void assert_known_case(const float *out, double rstd)
{
    assert_float_equal(call.written.mean[0], 6.5, 0);
    assert_float_equal(call.written.mean[1], 18.5, 0);
    assert_float_equal(call.written.rstd[0], rstd, 5e-6);
    assert_float_equal(call.written.rstd[1], rstd, 5e-6);
    for (int i = 0; i < 24; i++) {
        double expected = (i % 12 - 5.5) * rstd * 2 + 2;

        assert_float_equal(out[i], expected, 1e-4);
    }
}

static void known_case(void **state)
{
    (void)state;
    run();
    assert_known_case(call.written.out, 0.28968);
    assert_int_equal(call.written.executor.workspace_size, 0);

    call.args.unbiased = true;
    run();
    assert_known_case(call.written.out, 0.27735);
}

static void works_in_place(void **state)
{
    (void)state;
    call.given.out = &call.x;
    run();
    assert_known_case(call.values, 0.28968);
}

static void executor_stands_alone_and_reads_data_when_it_runs(void **state)
{
    (void)state;
    assert_int_equal(prepare(NULL), IMGPRE_OK);
    assert_untouched(call.written.out, sizeof call.written.out);

    struct imgpre_executor copy = call.written.executor;

    memset(&call.written.executor, 0, sizeof copy);
    memset(&call.args, 0, sizeof call.args);
    memset(&call.x, 0, sizeof call.x);
    execute(&copy);
    assert_known_case(call.written.out, 0.28968);

    call.values[0] += 12;
    execute(&copy);
    assert_float_equal(call.written.mean[0], 7.5, 0);
}

static void shape_function_describes_packed_outputs(void **state)
{
    struct imgpre_tensor out;
    struct imgpre_tensor mean;
    struct imgpre_tensor rstd;

    (void)state;
    call.x = (struct imgpre_tensor){ .offset = 9,
                                     .shape = { 2, 1, 4, 3 },
                                     .strides = { 99, 99, 20, 2 },
                                     .rank = 4,
                                     .dtype = IMGPRE_BF16,
                                     .format = IMGPRE_NHWC };
    call.args.gamma = call.args.beta = NULL;
    call.args.groups = 3;
    assert_int_equal(imgpre_group_norm_shape(&call.args, &out, &mean, &rstd, NULL), IMGPRE_OK);
    assert_true(out.format == IMGPRE_NHWC && out.dtype == IMGPRE_BF16 && out.offset == 0);
    assert_memory_equal(out.shape, call.x.shape, 4 * sizeof(int64_t));
    assert_memory_equal(out.strides, ((int64_t[]){ 12, 12, 3, 1 }), 4 * sizeof(int64_t));
    assert_true(mean.rank == 2 && mean.shape[0] == 2 && mean.shape[1] == 3);
    assert_true(rstd.rank == 2 && rstd.dtype == IMGPRE_BF16 && rstd.format == IMGPRE_ND);
    assert_int_equal(imgpre_group_norm_shape(&call.args, &out, NULL, &rstd, NULL), 161001);
    assert_int_equal(imgpre_group_norm_shape(NULL, &out, &mean, &rstd, NULL), 161001);
}

static void no_samples_is_valid(void **state)
{
    (void)state;
    call.x = call.out = packed(NULL, SHAPE(0, 3, 4));
    call.mean = call.rstd = packed(NULL, SHAPE(0, 1));
    call.args.n = 0;
    call.threads = 4;
    run();
    assert_int_equal(call.written.executor.workspace_size, 0);
}

static void empty_groups_have_mean_zero_and_no_deviation(void **state)
{
    for (int axis = 1; axis <= 2; axis++) {
        reset(state);
        call.x.shape[axis] = 0;
        call.x.data = NULL;
        call.out = call.x;
        call.args.c = call.gamma.shape[0] = call.beta.shape[0] = call.x.shape[1];
        call.args.hxw = call.x.shape[2];
        run();
        assert_true(call.written.mean[0] == 0 && call.written.mean[1] == 0);
        assert_true(isnan(call.written.rstd[0]) && isnan(call.written.rstd[1]));
    }
}

static void refuses_null_pointers(void **state)
{
    (void)state;
    call.given.args = NULL;
    expect_refusal(161001, "args is NULL");
    call.args.x = NULL;
    expect_refusal(161001, "x is NULL");
    call.given.out = NULL;
    expect_refusal(161001, "out is NULL");
    call.given.mean = NULL;
    expect_refusal(161001, "mean is NULL");
    call.given.rstd = NULL;
    expect_refusal(161001, "rstd is NULL");
    call.given.executor = NULL;
    expect_refusal(161001, "executor is NULL");
    call.x.data = NULL;
    expect_refusal(161001, "x has elements, but its data is NULL");
    call.beta.data = NULL;
    expect_refusal(161001, "beta has elements, but its data is NULL");
    call.rstd.data = NULL;
    expect_refusal(161001, "rstd has elements, but its data is NULL");
}

static void refuses_dtypes(void **state)
{
    (void)state;
    call.x.dtype = IMGPRE_U8;
    expect_refusal(161002, "x has dtype u8, but group norm takes f32, f16 or bf16");
    call.x.dtype = 99;
    expect_refusal(161002, "x has the unknown dtype 99");
    call.gamma.dtype = IMGPRE_F16;
    expect_refusal(161002, "gamma has dtype f16, but x has f32");
    call.beta.dtype = IMGPRE_I64;
    expect_refusal(161002, "beta has dtype i64, but x has f32");
    call.out.dtype = IMGPRE_BF16;
    expect_refusal(161002, "out has dtype bf16, but x has f32");
    call.mean.dtype = IMGPRE_F16;
    expect_refusal(161002, "mean has dtype f16, but x has f32");
    call.rstd.dtype = IMGPRE_F16;
    expect_refusal(161002, "rstd has dtype f16, but x has f32");
}

static void refuses_numbers(void **state)
{
    (void)state;
    call.args.groups = 0;
    expect_refusal(161002, "groups is 0, but must be above 0 and divide the 3 channels");
    call.args.groups = -3;
    expect_refusal(161002, "groups is -3, but must be above 0 and divide the 3 channels");
    call.args.groups = 2;
    expect_refusal(161002, "groups is 2, but must be above 0 and divide the 3 channels");
    call.args.eps = 0;
    expect_refusal(161002, "eps is 0, but must be finite and above 0");
    call.args.eps = -1;
    expect_refusal(161002, "eps is -1, but must be finite and above 0");
    call.args.eps = NAN;
    expect_refusal(161002, "eps is nan, but must be finite and above 0");
    call.args.n = 3;
    expect_refusal(161002, "n is 3, but x's shape (2, 3, 4) makes it 2");
    call.args.c = 4;
    expect_refusal(161002, "c is 4, but x's shape (2, 3, 4) makes it 3");
    call.args.hxw = 12;
    expect_refusal(161002, "hxw is 12, but x's shape (2, 3, 4) makes it 4");
    call.x.rank = 2;
    expect_refusal(161002, "hxw is 4, but x's shape (2, 3) makes it 1");
    call.threads = 0;
    expect_refusal(161002, "threads is 0, but must be at least 1");
}

static void refuses_shapes_and_formats(void **state)
{
    (void)state;
    call.x.rank = 1;
    expect_refusal(161002, "x has rank 1, but group norm takes rank 2 to 8");
    call.x.rank = 9;
    expect_refusal(161002, "x has rank 9, but a rank must be 0 to 8");
    call.out = packed(call.written.out, SHAPE(2, 3, 2, 2));
    expect_refusal(161002, "out has shape (2, 3, 2, 2), but must have (2, 3, 4)");
    call.x = packed(call.values, SHAPE(2, 3, 2, 2));
    call.out = packed(call.written.out, SHAPE(2, 2, 2, 3));
    call.x.format = IMGPRE_NCHW;
    call.out.format = IMGPRE_NHWC;
    expect_refusal(161002, "out has format NHWC, but must have NCHW");
    call.mean.rank = 1;
    expect_refusal(161002, "mean has shape (2), but must have (2, 1)");
    call.rstd = packed(call.written.rstd, SHAPE(2, 3));
    expect_refusal(161002, "rstd has shape (2, 3), but must have (2, 1)");
    call.gamma.shape[0] = 2;
    expect_refusal(161002, "gamma has shape (2), but must have (3): one value for each channel");
    call.beta = packed(call.twos, SHAPE(3, 1));
    expect_refusal(161002, "beta has shape (3, 1), but must have (3): one value for each channel");
}

static void refuses_unsound_memory(void **state)
{
    (void)state;
    call.x.data = (char *)call.values + 1;
    expect_refusal(161002, "x has data that is not aligned for f32");
    call.x.offset = -1;
    expect_refusal(161002, "x has a negative offset");
    call.x.strides[0] = INT64_MIN;
    expect_refusal(161002, "x has an offset or strides that reach past any memory");
    call.out.strides[1] = 0;
    expect_refusal(161002, "out has a stride of 0, so its elements would overwrite each other");
    call.out = call.x;
    call.out.strides[1] = 1;
    call.out.strides[2] = 3;
    expect_refusal(161002, "out overlaps x; give it memory of its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(known_case, reset),
        cmocka_unit_test_setup(works_in_place, reset),
        cmocka_unit_test_setup(executor_stands_alone_and_reads_data_when_it_runs, reset),
        cmocka_unit_test_setup(shape_function_describes_packed_outputs, reset),
        cmocka_unit_test_setup(no_samples_is_valid, reset),
        cmocka_unit_test(empty_groups_have_mean_zero_and_no_deviation),
        cmocka_unit_test_setup(refuses_null_pointers, reset),
        cmocka_unit_test_setup(refuses_dtypes, reset),
        cmocka_unit_test_setup(refuses_numbers, reset),
        cmocka_unit_test_setup(refuses_shapes_and_formats, reset),
        cmocka_unit_test_setup(refuses_unsound_memory, reset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
