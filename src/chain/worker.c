#include "chain/worker.h"

#include "engine/stages/orient.h"

/* --fast-decode leaves the resize at least this much shrinking to do, which hides its blocks. */
enum { SHRINK_LEFT = 2, LARGEST_REDUCTION = 8 };

static void begin(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                  struct imgpre_error *error)
{
    const struct chain_options *options = &chain->options;

    reader_close(&worker->reader);
    arena_reset(&worker->arena);
    worker->chain = chain;
    worker->reader = (struct reader){
        .source = &worker->source,
        .options = { .max_pixels = options->plan.max_pixels,
                     .mask = options->plan.mask,
                     .everything = options->read_everything },
        .arena = &worker->arena,
        .dsp = &chain->dsp,
        .error = error,
    };
}

static enum orientation orientation_to_apply(const struct imgpre_worker *worker)
{
    if (worker->chain->options.no_orient)
        return ORIENT_UPRIGHT;
    return (enum orientation)worker->reader.info.metadata.orientation;
}

static void begin_plan(struct imgpre_worker *worker)
{
    worker->plan = (struct plan){
        .shape = worker->reader.info.shape,
        .options = &worker->chain->options.plan,
        .dsp = &worker->chain->dsp,
        .threads = worker->threads,
        .arena = &worker->arena,
        .error = worker->reader.error,
    };
    plan_orient(&worker->plan, orientation_to_apply(worker));
    /* Coordinates that users hold refer to the image as viewers show it. */
    worker->plan.transform = matrix_identity();
}

static enum imgpre_status plan_image(struct imgpre_worker *worker)
{
    begin_plan(worker);
    worker->upright = (struct extent){ worker->plan.shape.width, worker->plan.shape.height };
    chain_plan(worker->chain, &worker->plan);
    plan_check_pixels(&worker->plan, worker->plan.shape.width, worker->plan.shape.height);
    return worker->plan.status;
}

static enum imgpre_status plan_reduced_image(struct imgpre_worker *worker)
{
    struct reader *reader = &worker->reader;
    struct extent target = worker->plan.reduction.target;
    int factor = LARGEST_REDUCTION;

    if (!reader->format->reading->reduce || target.width == 0)
        return IMGPRE_OK;
    while (factor > 1 && (worker->upright.width / factor / SHRINK_LEFT < target.width ||
                          worker->upright.height / factor / SHRINK_LEFT < target.height))
        factor /= 2;
    if (factor > 1)
        factor = reader->format->reading->reduce(reader, factor);
    if (factor == 1)
        return IMGPRE_OK;

    begin_plan(worker);
    worker->plan.reduction = (struct reduction){ .factor = factor, .full = worker->upright };
    chain_plan(worker->chain, &worker->plan);
    if (worker->plan.reduction.target.width || worker->plan.status == IMGPRE_ERR_MEMORY)
        return worker->plan.status;

    /* A step before the resize depends on the size: a flat, or a crop that kept everything. */
    reader->format->reading->reduce(reader, 1);
    return plan_image(worker);
}

enum imgpre_status worker_open(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                               struct imgpre_error *error)
{
    begin(worker, chain, error);
    TRY(reader_open(&worker->reader));
    TRY(plan_image(worker));
    return chain->options.fast_decode && !chain->options.plan.mask ? plan_reduced_image(worker)
                                                                   : IMGPRE_OK;
}

enum imgpre_status worker_open_image(struct imgpre_worker *worker, const struct imgpre_chain *chain,
                                     const struct image *image, struct imgpre_error *error)
{
    struct shape shape = image->shape;

    begin(worker, chain, error);
    TRY(check_image_size(shape.width, shape.height, chain->options.plan.max_pixels, error));
    if (chain->options.plan.mask && (shape.channels != 1 || shape.type == SAMPLE_F32))
        return fail(error, IMGPRE_ERR_SHAPE, "a --mask has one channel of u8 or u16");
    worker->reader.info = (struct image_info){ .shape = shape, .metadata.orientation = 1 };
    worker->pixels = image->view;
    return plan_image(worker);
}

enum imgpre_status worker_run(struct imgpre_worker *worker, const struct target *target)
{
    struct supply supply = { .pixels = worker->pixels };

    TRY(worker->plan.status);
    if (worker->reader.format) {
        supply.reader = &worker->reader;
        supply.pixels = view_packed(NULL, worker->reader.info.shape);
    }
    return engine_run(&worker->plan, supply, target, worker->chain->strip_rows);
}

void worker_close(struct imgpre_worker *worker)
{
    reader_close(&worker->reader);
    source_close(&worker->source);
    worker->chain = NULL;
}

void worker_free(struct imgpre_worker *worker)
{
    worker_close(worker);
    source_free(&worker->source);
    arena_free(&worker->arena);
}
