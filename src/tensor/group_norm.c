/* Group norm's schema, shape function and public entry points. */
#include "tensor/group_norm.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

static_assert(sizeof(struct imgpre_group_norm) <= MAX_ATTRIBUTES_SIZE, "a call must hold these");

static enum imgpre_status check_size(const char *name, int64_t given, int64_t actual,
                                     const struct imgpre_tensor *x, struct imgpre_error *error)
{
    if (given != actual)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s is %" PRId64 ", but x's shape %s makes it %" PRId64, name, given,
                    tensor_shape_text(x).text, actual);
    return IMGPRE_OK;
}

static enum imgpre_status check_per_channel(const char *name, const struct imgpre_tensor *tensor,
                                            int64_t channels, struct imgpre_error *error)
{
    if (tensor && (tensor->rank != 1 || tensor->shape[0] != channels))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s has shape %s, but must have (%" PRId64 "): one value for each channel",
                    name, tensor_shape_text(tensor).text, channels);
    return IMGPRE_OK;
}

static enum imgpre_status infer(const struct request *request, struct imgpre_tensor *outputs,
                                struct imgpre_error *error)
{
    const struct imgpre_group_norm *args = request->attributes;
    struct imgpre_tensor x = tensor_original(args->x);

    if (x.rank < 2)
        return fail(error, IMGPRE_ERR_ARGUMENT, "x has rank %d, but group norm takes rank 2 to %d",
                    x.rank, IMGPRE_MAX_RANK);
    TRY(check_size("n", args->n, x.shape[AXIS_N], args->x, error));
    TRY(check_size("c", args->c, x.shape[AXIS_C], args->x, error));
    TRY(check_size("hxw", args->hxw, tensor_count_from(&x, AXIS_H), args->x, error));
    if (args->groups <= 0 || args->c % args->groups != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "groups is %" PRId64 ", but must be above 0 and divide the %" PRId64
                    " channels",
                    args->groups, args->c);
    if (!isfinite(args->eps) || args->eps <= 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "eps is %g, but must be finite and above 0",
                    args->eps);
    TRY(check_per_channel("gamma", args->gamma, args->c, error));
    TRY(check_per_channel("beta", args->beta, args->c, error));

    outputs[GROUP_NORM_OUT] = *args->x;
    outputs[GROUP_NORM_MEAN] = outputs[GROUP_NORM_RSTD] =
        (struct imgpre_tensor){ .shape = { args->n, args->groups }, .rank = 2, .dtype = x.dtype };
    return IMGPRE_OK;
}

const struct schema group_norm_schema = {
    .name = "group norm",
    .inputs = { "x", "gamma", "beta" },
    .outputs = { "out", "mean", "rstd" },
    .attributes_size = sizeof(struct imgpre_group_norm),
    .works_in_place = true,
    .infer = infer,
};

enum imgpre_status imgpre_group_norm_shape(const struct imgpre_group_norm *args,
                                           struct imgpre_tensor *out, struct imgpre_tensor *mean,
                                           struct imgpre_tensor *rstd, struct imgpre_error *error)
{
    if (!args)
        return fail_null(error, "args");

    struct request request = { &group_norm_schema, { args->x, args->gamma, args->beta }, args };
    struct imgpre_tensor *outputs[MAX_OPERANDS] = { out, mean, rstd };

    return operator_infer(&request, outputs, error);
}

enum imgpre_status
imgpre_group_norm_prepare(const struct imgpre_group_norm *args, const struct imgpre_tensor *out,
                          const struct imgpre_tensor *mean, const struct imgpre_tensor *rstd,
                          int threads, struct imgpre_executor *executor, struct imgpre_error *error)
{
    if (!args)
        return fail_null(error, "args");

    struct request request = { &group_norm_schema, { args->x, args->gamma, args->beta }, args };
    const struct imgpre_tensor *outputs[MAX_OPERANDS] = { out, mean, rstd };

    return operator_prepare(&request, outputs, threads, executor, error);
}
