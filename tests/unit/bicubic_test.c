#include <math.h>

#include "tensors.h"

/* A valid call from (1, 1, 2, 2) to (1, 1, 4, 4), which each test then changes. */
static struct {
    float values[4];
    struct {
        float out[16];
        struct imgpre_executor executor;
    } written;
    struct imgpre_tensor x, out;
    struct imgpre_bicubic args;
    const struct imgpre_bicubic *given_args;
    const struct imgpre_tensor *given_out;
} call;

static int reset(void **state)
{
    (void)state;
    memcpy(call.values, (float[]){ 1, 2, 3, 4 }, sizeof call.values);
    memset(&call.written, UNTOUCHED, sizeof call.written);
    call.x = packed(call.values, SHAPE(1, 1, 2, 2));
    call.out = packed(call.written.out, SHAPE(1, 1, 4, 4));
    call.args = (struct imgpre_bicubic){ .x = &call.x, .height = 4, .width = 4 };
    call.given_args = &call.args;
    call.given_out = &call.out;
    return 0;
}

static enum imgpre_status prepare(struct imgpre_error *error)
{
    return imgpre_bicubic_prepare(call.given_args, call.given_out, 1, &call.written.executor,
                                  error);
}

/* Then makes the call valid again. */
static void refuse(int status, const char *message)
{
    struct imgpre_error error;

    assert_int_equal(prepare(&error), status);
    assert_string_equal(error.message, message);
    assert_untouched(&call.written, sizeof call.written);
    reset(NULL);
}

/* `ramp` is what the row 0, 1 becomes. The input is 1 + column + 2 * row. */
static void expect_ramp(const double ramp[4])
{
    assert_int_equal(prepare(NULL), IMGPRE_OK);
    execute(&call.written.executor);
    for (int i = 0; i < 16; i++) {
        double expected = 1 + ramp[i % 4] + 2 * ramp[i / 4];

        assert_float_equal(call.written.out[i], expected, 1e-6);
    }
}

static void overshoots_without_clamping(void **state)
{
    (void)state;
    expect_ramp((double[]){ -27 / 256.0, 58 / 256.0, 198 / 256.0, 283 / 256.0 });
}

static void aligned_corners_stay_and_ignore_scales(void **state)
{
    (void)state;
    call.args.align_corners = true;
    call.args.scale_width = 7;
    expect_ramp((double[]){ 0, 17 / 54.0, 37 / 54.0, 1 });
}

static void shape_function_follows_the_format(void **state)
{
    struct imgpre_tensor out;

    (void)state;
    call.x = packed(NULL, SHAPE(2, 5, 7, 3));
    call.args.width = 6;
    assert_int_equal(imgpre_bicubic_shape(&call.args, &out, NULL), IMGPRE_OK);
    assert_memory_equal(out.shape, ((int64_t[]){ 2, 5, 4, 6 }), 4 * sizeof(int64_t));

    call.x.format = IMGPRE_NHWC;
    assert_int_equal(imgpre_bicubic_shape(&call.args, &out, NULL), IMGPRE_OK);
    assert_memory_equal(out.shape, ((int64_t[]){ 2, 4, 6, 3 }), 4 * sizeof(int64_t));
    assert_memory_equal(out.strides, ((int64_t[]){ 72, 18, 3, 1 }), 4 * sizeof(int64_t));
    assert_int_equal(imgpre_bicubic_shape(&call.args, NULL, NULL), 161001);
    assert_int_equal(imgpre_bicubic_shape(NULL, &out, NULL), 161001);
}

static void no_samples_or_channels_is_valid(void **state)
{
    for (int axis = 0; axis < 2; axis++) {
        reset(state);
        call.x.shape[axis] = call.out.shape[axis] = 0;
        call.x.data = NULL;
        assert_int_equal(prepare(NULL), IMGPRE_OK);
        assert_int_equal(call.written.executor.workspace_size, 0);
        execute(&call.written.executor);
        assert_untouched(call.written.out, sizeof call.written.out);
    }
}

static void refuses_inputs(void **state)
{
    (void)state;
    call.given_args = NULL;
    refuse(161001, "args is NULL");
    call.args.x = NULL;
    refuse(161001, "x is NULL");
    call.x.dtype = IMGPRE_U16;
    refuse(161002, "x has dtype u16, but bicubic takes f32, f16 or bf16");
    call.x.rank = 3;
    refuse(161002, "x has rank 3, but bicubic takes rank 4");
    call.x.format = 7;
    refuse(161002, "x has the unknown format 7");
    call.x.shape[2] = 0;
    refuse(161002, "x has height 0, but a side must be 1 to 268435456");
    call.x.shape[3] = 268435457;
    refuse(161002, "x has width 268435457, but a side must be 1 to 268435456");
}

static void refuses_sizes_and_scales(void **state)
{
    (void)state;
    call.args.height = 0;
    refuse(161002, "height is 0, but must be 1 to 268435456");
    call.args.width = -4;
    refuse(161002, "width is -4, but must be 1 to 268435456");
    call.args.scale_height = 2.5;
    refuse(161002, "height is 4, but scale_height 2.5 makes x's 2 into 5");
    call.args.scale_width = 1.99;
    refuse(161002, "width is 4, but scale_width 1.99 makes x's 2 into 3");
    call.args.scale_width = INFINITY;
    refuse(161002, "scale_width is inf, but must be finite");
    call.x.shape[0] = 1 << 20;
    call.args.height = call.args.width = 1 << 28;
    refuse(161002, "out has shape (1048576, 1, 268435456, 268435456), which no memory can hold");
}

static void refuses_outputs(void **state)
{
    (void)state;
    call.given_out = NULL;
    refuse(161001, "out is NULL");
    call.out.data = NULL;
    refuse(161001, "out has elements, but its data is NULL");
    call.out.dtype = IMGPRE_F16;
    refuse(161002, "out has dtype f16, but x has f32");
    call.out.format = IMGPRE_NHWC;
    refuse(161002, "out has format NHWC, but must have ND");
    call.out.shape[0] = 2;
    refuse(161002, "out has shape (2, 1, 4, 4), but must have (1, 1, 4, 4)");
    call.out.shape[1] = 3;
    refuse(161002, "out has shape (1, 3, 4, 4), but must have (1, 1, 4, 4)");
    call.out.shape[3] = 3;
    refuse(161002, "out has shape (1, 1, 4, 3), but must have (1, 1, 4, 4)");
    call.out.data = call.values;
    refuse(161002, "out overlaps x; give it memory of its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(overshoots_without_clamping, reset),
        cmocka_unit_test_setup(aligned_corners_stay_and_ignore_scales, reset),
        cmocka_unit_test_setup(shape_function_follows_the_format, reset),
        cmocka_unit_test(no_samples_or_channels_is_valid),
        cmocka_unit_test_setup(refuses_inputs, reset),
        cmocka_unit_test_setup(refuses_sizes_and_scales, reset),
        cmocka_unit_test_setup(refuses_outputs, reset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
