/* The bicubic operator's schema, shape function and public entry points. */
#include "tensor/bicubic.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "base/image.h"

static_assert(sizeof(struct imgpre_bicubic) <= MAX_ATTRIBUTES_SIZE, "a call must hold these");

static enum imgpre_status check_axis(const char *name, int64_t in, int64_t out, double scale,
                                     bool align_corners, struct imgpre_error *error)
{
    if (in < 1 || in > MAX_SIDE)
        return fail(error, IMGPRE_ERR_ARGUMENT, "x has %s %" PRId64 ", but a side must be 1 to %d",
                    name, in, MAX_SIDE);
    if (out < 1 || out > MAX_SIDE)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s is %" PRId64 ", but must be 1 to %d", name, out,
                    MAX_SIDE);
    if (!isfinite(scale))
        return fail(error, IMGPRE_ERR_ARGUMENT, "scale_%s is %g, but must be finite", name, scale);

    double scaled = floor((double)in * scale);

    if (scale > 0 && !align_corners && scaled != (double)out)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s is %" PRId64 ", but scale_%s %g makes x's %" PRId64 " into %.15g", name,
                    out, name, scale, in, scaled);
    return IMGPRE_OK;
}

static enum imgpre_status infer(const struct request *request, struct imgpre_tensor *outputs,
                                struct imgpre_error *error)
{
    const struct imgpre_bicubic *args = request->attributes;
    const struct imgpre_tensor *x = args->x;
    int rows = tensor_stored_axis(x, AXIS_H);
    int columns = tensor_stored_axis(x, AXIS_W);

    if (x->rank != 4)
        return fail(error, IMGPRE_ERR_ARGUMENT, "x has rank %d, but bicubic takes rank 4", x->rank);
    TRY(check_axis("height", x->shape[rows], args->height, args->scale_height, args->align_corners,
                   error));
    TRY(check_axis("width", x->shape[columns], args->width, args->scale_width, args->align_corners,
                   error));
    outputs[0] = *x;
    outputs[0].shape[rows] = args->height;
    outputs[0].shape[columns] = args->width;
    return IMGPRE_OK;
}

const struct schema bicubic_schema = {
    .name = "bicubic",
    .inputs = { "x" },
    .outputs = { "out" },
    .attributes_size = sizeof(struct imgpre_bicubic),
    .infer = infer,
};

enum imgpre_status imgpre_bicubic_shape(const struct imgpre_bicubic *args,
                                        struct imgpre_tensor *out, struct imgpre_error *error)
{
    if (!args)
        return fail_null(error, "args");

    struct request request = { &bicubic_schema, { args->x }, args };
    struct imgpre_tensor *outputs[MAX_OPERANDS] = { out };

    return operator_infer(&request, outputs, error);
}

enum imgpre_status imgpre_bicubic_prepare(const struct imgpre_bicubic *args,
                                          const struct imgpre_tensor *out, int threads,
                                          struct imgpre_executor *executor,
                                          struct imgpre_error *error)
{
    if (!args)
        return fail_null(error, "args");

    struct request request = { &bicubic_schema, { args->x }, args };
    const struct imgpre_tensor *outputs[MAX_OPERANDS] = { out };

    return operator_prepare(&request, outputs, threads, executor, error);
}
