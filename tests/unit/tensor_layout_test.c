/* The operators give the same bits for any view of the same values, on any threads, after fork. */
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/dtype.h"
#include "base/hash.h"
#include "kernels/half.h"
#include "tensors.h"

enum { ROUNDS = 150, RANK = 4, HANG_SECONDS = 60 };

static uint64_t seed;

static int pick(int low, int high)
{
    return low + (int)(hash_mix(++seed) % (uint64_t)(high - low + 1));
}

static int64_t count_of(const struct imgpre_tensor *tensor)
{
    return tensor->shape[0] * tensor->shape[1] * tensor->shape[2] * tensor->shape[3];
}

/* Where the element with this row-major index is. */
static int64_t place_of(const struct imgpre_tensor *tensor, int64_t index)
{
    int64_t place = tensor->offset;

    for (int axis = RANK - 1; axis >= 0; axis--) {
        place += index % tensor->shape[axis] * tensor->strides[axis];
        index /= tensor->shape[axis];
    }
    return place;
}

/* Allocates a tensor: packed, or with its axes in any order, with gaps, and perhaps backwards. */
static void allocate(struct imgpre_tensor *tensor, bool scrambled)
{
    int order[RANK] = { 3, 2, 1, 0 };
    int64_t size = 1;

    for (int i = 1; i < RANK && scrambled; i++) {
        int other = pick(0, i);
        int axis = order[i];

        order[i] = order[other];
        order[other] = axis;
    }
    tensor->offset = 0;
    for (int i = 0; i < RANK; i++) {
        int axis = order[i];

        size *= scrambled && pick(0, 4) == 0 ? 2 : 1;
        tensor->strides[axis] = size;
        if (scrambled && pick(0, 4) == 0) {
            tensor->offset += (tensor->shape[axis] - 1) * size;
            tensor->strides[axis] = -size;
        }
        size *= tensor->shape[axis];
    }
    tensor->data = test_malloc(size * dtype_size(tensor->dtype));
}

static void group_norm(const struct imgpre_tensor *x, const struct imgpre_tensor *out, int threads)
{
    float statistics[2][64];
    struct imgpre_group_norm args = { .x = x,
                                      .n = x->shape[0],
                                      .c = x->shape[1],
                                      .hxw = x->shape[2] * x->shape[3],
                                      .groups = x->shape[1] % 2 ? x->shape[1] : x->shape[1] / 2,
                                      .eps = 1e-5 };
    struct imgpre_tensor mean = packed(statistics[0], SHAPE(args.n, args.groups));
    struct imgpre_tensor rstd = packed(statistics[1], SHAPE(args.n, args.groups));
    struct imgpre_executor executor;

    mean.dtype = rstd.dtype = x->dtype;
    assert_int_equal(imgpre_group_norm_prepare(&args, out, &mean, &rstd, threads, &executor, NULL),
                     IMGPRE_OK);
    execute(&executor);
}

static void bicubic(const struct imgpre_tensor *x, const struct imgpre_tensor *out, int threads)
{
    struct imgpre_bicubic args = { .x = x, .height = out->shape[2], .width = out->shape[3] };
    struct imgpre_executor executor;

    assert_int_equal(imgpre_bicubic_prepare(&args, out, threads, &executor, NULL), IMGPRE_OK);
    execute(&executor);
}

/* A hash of the output's values. The input's depend only on its shape. */
static uint64_t result_of(struct imgpre_tensor x, struct imgpre_tensor out, bool resizes,
                          bool scrambled, int threads)
{
    uint64_t hash = 0;

    allocate(&x, scrambled);
    allocate(&out, scrambled);
    for (int64_t i = 0; i < count_of(&x); i++)
        float_store(x.data, place_of(&x, i), (float)(hash_mix(i) % 1000) / 99 - 4, x.dtype);
    (resizes ? bicubic : group_norm)(&x, &out, threads);
    for (int64_t i = 0; i < count_of(&out); i++)
        hash = hash_mix(hash + float_to_bits(float_load(out.data, place_of(&out, i), out.dtype)));
    test_free(x.data);
    test_free(out.data);
    return hash;
}

static void any_view_and_thread_count(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        bool resizes = round % 2;
        struct imgpre_tensor x =
            packed(NULL, SHAPE(pick(1, 3), pick(1, 20), pick(1, 40), pick(1, 40)));

        x.dtype = (enum imgpre_dtype)pick(IMGPRE_F32, IMGPRE_BF16);

        struct imgpre_tensor out = x;

        if (resizes) {
            out.shape[2] = pick(1, 70);
            out.shape[3] = pick(1, 40);
        }

        uint64_t expected = result_of(x, out, resizes, false, 1);

        assert_int_equal(result_of(x, out, resizes, true, 1), expected);
        assert_int_equal(result_of(x, out, resizes, round % 3, pick(2, 5)), expected);
    }
}

/* The child would hang if it waited for threads that only its parent has. */
static void threads_work_after_fork(void **state)
{
    struct imgpre_tensor x = packed(NULL, SHAPE(3, 4, 20, 20));

    (void)state;
    for (int resizes = 0; resizes <= 1; resizes++) {
        uint64_t expected = result_of(x, x, resizes, false, 3);
        pid_t child = fork();
        int status;

        assert_true(child >= 0);
        if (child == 0) {
            alarm(HANG_SECONDS);
            _exit(result_of(x, x, resizes, false, 3) != expected);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_view_and_thread_count),
        cmocka_unit_test(threads_work_after_fork),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
