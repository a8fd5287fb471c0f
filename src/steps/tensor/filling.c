#include "steps/tensor/filling.h"

#include <float.h>

#include "engine/engine.h"
#include "imgpre_tensor.h"
#include "kernels/dsp.h"
#include "kernels/half.h"
#include "steps/resize/grid.h"
#include "steps/tensor/patches.h"
#include "steps/tensor/planning.h"
#include "steps/tensor/side_arrays.h"

static struct tensor_shape shape_of_piece(const struct arrangement *arrangement,
                                          const struct plan *plan)
{
    const struct tensorize *tensorize = arrangement->tensorize;
    bool are_kept = plan->options->mask || tensorize->keeps_channels;

    return piece_shape(arrangement, are_kept ? plan->shape.channels : tensorize->channels,
                       tensorize_dtype(tensorize, plan));
}

static int side_array_count(const struct tensorize *tensorize, const struct plan *plan)
{
    return plan->options->mask ? 0 : tensorize->side_array_count;
}

static void describe(const void *args, const struct plan *plan, struct result_arrays *result)
{
    const struct tensorize *tensorize = args;
    struct arrangement arrangement = arrangement_of(tensorize, plan);
    struct tensor_shape piece = shape_of_piece(&arrangement, plan);
    struct array_set *set = &result->set;

    result->format = tensorize->layout == LAYOUT_NCHW ? IMGPRE_NCHW : IMGPRE_NHWC;
    if (arrangement.form != FORM_PICTURE)
        result->format = IMGPRE_ND;
    set->count = 1 + side_array_count(tensorize, plan);
    set->at[0] = array_of_slots(&arrangement, IMAGES_ARRAY, &piece);
    for (int i = 1; i < set->count; i++)
        set->at[i] = side_array_describe(&tensorize->side_arrays[i - 1], &arrangement);
}

static struct imgpre_tensor describe_vector(float *data, int length)
{
    return (struct imgpre_tensor){
        .data = data, .dtype = IMGPRE_F32, .rank = 1, .shape = { length }, .strides = { 1 }
    };
}

static enum imgpre_status normalise_groups(const struct store *store, struct plan *plan)
{
    const struct tensorize *tensorize = store->tensorize;
    struct shape shape = store->shape;
    bool is_planar = tensorize->layout == LAYOUT_NCHW;
    const int64_t nchw[] = { 1, shape.channels, shape.height, shape.width };
    const int64_t nhwc[] = { 1, shape.height, shape.width, shape.channels };
    struct imgpre_tensor x;
    struct imgpre_tensor gamma = describe_vector(tensorize->gamma, shape.channels);
    struct imgpre_tensor beta = describe_vector(tensorize->beta, shape.channels);
    const struct imgpre_group_norm args = { .x = &x,
                                            .gamma = gamma.data ? &gamma : NULL,
                                            .beta = beta.data ? &beta : NULL,
                                            .n = 1,
                                            .c = shape.channels,
                                            .hxw = (int64_t)shape.width * shape.height,
                                            .groups = tensorize->groups,
                                            .eps = tensorize->eps,
                                            .unbiased = tensorize->unbiased };
    struct imgpre_tensor out;
    struct imgpre_tensor mean;
    struct imgpre_tensor rstd;
    struct imgpre_executor executor;
    float statistics[2][MAX_CHANNELS];

    TRY(imgpre_tensor_init(&x, store->data, IMGPRE_F32, is_planar ? IMGPRE_NCHW : IMGPRE_NHWC, 4,
                           is_planar ? nchw : nhwc, plan->error));
    TRY(imgpre_group_norm_shape(&args, &out, &mean, &rstd, plan->error));
    mean.data = statistics[0];
    rstd.data = statistics[1];
    TRY(imgpre_group_norm_prepare(&args, &x, &mean, &rstd, 1, &executor, plan->error));

    void *workspace = plan_alloc(plan, 1, executor.workspace_size);

    if (workspace)
        imgpre_execute(&executor, workspace);
    return plan->status;
}

static void quantise_all(int8_t *out, const float *values, size_t count,
                         struct quantising quantising)
{
    for (size_t i = 0; i < count; i++)
        out[i] = quantise(values[i], quantising);
}

static bool overflows_f16(const float *values, size_t count)
{
    const float rounds_to_infinity = 65520;
    int overflows = 0;

#pragma omp simd reduction(| : overflows)
    for (size_t i = 0; i < count; i++)
        overflows |= (fabsf(values[i]) >= rounds_to_infinity) & (fabsf(values[i]) <= FLT_MAX);
    return overflows;
}

/* The ends of a table are its extremes. */
static bool levels_overflow_f16(const struct tensorize *tensorize)
{
    for (int c = 0; c < tensorize->channels; c++) {
        const uint32_t *table = tensorize->levels.channel[c];

        if (isinf(f16_to_float((uint16_t)table[0])) ||
            isinf(f16_to_float((uint16_t)table[UINT8_MAX])))
            return true;
    }
    return false;
}

/* `stored` holds `count` floats that are yet to be narrowed, unless its pixels were looked up. */
static void watch_f16(const struct store *stored, size_t count, struct plan *plan)
{
    if (stored->dtype == IMGPRE_F32 ? overflows_f16((const float *)stored->data, count)
                                    : levels_overflow_f16(stored->tensorize))
        plan_warn(plan, "values past 65504 become infinity in f16, and would spoil training; "
                        "scale them down, or take --dtype bf16 or f32");
}

/* Runs the plan into the pieces of `result`: a picture, or all of its patches. */
static enum imgpre_status run_pieces(const struct arrangement *arrangement, int64_t pieces,
                                     struct plan *plan, const struct store *result)
{
    const struct tensorize *tensorize = arrangement->tensorize;
    struct tensor_shape piece = piece_shape(arrangement, plan->shape.channels, result->dtype);
    size_t count = size_mul(tensor_shape_count(&piece, 0), (size_t)pieces);
    struct store store = *result;

    /* Floats are narrowed last, so that they are rounded only once. */
    store.shape = plan->shape;
    if (store.shape.type == SAMPLE_F32 && store.dtype != IMGPRE_F32 && store.dtype != IMGPRE_I64) {
        store.dtype = IMGPRE_F32;
        store.data = plan_alloc(plan, count, sizeof(float));
    }
    TRY(arrangement->form == FORM_PATCHES
            ? store_patches(&store, arrangement, plan)
            : store_picture(&store, arrangement->piece, arrangement->content, plan));
    if (tensorize->groups)
        TRY(normalise_groups(&store, plan));
    if (result->dtype == IMGPRE_F16)
        watch_f16(&store, count, plan);

    if (store.dtype == result->dtype)
        return IMGPRE_OK;
    if (result->dtype == IMGPRE_I8)
        quantise_all((int8_t *)result->data, (const float *)store.data, count,
                     tensorize->quantising);
    else
        plan->dsp->tensor.narrow(result->data, (const float *)store.data, count, result->dtype);
    return IMGPRE_OK;
}

/* A plan for a part of an image in memory. */
static struct plan plan_for_part(const struct plan *parent, const struct image *image,
                                 struct rect part)
{
    struct plan plan = *parent;

    plan.first = plan.last = NULL;
    plan.may_reduce = false;
    plan.shape = shape_with_size(image->shape, part.width, part.height);
    plan.supply = (struct supply){ .pixels = view_part(&image->view, part) };
    plan.supply.pixels.rect = shape_rect(plan.shape);
    return plan;
}

static struct plan plan_for_slot(const struct arrangement *arrangement, const struct plan *parent,
                                 const struct image *canvas, int slot)
{
    const struct tiling *tiling = parent->tiling;
    int tile = tiling->thumbnail == THUMBNAIL_FIRST ? slot - 1 : slot;
    struct extent size = arrangement->piece;
    struct plan plan;

    if (tile < 0 || tile == arrangement->columns * arrangement->rows) {
        plan = plan_for_part(parent, &tiling->original, shape_rect(tiling->original.shape));
        plan_thumbnail(&plan, tiling->grid);
    } else {
        struct rect part = { tile % arrangement->columns * size.width,
                             tile / arrangement->columns * size.height, size.width, size.height };

        plan = plan_for_part(parent, canvas, rect_clamp(part, canvas->shape));
        plan_whole_tile(&plan, tiling->grid);
    }
    tensorize_plan_pixels(arrangement->tensorize, &plan);
    return plan;
}

static enum imgpre_status run_tiles(const struct arrangement *arrangement, struct plan *plan,
                                    struct store store, size_t tile_size)
{
    struct image canvas = { .shape = plan->shape };

    plan_alloc_view(plan, &canvas.view, shape_rect(canvas.shape), shape_pixel_size(canvas.shape));
    TRY(engine_run(plan, &(struct target){ .pixels = canvas.view }));
    for (int slot = 0; slot < arrangement->pieces; slot++, store.data += tile_size) {
        struct plan tile = plan_for_slot(arrangement, plan, &canvas, slot);

        TRY(run_pieces(arrangement, 1, &tile, &store));
        for (int i = 0; i < MAX_WARNINGS; i++)
            plan_warn(plan, tile.warnings.texts[i]);
    }
    return IMGPRE_OK;
}

static enum imgpre_status run(const void *args, struct plan *plan, void *const data[MAX_ARRAYS])
{
    const struct tensorize *tensorize = args;
    struct arrangement arrangement = arrangement_of(tensorize, plan);
    struct tensor_shape piece = shape_of_piece(&arrangement, plan);
    size_t piece_count = tensor_shape_count(&piece, 0);
    struct store store = { tensorize, plan->dsp, plan->shape, piece.dtype, data[0] };

    TRY(arrangement.form == FORM_TILES
            ? run_tiles(&arrangement, plan, store, tensor_shape_bytes(&piece, 0))
            : run_pieces(&arrangement, arrangement.pieces, plan, &store));
    store_zeros(&store, (size_t)arrangement.pieces * piece_count,
                (size_t)(arrangement.slots - arrangement.pieces) * piece_count);
    for (int i = 0; i < side_array_count(tensorize, plan); i++) {
        if (data[1 + i])
            side_array_write(&tensorize->side_arrays[i], &arrangement, data[1 + i]);
    }
    return IMGPRE_OK;
}

const struct step_sink tensorize_sink = { describe, run };
